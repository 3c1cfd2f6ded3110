"""Formatting figures, intervals, counts and names, in the same way on every screen."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Protocol

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.kinds import title_of

UNDEFINED = "undefined"
COEFFICIENTS = {
    "percent": "Percent agreement",
    "conger": "Conger's kappa",
    "fleiss": "Fleiss' kappa",
    "gwet": "Gwet's AC1",
    "bp": "Brennan–Prediger",
    "alpha": "Krippendorff's alpha",
    "model": "The model's agreement with the humans",
}
_LARGEST_DENOMINATOR = 200
_PAGE_ROOM = 200  # characters: a longer text is no name
_on_page = ContextVar("on_page", default=False)
RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # a class of characters
ISOLATE, END_ISOLATE = "\u2068", "\u2069"  # Unicode's marks around text with its own direction


class Bounded(Protocol):
    """A value with an interval: an estimate, or a difference of two."""

    @property
    def value(self) -> float | None: ...
    @property
    def ci(self) -> tuple[float, float] | None: ...


def figure(value: float | None, places: int = 2, *, signed: bool = False) -> str:
    """Round a figure, but never to a perfect 1 that it is not.

    >>> figure(-0.456), figure(-0.001), figure(0.2, signed=True), figure(0.9991), figure(None)
    ('−0.46', '0.00', '+0.20', '0.999', 'undefined')
    """
    if value is None:
        return UNDEFINED
    value = _half_up(value)
    while round(value, places) == 1 and value < 1 - 1e-9 and not signed:
        places += 1
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z.{places}f}".replace("-", "−")


def percent(share: float | None, places: int = 0) -> str:
    """Format a share, but never as all or none when it is not.

    >>> percent(0.6667), percent(0.9991), percent(0.001), percent(1.0)
    ('67%', '99.9%', '<1%', '100%')
    """
    if share is None:
        return UNDEFINED
    share = _half_up(share)
    if share > 1e-9 and round(100 * share, places) == 0:
        return f"<{10.0**-places:.{places}f}%"
    while round(100 * share, places) == 100 and share < 1 - 1e-9:
        places += 1
    return f"{100 * share:z.{places}f}%"


def _half_up(value: float) -> float:
    """Round a tie as a calculator does, whichever side of it the arithmetic landed on.

    >>> percent(29 / 40), percent(1 - 11 / 40), figure(0.625), figure(-0.125)
    ('73%', '73%', '0.63', '−0.13')
    """
    return value * (1 + 1e-12)


def interval(ci: tuple[float, float] | None, places: int = 2, *, signed: bool = False) -> str:
    """Format an interval, or nothing where there is none."""
    return f"[{', '.join(figure(x, places, signed=signed) for x in ci)}]" if ci else ""


def places_for(estimate: Bounded) -> int:
    """Return two decimal places, or three where two would hide a narrow interval."""
    return 3 if estimate.ci and 1e-9 < estimate.ci[1] - estimate.ci[0] < 0.03 else 2


def with_interval(estimate: Bounded, places: int = 0, *, signed: bool = False) -> str:
    """Format a figure and its interval: `0.38 [−0.10, 0.78]`."""
    places = places or places_for(estimate)
    value = figure(estimate.value, places, signed=signed)
    return f"{value} {interval(estimate.ci, places, signed=signed)}".rstrip()


def in_sentence(estimate: Bounded, level: float, places: int = 0) -> str:
    """Format a figure for a sentence: `0.38 (95% interval −0.10 to 0.78)`."""
    places = places or places_for(estimate)
    if estimate.ci is None:
        return figure(estimate.value, places)
    low, high = (figure(bound, places) for bound in estimate.ci)
    return f"{figure(estimate.value, places)} ({confidence(level)} interval {low} to {high})"


def confidence(level: float) -> str:
    """Format a confidence level: `95%`."""
    return f"{100 * level:.10g}%"


def p_value(p: float) -> str:
    """Format a p-value: `p = 0.24`, `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"


def fraction(value: float | None, places: int = 4) -> str:
    """Format a value as a fraction where it is a small one, else as a decimal.

    >>> fraction(5 / 13), fraction(1.0), fraction(0.123456)
    ('5/13', '1', '0.1235')
    """
    if value is not None:
        near = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
        if abs(near - value) < 1e-12:
            return str(near).replace("-", "−")
    return figure(value, places)


def count(number: int, noun: str, plural: str = "") -> str:
    """Format a count with its noun.

    >>> count(1, "object"), count(1200, "object"), count(2, "category", "categories")
    ('1 object', '1,200 objects', '2 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6, *, quote: str = "", width: int = 40) -> str:
    """Join names for a sentence.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], 2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [f"{quote}{cut(name, width)}{quote}" for name in names[:most]]
    shown += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@contextmanager
def on_page() -> Iterator[None]:
    """Word things for a browser, which wraps long names and turns right-to-left text round.

    >>> with on_page():
    ...     cut("a long name", 5), cut("כן", 5) == f"{ISOLATE}כן{END_ISOLATE}"
    ('a long name', True)
    """
    before = _on_page.set(True)
    try:
        yield
    finally:
        _on_page.reset(before)


def room(width: int) -> int:
    """Return how long a name may be, given its width at a terminal."""
    return max(width, _PAGE_ROOM) if _on_page.get() else width


def cut(text: str, width: int) -> str:
    """Put users' text on one line, and shorten it with an ellipsis."""
    width = room(width)
    line = " ".join(text[: 20 * width].split())
    if len(line) > width:
        line = f"{line[: width - 1].rstrip()}…"
    if _on_page.get() and re.search(f"[{RIGHT_TO_LEFT}]", line):
        return f"{ISOLATE}{line.replace(ISOLATE, '').replace(END_ISOLATE, '')}{END_ISOLATE}"
    return line


def cut_name(name: str, width: int) -> str:
    """Shorten an id in its middle, since paths and addresses differ at their ends.

    >>> cut_name("/data/local-files/?d=shelf/images/017.png", 24)
    '/data/l…f/images/017.png'
    """
    line, width = " ".join(name.split()), room(width)
    if len(line) > width:
        tail = 2 * width // 3
        line = f"{line[: width - tail - 1]}…{line[-tail:]}"
    return cut(line, width)


def cut_middle(text: str, head: int, tail: int, *, gap: str = "…", slack: int = 8) -> str:
    """Keep about so many characters at each end, in whole words where there are any.

    Text is left whole if that would save under `slack` characters.

    >>> cut_middle("one two three four five six seven", 9, 9)
    'one two … seven'
    """
    if len(text) <= head + tail + slack:
        return text
    start, end = text[:head], text[len(text) - tail :]
    return f"{start.rpartition(' ')[0] or start} {gap} {end.partition(' ')[2] or end}"


def spaced(*sentences: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, sentences))


def own_text(text: str | None, object_id: str) -> str:
    """Return an object's text, or nothing where the text is its id and would show twice."""
    return text if text and text.strip() != object_id else ""


def reviewers(names: Sequence[str], *, opening: bool = False) -> str:
    """List people for a sentence, keeping those whom a tool numbered from reading as counts.

    >>> reviewers(["ana", "7"]), reviewers(["3", "2"], opening=True)
    ('ana and 7', 'Reviewers 3 and 2')
    """
    title = reviewer_title(names)
    return (title.capitalize() if opening else title) + listed(names)


def reviewer_title(names: Sequence[str]) -> str:
    """Return the word that goes before names that are all numbers."""
    if not names or not all(map(str.isdigit, names)):
        return ""
    return "reviewers " if names[1:] else "reviewer "


def question_name(name: str) -> str:
    """Name a question, unless it has no name of its own."""
    return "" if name == DEFAULT_QUESTION else name


def round_name(name: str) -> str:
    """Name a round, with the word "round" before a name that starts with a digit.

    >>> round_name("2"), round_name("pilot")
    ('round 2', 'pilot')
    """
    return f"round {name}" if name[:1].isdigit() else name


def sentence(clause: str) -> str:
    """Turn a clause, such as the reason for an undefined figure, into a sentence."""
    return f"{clause[:1].upper()}{clause[1:]}{'' if clause.endswith('?') else '.'}"


def coefficient(name: str, *, reviewers: int = 0, weighted: bool = False) -> str:
    """Name a coefficient. With two reviewers Conger's kappa is known as Cohen's."""
    if name == "conger" and reviewers == 2:
        return "Cohen's kappa"
    if weighted and name in ("gwet", "percent"):
        return "Gwet's AC2" if name == "gwet" else "Weighted agreement"
    return own[0] if (own := title_of(name)) else COEFFICIENTS[name]


def short_name(name: str | None) -> str:
    """Name a headline figure in a table's header or in passing."""
    if own := title_of(name or ""):
        return own[1]
    return "alpha" if name == "alpha" else "kappa"


def interval_method(method: str, level: float, *, samples: int = 0, seed: int = 0) -> str:
    """Name the method behind a screen's intervals, as a sentence."""
    methods = {
        "score": "by annolab's own method",
        "classic": "classic, as published software prints them",
        "bootstrap": f"by resampling, {samples:,} samples, seed {seed}",
    }
    return f"Intervals: {confidence(level)}, {methods[method]}."

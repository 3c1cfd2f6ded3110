"""The screen of several questions: one table, and what their own screens would warn of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import Any

from annolab.core.kinds import kind_of, title_of
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table
from annolab.render.charts.figure import Figure, result_charts
from annolab.study import layout
from annolab.study.results import Q, Report, Skipped
from annolab.study.summary import SummarisedReport, Summary, SummaryRow, alike

DETAIL_HINT = "--question NAME gives the detail."
Column = Mapping[str, str]  # its cells by question; `MEAN` is the last row's
MEAN = ""
FLAG_CAVEAT = f"{layout.FLAG_CAVEAT} Over many questions, one may be chance."
_SCREEN_WIDTH = 80
_LONGEST_NAME = 24  # a longer one would wrap
_SHORTEST_NAME = 14
_FEW_ROWS = 6  # so few have room to wrap their names
_MOST_NAMED = 12
_NAMES_WIDTH = 40  # for all the names in a sentence
_MOST_NOTES = 3


def screen(
    report: SummarisedReport[Q],
    lead: Sequence[Block],
    body: Callable[[Q], Sequence[Block]],
    then: Sequence[Block] = (),
    *,
    title: str = "",
) -> list[Block]:
    """Follow `lead` with the warnings in each question's `body`, each said once."""
    warnings: list[tuple[str, str]] = []
    caveats: list[str] = []
    for one in report.questions:
        if isinstance(one, Skipped):
            warnings.append((one.question, f"No figures: {one.skipped}."))
            continue
        for block in body(one):
            if isinstance(block, Caveat):
                caveats.append(block.brief or block.text)
            elif isinstance(block, Paragraph) and (block.brief or block.tone == "warning"):
                warnings.append((one.question, block.brief or words.spaced(block.text, block.hint)))
    if any(row.ci for row in report.summary.questions):
        kinds = [one.kind for one in report.answered()]
        caveats.append(layout.interval_note(report.options, report.interval, kinds))
    return [
        Heading(title or heading(report)),
        *lead,
        *layout.paragraph(["\n".join(remarks(warnings, len(report.questions)))], "warning"),
        Caveat("\n".join([*notes(report), *dict.fromkeys(caveats), DETAIL_HINT])),
        *then,
    ]


def heading(report: Report[Any]) -> str:
    """Say what the figures rest on."""
    counts = [one.counted for one in report.answered() if one.counted.objects]
    noun = "revised label" if report.options.revised else "label"
    return layout.dotted(
        layout.round_title(report),
        words.count(len(report.questions), "question"),
        spread([counted.reviewers for counted in counts], "reviewer"),
        words.count(sum(counted.labels for counted in counts), noun) if counts else "",
        "fresh objects" if report.options.fresh else "",
    )


def spread(counts: Sequence[int], noun: str) -> str:
    """Count something that may differ from question to question.

    >>> spread([3, 3], "reviewer"), spread([2, 3], "reviewer")
    ('3 reviewers', '2 to 3 reviewers')
    """
    if not counts:
        return ""
    most = words.count(max(counts), noun)
    return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"


def remarks(said: Iterable[tuple[str, str]], total: int) -> list[str]:
    """Say each text once, after the questions that it is said of."""
    about: dict[str, dict[str, None]] = {}
    for question, text in said:
        about.setdefault(text, {})[question] = None
    return [
        f"{'Every question' if len(names) == total else named(list(names))} – {text}"
        for text, names in about.items()
    ]


def named(questions: Sequence[str]) -> str:
    """List questions for a sentence."""
    width = max(_LONGEST_NAME, _NAMES_WIDTH // max(len(questions), 1))
    return words.listed([_shortened(name, width) for name in questions], _MOST_NAMED)


def notes(report: Report[Any], most: int | None = _MOST_NOTES) -> list[str]:
    """Give the first few notes on what was mapped or left out, and say who has more."""
    said = [(one.question, note) for one in report.answered() for note in one.notes]
    first = list(dict.fromkeys(note for _, note in said))[:most]
    rest = [(question, "More notes.") for question, note in said if note not in first]
    return remarks([*(each for each in said if each[1] in first), *rest], len(report.questions))


def gaps(one: SummaryRow) -> list[Paragraph]:
    """Say why a row has no figure, or no interval."""
    if one.value is None:
        return [Paragraph(f"Undefined: {one.undefined}.", "warning")]
    return [] if one.ci else [Paragraph(f"No interval: {one.no_interval}.", "warning")]


def title(rows: Sequence[SummaryRow]) -> str:
    """Name the coefficient and the weights that some rows share."""
    first = rows[0]
    name = first.coefficient or "conger"
    found = words.coefficient(name, reviewers=2 if all(row.cohen for row in rows) else 0)
    if kind_of(first.type).single:
        return f"{found} ({layout.weights_title(first.weights or 'identity') or 'unweighted'})"
    return found if title_of(name) else f"{found} ({first.type})"


class Key:
    """Says which coefficient each figure is. All but the commonest are marked with a letter."""

    def __init__(self, rows: Iterable[SummaryRow]) -> None:
        rows = list(rows)
        groups, order = alike(rows), [row.measure for row in rows]
        groups[1:] = sorted(groups[1:], key=lambda group: order.index(group[0].measure))
        self._marks = {
            group[0].measure: f"({letter})"
            for letter, group in zip(ascii_lowercase, groups[1:], strict=False)
        }
        names = {words.short_name(group[0].coefficient) for group in groups} or {"kappa"}
        self.header = names.pop() if len(names) == 1 else "figure"
        others = [f"{self._marks[group[0].measure]} is {title(group)}" for group in groups[1:]]
        self.caption = "; ".join([*map(title, groups[:1]), *others]) + ("." if groups else "")

    def cell(self, row: SummaryRow, places: int = 2, *, signed: bool = False) -> str:
        """Format a row's figure, after its mark."""
        if row.value is None:
            return "–"
        figure = words.figure(row.value, places, signed=signed)
        return words.spaced(self._marks.get(row.measure, ""), figure)


def mean_sentence(summary: Summary, what: str = "", *, signed: bool = False) -> str:
    """State the mean, what it leaves out, and whether it mixes coefficients."""
    total, rows = len(summary.questions), summary.questions
    averaged = alike(row for row in rows if row.question not in summary.left_out)
    if not averaged:
        return "No question has a figure."
    over = f"{total - len(summary.left_out):,} of {total:,}" if summary.left_out else f"{total:,}"
    what = what or ("figure" if summary.mixed else words.short_name(averaged[0][0].coefficient))
    if len(averaged) == len(averaged[0]) == 1:
        value = words.figure(summary.mean, signed=signed)
        return f"The {what} for {named([averaged[0][0].question])} is {value}."
    text = f"Over {over} questions the mean {what} is {words.figure(summary.mean, signed=signed)}"
    if summary.mixed:
        text += ", which mixes different measures"
    if summary.left_out:
        text += f"; it leaves out {named(summary.left_out)}"
    return f"{text}."


def lowest_sentence(summary: Summary) -> str:
    """Name the question with the lowest figure."""
    measured = [row for row in summary.questions if row.value is not None]
    if len({row.value for row in measured}) < 2:
        return ""
    lowest = min(measured, key=lambda row: row.value or 0)
    return f"The lowest is {named([lowest.question])}, at {words.figure(lowest.value)}."


def figures(summary: Summary, key: Key, level: float, places: int = 2) -> dict[str, Column]:
    """Return the columns of the figures and their intervals."""
    rows = summary.questions
    mean = "–" if summary.mean is None else words.figure(summary.mean, places)
    return {
        key.header: {row.question: key.cell(row, places) for row in rows} | {MEAN: mean},
        layout.interval_header(level): {r.question: words.interval(r.ci, places) for r in rows},
    }


def revised_column(questions: Iterable[Any]) -> dict[str, Column]:
    """Return the column of figures with changed and late labels."""
    return {"revised": {q.question: words.figure(q.revised.value) for q in questions if q.revised}}


def table(
    summary: Summary, columns: Mapping[str, Column], caption: str, *, text: Sequence[str] = ()
) -> Table:
    """Give each question one line, where that can be done. Empty columns are left out.

    `text` names the columns that hold words, and not figures.
    """
    kept = {header: cells for header, cells in columns.items() if any(cells.values())}
    questions = [row.question for row in summary.questions]
    names = questions
    if len(questions) > _FEW_ROWS:
        taken = sum(2 + max(map(len, [header, *cells.values()])) for header, cells in kept.items())
        room = min(_LONGEST_NAME, max(_SHORTEST_NAME, _SCREEN_WIDTH - taken - 2))
        names = _fitted(questions, words.room(room))
    titles = dict(zip(questions, names, strict=True))
    if len(questions) > 1 and any(MEAN in cells for cells in kept.values()):
        titles[MEAN] = "(mean)"
    rows = [
        [name, *(cells.get(question, "") for cells in kept.values())]
        for question, name in titles.items()
    ]
    align = "l" + "".join("l" if header in text else "r" for header in kept)
    stressed = [len(questions)] if MEAN in titles else []
    return Table(["question", *kept], rows, align, stressed, caption)


def _fitted(names: list[str], width: int) -> list[str]:
    """Shorten names, first by the words that all begin with, unless two would then be alike."""
    if max(map(len, names)) <= width:
        return names
    spelt = [name.split() for name in names]
    places = zip(*(own[:-1] for own in spelt), strict=False)
    shared = len(list(takewhile(lambda place: len(set(place)) == 1, places)))
    rests = [" ".join(["…", *own[shared:]] if shared else own) for own in spelt]
    short = [_shortened(name, width) for name in rests]
    return short if len(set(short)) == len(names) else names


def _shortened(name: str, width: int) -> str:
    """Keep both ends, since questions often begin alike."""
    name = " ".join(name.split())
    if len(name) <= words.room(width):
        return words.cut(name, width)
    return f"{name[: (width - 1) // 2]}…{name[-(width // 2) :]}"


@result_charts.register
def _(result: SummarisedReport) -> list[list[Figure]]:  # type: ignore[type-arg]
    return [] if result.summarised else result_charts.dispatch(Report)(result)

"""How a type of answer is shown. The defaults go with those of `Measure`."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from markupsafe import Markup

from annolab.core.answers import in_words
from annolab.core.kinds import kind_holding
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.agreement import AgreementBasis
from annolab.kinds.tables import (
    categories_table,
    kappas_without_table,
    shares_table,
    table_of_pairs,
)
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table
from annolab.render.templates import inline
from annolab.stats.comparison import Difference
from annolab.stats.estimates import Estimate
from annolab.study import layout
from annolab.study.results import Report

_MOST_ANSWERS = 6
_KAPPA = (
    "Kappa and alpha are agreement beyond chance: 1 is perfect, and 0 is what reviewers would "
    "reach by guessing at their usual rates."
)
EXTRA_DISAGREEMENT = (
    "Extra disagreement is how much more a reviewer disagrees than colleagues do on the same "
    "objects: 0 is like the rest, and +0.10 is worth a look."
)
_MOST_NAMES = 4
_MOST_SIDES = 4

S = TypeVar("S", bound=Hashable)


def figure_text(symbol: str, found: Estimate, level: float, classic: Estimate | None = None) -> str:
    """State a figure as a paper would."""
    if found.value is None:
        return f"{symbol} is undefined, because {found.undefined}"
    interval = ""
    if found.ci:
        interval = f"{100 * level:.10g}% CI {found.ci[0]:z.3f} to {found.ci[1]:z.3f}"
        if classic and classic.ci:
            interval += f"; classic CI {classic.ci[0]:z.3f} to {classic.ci[1]:z.3f}"
        interval = f" ({interval})"
    return f"{symbol} = {found.value:z.3f}{interval}"


def bootstrap_text(whose: str, one: AgreementBasis, options: AnalysisOptions) -> str:
    """Say how a figure's intervals were made, for a paper."""
    return (
        f"{whose} intervals are expanded percentile intervals from {options.samples:,} bootstrap "
        f"samples of {'objects' if one.groups is None else 'groups'} (seed {options.seed})."
    )


def classic_of(one: AgreementBasis) -> Estimate | None:
    """Return the headline figure with its classic interval, if that was asked for."""
    return one.classic[one.headline] if one.classic and one.kind.has_kappa else None


class Choice(NamedTuple):
    """A box to tick for a ruling."""

    value: str  # as `decide` takes it
    title: str
    about: str | None
    given: int  # by so many reviewers


class Picker(NamedTuple):
    """A drawing of the reviewers' answers. Clicking a `data-pick` ticks the choice of that value.

    `data-layer` is a reviewer's place among the answers. `data-extent` is the width, and an
    image's height, that the drawing covers, where the size of what it lies on is not known.
    """

    on: Literal["text", "image", "recording"]
    drawing: Markup


class KindView:
    """Turns a kind's results and answers into blocks. `one` is its `Measure`'s result."""

    meaning = _KAPPA  # how to read its figures
    agreement_title = "Weighted"  # of agreement before chance is taken out
    pair_figure = "Kappa"
    charted_figure = "agreement beyond chance"
    model_figure = "kappa"
    pair_caveats: Sequence[str] = ()
    split_meaning = "A split of 0 is unanimous, and near 1 everyone differs."
    # The verdict where the headline figure moved and agreement before chance did not.
    unconfirmed = (
        "Kappa moved on fresh objects, but percent agreement does not confirm it. Check whether "
        "the mix of categories changed, which moves kappa by itself."
    )
    prompt = "Category: "  # for a ruling that is typed
    marks_text = False  # answers are shown on the object's text, by the last three methods

    def details(self, report: Report[Any], one: Any) -> list[Block]:
        """Give what follows the panel's headline figure."""
        return [Paragraph(layout.unanimity(one, one.unanimous))]

    def for_paper(self, report: Report[Any], one: Any) -> list[Block]:
        """Give the tables that follow a methods paragraph."""
        return []

    def methods(self, one: Any, options: AnalysisOptions) -> str:
        """Say what was measured, and the result, for a paper."""
        found = figure_text("α", one.kappa, options.level, classic_of(one))
        return f"Agreement was measured by Krippendorff's alpha on {one.type} answers, and {found}."

    def measured_by(self, one: Any) -> str:
        """Go on from "Agreement was measured", with no figure, so that questions can share it."""
        return f" by {layout.headline_title(one, one.headline)}, on {one.type} answers"

    def interval_words(self, one: Any, options: AnalysisOptions) -> str:
        """Describe a kind's `own_interval`, for a paper."""
        return ""

    def steps(self, one: Any) -> list[Block]:
        """Show the arithmetic, if it was asked for."""
        return []

    def agreement_change(self, where: str, before: float, after: float, gain: Difference) -> str:
        """Say how the figure that must confirm a gain moved from one round to another."""
        return (
            f"{self.agreement_title} agreement{where} went from {words.figure(before)} to "
            f"{words.figure(after)}: {words.with_interval(gain, signed=True)}."
        )

    def pair(self, report: Report[Any], one: Any, names: tuple[str, str]) -> list[Block]:
        """Show what its measure's `pair` found."""
        raise NotImplementedError

    def pairs_table(self, report: Report[Any], pairs: Sequence[Any]) -> Table:
        """List some pairs."""
        kappas = [pair.kappa for pair in pairs]
        columns = {
            "agree": [words.percent(pair.agreement) for pair in pairs],
            "kappa": [words.figure(kappa.value, words.places_for(kappa)) for kappa in kappas],
            layout.interval_header(report.level): [
                words.interval(kappa.ci, words.places_for(kappa)) for kappa in kappas
            ],
        }
        if any(pair.revised not in (None, pair.kappa.value) for pair in pairs):
            columns["revised"] = [words.figure(pair.revised) for pair in pairs]
        return table_of_pairs(pairs, columns)

    def reviewers(self, one: Any, top: int | None) -> list[Block]:
        """List the first reviewers, of whom there is at least one."""
        shown = layout.first_rows(one.members, top)
        blocks: list[Block] = [kappas_without_table(one, shown)]
        if one.shares:
            blocks.append(shares_table(one, shown))
        if any(member.excess is not None for member in one.members):
            blocks.append(Caveat(EXTRA_DISAGREEMENT))
        return blocks

    def categories(self, report: Report[Any], one: Any, top: int | None) -> list[Block]:
        """List the most used categories."""
        if not (shown := layout.most_used(one.categories, lambda entry: entry.labels, top)):
            return []
        short = words.short_name(one.headline)
        return [
            categories_table(report, one, shown),
            Caveat("Agreement is how often a second reviewer chose the category when one did."),
            Caveat(f"Each {short} takes one category as a yes/no question, unweighted."),
        ]

    def weakest(self, one: Any, top: int | None) -> str:
        """Name the category that reviewers share least, of those that are listed."""
        shown = layout.most_used(one.categories, lambda entry: entry.labels, top)
        if not (measured := [entry for entry in shown if entry.specific_agreement is not None]):
            return ""
        weakest = min(measured, key=lambda entry: entry.specific_agreement)
        return (
            f'When one reviewer chose "{words.cut(weakest.category, 40)}", another did too '
            f"{words.percent(weakest.specific_agreement)} of the time."
        )

    def sides(self, labels: Mapping[str, Any]) -> list[str]:
        """Say who gave what on one object, in a few lines."""
        sides = _sides(labels, in_words)
        lines = [
            f"{words.cut(answer, 40)}: {who(sides[answer])}"
            for answer in sorted(sides, key=lambda answer: (-len(sides[answer]), answer))
        ]
        if (rest := len(lines) - _MOST_ANSWERS) > 1:
            lines[_MOST_ANSWERS:] = [f"and {rest:,} other answers"]
        return [" · ".join(lines)]

    def votes(self, answers: Sequence[Any], text: str | None) -> list[Block]:
        """Count the reviewers behind each part of some answers, for a card."""
        return []

    def choices(self, answers: Sequence[Any], text: str | None) -> list[Choice]:
        """Offer what was answered for a ruling, where the answers are not mere categories."""
        given = Counter(part for answer in answers for part in kind_holding(answer).parts(answer))
        return [Choice(part, part, None, times) for part, times in given.most_common()]

    def agreed(self, answers: Sequence[Any]) -> list[str]:
        """List the choices to tick beforehand, so that a meeting need only settle the rest."""
        return []

    def picker(
        self, answers: Mapping[str, Any], keys: Mapping[str, str], text: str | None
    ) -> Picker | None:
        """Draw each reviewer's answer where it was given, with the `keys` of its choices."""
        return None

    def marked_sides(self, labels: Mapping[str, Any], text: str | None) -> list[list[str]]:
        """Give each of the largest sides a row: who they are, and their marks."""
        return [[stacked([name]), self.on_text(answer, text)] for name, answer in labels.items()]

    def on_text(self, answer: Any, text: str | None) -> str:
        """Show an answer on its text, at a terminal."""
        return in_words(answer)

    def on_page(self, answer: Any, text: str, most: int) -> Markup:
        """Show an answer on its text, shortening one of over `most` characters."""
        return inline(in_words(answer))


def _sides(labels: Mapping[str, Any], key: Callable[[Any], S]) -> dict[S, list[str]]:
    """Group the reviewers whose answers have the same key."""
    sides: dict[S, list[str]] = {}
    for reviewer, answer in labels.items():
        sides.setdefault(key(answer), []).append(reviewer)
    return sides


def largest_sides(
    labels: Mapping[str, Any], key: Callable[[Any], S], show: Callable[[S], str] = str
) -> list[list[str]]:
    """Give a row to each of the largest groups with the same key, and count the other reviewers."""
    sides = sorted(_sides(labels, key).items(), key=lambda side: -len(side[1]))
    rows = [[stacked(names), show(side)] for side, names in sides[:_MOST_SIDES]]
    if rest := sum(len(names) for _, names in sides[_MOST_SIDES:]):
        rows.append(["", f"and {words.count(rest, 'other reviewer')}"])
    return rows


def who(names: Sequence[str]) -> str:
    """Name a few reviewers, or count many."""
    if len(names) > _MOST_NAMES:
        return words.count(len(names), "reviewer")
    return words.reviewer_title(names) + ", ".join(words.cut(name, 32) for name in names)


def stacked(names: Sequence[str]) -> str:
    """Name a few reviewers a line each, or count many, to leave the width to marked text."""
    if len(names) > _MOST_NAMES or words.reviewer_title(names):
        return who(names)
    return ",\n".join(words.cut(name, 24) for name in names)

"""A question of marks on the screens of the panel, its pairs, its reviewers and its categories."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.marks import MarkKind
from annolab.kinds.marks.figures import MarkAgreement, MarkCategories, MarkReviewers, Named
from annolab.kinds.marks.pairs import MarkPair
from annolab.kinds.view import KindView
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.study import layout
from annolab.study.results import Report


def _figures(entry: Named) -> list[str]:
    return [words.with_interval(found, 2) for found in entry.estimates.values()]


def _caption(entries: Sequence[Named], *notes: str) -> str:
    return words.spaced(*notes, layout.reasons([entry.leading for entry in entries]))


def bootstrap_text(one: MarkAgreement, options: AnalysisOptions) -> str:
    """Say how the intervals were made, for a paper."""
    return (
        f"Its intervals are expanded percentile intervals from {options.samples:,} bootstrap "
        f"samples of {'objects' if one.groups is None else 'groups'} (seed {options.seed})."
    )


class MarkView(KindView, ABC):
    """Shows two figures side by side, and the ways in which marks differ."""

    kind: MarkKind[Any]
    meaning = "F1 is the share of one reviewer's marks that another made too."
    marks_text = True
    saw = "read"
    outcomes: ClassVar[Mapping[str, str]]  # what a colleague marked, in each
    lessons: ClassVar[Mapping[str, str]]  # what each difference is about

    @abstractmethod
    def rules(self, one: MarkAgreement) -> list[str]:
        """Say what two marks share if they match, for each figure."""

    @property
    def _headers(self) -> list[str]:
        return [short for _, short in self.kind.titles.values()]

    def details(self, report: Report[Any], one: MarkAgreement) -> list[Block]:
        if not one.outcomes.compared:
            return []
        kind, counts = self.kind, vars(one.outcomes)
        rows = [
            [title, f"{counts[name]:,}", words.percent(counts[name] / one.outcomes.compared)]
            for name, title in self.outcomes.items()
        ]
        commonest = max(self.lessons, key=counts.__getitem__)
        clear = [counts[name] for name in self.lessons].count(counts[commonest]) == 1
        caption = ""
        if one.counted.reviewers > 2:
            caption = f"A {kind.noun} counts once for each colleague who {self.saw} its object."
        marked = f"{words.count(one.named[kind.plural], kind.noun)} in all"
        if one.nothing_marked:
            marked += f"; nothing was marked in {words.count(one.nothing_marked, 'label')}"
        lesson = f"The commonest difference is {self.lessons[commonest]}."
        return [
            self._table(report, one),
            *layout.paragraph([lesson if clear else ""]),
            Table(["a colleague marked", kind.plural, "share"], rows, "lrr", caption=caption),
            Paragraph(f"{layout.unanimity(one, one.unanimous)} {marked}."),
        ]

    def for_paper(self, report: Report[Any], one: MarkAgreement) -> list[Block]:
        return [self._table(report, one, places=3)]

    def _table(self, report: Report[Any], one: MarkAgreement, places: int = 0) -> Table:
        places = places or words.places_for(one.leading)
        rows = [
            [
                words.coefficient(name),
                words.figure(x.value, places),
                words.interval(x.ci, places),
                r,
            ]
            for (name, x), r in zip(one.estimates.items(), self.rules(one), strict=True)
        ]
        headers = ["measure", "value", layout.interval_header(report.level), "a match shares"]
        caption = words.spaced(self.explained(), layout.reasons(list(one.estimates.values())))
        return Table(headers, rows, "lrrw", stressed=[0], caption=caption)

    def explained(self) -> str:
        """Say what the figures are, under their table."""
        return f"F1 is the share of {self.kind.plural} that a colleague matched."

    def measured_by(self, one: MarkAgreement) -> str:
        return (
            f" by {layout.headline_title(one, one.headline)}, pooled over every pair of reviewers, "
            f"with {self.kind.plural} matched one to one (a match shares {self.rules(one)[0]})"
        )

    def steps(self, one: MarkAgreement) -> list[Block]:
        if not (counts := one.explanation):
            return []
        plural = self.kind.plural
        marks = counts[f"{plural}_compared"]
        lines = [
            f"{words.coefficient(name)} = 2 × {counts[f'{rule}_matches']:,} / {marks:,} = "
            f"{words.figure(found.value, 4)}"
            for name, found in one.estimates.items()
            for rule in ["overlapping" if name == "f1_overlap" else self.kind.strict]
        ]
        times = words.count(int(counts["label_pairs"]), "time")
        return [
            Heading("The arithmetic"),
            Paragraph(
                f"Two reviewers {self.saw} the same object {times}. Each time, their {plural} are "
                f"matched one to one, as many as can be. Of {marks:,} {plural} compared, each "
                f"match takes two: F1 = 2 × matches / {plural}."
            ),
            Paragraph("\n".join(lines)),
        ]

    def pairs_table(self, report: Report[Any], pairs: Sequence[MarkPair]) -> Table:
        rows = [
            [
                " & ".join(words.cut(name, 60) for name in pair.reviewers),
                f"{pair.objects:,}",
                *_figures(pair),
                layout.flags_in_words(pair.flags),
            ]
            for pair in pairs
        ]
        return Table(
            ["pair", "objects", *self._headers, "flags"],
            rows,
            "wrrrw",
            stressed=[row for row, pair in enumerate(pairs) if layout.alarms(pair.flags)],
            caption=_caption(pairs),
        ).hiding(flags=not any(pair.flags for pair in pairs))

    def reviewers(self, one: MarkReviewers, top: int | None) -> list[Block]:
        members, kind = layout.first_rows(one.members, top), self.kind
        rows = [
            [
                words.cut(member.reviewer, 60),
                f"{member.labels:,}",
                f"{member.named[kind.plural]:,}",
                *_figures(member),
                " ".join(member.flags),
            ]
            for member in members
        ]
        note = f"Each {kind.figure} is against all colleagues on the same objects."
        table = Table(
            ["reviewer", self.saw, kind.plural, *self._headers, "flags"],
            rows,
            "wrrrrl",
            stressed=[row for row, member in enumerate(members) if member.flags],
            caption=_caption(members, note),
        ).hiding(flags=not any(member.flags for member in members))
        return [layout.part_of(table, one.total_reviewers, "reviewer")]

    def categories(self, report: Report[Any], one: MarkCategories, top: int | None) -> list[Block]:
        plural, missed = self.kind.plural, "missed" in self.outcomes
        if not (shown := layout.most_used(one.categories, lambda entry: entry.named[plural], top)):
            return []
        rows = [
            [
                words.cut(entry.category, 60),
                f"{entry.named[plural]:,}",
                *_figures(entry),
                words.percent(found.missed / found.compared) if found.compared else "",
            ]
            for entry in shown
            for found in [entry.outcomes]
        ]
        note = f"Missed {plural} had no partner of any category." if missed else ""
        headers = ["category", plural, *self._headers, "missed"]
        table = Table(headers, rows, "wrrrr", caption=_caption(shown, note))
        total = len(one.scale.categories)
        return [layout.part_of(table.hiding(missed=not missed), total, "category", "categories")]

    def weakest(self, one: MarkCategories, top: int | None) -> str:
        return ""

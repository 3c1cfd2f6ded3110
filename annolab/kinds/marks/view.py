"""A question of marks on the screens of the panel, its pairs, its reviewers and its categories."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from annolab.kinds.marks import MarkKind
from annolab.kinds.marks.figures import MarkAgreement, MarkCategories, MarkReviewers, Named
from annolab.kinds.marks.pairs import MarkPair
from annolab.kinds.tables import Columns, table_of_pairs, table_of_reviewers
from annolab.kinds.view import KindView
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.study import layout
from annolab.study.results import Report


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

    def _columns(self, entries: Sequence[Named]) -> Columns:
        """Give each of the two figures a column."""
        return {
            short: [words.with_interval(entry.named[name], 2) for entry in entries]
            for name, (_, short) in self.kind.titles.items()
        }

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
        return table_of_pairs(pairs, self._columns(pairs))

    def reviewers(self, one: MarkReviewers, top: int | None) -> list[Block]:
        members, kind = layout.first_rows(one.members, top), self.kind
        marks = [f"{member.named[kind.plural]:,}" for member in members]
        columns = {kind.plural: marks, **self._columns(members)}
        note = words.spaced(
            f"Each {kind.figure} is against all colleagues on the same objects.",
            layout.reasons([member.leading for member in members]),
        )
        return [table_of_reviewers(one, members, columns, note, labels=self.saw)]

    def categories(self, report: Report[Any], one: MarkCategories, top: int | None) -> list[Block]:
        plural = self.kind.plural
        if not (shown := layout.most_used(one.categories, lambda entry: entry.named[plural], top)):
            return []
        columns = {plural: [f"{entry.named[plural]:,}" for entry in shown], **self._columns(shown)}
        caption = layout.reasons([entry.leading for entry in shown])
        if "missed" in self.outcomes:
            columns["missed"] = [
                words.percent(found.missed / found.compared) if found.compared else ""
                for found in (entry.outcomes for entry in shown)
            ]
            caption = words.spaced(f"Missed {plural} had no partner of any category.", caption)
        names = [words.cut(entry.category, 60) for entry in shown]
        rows = list(map(list, zip(names, *columns.values(), strict=True)))
        table = Table(["category", *columns], rows, "w" + "r" * len(columns), caption=caption)
        return [layout.part_of(table, len(one.scale.categories), "category", "categories")]

    def weakest(self, one: MarkCategories, top: int | None) -> str:
        return ""

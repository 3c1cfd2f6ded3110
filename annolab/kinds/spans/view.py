"""Spans, and the values chosen for them, on screens and cards."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from markupsafe import Markup

from annolab.core.answers import in_words
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.marks import MarkKind
from annolab.kinds.marks.figures import MarkAgreement
from annolab.kinds.marks.view import MarkView
from annolab.kinds.spans import ATTRIBUTES, SPANS, Spans
from annolab.kinds.spans.marks import (
    by_votes,
    in_context,
    marked_html,
    marked_text,
    picking_html,
    span_sides,
    span_votes,
)
from annolab.kinds.view import Choice, Picker, bootstrap_text, figure_text
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph
from annolab.render.templates import inline
from annolab.study.results import Report


def _overlap(one: MarkAgreement) -> str:
    iou = one.named.get("iou")
    return f"{100 * iou:.10g}% of their characters" if iou else "any character"


class SpanView(MarkView):
    """Shows exact and overlapping F1 side by side, and each answer as marks on the text."""

    kind: MarkKind[Any] = SPANS
    pair_figure = "Exact F1"
    charted_figure = "exact F1"
    prompt = "CATEGORY:START-END, with commas: "
    outcomes = MappingProxyType(
        {
            "exact": "the same span",
            "boundary": "other boundaries",
            "category": "another category",
            "missed": "nothing (missed)",
        }
    )
    lessons = MappingProxyType(
        {
            "boundary": "where a span starts and ends",
            "category": "the category given to the same words",
            "missed": "whether to mark something at all",
        }
    )

    def rules(self, one: MarkAgreement) -> list[str]:
        return ["category and both ends", f"category and {_overlap(one)}"]

    def methods(self, one: MarkAgreement, options: AnalysisOptions) -> str:
        return (
            f"A label was a reviewer's spans on one object, {one.spans:,} spans in all. Agreement "
            "was measured by F1, pooled over every pair of reviewers on every object that both "
            "read, with spans of one category matched one to one. With identical offsets, "
            f"{figure_text('F1', one.f1_exact, options.level)}; with {_overlap(one)} in common, "
            f"{figure_text('F1', one.f1_overlap, options.level)}. F1 is not corrected for chance. "
            f"{bootstrap_text('Its', one, options)}"
        )

    def marked_sides(self, labels: Mapping[str, Spans], text: str | None) -> list[list[str]]:
        return span_sides(labels, text)

    def on_text(self, answer: Spans, text: str | None) -> str:
        return marked_text(text, answer)

    def on_page(self, answer: Spans, text: str, most: int) -> Markup:
        return marked_html(text, answer, most) if answer else inline(in_words(answer))

    def votes(self, answers: Sequence[Spans], text: str | None) -> list[Block]:
        return [span_votes(answers, text)]

    def choices(self, answers: Sequence[Spans], text: str | None) -> list[Choice]:
        return [
            Choice(str(span), span.category, in_context(span, text), times)
            for span, times in sorted(by_votes(answers))
        ]

    def picker(
        self, answers: Mapping[str, Spans], keys: Mapping[str, str], text: str | None
    ) -> Picker | None:
        marked = sorted({span for answer in answers.values() for span in answer})
        return Picker("text", picking_html(text, marked, keys)) if text else None


class AttributeView(SpanView):
    """Shows kappa on the matched spans, and each value as a mark on the text."""

    kind = ATTRIBUTES
    meaning = "On spans that two reviewers marked, kappa is their values' agreement beyond chance."
    pair_figure = "Kappa"
    charted_figure = "kappa on matched spans"
    prompt = "VALUE:START-END, with commas: "
    outcomes = MappingProxyType({})

    def rules(self, one: MarkAgreement) -> list[str]:
        return [_overlap(one)] * 2

    def explained(self) -> str:
        return "Spans are matched by their place. One that no colleague marked is left out."

    def details(self, report: Report[Any], one: MarkAgreement) -> list[Block]:
        matches, alike = one.outcomes.compared // 2, one.outcomes.exact // 2
        if not matches:
            return []
        counted = f"{alike:,} of {words.count(matches, 'match', 'matches')} had the same value."
        return [self._table(report, one), Paragraph(counted)]

    def methods(self, one: MarkAgreement, options: AnalysisOptions) -> str:
        return (
            "A value was chosen for each span. Every two reviewers' spans were matched one to one "
            f"by place, with {_overlap(one)} in common. On the {one.outcomes.compared // 2:,} "
            f"matches, with chance from the pooled values as in Scott's pi, "
            f"{figure_text('κ', one.matched_kappa, options.level)}. "
            f"{bootstrap_text('Its', one, options)}"
        )

    def steps(self, one: MarkAgreement) -> list[Block]:
        if not one.explanation:
            return []
        alike, chance = (words.figure(x, 4) for x in (one.matched_kappa.pa, one.matched_kappa.pe))
        return [
            Heading("The arithmetic"),
            Paragraph(
                f"Chance is the sum of the values' squared shares among the matched spans.\n"
                f"Kappa = ({alike} − {chance}) / (1 − {chance}) = "
                f"{words.figure(one.matched_kappa.value, 4)}"
            ),
        ]

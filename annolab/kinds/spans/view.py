"""A span question on the screens of the panel, its pairs, its reviewers and its categories."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from annolab.core.answers import in_words
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.spans import Spans
from annolab.kinds.spans.figures import (
    SpanAgreement,
    SpanCategories,
    SpanCategory,
    SpanReviewer,
    SpanReviewers,
)
from annolab.kinds.spans.marks import by_votes, marked_html, marked_text, span_sides, span_votes
from annolab.kinds.spans.pairs import SpanPair
from annolab.kinds.view import Choice, KindView, figure_text
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.render.templates import inline
from annolab.stats.f1 import F1S
from annolab.study import layout
from annolab.study.results import Report

_HEADERS = ["exact F1", "overlapping F1"]
_OUTCOMES = {
    "exact": "the same span",
    "boundary": "other boundaries",
    "category": "another category",
    "missed": "nothing (missed)",
}
_LESSONS = {
    "boundary": "The commonest difference is where a span starts and ends.",
    "category": "The commonest difference is the category given to the same words.",
    "missed": "The commonest difference is whether to mark something at all.",
}


def _blocks(report: Report[Any], one: SpanAgreement) -> list[Block]:
    """Give both F1s, and count the three ways in which spans differ."""
    if not one.outcomes.compared:
        return []
    counts = {name: getattr(one.outcomes, name) for name in _OUTCOMES}
    rows = [
        [_OUTCOMES[name], f"{count:,}", words.percent(count / one.outcomes.compared)]
        for name, count in counts.items()
    ]
    commonest = max(_LESSONS, key=counts.__getitem__)
    clear = [counts[name] for name in _LESSONS].count(counts[commonest]) == 1
    caption = (
        "A span counts once for each colleague who read its object."
        if one.counted.reviewers > 2
        else ""
    )
    marked = f"{words.count(one.spans, 'span')} in all"
    if one.nothing_marked:
        marked += f"; nothing was marked in {words.count(one.nothing_marked, 'label')}"
    return [
        _f1_table(report, one),
        *layout.paragraph([_LESSONS[commonest] if clear else ""]),
        Table(["a colleague marked", "spans", "share"], rows, "lrr", caption=caption),
        Paragraph(f"{layout.unanimity(one, one.unanimous)} {marked}."),
    ]


def _f1_table(report: Report[Any], one: SpanAgreement, places: int = 0) -> Table:
    """Put the two F1s side by side."""
    found, places = [one.f1_exact, one.f1_overlap], places or words.places_for(one.f1_exact)
    rules = ["category and both ends", "category and any character"]
    rows = [
        [words.coefficient(name), words.figure(x.value, places), words.interval(x.ci, places), rule]
        for name, x, rule in zip(F1S, found, rules, strict=True)
    ]
    headers = ["measure", "value", layout.interval_header(report.level), "a match shares"]
    caption = f"F1 is the share of spans that a colleague matched. {layout.reasons(found)}"
    return Table(headers, rows, "lrrw", stressed=[0], caption=caption.strip())


def _steps(one: SpanAgreement, counts: dict[str, float]) -> list[Block]:
    """Show how the F1s come from the counts."""
    spans = counts["spans_compared"]
    lines = [
        f"{title} = 2 × {counts[key]:,} / {spans:,} = {words.figure(found.value, 4)}"
        for title, key, found in (
            ("Exact F1", "exact_matches", one.f1_exact),
            ("Overlapping F1", "overlapping_matches", one.f1_overlap),
        )
    ]
    return [
        Heading("The arithmetic"),
        Paragraph(
            f"Two reviewers read the same object {words.count(int(counts['label_pairs']), 'time')}"
            f". Each time, their spans are matched one to one, as many as can be. Of {spans:,} "
            "spans compared, each match takes two: F1 = 2 × matches / spans."
        ),
        Paragraph("\n".join(lines)),
    ]


def _f1s(entry: SpanPair | SpanReviewer | SpanCategory) -> list[str]:
    return [words.with_interval(found, 2) for found in (entry.f1_exact, entry.f1_overlap)]


def _caption(entries: Sequence[SpanPair | SpanReviewer | SpanCategory], *notes: str) -> str:
    return words.spaced(*notes, layout.reasons([entry.f1_exact for entry in entries]))


def _pairs_table(pairs: Sequence[SpanPair]) -> Table:
    rows = [
        [
            " & ".join(words.cut(name, 60) for name in pair.reviewers),
            f"{pair.objects:,}",
            *_f1s(pair),
            layout.flags_in_words(pair.flags),
        ]
        for pair in pairs
    ]
    return Table(
        ["pair", "objects", *_HEADERS, "flags"],
        rows,
        "wrrrw",
        stressed=[row for row, pair in enumerate(pairs) if layout.alarms(pair.flags)],
        caption=_caption(pairs),
    ).hiding(flags=not any(pair.flags for pair in pairs))


def _reviewers_table(members: Sequence[SpanReviewer], total: int) -> Table:
    rows = [
        [
            words.cut(member.reviewer, 60),
            f"{member.labels:,}",
            f"{member.spans:,}",
            *_f1s(member),
            " ".join(member.flags),
        ]
        for member in members
    ]
    table = Table(
        ["reviewer", "read", "spans", *_HEADERS, "flags"],
        rows,
        "wrrrrl",
        stressed=[row for row, member in enumerate(members) if member.flags],
        caption=_caption(members, "Each F1 is against all colleagues on the same objects."),
    ).hiding(flags=not any(member.flags for member in members))
    return layout.part_of(table, total, "reviewer")


def _categories_table(entries: Sequence[SpanCategory], total: int) -> Table:
    rows = [
        [
            words.cut(entry.category, 60),
            f"{entry.spans:,}",
            *_f1s(entry),
            words.percent(found.missed / found.compared) if found.compared else "",
        ]
        for entry in entries
        for found in [entry.outcomes]
    ]
    caption = _caption(entries, "Missed spans had no partner of any category.")
    table = Table(["category", "spans", *_HEADERS, "missed"], rows, "wrrrr", caption=caption)
    return layout.part_of(table, total, "category", "categories")


class SpanView(KindView):
    """Shows exact and overlap F1 side by side, and each answer as marks on the text."""

    meaning = "F1 is the share of one reviewer's marks that another made too."
    pair_figure = "Exact F1"
    charted_figure = "exact F1"
    prompt = "CATEGORY:START-END, with commas: "
    marks_text = True

    def details(self, report: Report[Any], one: SpanAgreement) -> list[Block]:
        return _blocks(report, one)

    def for_paper(self, report: Report[Any], one: SpanAgreement) -> list[Block]:
        return [_f1_table(report, one, places=3)]

    def methods(self, one: SpanAgreement, options: AnalysisOptions) -> str:
        units = "objects" if one.groups is None else "groups"
        return (
            f"A label was a reviewer's spans on one object, {one.spans:,} spans in all. Agreement "
            "was measured by F1, pooled over every pair of reviewers on every object that both "
            "read, with spans of one category matched one to one. With identical offsets, "
            f"{figure_text('F1', one.f1_exact, options.level)}; with any character in common, "
            f"{figure_text('F1', one.f1_overlap, options.level)}. F1 is not corrected for chance. "
            f"Its intervals are expanded percentile intervals from {options.samples:,} bootstrap "
            f"samples of {units} (seed {options.seed})."
        )

    def steps(self, one: SpanAgreement) -> list[Block]:
        return _steps(one, one.explanation) if one.explanation else []

    def pairs_table(self, report: Report[Any], pairs: Sequence[SpanPair]) -> Table:
        return _pairs_table(pairs)

    def reviewers(self, one: SpanReviewers, top: int | None) -> list[Block]:
        return [_reviewers_table(layout.first_rows(one.members, top), one.total_reviewers)]

    def categories(self, report: Report[Any], one: SpanCategories, top: int | None) -> list[Block]:
        shown = layout.most_used(one.categories, lambda entry: entry.spans, top)
        return [_categories_table(shown, len(one.scale.categories))] if shown else []

    def weakest(self, one: SpanCategories, top: int | None) -> str:
        return ""

    def marked_sides(self, labels: Mapping[str, Spans], text: str | None) -> list[list[str]]:
        return span_sides(labels, text)

    def on_text(self, answer: Spans, text: str | None) -> str:
        return marked_text(text, answer)

    def on_page(self, answer: Spans, text: str, most: int | None) -> Markup:
        return marked_html(text, answer, most) if answer else inline(in_words(answer))

    def votes(self, answers: Sequence[Spans], text: str | None) -> list[Block]:
        return [span_votes(answers, text)]

    def choices(self, answers: Sequence[Spans], text: str | None) -> list[Choice]:
        return [
            Choice(
                str(span),
                span.category,
                f"“{words.cut(text[span.start : span.end], 120)}”" if text else None,
                times,
            )
            for span, times in by_votes(answers)
        ]

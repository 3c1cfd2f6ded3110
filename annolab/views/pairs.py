"""The screen of reviewer pairs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from annolab.analysis.pair_ranking import FEW_SHARED
from annolab.analysis.pairs import PairsReport, QuestionPairs
from annolab.analysis.report import Report
from annolab.views import layout, words
from annolab.views.blocks import Block, Caveat, Paragraph, Table, view

if TYPE_CHECKING:
    from annolab.analysis.span_pairs import SpanPairs

AnyPairs: TypeAlias = "QuestionPairs | SpanPairs"


@view.register
def _(report: PairsReport) -> list[Block]:
    def body(one: AnyPairs) -> list[Block]:
        listed: Sequence[Any] = one.on_screen
        return pairs_blocks(report, one, layout.first_rows(listed, report.top), report.below)

    return layout.screen(report, body, _next(report))


def pairs_blocks(
    report: Report[Any], one: AnyPairs, shown: Sequence[Any], below: float | None = None
) -> list[Block]:
    """Say which pairs deserve a look, then list those `shown`."""
    if not one.total_pairs:
        return [Paragraph("No two reviewers labelled the same object.", "answer")]
    blocks: list[Block] = [Paragraph(_answer(one, below), "answer")]
    if shown:
        blocks.append(
            layout.part_of(_table(report, one, shown), one.matching_pairs - one.too_few, "pair")
        )
    listed = {pair.reviewers for pair in shown}
    # A pair with a handful of objects can have a lower kappa than one that is surely low.
    missed = [p for p in one.flagged if p.reviewers not in listed and below is None]
    if any(not pair.flags for pair in shown) and missed:
        blocks += [Paragraph("Flagged, further down:"), _table(report, one, missed[: len(shown)])]
    if one.too_few and (below is not None or one.too_few < one.total_pairs):
        pairs = words.count(one.too_few, "pair")
        text = f"Not listed, for sharing under {FEW_SHARED} objects: {pairs}."
        blocks.append(Paragraph(text, "note", "--json has them."))
    if one.type == "multi":
        blocks.append(Caveat(layout.MASI_CAVEAT))
    if one.flag_counts["outlier"] or one.flag_counts["below_target"]:
        blocks.append(Caveat(layout.FLAG_CAVEAT))
    return blocks


def _answer(one: AnyPairs, below: float | None) -> str:
    sentences = []
    pairs = words.count(one.total_pairs, "pair")
    if below is not None:
        name = "Exact F1" if one.type == "spans" else "Kappa"
        sentences.append(
            f"{name} is under {words.figure(below)} in {one.matching_pairs:,} of {pairs}."
        )
    target = f"the target of {words.figure(one.target)}"
    if outliers := one.flag_counts["outlier"]:
        who = _who(one, "outlier") if outliers == 1 else f"{outliers:,} of {pairs}"
        sentences.append(f"{who} disagree more than their colleagues do on the same objects.")
    if low := one.flag_counts["below_target"]:
        who = _who(one, "below_target") if low == 1 else f"{low:,} of {pairs}"
        who = f"All {pairs}" if 1 < low == one.total_pairs else who
        sentences.append(f"{who} are clearly under {target}.")
    if one.shared_reviewer:
        every = "outlier" if outliers > 1 and low else "flagged pair"
        sentences.append(f"Every {every} includes {words.reviewers([one.shared_reviewer])}.")
    if not outliers and not low and below is None and one.too_few == one.total_pairs:
        sentences.append(f"No two reviewers share {FEW_SHARED} objects, so no pair is listed.")
    elif not outliers and not low:
        apart = "No pair stands apart or is" if one.total_pairs > 1 else "The one pair is not"
        sentences.append(f"{apart} clearly under {target}.")
    if not outliers and any(pair.flags == ("lowest",) for pair in one.flagged):
        who = _who(one, "lowest", opening=False)
        sentences.append(f"Look first at {who}, though their gap may be chance.")
    return " ".join(sentences)


def _who(one: AnyPairs, flag: str, *, opening: bool = True) -> str:
    pair = next((pair for pair in one.flagged if flag in pair.flags), None)
    return words.reviewers(pair.reviewers, opening=opening) if pair else "The two of one pair"


def _table(report: Report[Any], one: AnyPairs, pairs: Sequence[Any]) -> Table:
    if one.type == "spans":
        from annolab.views.spans import span_pairs_table

        return span_pairs_table(pairs)
    revised = any(pair.revised not in (None, pair.kappa.value) for pair in pairs)
    flags = any(pair.flags for pair in pairs)
    rows = [
        [
            " & ".join(words.cut(name, 60) for name in pair.reviewers),
            f"{pair.objects:,}",
            words.percent(pair.agreement),
            words.figure(pair.kappa.value, words.places_for(pair.kappa)),
            words.interval(pair.kappa.ci, words.places_for(pair.kappa)),
            *[words.figure(pair.revised)] * revised,
            *[layout.flags_in_words(pair.flags)] * flags,
        ]
        for pair in pairs
    ]
    headers = ["pair", "objects", "agree", "kappa", layout.interval_header(report.level)]
    return Table(
        [*headers, *["revised"] * revised, *["flags"] * flags],
        rows,
        "wrrrr" + "r" * revised + "w" * flags,
        stressed=[row for row, pair in enumerate(pairs) if layout.alarms(pair.flags)],
        caption=layout.reasons([pair.kappa for pair in pairs]),
    )


def _next(report: PairsReport) -> list[Block]:
    for one in report.answered():
        narrow = len(report.questions) > 1
        question = ["--question", one.question] if narrow else []
        if one.shared_reviewer:
            return layout.next_command(
                report, "queue", "--reviewer", one.shared_reviewer, *question
            )
        if one.flagged and one.total_pairs > 1:
            names = layout.comma_list(one.flagged[0].reviewers)
            return layout.next_command(report, "queue", "--pair", names, *question)
    return layout.next_command(report, "queue")

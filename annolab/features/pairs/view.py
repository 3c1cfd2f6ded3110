"""The screen of reviewer pairs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annolab.core.text import natural_key
from annolab.features.pairs.compute import PairsReport
from annolab.kinds.pairs import FEW_SHARED, MOST_MAPPED, QuestionPairs
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, view
from annolab.render.charts.figure import Figure, tag
from annolab.render.charts.grid import Cell, heat_map, shade_key
from annolab.render.links import anchor, link
from annolab.study import layout
from annolab.study.layout import question_charts
from annolab.study.results import Report

_SIGNS = {
    "outlier": ("▲", "outlier"),
    "below_target": ("▼", "clearly below target"),
    "lowest": ("○", "lowest, perhaps by chance"),
}


@view.register
def _(report: PairsReport) -> list[Block]:
    def body(one: QuestionPairs) -> list[Block]:
        return pairs_blocks(report, one, layout.first_rows(one.on_screen, report.top), report.below)

    return layout.screen(report, body, _next(report))


def pairs_blocks(
    report: Report[Any], one: QuestionPairs, shown: Sequence[Any], below: float | None = None
) -> list[Block]:
    """Say which pairs deserve a look, then list those `shown`."""
    if not one.total_pairs:
        return _crowding(one) or [Paragraph("No two reviewers labelled the same object.", "answer")]
    blocks: list[Block] = [Paragraph(_answer(one, below), "answer"), *_crowding(one)]
    if shown:
        listed = _flagged_first(one, shown, below)
        table = one.kind.view.pairs_table(report, listed)
        rows = [
            [anchor(names, link(one.question, pair.reviewers)), *rest]
            for pair, (names, *rest) in zip(listed, table.rows, strict=True)
        ]
        table = replace(table, rows=rows)
        blocks.append(layout.part_of(table, one.matching_pairs - one.too_few, "pair"))
    if one.too_few and (below is not None or one.too_few < one.total_pairs):
        pairs = words.count(one.too_few, "pair")
        text = f"Not listed, for sharing under {FEW_SHARED} objects: {pairs}."
        blocks.append(Paragraph(text, "note", "--json has them."))
    blocks += map(Caveat, one.kind.view.pair_caveats)
    if one.flag_counts["outlier"] or one.flag_counts["below_target"]:
        blocks.append(Caveat(layout.FLAG_CAVEAT))
    return blocks


def _crowding(one: QuestionPairs) -> list[Block]:
    if not one.crowded_objects:
        return []
    objects = words.count(one.crowded_objects, "object")
    cause = f"So many reviewers labelled {objects} that comparing every two would pass the limit."
    if one.total_pairs:
        return [
            Paragraph(f"{cause} Only pairs who also share another object are measured.", "note")
        ]
    hint = "Choose part of the team with --reviewers, or see: annolab reviewers"
    return [Paragraph(f"No pair is measured. {cause}", "answer", hint)]


def _flagged_first(one: QuestionPairs, lowest: Sequence[Any], below: float | None) -> list[Any]:
    """A pair with a handful of objects can have a lower kappa than one that is surely low."""
    pairs = {pair.reviewers: pair for pair in (*lowest, *(one.flagged if below is None else ()))}
    ordered = sorted(pairs.values(), key=lambda p: ("outlier" not in p.flags, not p.flags))
    return ordered[: len(lowest)]


def _answer(one: QuestionPairs, below: float | None) -> str:
    sentences = []
    pairs = words.count(one.total_pairs, "pair")
    if below is not None:
        name = one.kind.view.pair_figure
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
        nobody = "None of the pairs measured" if one.crowded_objects else "No two reviewers"
        sentences.append(f"{nobody} share {FEW_SHARED} objects, so no pair is listed.")
    elif not outliers and not low:
        apart = "No pair stands apart or is" if one.total_pairs > 1 else "The one pair is not"
        sentences.append(f"{apart} clearly under {target}.")
    if not outliers and any(pair.flags == ("lowest",) for pair in one.flagged):
        who = _who(one, "lowest", opening=False)
        sentences.append(f"Look first at {who}, though their gap may be chance.")
    return " ".join(sentences)


def _who(one: QuestionPairs, flag: str, *, opening: bool = True) -> str:
    pair = next((pair for pair in one.flagged if flag in pair.flags), None)
    return words.reviewers(pair.reviewers, opening=opening) if pair else "The two of one pair"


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


@question_charts.register
def _(one: QuestionPairs, report: Report[Any]) -> list[Figure]:
    if not 2 < one.counted.reviewers <= MOST_MAPPED or not 1 < one.total_pairs == len(one.pairs):
        return []
    pairs = [p for p in one.pairs if p.objects >= FEW_SHARED]
    if len(pairs) < 2:
        return []
    names = sorted({name for pair in pairs for name in pair.reviewers}, key=natural_key)
    places = {name: place for place, name in enumerate(names)}
    cells, used = {}, set()
    for pair in pairs:
        column, row = sorted(places[name] for name in pair.reviewers)
        flag = next((flag for flag in _SIGNS if flag in pair.flags), None)
        used.add(flag)
        value = pair.leading.value
        cells[row - 1, column] = Cell(
            "–" if value is None else words.figure(value),
            value,
            _SIGNS[flag][0] if flag else "",
            f"{words.listed(pair.reviewers)}: {words.figure(value)}",
            link(one.question, pair.reviewers),
        )
    keys = [tag("span", " ".join(key)) for flag, key in _SIGNS.items() if flag in used]
    legend = tag("div", [shade_key("0 or less", "1"), *keys], "legend")
    title = one.kind.view.charted_figure
    caption = f"Each pair's {title}, on the objects that both labelled. Darker is higher."
    if len(pairs) < len(names) * (len(names) - 1) // 2:
        caption += f" A gap is a pair with under {FEW_SHARED} objects in common."
    return [Figure(legend + heat_map(names[1:], names[:-1], cells, names_under=True), caption)]

"""Regions on screens and cards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from markupsafe import Markup

from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.marks import NOTHING
from annolab.kinds.marks.figures import MarkAgreement
from annolab.kinds.marks.view import MarkView
from annolab.kinds.regions import REGIONS, handle, place
from annolab.kinds.regions.drawing import draw
from annolab.kinds.regions.measure import DEFAULT_IOU, RegionMeasure
from annolab.kinds.regions.shapes import Region, Regions
from annolab.kinds.view import Choice, Picker, bootstrap_text, figure_text, largest_sides
from annolab.render import words
from annolab.render.blocks import Block, Paragraph, Table
from annolab.render.templates import inline
from annolab.stats.regions import tight_threshold
from annolab.study.results import Report

_MOST_CATEGORIES = 6
_LISTED = 15


def _listed(region: Region) -> str:
    """Lead with the place where a region's name is only a code."""
    name = handle(region)
    return f"{region.category}, {place(region)}; in a ruling, {name}" if "#" in name else name


def _counted(answer: Regions) -> str:
    times = Counter(region.category for region in answer).most_common()
    listed = [f"{words.cut(name, 30)} × {count:,}" for name, count in times]
    return words.listed(listed, _MOST_CATEGORIES) if listed else NOTHING


class RegionView(MarkView):
    """Shows overlapping and tight F1 side by side, and regions as a ruling names them."""

    kind = REGIONS
    pair_figure = "Overlapping F1"
    charted_figure = model_figure = "overlapping F1"
    prompt = "The regions that stand, as the card names them, with commas: "
    saw = "saw"
    outcomes = MappingProxyType(
        {
            "tight": "the same, tightly",
            "boundary": "the same, loosely",
            "category": "another category",
            "missed": "nothing (missed)",
        }
    )
    lessons = MappingProxyType(
        {
            "boundary": "where a region's edges lie",
            "category": "the category given to the same thing",
            "missed": "whether to mark something at all",
        }
    )

    def rules(self, one: MarkAgreement) -> list[str]:
        return [f"category and IoU ≥ {iou:.10g}" for iou in (one.iou, tight_threshold(one.iou))]

    def explained(self) -> str:
        return f"{super().explained()} IoU is the share of two regions that is in both."

    def details(self, report: Report[Any], one: MarkAgreement) -> list[Block]:
        blocks, said = super().details(report, one), []
        if one.mean_iou is not None:
            iou, dice = words.figure(one.mean_iou), words.figure(one.mean_dice)
            said.append(f"Matched regions have a mean IoU of {iou} (Dice {dice}).")
        if (area := one.named.get("area_dice")) is not None:
            said.append(
                f"However it is cut up, a colleague covered {words.figure(area)} of the area "
                "that a reviewer did (Dice)."
            )
        return [*blocks, Paragraph(" ".join(said))] if said else blocks

    def methods(self, one: MarkAgreement, options: AnalysisOptions) -> str:
        return (
            f"A label was a reviewer's regions on one object, {one.regions:,} regions in all. "
            "Agreement was measured by F1, pooled over every pair of reviewers on every object "
            "that both saw, with regions of one category matched one to one by intersection over "
            f"union (IoU). At an IoU of {one.iou:.10g} or more, "
            f"{figure_text('F1', one.f1_overlap, options.level)}; at "
            f"{tight_threshold(one.iou):.10g}, {figure_text('F1', one.f1_tight, options.level)}. "
            f"F1 is not corrected for chance. {bootstrap_text('Its', one, options)}"
        )

    def marked_sides(self, labels: Mapping[str, Regions], text: str | None) -> list[list[str]]:
        lines = largest_sides(labels, _counted)
        if len(lines) == 1:
            lines[0][1] += " each, drawn differently"
        return lines

    def on_text(self, answer: Regions, text: str | None) -> str:
        rest = [f"and {len(answer) - _LISTED:,} more"] if len(answer) > _LISTED else []
        return "\n".join([*map(_listed, answer.regions[:_LISTED]), *rest]) or NOTHING

    def on_page(self, answer: Regions, text: str, most: int) -> Markup:
        return inline(_counted(answer))

    def votes(self, answers: Sequence[Regions], text: str | None) -> list[Block]:
        clusters = RegionMeasure().clusters(answers)
        rows = [
            [f"{len(own):,} of {len(answers):,}", "  ".join(dict.fromkeys(map(handle, own)))]
            for own in clusters[:_LISTED]
        ]
        caption = f"A row's regions overlap by {DEFAULT_IOU:.0%} or more."
        if any("#" in row[1] for row in rows):
            caption += " A code after # stands for long coordinates, for use in a ruling."
        if len(clusters) > _LISTED:
            caption += f" These are the {_LISTED} most disputed of {len(clusters):,}."
        return [Table(["drawn by", "as"], rows, "rw", caption=caption)]

    def choices(self, answers: Sequence[Regions], text: str | None) -> list[Choice]:
        return [
            Choice(handle(region), region.category, place(region), times)
            for own in RegionMeasure().clusters(answers)
            for region, times in Counter(own).items()
        ]

    def agreed(self, answers: Sequence[Regions]) -> list[str]:
        return list(map(handle, RegionMeasure().drawn_by_all(answers)))

    def picker(
        self, answers: Mapping[str, Regions], keys: Mapping[str, str], text: str | None
    ) -> Picker | None:
        return draw(answers, keys)

"""Calibration: did agreement rise on fresh objects, or only on those the team had seen?"""

from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from annolab.codebook.changes import Change
from annolab.core.columns import Ints
from annolab.core.errors import AnnolabError
from annolab.core.kinds import Kind
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.features.compare.follow_up import DiscussedBoundary, follow_up
from annolab.features.compare.merges import merge_behind_gain
from annolab.features.compare.rounds import (
    choose_rounds,
    compared_labels,
    measure_rounds,
    nearest_with_panel,
)
from annolab.kinds.categories import Boundary, boundaries
from annolab.stats.comparison import MIN_OBJECTS, Comparison, Difference, ObjectSet
from annolab.stats.estimates import Estimate
from annolab.stats.planning import plan_from_pilot
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.history import QuestionHistory
from annolab.study.labels import only_complete
from annolab.study.lineage import changes_between
from annolab.study.own_pass import OwnPass, own_passes
from annolab.study.questions import answer_each, histories
from annolab.study.results import Basis, Skipped
from annolab.study.selection import Selection, code_rounds
from annolab.study.summary import SummarisedReport, SummaryRow
from annolab.study.target import UNDECLARED_SCALE, undeclared_linear

SETS = ("baseline", "repeated_before", "repeated_after", "fresh")
NO_COMMON_PANEL = "the two rounds have fewer than two reviewers in common"
FRESHNESS_UNKNOWN = "the objects have neither ids nor texts, so nothing says which are fresh"
_UNRESOLVED = ("too_few_objects", "memory_effect", "repeat_only")


def objects_needed(
    comparison: Comparison, kind: Kind[Any], options: AnalysisOptions
) -> tuple[int, float] | tuple[None, None]:
    """Return a number of objects, and the change that so many would show.

    The pilot is the larger fresh set. Intervals Δ wide find a gain of Δ four times in five.
    """
    sets = (comparison.fresh, comparison.baseline)
    pilot = max((one for one in sets if one.kappa.ci), key=lambda one: one.pairable, default=None)
    if pilot is None:
        return None, None
    # Rounds that were big enough for the margin and still could not tell hide a smaller change.
    for change in (options.margin, options.margin * 2 / 3):
        needed = _for_width(
            pilot, comparison.coefficient if kind.has_kappa else None, change, options.level
        )
        if needed and max(needed, MIN_OBJECTS) > min(one.pairable for one in sets):
            return max(needed, MIN_OBJECTS), change
    return None, None


def _for_width(pilot: ObjectSet, coefficient: str | None, width: float, level: float) -> int | None:
    if coefficient:
        return plan_from_pilot(pilot.panel, coefficient, width, level=level).objects
    if pilot.pairable < MIN_OBJECTS or not (pilot.kappa.ci and pilot.kappa.se):
        return None
    # With no formula, the interval is taken to narrow with the root of the objects.
    low, high = pilot.kappa.ci
    return ceil(pilot.pairable * ((high - low) / width) ** 2)


@dataclass(frozen=True, slots=True, kw_only=True)
class MeasuredSet(Estimate):
    """The coefficient on one set of objects."""

    objects: int
    pairable: int
    agreement: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class OverlapChange:
    """For spans and regions, the same comparison by their second F1."""

    verdict: str | None
    sets: dict[str, MeasuredSet | None]
    fresh_gain: Difference
    repeated_gain: Difference


@dataclass(frozen=True, kw_only=True)
class QuestionComparison(Basis):
    """One question in two rounds. The counts are of both; an empty set or its gain is `None`."""

    verdict: str | None
    undefined: str | None  # why there is no verdict
    memory: bool
    coefficient: str
    common_reviewers: tuple[str, ...]
    other_reviewers: tuple[str, ...]  # in one of the two rounds only
    sets: dict[str, MeasuredSet | None]
    fresh_gain: Difference | None
    repeated_gain: Difference | None
    memory_gap: Difference | None
    fresh_agreement_gain: Difference | None
    left_out: int  # later objects that are neither fresh nor repeated
    partly_repeated: bool  # only some of the earlier objects came again
    most_confused: Boundary | None  # on the fresh objects
    objects_needed: int | None  # fresh ones a round, when these were too few to tell
    change_sought: float | None  # the change that so many would show
    nearest_round: str | None  # one that shares two reviewers, if the earlier does not
    better_rounds: tuple[str, ...]  # that round and the later one, in their order
    own_passes: tuple[OwnPass, ...]  # where there is no common panel to measure
    codebook_changes: tuple[Change, ...] = ()
    discussed: tuple[DiscussedBoundary, ...] = ()
    revised: Difference | None = None  # the fresh gain with changed and late labels, if any
    overlap: OverlapChange | None = None

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, before, after, gain in (
            ("repeated", "repeated_before", "repeated_after", self.repeated_gain),
            ("fresh", "baseline", "fresh", self.fresh_gain),
        ):
            first, second = self.sets[before], self.sets[after]
            low, high = gain.ci if gain and gain.ci else (None, None)
            rows.append(
                {
                    "set": name,
                    "objects_before": first.pairable if first else 0,
                    "objects_after": second.pairable if second else 0,
                    "before": first and first.value,
                    "after": second and second.value,
                    "change": gain and gain.value,
                    "ci_low": low,
                    "ci_high": high,
                    "verdict": self.verdict,
                }
            )
        return rows


@dataclass(frozen=True, kw_only=True, repr=False)
class ComparisonReport(SummarisedReport[QuestionComparison]):
    """What `compare` finds. Its `round` is the later one."""

    WORST = (("worse",), ("memorised_only", "memory_effect"))

    earlier: str
    later: str
    codebooks: tuple[str | None, str | None]
    margin: float
    all_reviewers: bool

    @property
    def verdict(self) -> str | None:
        """The verdict on the one question."""
        return self.question().verdict

    def summary_row(self, one: QuestionComparison) -> SummaryRow:
        """Lead with the change on fresh objects."""
        gain, fresh = one.fresh_gain, one.sets["fresh"]
        found = Estimate(undefined=one.undefined or "one of the rounds has no fresh objects")
        if gain:
            found = Estimate(
                value=gain.value, ci=gain.ci, undefined=gain.undefined, no_interval=gain.no_interval
            )
        row = SummaryRow.of(one, one.coefficient, found, one.verdict)
        return replace(row, objects=fresh.pairable if fresh else 0)


def compare(
    study: Study,
    earlier: str | None,
    later: str | None,
    options: AnalysisOptions,
    *,
    all_reviewers: bool = False,
) -> ComparisonReport:
    """Compare two rounds on their common reviewers. The intervals are always the default ones."""
    first, second = rounds = choose_rounds(study, earlier, later, options)
    asked = histories(study, rounds, options)
    shared: dict[str, Any] = {**report_fields([second], options), "interval": "score"}
    before, after = (r.codebook.name if r.codebook else None for r in (first, second))
    return ComparisonReport(
        **shared,
        questions=answer_each(
            asked, rounds, lambda one: _question(one, rounds, options, all_reviewers)
        ),
        earlier=first.name,
        later=second.name,
        codebooks=(before, after),
        margin=options.margin,
        all_reviewers=all_reviewers,
    )


def _question(
    history: QuestionHistory, rounds: tuple[Round, Round], options: AnalysisOptions, everyone: bool
) -> QuestionComparison | Skipped:
    if len(asked := history.asked_in(rounds)) < 2:
        kind = history.info_in(asked[0]).type
        reason = f'only round "{asked[0].name}" asked it'
        return Skipped(question=history.question, type=kind, skipped=reason)
    found = _compare(history, rounds, options, everyone)
    if isinstance(found, Skipped) or options.revised or not history.edited(rounds):
        return found
    try:
        again = _compare(history, rounds, replace(options, revised=True), everyone)
    except AnnolabError:
        return found  # an edit outside the scale must not take the blind figures with it
    return found if isinstance(again, Skipped) else replace(found, revised=again.fresh_gain)


def _compare(
    history: QuestionHistory, rounds: tuple[Round, Round], options: AnalysisOptions, everyone: bool
) -> QuestionComparison | Skipped:
    parts, common, others = compared_labels(history, rounds, options, everyone=everyone)
    if options.complete_only:
        parts = [only_complete([part])[0][0] for part in parts]
    selection = code_rounds(history, rounds, parts, options, any_type=True, asked_in_all=True)
    if isinstance(selection, Skipped):
        return selection
    comparison = measure_rounds(selection, selection.headline)
    no_panel = len(common) < 2 and not everyone
    unknown = any(
        np.isin(history.objects(round_)[history.traits(round_).anonymous], part.objects).any()
        for round_, part in zip(rounds, parts, strict=True)
    )
    reason = NO_COMMON_PANEL if no_panel else FRESHNESS_UNKNOWN if unknown else None
    withheld = reason or merge_behind_gain(selection, comparison)
    withheld = withheld or _undeclared_scale(selection, comparison)
    verdict = None if withheld else comparison.verdict
    sets = {name: None if no_panel else _set(getattr(comparison, name)) for name in SETS}
    earlier_pairable = np.count_nonzero(np.bincount(parts[0].objects) >= 2)
    confused, _ = boundaries(selection.narrowed(comparison.fresh.panel.labels), 1)
    kind = selection.kind
    needed, sought = (
        objects_needed(comparison, kind, options) if verdict in _UNRESOLVED else (None, None)
    )
    fresh_sets = comparison.baseline.panel.labels, comparison.fresh.panel.labels
    later = rounds[1].name
    nearest = nearest_with_panel(history, rounds[1], options) if no_panel else None

    def gain(found: Difference, *needs: str) -> Difference | None:
        return found if all(sets[name] for name in needs) else None

    return QuestionComparison(
        **basis_fields(selection),
        verdict=verdict,
        undefined=withheld or comparison.undefined,
        memory=comparison.memory and not reason,
        coefficient=comparison.coefficient if kind.single else selection.headline,
        common_reviewers=_names(history.study, common),
        other_reviewers=_names(history.study, others),
        sets=sets,
        fresh_gain=gain(comparison.fresh_gain, "baseline", "fresh"),
        repeated_gain=gain(comparison.repeated_gain, "repeated_before", "repeated_after"),
        memory_gap=gain(comparison.memory_gap, "fresh", "repeated_after"),
        fresh_agreement_gain=None
        if not (kind.has_kappa or comparison.fresh.agreement.value is not None)
        else gain(comparison.fresh_agreement_gain, "baseline", "fresh"),
        overlap=_overlap(selection, kind.measure.second, reason)
        if kind.measure.second and not no_panel
        else None,
        left_out=0 if no_panel else comparison.left_out,
        partly_repeated=bool(0 < comparison.repeated_before.pairable < earlier_pairable),
        most_confused=confused[0] if confused else None,
        objects_needed=needed,
        change_sought=sought,
        nearest_round=nearest,
        better_rounds=tuple(
            round_.name
            for round_ in history.study.rounds()
            if nearest and round_.name in (nearest, later)
        ),
        own_passes=own_passes(history, *rounds, options) if no_panel else (),
        codebook_changes=tuple(changes_between(history.study, history.question, *rounds)),
        discussed=() if reason else follow_up(selection, parts[0], *fresh_sets),
    )


def _undeclared_scale(selection: Selection, unweighted: Comparison) -> str | None:
    """Give no verdict where linear weights would turn the change round, and nobody has chosen."""
    if not (panel := undeclared_linear(selection)):
        return None
    linear = measure_rounds(replace(selection, distance=panel.distance), selection.headline)
    opposite = (linear.fresh_gain.value or 0) * (unweighted.fresh_gain.value or 0) < 0
    return UNDECLARED_SCALE if opposite and linear.verdict != unweighted.verdict else None


def _overlap(selection: Selection, name: str, no_verdict: str | None) -> OverlapChange:
    found = measure_rounds(selection, name)
    return OverlapChange(
        verdict=None if no_verdict else found.verdict,
        sets={name: _set(getattr(found, name)) for name in SETS},
        fresh_gain=found.fresh_gain,
        repeated_gain=found.repeated_gain,
    )


def _set(found: ObjectSet) -> MeasuredSet | None:
    if not found.panel.labels.n_objects:
        return None
    return MeasuredSet(
        **asdict(found.kappa),
        objects=found.panel.labels.n_objects,
        pairable=found.pairable,
        agreement=found.agreement.value,
    )


def _names(study: Study, indexes: Ints) -> tuple[str, ...]:
    everyone = study.reviewers()
    return tuple(sorted(everyone[index].name for index in indexes.tolist()))

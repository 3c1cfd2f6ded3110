"""Filling in the fields that all results share, and estimating as the options ask."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from annolab.core.columns import Ints
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round
from annolab.core.table import Unmeasured
from annolab.core.text import fold, quoted
from annolab.stats.categories import category_estimates
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate, estimate_all
from annolab.study.results import Counts
from annolab.study.scale import Scale, weights_name
from annolab.study.selection import Selection
from annolab.study.skip_logic import condition_notes

GOLD_NOTE = "The objects that were mixed in as gold do not count in agreement."
UNLIKE_OVERLAP = (
    "The shared objects have another mix of categories than those with one label, so these "
    "figures describe only them."
)
_FEWEST_ALONE = 5  # labels; fewer may miss every colleague by chance


class ReportFields(TypedDict):
    round_name: str
    round_names: tuple[str, ...]
    level: float
    interval: str
    options: AnalysisOptions


class BasisFields(TypedDict):
    question: str
    type: str
    objects: int
    pairable: int
    reviewers: int
    labels: int
    counted: Counts
    groups: int | None
    weights: str
    scale: Scale
    notes: tuple[str, ...]


def report_fields(rounds: Sequence[Round], options: AnalysisOptions) -> ReportFields:
    """Return the keywords for a `Report`, all but `questions`."""
    names = tuple(round_.name for round_ in rounds)
    return {
        "round_name": " + ".join(names),
        "round_names": names,
        "level": options.level,
        "interval": options.interval,
        "options": options,
    }


def basis_fields(selection: Selection, notes: Sequence[str] = ()) -> BasisFields:
    """Return the keywords for a `Basis`."""
    labels, singles = selection.labels, selection.singles
    return {
        "question": selection.question,
        "type": selection.type,
        "objects": labels.n_objects + len(singles),
        "pairable": labels.n_pairable,
        "reviewers": len(distinct(np.append(labels.reviewer_ids, singles.reviewers))),
        "labels": labels.n_labels + len(singles),
        "counted": Counts.of(labels),
        "groups": None if labels.groups is None else labels.n_pairable_groups,
        "weights": weights_name(selection.weights),
        "scale": selection.scale,
        "notes": (*selection.changes, *_left_out(selection), *notes),
    }


def estimates(panel: Panel, names: Sequence[str], options: AnalysisOptions) -> dict[str, Estimate]:
    """Estimate coefficients with the interval that the options ask for."""
    return estimate_all(
        panel,
        names,
        level=options.level,
        method=options.interval,
        seed=options.seed,
        samples=options.samples,
    )


def estimate(panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
    """Estimate one coefficient; see `estimates`."""
    return estimates(panel, [name], options)[name]


def category_kappas(
    panel: Panel,
    chosen: Sequence[int],
    name: str,
    options: AnalysisOptions,
    labels_of: Sequence[Ints] | None = None,
) -> list[Estimate]:
    """Estimate a coefficient for each chosen category; see `category_estimates`."""
    return category_estimates(
        panel,
        chosen,
        name,
        level=options.level,
        method=options.interval,
        seed=options.seed,
        samples=options.samples,
        labels_of=labels_of,
    )


def headline_estimate(selection: Selection, name: str | None = None) -> Estimate:
    """Estimate the figure that a question leads with, or another that its kind has."""
    return selection.kind.measure.estimate(
        selection.panel, name or selection.headline, selection.options
    )


def revised_estimate(selection: Selection, name: str) -> Estimate | None:
    """Estimate a figure with changed and late labels, if there are any."""
    return headline_estimate(selection.revised, name) if selection.revised else None


def _left_out(selection: Selection) -> list[str]:
    notes = condition_notes(selection.history, selection.rounds, selection.options.revised)
    if selection.checks:
        notes.append(GOLD_NOTE)
    if selection.singles.unlike and selection.kind.single:
        notes.append(UNLIKE_OVERLAP)
    if selection.incomplete:
        notes.append(f"Objects left out because someone skipped them: {selection.incomplete:,}.")
    if selection.n_prefilled:
        notes.append(
            f"Labels that began from a model's prediction: {selection.n_prefilled:,}. "
            "Accepting the same suggestion raises agreement."
        )
    present = set(map(fold, selection.reviewer_names)) if selection.options.reviewers else set()
    if absent := [name for name in selection.options.reviewers if fold(name) not in present]:
        notes.append(f"No labels count here from {quoted(absent)}.")
    alone, times = np.unique(selection.singles.reviewers, return_counts=True)
    alone = np.setdiff1d(alone[times >= _FEWEST_ALONE], selection.labels.reviewer_ids)
    if len(alone) and selection.labels.n_pairable:
        people = selection.study.reviewers()
        names = quoted([people[at].name for at in alone.tolist()])
        notes.append(f"Left out, as nobody else labelled their objects: {names}.")
    if selection.options.question is None:
        notes += unmeasured_notes(one for round_ in selection.rounds for one in round_.unmeasured)
    return notes


def unmeasured_notes(held: Iterable[Unmeasured]) -> list[str]:
    """Name the questions that an export had and no figure covers, if there are any."""
    names = sorted({one.question for one in held})
    return [f"No figure covers {quoted(names)}, which annolab cannot measure."] if names else []

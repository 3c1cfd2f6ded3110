"""What an audit workbook holds: one question's labels as a matrix, and annolab's figures on it."""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.core.text import quoted
from annolab.stats.coefficients import headline
from annolab.stats.estimates import Estimate
from annolab.stats.pairs import Pairs, measure_pairs
from annolab.study.estimates import estimate
from annolab.study.questions import find_rounds, histories
from annolab.study.scale import weights_name
from annolab.study.selection import Selection, select

MOST_REVIEWERS = 100
MOST_CATEGORIES = 200
MOST_CELLS = 300_000  # objects × (reviewers + categories): a formula each
MOST_COMPARISONS = 50_000_000  # pairs × objects × categories, made again on every edit


@dataclass(frozen=True, kw_only=True, eq=False)
class Audit:
    """Reviewers and categories are in the order of their codes."""

    round_name: str
    question: str
    revised: bool
    keep_singles: bool
    objects: list[str]
    reviewers: list[str]
    categories: tuple[str, ...]
    matrix: Ints  # objects × reviewers; small, because of the limits above
    weights: str
    weight_matrix: Floats
    agreement: Floats  # of each object
    pairs: Pairs
    kappa: Estimate
    headline: str


def audit(study: Study, round_name: str | None, options: AnalysisOptions) -> Audit:
    """Gather a round's one question, or refuse a round that a spreadsheet cannot carry."""
    selection = _one_question(study, round_name, options)
    labels = selection.labels
    _check_size(selection)
    matrix = np.full((labels.n_objects, labels.n_reviewers), MISSING, dtype=np.intp)
    matrix[labels.objects, labels.reviewers] = labels.categories
    return Audit(
        round_name=selection.rounds[0].name,
        question=selection.question,
        revised=options.revised,
        keep_singles=options.keep_singles,
        objects=study.names(labels.object_ids),
        reviewers=selection.reviewer_names,
        categories=selection.scale.categories,
        matrix=matrix,
        weights=weights_name(selection.weights),
        weight_matrix=selection.distance.weights(),
        agreement=1 - selection.panel.disagreement,
        pairs=measure_pairs(selection.panel),
        kappa=estimate(selection.panel, "conger", options),
        headline=headline(labels),
    )


def _one_question(study: Study, round_name: str | None, options: AnalysisOptions) -> Selection:
    rounds = find_rounds(study, [round_name])
    asked = histories(study, rounds, options)
    kinds = {name: info.type for name, info in rounds[0].questions.items()}
    single = [history for history in asked if kind_of(kinds[history.question]).single]
    if len(single) > 1:
        raise UsageError(
            "A workbook holds one question, and the round has "
            f"{quoted(h.question for h in single)}.",
            "Choose one with --question.",
        )
    found = select((single or asked)[0], rounds, options)
    if not isinstance(found, Selection):
        raise InputError(
            f'There is no workbook for "{found.question}": {found.skipped}.',
            "For the labels themselves: annolab export labels",
        )
    return found


def _check_size(selection: Selection) -> None:
    labels = selection.labels
    n, r, q = labels.n_objects, labels.n_reviewers, labels.n_categories
    if not labels.n_pairable:
        raise InputError(
            "No object was labelled by two reviewers, so there is no kappa to follow.",
            "Choose another round, or more reviewers.",
        )
    if r > MOST_REVIEWERS or q > MOST_CATEGORIES:
        limit = f"{MOST_REVIEWERS} reviewers and {MOST_CATEGORIES} categories"
    else:
        each = r * (r - 1) // 2 * (q if selection.weights == "identity" else q * q)
        most = min(MOST_CELLS // (r + q), MOST_COMPARISONS // each)
        if n <= most:
            return
        limit = f"{most:,} objects with this team and these categories"
    raise InputError(
        f'Round "{selection.rounds[0].name}" is too big for a workbook: it has {n:,} objects, '
        f"{r:,} reviewers and {q:,} categories, and live formulas can carry at most {limit}.",
        "Choose fewer with --reviewers or --fresh, or see the arithmetic with "
        "annolab agreement --explain.",
    )

"""How agreement on a type of answer is measured."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.agreement import AgreementBasis, AlphaAgreement, agreement_fields
from annolab.kinds.categories import CategoriesBasis, categories_in_sets, question_categories
from annolab.kinds.consensus import Outcome, estimator_for, whole_answers
from annolab.kinds.pairs import KappaPairs, RankedPairs
from annolab.kinds.reviewers import ReviewersBasis, question_reviewers
from annolab.stats.categories import Boundaries, one_per_tick, rank_boundaries, swapped_ticks
from annolab.stats.coefficients import Panel
from annolab.stats.comparison import Yardstick
from annolab.stats.consensus import vote_shares
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.weights import Distance
from annolab.study.estimates import estimate, headline_estimate
from annolab.study.results import Basis
from annolab.study.selection import Selection, sets_of

MOST_COMPARED = 2_000  # distinct answers: the default distance compares every two


class Measure:
    """By default, Krippendorff's alpha under the distance that `between` gives two answers.

    The queue, flags, comparisons and the gate need only `distance`, `panel` and `estimate`.
    """

    weights = "identity"  # what results call the distance
    judges_models = False  # whether `distance` takes a model's answer that is no answer at all
    second: str | None = None  # a second figure, which `compare` gives too
    reports_pair = False  # whether it has a `pair`, which single categories do without

    def between(self, first: Any, second: Any) -> float:
        """Return how far apart two different answers are, from 0 to 1."""
        return 1.0

    def distance(self, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
        """Return the distance whose codes are the positions in `answers`."""
        if len(answers) > MOST_COMPARED:
            raise InputError(
                f"There are {len(answers):,} different answers; the limit is {MOST_COMPARED:,}.",
                "Measure part of the round.",
            )
        matrix = np.zeros((len(answers), len(answers)))
        pairs = combinations(answers, 2)
        matrix[np.triu_indices(len(answers), 1)] = [self.between(*pair) for pair in pairs]
        if not ((matrix >= 0) & (matrix <= 1)).all():
            cause = f"{type(self).__name__}.between gave a distance that is not from 0 to 1."
            raise InputError(cause, "Divide it by the largest that there can be.")
        return Distance(len(answers), matrix + matrix.T)

    def distance_under(
        self, answers: Sequence[Answer], categories: Sequence[str], options: AnalysisOptions
    ) -> Distance:
        """Return `distance`, unless an option changes it."""
        return self.distance(answers, categories)

    def values(self, answers: Sequence[Answer]) -> Floats | None:
        """Place answers on a line, if they lie on one; NaN is no place."""
        return None

    def counts_as(
        self, answers: Sequence[Answer], given: Ints, right: Ints, options: AnalysisOptions
    ) -> Mask:
        """Say whether each given answer is right, where both are codes into `answers`."""
        return np.asarray(given == right)

    def panel(self, labels: CodedLabels, distance: Distance) -> Panel:
        """Return the labels under the distance."""
        return Panel(labels, distance)

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        """Name the figure to lead with. It must suit each of the `parts` too."""
        return "alpha"

    def formula(self, name: str) -> str:
        """Name the coefficient behind one of this kind's figures."""
        return name

    def estimate(self, panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
        """Estimate one of this kind's figures."""
        return estimate(panel, self.formula(name), options)

    def classic(self, selection: Selection) -> dict[str, Estimate] | None:
        """Give the figures of a methods paragraph with irrCAC's intervals, if they have them."""
        options = replace(selection.options, interval="classic")
        return {selection.headline: self.estimate(selection.panel, selection.headline, options)}

    def yardstick(self, selection: Selection, name: str) -> Yardstick | None:
        """Return what compares two rounds by a figure, if that is no coefficient."""
        return None

    def agreement(self, selection: Selection, *, explain: bool = False) -> AgreementBasis:
        """Measure the panel. `explain` asks for the steps that the view's `steps` shows."""
        alpha = headline_estimate(selection)
        return AlphaAgreement(**agreement_fields(selection, alpha), alpha=alpha)

    def pairs(self, selection: Selection) -> RankedPairs:
        """Measure and flag every pair of reviewers."""
        return KappaPairs(selection)

    def pair(self, shared: Selection, *, swapped: bool, left_out: int) -> Basis:
        """Compare two reviewers who labelled all these objects; `swapped` puts code 1 first."""
        raise NotImplementedError

    def reviewers(self, selection: Selection, top: int | None) -> ReviewersBasis[Any]:
        """Describe the `top` reviewers who stand furthest apart."""
        return question_reviewers(selection, top)

    def category_sets(self, selection: Selection) -> TickSets:
        """Return the categories that each of the labels' codes uses."""
        return sets_of(selection.answers, selection.scale.categories)

    def habits(self, selection: Selection) -> CodedLabels:
        """Return a label for each category that each label uses."""
        return one_per_tick(selection.labels, selection.category_sets)

    def categories(self, selection: Selection, top: int | None) -> CategoriesBasis[Any]:
        """Measure the `top` most used categories."""
        return question_categories(selection, categories_in_sets(selection, top), top)

    def boundaries(self, selection: Selection) -> Boundaries:
        """Rank the pairs of categories that were given in place of each other."""
        if not selection.scale.categories:
            return rank_boundaries([], 0, 0)
        return swapped_ticks(selection.panel, selection.category_sets)

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        """Settle each object by its labels alone, or say why that cannot be done."""
        return whole_answers(selection, estimator_for(how) or vote_shares)

"""A multi-label question: each category as a yes/no question, and alpha under MASI for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_of
from annolab.core.columns import Column
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.agreement import AgreementBasis, agreement_fields, counts_of
from annolab.kinds.categories import TickEntry, tick_entries
from annolab.kinds.consensus import Outcome, estimator_for, sets_by_object
from annolab.kinds.measure import Measure
from annolab.kinds.multilabel import ticks
from annolab.stats.coefficients import Panel, headline
from annolab.stats.consensus import Estimator, tick_shares
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import MasiDistance, TickSets
from annolab.stats.weights import Distance
from annolab.study.estimates import estimate, headline_estimate
from annolab.study.results import flat
from annolab.study.selection import Selection, sets_of

MAX_TICKS = 50_000_000  # labels × categories, when each category is estimated by itself
_TOO_MANY_TICKS = (
    "Dawid–Skene takes each category of a multi-label question in turn, and is limited to "
    f"{MAX_TICKS:,} labels × categories; use --method majority"
)


@dataclass(frozen=True, kw_only=True)
class TickAgreement(AgreementBasis):
    """One multi-label question's figures."""

    alpha_masi: Estimate
    exact_agreement: Estimate  # how often two reviewers ticked just the same categories
    category_coefficient: str  # `conger`, or `alpha` where workloads are uneven
    categories: tuple[TickEntry, ...]
    ticks: int
    none_apply: int  # labels with nothing ticked
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient."""
        return self.alpha_masi

    def figure_rows(self) -> list[dict[str, Any]]:
        summary = {"alpha_masi": self.alpha_masi, "exact_agreement": self.exact_agreement}
        return [
            {"coefficient": name, "category": None, **flat(found), **counts_of(self)}
            for name, found in summary.items()
        ] + [
            {
                "coefficient": self.category_coefficient,
                "category": category.category,
                **flat(category.kappa),
                "support": category.support,
                "positive_agreement": category.positive_agreement,
            }
            for category in self.categories
        ]


def _arithmetic(selection: Selection) -> dict[str, float] | None:
    """Return the terms of alpha = 1 − observed / expected, if any object has two labels."""
    labels = selection.labels
    if not labels.n_pairable:
        return None
    terms = selection.panel.terms("alpha")
    return {
        "pairable_labels": int(labels.per_object[labels.pairable].sum()),
        "distinct_sets": int(np.count_nonzero(terms.shares)),
        "observed_distance": terms.observed,
        "expected_distance": terms.expected / terms.correction,
    }


def _each_category(selection: Selection, estimator: Estimator | None) -> Outcome:
    names = list(selection.scale.categories)
    codes = {name: code for code, name in enumerate(names)}
    sets = [[codes[name] for name in categories_of(answer)] for answer in selection.answers]
    found = tick_shares(selection.labels, sets, len(names), estimator)
    tied = sets_by_object(found.objects[found.tied], found.categories[found.tied], names)
    won = sets_by_object(found.objects[~found.tied], found.categories[~found.tied], names)
    answers = (
        None if code in tied else ticks(won.get(code, frozenset()))
        for code in range(selection.labels.n_objects)
    )
    return Outcome(
        answers=Column.of(answers),
        shares=found.certainty,
        by_median=np.zeros(selection.labels.n_objects, dtype=bool),
        tied=tied,
        settled={code: won[code] for code in tied.keys() & won.keys()},
        iterations=found.iterations,
        converged=found.converged,
    )


class TickMeasure(Measure):
    """Alpha under MASI for whole answers, and a kappa for each category."""

    weights = "masi"
    judges_models = True

    def distance(self, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
        return MasiDistance(len(answers), sets=sets_of(answers, categories))

    def category_sets(self, selection: Selection) -> TickSets:
        """The distance has coded them already."""
        assert isinstance(selection.distance, MasiDistance)
        return selection.distance.sets

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return "alpha_masi"

    def formula(self, name: str) -> str:
        """MASI is only a distance, which the panel holds."""
        return name.removesuffix("_masi")

    def agreement(self, selection: Selection, *, explain: bool = False) -> TickAgreement:
        labels, sizes = selection.labels, selection.category_sets.sizes
        alpha = headline_estimate(selection)
        return TickAgreement(
            **agreement_fields(selection, alpha),
            alpha_masi=alpha,
            exact_agreement=estimate(Panel(labels), "percent", selection.options),
            category_coefficient=headline(labels),
            categories=tick_entries(selection, range(len(selection.scale.categories))),
            ticks=int(labels.per_category @ sizes),
            none_apply=int(labels.per_category[sizes == 0].sum()),
            explanation=_arithmetic(selection) if explain else None,
        )

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        if how.weighs and selection.labels.n_labels * len(selection.scale.categories) > MAX_TICKS:
            return _TOO_MANY_TICKS
        return _each_category(selection, estimator_for(how))

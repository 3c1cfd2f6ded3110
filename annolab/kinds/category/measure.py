"""The figures of a question that takes one category."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

from annolab.kinds.agreement import AgreementBasis, Part, agreement_fields, counts_of
from annolab.kinds.categories import (
    CategoryEntry,
    QuestionCategories,
    most_used,
    question_categories,
)
from annolab.kinds.category.arithmetic import Arithmetic, arithmetic
from annolab.kinds.measure import Measure
from annolab.stats.categories import Boundaries, confused_boundaries, specific_agreement
from annolab.stats.coefficients import COEFFICIENTS, headline, imbalance
from annolab.stats.diagnostics import is_paradox
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.study.estimates import category_kappas, estimate, estimates
from annolab.study.results import Basis, flat
from annolab.study.selection import Selection
from annolab.study.target import can_weight


@dataclass(frozen=True, kw_only=True)
class QuestionAgreement(AgreementBasis):
    """One question's coefficients."""

    coefficients: dict[str, Estimate]
    imbalance: float  # of the workloads: 1 when they are equal
    shares: dict[str, float]  # each category's share of the labels
    paradox: bool  # agreement is high and kappa low, because one category dominates
    weighted: dict[str, Estimate]  # the headline under other weights, on an ordered scale
    explanation: Arithmetic | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient."""
        return self.coefficients[self.headline]

    def rows(self) -> list[dict[str, Any]]:
        def row(name: str, found: Estimate, counted: Basis | Part) -> dict[str, Any]:
            return {
                "coefficient": name,
                **flat(found),
                "pa": found.pa,
                "pe": found.pe,
                "weights": self.weights,
                **counts_of(counted),
            }

        if self.by is not None:
            return [
                {"by": part.value, **row(part.coefficient, part.kappa, part)} for part in self.by
            ]
        return [row(name, found, self) for name, found in self.coefficients.items()]


def _weighted(selection: Selection, name: str) -> dict[str, Estimate]:
    if not (can_weight(selection) and selection.labels.n_pairable):
        return {}
    return {
        family: estimate(selection.weighted(family), name, selection.options)
        for family in ("linear", "quadratic")
    }


def _entries(selection: Selection, top: int | None) -> tuple[CategoryEntry, ...]:
    labels, name = selection.labels, headline(selection.labels)
    chosen = most_used(labels.per_category, top)
    specific = specific_agreement(labels).tolist()
    kappas = category_kappas(selection.panel, chosen, name, selection.options)
    return tuple(
        CategoryEntry(
            category=selection.scale.categories[code],
            labels=int(labels.per_category[code]),
            share=int(labels.per_category[code]) / max(labels.n_labels, 1),
            specific_agreement=None if isnan(specific[code]) else specific[code],
            kappa=kappa,
        )
        for code, kappa in zip(chosen, kappas, strict=True)
    )


class CategoryMeasure(Measure):
    """Six coefficients, led by Conger's kappa unless workloads are uneven."""

    judges_models = True

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return headline(labels, parts=parts)

    def classic(self, selection: Selection) -> dict[str, Estimate]:
        options = replace(selection.options, interval="classic")
        return estimates(selection.panel, COEFFICIENTS, options)

    def agreement(self, selection: Selection, *, explain: bool = False) -> QuestionAgreement:
        labels, name = selection.labels, selection.headline
        found = estimates(selection.panel, COEFFICIENTS, selection.options)
        shares = (labels.per_category / max(labels.n_labels, 1)).tolist()
        return QuestionAgreement(
            **agreement_fields(selection, found[name]),
            coefficients=found,
            imbalance=imbalance(labels),
            shares=dict(zip(selection.scale.categories, shares, strict=True)),
            paradox=is_paradox(labels, found["percent"].value, found[name].value),
            weighted=_weighted(selection, name),
            explanation=arithmetic(selection) if explain else None,
        )

    def habits(self, selection: Selection) -> CodedLabels:
        return selection.labels

    def categories(self, selection: Selection, top: int | None) -> QuestionCategories:
        return question_categories(selection, _entries(selection, top), top)

    def boundaries(self, selection: Selection) -> Boundaries:
        return confused_boundaries(selection.panel)

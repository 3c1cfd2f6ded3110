"""The panel's agreement: six coefficients, and which of them to lead with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from annolab.analysis.basis import (
    basis_fields,
    estimate,
    estimates,
    report_fields,
)
from annolab.analysis.parts import (
    AgreementBasis,
    Part,
    by_field,
    by_round,
    counts_of,
    shared_fields,
)
from annolab.analysis.questions import each_question, find_rounds
from annolab.analysis.report import Basis, Report, flat
from annolab.analysis.selection import Selection
from annolab.analysis.target import can_weight
from annolab.model.study import Study
from annolab.options.analysis import AnalysisOptions
from annolab.stats.coefficients import COEFFICIENTS, imbalance
from annolab.stats.estimates import Estimate
from annolab.stats.reading import is_paradox

# Most runs need none of these, so each is loaded where it is used.
if TYPE_CHECKING:
    from annolab.analysis.arithmetic import Arithmetic
    from annolab.analysis.spans import SpanAgreement
    from annolab.analysis.ticks import TickAgreement


@dataclass(frozen=True, kw_only=True)
class QuestionAgreement(AgreementBasis):
    """One question's coefficients."""

    coefficients: dict[str, Estimate]
    imbalance: float  # of the workloads: 1 when they are equal
    shares: dict[str, float]  # each category's share of the labels
    paradox: bool  # agreement is high and kappa low, because one category dominates
    weighted: dict[str, Estimate]  # the headline under other weights, on an ordered scale
    explanation: "Arithmetic | None" = None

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


AnyAgreement: TypeAlias = Union[QuestionAgreement, "TickAgreement", "SpanAgreement"]


@dataclass(frozen=True, kw_only=True, repr=False)
class AgreementReport(Report[AnyAgreement]):
    """What `agreement` finds."""

    by: str | None = None
    methods: str | None = None  # a paragraph for a paper, if one was asked for

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient of the one question."""
        return self.question().kappa


def agreement(
    study: Study,
    round_names: Sequence[str],
    options: AnalysisOptions,
    *,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
) -> AgreementReport:
    """Measure the rounds together, the latest by default; an object counts where it first is."""
    rounds = find_rounds(study, round_names)

    def analyse(selection: Selection) -> AnyAgreement:
        return question_agreement(selection, by=by, explain=explain, classic=methods)

    questions = each_question(study, rounds, options, analyse, any_type=True)
    report = AgreementReport(**report_fields(rounds, options), questions=questions, by=by)
    if methods and (measured := [one for one in report.answered() if one.pairable]):
        from annolab.analysis.methods import methods_text

        return replace(report, methods=methods_text(measured, len(rounds), options))
    return report


def question_agreement(
    selection: Selection, *, by: str | None = None, explain: bool = False, classic: bool = True
) -> AnyAgreement:
    """Measure one question in the way that its type calls for."""
    found = {
        **basis_fields(selection),
        **agreement_fields(selection),
        "classic": _classic(selection) if classic else None,
        "by": None if by is None else by_field(selection, by),
        "by_round": by_round(selection),
    }
    if selection.type == "multi":
        from annolab.analysis.ticks import TickAgreement, tick_arithmetic

        return TickAgreement(**found, explanation=tick_arithmetic(selection) if explain else None)
    if selection.type == "spans":
        from annolab.analysis.spans import SpanAgreement, span_arithmetic

        return SpanAgreement(**found, explanation=span_arithmetic(selection) if explain else None)
    if explain:
        from annolab.analysis.arithmetic import arithmetic

        found["explanation"] = arithmetic(selection)
    return QuestionAgreement(**found)


def agreement_fields(selection: Selection) -> dict[str, Any]:
    """Return the keywords that the agreement on this type of question adds to a `Basis`."""
    if selection.type == "multi":
        from annolab.analysis.ticks import tick_agreement_fields

        return tick_agreement_fields(selection)
    if selection.type == "spans":
        from annolab.analysis.spans import span_agreement_fields

        return span_agreement_fields(selection)
    labels, name = selection.labels, selection.headline
    coefficients = estimates(selection.panel, COEFFICIENTS, selection.options)
    shares = (labels.per_category / max(labels.n_labels, 1)).tolist()
    return {
        **shared_fields(selection, coefficients[name]),
        "coefficients": coefficients,
        "imbalance": imbalance(labels),
        "shares": dict(zip(selection.scale.categories, shares, strict=True)),
        "paradox": is_paradox(labels, coefficients["percent"].value, coefficients[name].value),
        "weighted": _weighted(selection, name),
    }


def _weighted(selection: Selection, name: str) -> dict[str, Estimate]:
    if not (can_weight(selection) and selection.labels.n_pairable):
        return {}
    return {
        family: estimate(selection.weighted(family), name, selection.options)
        for family in ("linear", "quadratic")
    }


def _classic(selection: Selection) -> dict[str, Estimate] | None:
    if selection.type == "spans" or selection.options.interval == "classic":
        return None
    names = [selection.headline] if selection.type == "multi" else COEFFICIENTS
    return estimates(selection.panel, names, replace(selection.options, interval="classic"))

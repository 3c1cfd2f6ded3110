"""The panel's agreement: six coefficients, and which of them to lead with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.kinds.agreement import by_field, by_round, shared_fields
from annolab.kinds.category.measure import QuestionAgreement
from annolab.stats.coefficients import COEFFICIENTS, imbalance
from annolab.stats.estimates import Estimate
from annolab.stats.reading import is_paradox
from annolab.study.estimates import basis_fields, estimate, estimates, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report
from annolab.study.selection import Selection
from annolab.study.target import can_weight

if TYPE_CHECKING:
    from annolab.kinds.multilabel.measure import TickAgreement
    from annolab.kinds.spans.measure import SpanAgreement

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
        from annolab.features.agreement.methods import methods_text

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
        from annolab.kinds.multilabel.measure import TickAgreement, tick_arithmetic

        return TickAgreement(**found, explanation=tick_arithmetic(selection) if explain else None)
    if selection.type == "spans":
        from annolab.kinds.spans.measure import SpanAgreement, span_arithmetic

        return SpanAgreement(**found, explanation=span_arithmetic(selection) if explain else None)
    if explain:
        from annolab.kinds.category.arithmetic import arithmetic

        found["explanation"] = arithmetic(selection)
    return QuestionAgreement(**found)


def agreement_fields(selection: Selection) -> dict[str, Any]:
    """Return the keywords that the agreement on this type of question adds to a `Basis`."""
    if selection.type == "multi":
        from annolab.kinds.multilabel.measure import tick_agreement_fields

        return tick_agreement_fields(selection)
    if selection.type == "spans":
        from annolab.kinds.spans.measure import span_agreement_fields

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

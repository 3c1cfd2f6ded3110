"""Kappa from summary figures, and how many objects a round needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import KRIPPENDORFF, WeightMatrix, Weights
from annolab.core.study import Study
from annolab.render.result import Result, json_key
from annolab.stats.estimates import Estimate, why_no_interval
from annolab.stats.planning import MAX_REVIEWERS, plan_from_assumptions, plan_from_pilot
from annolab.stats.rates import kappas_from_rates
from annolab.stats.weights import Distance, custom_distance, family_distance
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Skipped
from annolab.study.scale import weights_name
from annolab.study.selection import Selection

_ROUNDING = 0.01  # what figures quoted to two places can be out by
_USUAL_PANELS = (2, 3, 4, 5, 8)


@dataclass(frozen=True, kw_only=True, repr=False)
class Calculation(Result):
    """What `calc` finds."""

    observed: float
    rates: tuple[float, ...]
    conger: Estimate
    fleiss: Estimate
    possible: tuple[float, float]  # the least and most agreement that the rates allow
    consistent: bool  # whether real labels could give these figures

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"coefficient": name, "value": one.value, "pa": one.pa, "pe": one.pe}
            for name, one in (("conger", self.conger), ("fleiss", self.fleiss))
        ]


def calculate(observed: float, rates: Sequence[float]) -> Calculation:
    """Take the share of agreeing pairs on a yes/no question, and each reviewer's rate of yes."""
    found = kappas_from_rates(observed, rates)
    least, most = found.possible
    return Calculation(
        observed=observed,
        rates=tuple(rates),
        conger=found.conger,
        fleiss=found.fleiss,
        possible=found.possible,
        consistent=least - _ROUNDING <= observed <= most + _ROUNDING,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class PanelNeed:
    """What it takes with so many reviewers on each object; `None` if it is out of reach."""

    panel: int
    objects: int | None
    labels: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Plan(Result):
    """The objects needed for an interval no wider than `width`."""

    objects: int | None  # `None` if ten million would not do
    panel: int
    width: float
    level: float
    kappa: float
    shares: tuple[float, ...]
    weights: str
    by_panel: tuple[PanelNeed, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"panel": one.panel, "objects": one.objects, "labels": one.labels}
            for one in self.by_panel
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class QuestionPlan(Plan):
    """A plan for one question of a pilot."""

    question: str
    coefficient: str
    pilot_objects: int  # with two labels or more
    pilot_panel: int  # reviewers on each of them, on average


@dataclass(frozen=True, kw_only=True, repr=False)
class PilotPlan(Result):
    """What `plan` finds from a round."""

    round_name: str = field(metadata=json_key("round"))
    objects: int | None  # enough for every question that has a plan
    questions: tuple[QuestionPlan | Skipped, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"round": self.round_name, "question": question.question, **row}
            for question in self.questions
            if isinstance(question, QuestionPlan)
            for row in question.rows()
        ]


def plan_assuming(
    *, kappa: float, panel: int, shares: Sequence[float], width: float, options: AnalysisOptions
) -> Plan:
    """Plan for reviewers who are alike, and who each label every object."""
    weights = options.weights or "identity"
    sizes = sorted({*_USUAL_PANELS, panel})
    needs = plan_from_assumptions(
        kappa, sizes, shares, width, distance=_distance(weights, len(shares)), level=options.level
    )
    return Plan(
        objects=needs[sizes.index(panel)].objects,
        panel=panel,
        width=width,
        level=options.level,
        kappa=kappa,
        shares=tuple(shares),
        weights=weights_name(weights),
        by_panel=_by_panel(sizes, [need.objects for need in needs]),
    )


def plan_from_round(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    panel: int | None,
    width: float,
) -> PilotPlan:
    """Plan each question from what its labels show. `panel` defaults to the pilot's."""
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda one: _from_pilot(one, panel, width), any_type=True
    )
    needs = [question.objects for question in questions if isinstance(question, QuestionPlan)]
    if not needs:
        reasons = dict.fromkeys(
            question.skipped for question in questions if isinstance(question, Skipped)
        )
        raise InputError(
            f'Round "{rounds[0].name}" cannot serve as a pilot: {"; ".join(reasons)}.',
            "Name another, or plan from assumptions with --kappa and --shares.",
        )
    objects = None if None in needs else max(filter(None, needs))
    return PilotPlan(round_name=rounds[0].name, objects=objects, questions=questions)


def _from_pilot(selection: Selection, panel: int | None, width: float) -> QuestionPlan | Skipped:
    kind = selection.kind
    if not kind.has_kappa:
        needed = "a kappa" if kind.chance_corrected else "a chance-corrected coefficient"
        why = f"{kind.described}, and a plan needs {needed}"
        return Skipped(question=selection.question, type=selection.type, skipped=why)
    labels, level = selection.labels, selection.options.level
    name = kind.measure.formula(selection.headline)
    if reason := selection.panel.undefined(name) or why_no_interval(labels):
        return Skipped(question=selection.question, type=selection.type, skipped=reason)
    own = min(round(float(labels.per_object[labels.pairable].mean())), MAX_REVIEWERS)
    panel = own if panel is None else panel
    sizes = sorted({*_USUAL_PANELS, own, panel})
    terms = selection.panel.terms(name)
    modelled = plan_from_assumptions(
        max(terms.value, 0), sizes, terms.shares, width, distance=selection.distance, level=level
    )
    # The pilot knows of groups, gaps and hard objects, but only for its own size. The model says
    # what other sizes need in proportion to that.
    measured = plan_from_pilot(selection.panel, name, width, level=level).objects
    anchor = modelled[sizes.index(own)].objects
    needs = [
        max(2, ceil(need.objects * measured / anchor))
        if need.objects and measured and anchor
        else None
        for need in modelled
    ]
    needs[sizes.index(own)] = measured
    return QuestionPlan(
        question=selection.question,
        coefficient=name,
        objects=needs[sizes.index(panel)],
        panel=panel,
        width=width,
        level=level,
        kappa=terms.value,
        shares=tuple(terms.shares.tolist()) if kind.single else (),
        weights=weights_name(selection.weights),
        by_panel=_by_panel(sizes, needs),
        pilot_objects=labels.n_pairable,
        pilot_panel=own,
    )


def _by_panel(sizes: Sequence[int], needs: Sequence[int | None]) -> tuple[PanelNeed, ...]:
    return tuple(
        PanelNeed(panel=size, objects=objects, labels=objects and objects * size)
        for size, objects in zip(sizes, needs, strict=True)
    )


def _distance(weights: Weights, size: int) -> Distance:
    if isinstance(weights, WeightMatrix):
        return custom_distance(weights.rows, size)
    if weights == KRIPPENDORFF:
        raise UsageError(
            "Krippendorff's ordinal metric is computed from labels.",
            "Name a round as the pilot, or plan with --weights quadratic, which is close.",
        )
    return family_distance(weights, size)

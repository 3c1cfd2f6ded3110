"""Whether a model can stand in for the humans."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Floats, Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import JudgeOptions
from annolab.core.study import Study
from annolab.core.text import natural_key, quoted
from annolab.features.judge.answers import Model, ModelAnswers, find_model, with_singles
from annolab.features.judge.figures import (
    ModelComparison,
    ModelFigures,
    compare_models,
    model_figures,
)
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON, json_key
from annolab.stats.estimates import Estimate
from annolab.stats.judge import Contest, contest, shared_part, unanimous_answers
from annolab.stats.labels import CodedLabels
from annolab.stats.model_verdict import Gap, Reason, Verdict, graded_verdict, model_verdict
from annolab.study.estimates import basis_fields, headline_estimate, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Report, Skipped, flat
from annolab.study.selection import Selection
from annolab.study.snapshot import Snapshot

_NO_MODEL = "no model answered it"
_UNORDERED = "--score rmse needs one category each from an ordered scale; use --score accuracy"
_WHOLE_SETS = "In the test, two answers match only if all their ticks do."


@dataclass(frozen=True, slots=True, kw_only=True)
class HumanTest:
    """The model in one human's place. A tie on an object is a win for both."""

    reviewer: str
    objects: int
    model_wins: float
    human_wins: float
    p: float
    won: bool  # the human's lead is shown to be under epsilon, allowing for the number of tests


@dataclass(frozen=True, slots=True, kw_only=True)
class Departure:
    """An object on which all the humans agree, and the model says something else."""

    name: str = field(metadata=json_key("object"))
    panel: Answer
    humans: int
    label: Answer
    text: str | None = field(metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class ModelEntry(ModelFigures):
    """One model's verdict, which rests on the objects with two human labels or more."""

    verdict: Verdict
    reason: Reason | None  # why it does not pass
    winning_rate: float | None  # `None`, like the next two, where no human could be tested
    advantage_probability: float | None
    gap: Gap | None
    coverage: float | None  # the share that it answered
    missed: tuple[str, ...]  # categories of which it finds clearly less than a human does
    outliers: tuple[str, ...]  # humans who stand apart, and are left out of the gap
    tests: tuple[HumanTest, ...]
    unanimous: int
    departed: int
    departures: tuple[Departure, ...]  # may be cut short


@dataclass(frozen=True, slots=True, kw_only=True)
class Baseline:
    """How always giving the humans' commonest answer does in the same test."""

    category: Answer | None
    winning_rate: float | None
    advantage_probability: float | None
    passes: bool


@dataclass(frozen=True, kw_only=True)
class QuestionJudgement(Basis):
    """One question's models, by name."""

    models: tuple[ModelEntry, ...]
    comparisons: tuple[ModelComparison, ...]
    baseline: Baseline
    headline: str
    human_kappa: Estimate
    tested: int  # humans with enough objects
    unanimous: int

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "model": model.model,
                "verdict": model.verdict,
                "winning_rate": model.winning_rate,
                "advantage_probability": model.advantage_probability,
                "coverage": model.coverage,
                "agreement": model.kappa.pa,
                **flat(model.kappa, "kappa"),
                "departed": model.departed,
                "human_agreement": self.human_kappa.pa,
                "human_kappa": self.human_kappa.value,
                "baseline_winning_rate": self.baseline.winning_rate,
                "reason": model.reason,
                "gap": model.gap and model.gap.value,
                "accuracy": model.accuracy.value,
                "refusals": model.refusals,
            }
            for model in self.models
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class JudgeReport(Report[QuestionJudgement]):
    """What `judge` finds. It is true only if every model passes on every question."""

    epsilon: float
    kappa_margin: float
    score: str
    top: int | None = field(metadata=NOT_JSON)

    def __bool__(self) -> bool:
        models = [model for one in self.answered() for model in one.models]
        due = len(self.questions) * len({model.model for model in models})
        return 0 < due == sum(model.verdict == "pass" for model in models)


def judge(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    test: JudgeOptions,
    *,
    top: int | None = None,
) -> JudgeReport:
    """Test each model of a round, and list its first `top` departures from a unanimous panel."""
    check_top(top)
    study = Snapshot(study)
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda one: question_judgement(one, test, top), any_type=True
    )
    reasons = {
        question.skipped if isinstance(question, Skipped) else None for question in questions
    }
    if reasons == {_NO_MODEL}:
        raise InputError(
            f'There are no labels by a model in round "{rounds[0].name}" to judge.',
            "Load them into the same round, and name their reviewers as models: "
            "annolab ingest FILE --round NAME --models A,B",
        )
    if reasons == {_UNORDERED}:
        raise UsageError(
            f"--score rmse needs an ordered scale, unlike {quoted(q.question for q in questions)}.",
            "List the categories in order with --categories, or use --score accuracy.",
        )
    return JudgeReport(
        **report_fields(rounds, options),
        questions=questions,
        epsilon=test.epsilon,
        kappa_margin=test.kappa_margin,
        score=test.score,
        top=top,
    )


def question_judgement(
    selection: Selection, test: JudgeOptions, top: int | None
) -> QuestionJudgement | Skipped:
    """Judge the models that answered one question."""
    question, kind, study = selection.question, selection.type, selection.study
    against = None if test.against is None else find_model(study, str(test.against))
    if not selection.kind.measure.judges_models:
        reason = f"the test needs a category for each object, and here {selection.kind.described}"
        return Skipped(question=question, type=kind, skipped=reason)
    if not any(reviewer.is_model for reviewer in study.reviewers()):
        return Skipped(question=question, type=kind, skipped=_NO_MODEL)
    # Objects with one human label add to a model's figures, and have no part in its verdict.
    said = whole = ModelAnswers(selection)
    if not said.models:
        return Skipped(question=question, type=kind, skipped=_NO_MODEL)
    if (wider := with_singles(selection)) is not selection:
        whole = ModelAnswers(wider)
    if not selection.labels.n_pairable:
        said = whole
    values = said.values if test.score == "rmse" else None
    if test.score == "rmse" and values is None:
        return Skipped(question=question, type=kind, skipped=_UNORDERED)

    names = [reviewer.name for reviewer in study.reviewers()]
    models = {
        at: whole.model(at) for at in sorted(said.models, key=lambda m: natural_key(names[m]))
    }
    entries = tuple(
        _judged(
            said, model if said is whole else said.model(at), model_figures(whole, model), test, top
        )
        for at, model in models.items()
    )
    if any(entry.verdict == "fail" and entry.formatted for entry in entries):
        plain = ModelAnswers(said.selection, unwrapped=True)
        entries = tuple(
            _unless_formatting(entry, plain, at, test)
            for at, entry in zip(models, entries, strict=True)
        )
    first = models.get(said.models[0] if against is None else against)
    others = [model for model in models.values() if model is not first and not said.is_graded]
    baseline, constant = _baseline(said, test, values)
    basis = basis_fields(said.selection)
    basis["notes"] += _notes(whole)
    return QuestionJudgement(
        **basis,
        models=entries,
        comparisons=tuple(compare_models(whole, other, first) for other in others) if first else (),
        baseline=baseline,
        headline=selection.headline,
        human_kappa=headline_estimate(selection),
        tested=len(constant.reviewers),
        unanimous=int((unanimous_answers(said.humans) >= 0).sum()),
    )


def _judged(
    said: ModelAnswers, model: Model, figures: ModelFigures, test: JudgeOptions, top: int | None
) -> ModelEntry:
    humans, answers = shared_part(model.humans, model.answers)
    if said.is_graded:
        found = graded_verdict(
            humans, answers, said.graded, epsilon=test.epsilon, margin=test.kappa_margin
        )
    else:
        found = model_verdict(
            humans,
            answers,
            said.distances,
            epsilon=test.epsilon,
            margin=test.kappa_margin,
            level=said.selection.options.level,
            values=said.values if test.score == "rmse" else None,
            sets=said.sets,
            known=said.known(humans.object_ids),
        )
    study = said.selection.study
    agreed = unanimous_answers(humans)
    # A box that is a pixel off, or a score that is a point off, is no departure.
    differs = (answers >= 0) & (answers != agreed) & (not said.is_graded)
    departed = np.flatnonzero((agreed >= 0) & differs)
    return ModelEntry(
        **vars(figures),
        verdict=found.verdict,
        reason=found.reason,
        winning_rate=found.contest.winning_rate,
        advantage_probability=found.contest.advantage_probability,
        gap=found.gap,
        coverage=float((answers >= 0).mean()) if len(answers) else None,
        missed=tuple(said.categories[code] for code in found.missed),
        outliers=tuple(sorted(study.reviewers()[index].name for index in found.outliers)),
        tests=_tests(study, humans, found.contest),
        unanimous=int((agreed >= 0).sum()),
        departed=len(departed),
        departures=_departures(said, model, humans, departed, agreed, top),
    )


def _unless_formatting(
    entry: ModelEntry, plain: ModelAnswers, index: int, test: JudgeOptions
) -> ModelEntry:
    """Withhold a fail that the model would not get if its answers were `plain`."""
    if entry.verdict != "fail" or not entry.formatted:
        return entry
    model = plain.model(index)
    if _judged(plain, model, model_figures(plain, model), test, 1).verdict == "fail":
        return entry
    return replace(entry, verdict="uninformative", reason="formatting")


def _baseline(
    said: ModelAnswers, test: JudgeOptions, values: Floats | None
) -> tuple[Baseline, Contest]:
    humans = said.humans
    uses = humans.pairable_per_category if humans.n_pairable else humans.per_category
    code = int(uses.argmax())
    shared, answers = shared_part(humans, np.full(humans.n_objects, code))
    scoring = said.kind.measure.panel(shared, said.distance) if said.is_graded else values
    found = contest(shared, answers, test.epsilon, scoring)
    baseline = Baseline(
        category=said.answers[code] if humans.n_labels else None,
        winning_rate=found.winning_rate,
        advantage_probability=found.advantage_probability,
        passes=found.passes,
    )
    return baseline, found


def _tests(study: Study, humans: CodedLabels, found: Contest) -> tuple[HumanTest, ...]:
    everyone = study.reviewers()
    tests = (
        HumanTest(
            reviewer=everyone[index].name,
            objects=int(found.objects[at]),
            model_wins=float(found.model_wins[at]),
            human_wins=float(found.human_wins[at]),
            p=float(found.p[at]),
            won=bool(found.won[at]),
        )
        for at, index in enumerate(humans.reviewer_ids[found.reviewers].tolist())
    )
    return tuple(sorted(tests, key=lambda one: one.reviewer))


def _departures(
    said: ModelAnswers,
    model: Model,
    humans: CodedLabels,
    departed: Ints,
    agreed: Ints,
    top: int | None,
) -> tuple[Departure, ...]:
    """List them from the largest panel down, then by name."""
    study, ids = said.selection.study, humans.object_ids[departed]
    names, sizes = study.names(ids), humans.per_object[departed].tolist()
    order = sorted(range(len(names)), key=lambda at: (-sizes[at], names[at]))[:top]
    given = said.given(model.index, ids)
    return tuple(
        Departure(
            name=names[at],
            panel=said.answers[agreed[departed[at]]],
            humans=sizes[at],
            label=said.labels.answers[given[at]],
            text=content.text,
        )
        for at, content in zip(order, study.contents(ids[order]), strict=True)
    )


def _notes(said: ModelAnswers) -> tuple[str, ...]:
    notes = [_WHOLE_SETS] if said.kind.by_category else []
    if said.is_graded:
        notes.append("In the test, the answer that is nearer to the other humans' wins.")
    if said.selection.options.interval == "classic":
        notes.append("A model's kappa has no classic interval, so it keeps the default one.")
    if said.changed:
        everyone = said.selection.study.reviewers()
        notes.append(
            f"{quoted(sorted(everyone[at].name for at in said.changed))} answered some objects "
            "again, and the first answers count. Load each run of a model under a name of its "
            "own, or give --revised."
        )
    return tuple(notes)

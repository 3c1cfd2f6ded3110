"""The screen of models beside the humans."""

from functools import partial

from annolab.core.answers import in_words
from annolab.features.judge.compute import JudgeReport, ModelEntry, QuestionJudgement
from annolab.features.judge.figures import ModelComparison
from annolab.features.judge.figures_view import (
    NAME_WIDTH,
    in_quotes,
    left_out,
    model_title,
    name_of,
    points,
    scorecard,
)
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table, view
from annolab.stats.judge import MIN_OBJECTS
from annolab.stats.model_verdict import Gap
from annolab.study import layout
from annolab.study.target import side_of

_MOST_DEPARTURES = 5
_MOST_DETAILED = 2  # models whose categories and departures fit on a screen
_TEXT_WIDTH = 110
_FULL_PANEL = 3


@view.register
def _(report: JudgeReport) -> list[Block]:
    def body(one: QuestionJudgement) -> list[Block]:
        blocks: list[Block] = [
            Paragraph(_answer(one), "answer"),
            *layout.paragraph(_cautions(report, one), "warning"),
            *_summary(report, one),
            *(Paragraph(_compared(each, report.level)) for each in one.comparisons if each.objects),
        ]
        if len(one.models) > _MOST_DETAILED and (report.top or 0) <= _MOST_DEPARTURES:
            return [*blocks, Caveat("--all adds each model's recall, precision and mistakes.")]
        for model in one.models:
            blocks += scorecard(
                model, one.question, one.pairable > 0, report.level, matrix=len(one.models) == 1
            )
            blocks += _departures(model, report.top)
        return blocks

    return layout.screen(report, body, _next(report), title=partial(model_title, report))


def _answer(one: QuestionJudgement) -> str:
    """Give the verdicts, a line each: passes first, and once for the models that share one."""
    ordered = sorted(one.models, key=lambda model: model.verdict != "pass")
    lines: dict[str, list[str]] = {}
    for model in ordered:
        lines.setdefault(_verdict(one, model), []).append(model.model)
    return "\n".join(line.replace("{}", words.listed(names), 1) for line, names in lines.items())


def _verdict(one: QuestionJudgement, model: ModelEntry) -> str:
    """Word a verdict, with {} for the names of the models."""
    gap, failed = model.gap, "{} is not shown to be as good as a human"
    if gap is None:
        return (
            f"Too few objects to tell whether {{}} can stand in for a human: {_lack(one, model)}."
        )
    match model.reason:
        case None:
            return "{} can stand in for a human on objects like these."
        case "constant":
            return "No verdict on {}: it gives the same answer on every object."
        case "low_kappa":
            misses = model.refusals or model.coverage != 1
            return (
                f"{failed}: {'with non-answers as mistakes, ' if misses else ''}"
                f"its {_measure(one, gap)} with them is {words.figure(gap.model)}, and "
                f"theirs with each other {words.figure(gap.humans)}."
            )
        case "missed_category":
            names = words.listed([in_quotes(name) for name in model.missed])
            return f"{failed}: it misses {names} clearly more often than they do."
        case "humans_disagree":
            return (
                "No verdict on {}: the humans agree too little to be a standard "
                f"({_measure(one, gap)} {words.figure(gap.humans)})."
            )
        case "formatting":
            return "No verdict on {}: it depends on whether answers with formatting count."
        case "inconclusive":
            more = "groups" if one.groups is not None else "objects, above all of the rarer kinds"
            return (
                f"No verdict on {{}}: these objects cannot tell good from poor. Label more {more}."
            )
    return f"{failed}: object by object, it matches too few of them. More objects may settle it."


def _measure(one: QuestionJudgement, gap: Gap) -> str:
    if not one.kind.single:
        return one.kind.figure
    return "kappa" if gap.weights == one.weights else f"{gap.weights}ly weighted kappa"


def _lack(one: QuestionJudgement, model: ModelEntry) -> str:
    if model.reason == "one_group":
        return "each human's objects are all in one group"
    if one.tested and model.ruled_out:
        return "that takes more objects on which it finds that the question applies"
    if one.tested:
        return "that takes more labels that owe nothing to the model"
    if one.reviewers < 2:
        return "that takes a second human" if one.reviewers else "no human's label counts here"
    return f"that takes {MIN_OBJECTS} objects labelled by the same human and by another"


def _cautions(report: JudgeReport, one: QuestionJudgement) -> list[str]:
    cautions = [text for model in one.models for text in left_out(model)]
    judged = [model for model in one.models if model.gap]
    if any(model.coverage != 1 for model in judged):
        cautions.append("In the verdict, an unanswered object is a miss.")
    if apart := sorted({name for model in judged for name in model.outliers}):
        cautions.append(
            f"The gap leaves out {words.reviewers(apart)}, for differing from the rest."
        )
    passed = [model for model in judged if model.verdict == "pass"]
    if not passed:
        return cautions
    if side_of(one.human_kappa, report.options.target) == "below" and not apart:
        cautions.append("The humans' own agreement is below the target, so this is a low bar.")
    if one.reviewers < _FULL_PANEL:
        cautions.append("With two humans, one careless human lowers the bar unseen: add a third.")
    if one.tested < one.reviewers:
        cautions.append(f"Only {one.tested:,} of {one.reviewers:,} humans share enough objects.")
    if worse := [model.model for model in passed if _is_worse_elsewhere(model, report)]:
        cautions.append(
            f"{words.listed(worse)} did clearly worse on the objects with one human label, "
            "which the verdict does not cover."
        )
    return cautions


def _is_worse_elsewhere(model: ModelEntry, report: JudgeReport) -> bool:
    gap, overall = model.gap, model.kappa.ci
    if gap is None or gap.model is None or overall is None or model.outliers:
        return False
    return overall[1] < gap.model - report.kappa_margin


def _summary(report: JudgeReport, one: QuestionJudgement) -> list[Block]:
    measured = [model.kappa for model in one.models if model.answered]
    judged = any(model.gap for model in one.models)
    rows = [
        [name_of(model), words.with_interval(model.kappa), *(_evidence(model) if judged else [])]
        for model in one.models
        if model.answered or judged
    ]
    if one.pairable and measured:
        short = " (alpha)" if one.headline == "alpha" else ""
        own = [f"humans{short}", words.with_interval(one.human_kappa)]
        rows.append([*own, "", "", ""] if judged else own)
        measured.append(one.human_kappa)
    if not rows:
        return []
    headers = ["", f"{one.kind.view.model_figure} with a human"]
    headers += ["gap", "matches", "verdict"] if judged else []
    table = Table(headers, rows, "wrrrl"[: len(headers)], caption=layout.reasons(measured))
    rule = (
        "The gap is a model's figure less the humans'. A pass needs "
        f"{words.figure(-report.kappa_margin)} or better, and the model to match half of the "
        "humans object by object."
    )
    if 0 < one.pairable < one.objects:
        rule += " Both are judged on the objects with two human labels."
    blocks: list[Block] = [table, Caveat(rule)] if judged else [table]
    if any(_is_recounted(one, model) for model in one.models):
        blocks.append(Caveat("The gap counts non-answers as mistakes, and may weigh near misses."))
    return blocks


def _is_recounted(one: QuestionJudgement, model: ModelEntry) -> bool:
    """Say whether the gap may be of other kappas than the table shows."""
    gap = model.gap
    if gap is None or not one.kind.single:
        return False
    return bool(model.refusals or model.unanswered) or gap.weights != one.weights


def _evidence(model: ModelEntry) -> list[str]:
    if model.gap is None:
        return ["", "", model.verdict]
    matched = f"{sum(test.won for test in model.tests):,} of {len(model.tests):,}"
    return [words.figure(model.gap.value, signed=True), matched, model.verdict]


def _compared(found: ModelComparison, level: float) -> str:
    model, against = (words.cut(name, NAME_WIDTH) for name in (found.model, found.against))
    low, high = found.gain.ci or (0, 0)
    side = "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
    return (
        f"{model} is {side} {against}: it fixes {found.fixed:,} and breaks {found.broken:,} of "
        f"{words.count(found.objects, 'object')}, {points(found.gain, level)}."
    )


def _departures(model: ModelEntry, top: int | None) -> list[Block]:
    if not model.departed:
        return []
    lead = Paragraph(
        f"{name_of(model)} departs from unanimous humans on {model.departed:,} of "
        f"{words.count(model.unanimous, 'object')}."
    )
    rows = []
    for entry in layout.first_rows(model.departures, top, _MOST_DEPARTURES):
        panel, label = (words.cut(in_words(a), NAME_WIDTH) for a in (entry.panel, entry.label))
        lines = [f"{entry.humans:,} humans: {panel} · model: {label}"]
        if text := words.own_text(entry.text, entry.name):
            lines.append(f"“{words.cut(text, _TEXT_WIDTH)}”")
        rows.append([words.cut(entry.name, _TEXT_WIDTH), "\n".join(lines)])
    table = layout.part_of(Table(["object", "labels"], rows, "lw"), model.departed, "object")
    return [lead, table] if rows else [lead]


def _next(report: JudgeReport) -> list[Block]:
    """Suggest the queue if the humans are split on anything."""
    split = any(question.unanimous < question.pairable for question in report.answered())
    return layout.next_command(report, "queue") if split else []

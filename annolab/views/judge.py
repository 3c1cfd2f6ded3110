"""The screen of models beside the humans."""

from annolab.analysis.judge import JudgeReport, ModelEntry, QuestionJudgement
from annolab.model.answers import in_words
from annolab.stats.judge import MIN_OBJECTS
from annolab.views import layout, words
from annolab.views.blocks import Block, Paragraph, Table, view

_MOST_DEPARTURES = 5
_NAME_WIDTH = 40
_TEXT_WIDTH = 110
_FULL_PANEL = 3


@view.register
def _(report: JudgeReport) -> list[Block]:
    def body(one: QuestionJudgement) -> list[Block]:
        return [
            Paragraph(_answer(one), "answer"),
            *layout.paragraph(_cautions(one), "warning"),
            *([_test(one, report)] if one.tested else []),
            *([_agreement(one)] if one.pairable else []),
            *(block for model in one.models for block in _departures(one, model, report.top)),
        ]

    return layout.screen(report, body, _next(report))


def _answer(one: QuestionJudgement) -> str:
    if not one.tested:
        return (
            f"Too few objects to tell: the test needs a human with {MIN_OBJECTS} objects that "
            f"another human labelled too, and {words.count(one.pairable, 'object')} "
            f"{'has' if one.pairable == 1 else 'have'} two human labels."
        )
    named = {
        verdict: [model.model for model in one.models if model.verdict == verdict]
        for verdict in ("pass", "uninformative", "fail")
    }
    sentences = []
    if passed := named["pass"]:
        sentences.append(f"{words.listed(passed)} can stand in for a human on objects like these.")
    if hollow := named["uninformative"]:
        sentences.append(
            f"The test says nothing for {words.listed(hollow)}: always answering "
            f"{_constant(one)} passes it too. Label more objects of the rarer kinds."
        )
    if failed := named["fail"]:
        verb = "is" if len(failed) == 1 else "are"
        sentences.append(f"{words.listed(failed)} {verb} not shown to be as good as a human.")
    return " ".join(sentences)


def _cautions(one: QuestionJudgement) -> list[str]:
    cautions = []
    if partial := [m.model for m in one.models if m.coverage is not None and m.coverage < 1]:
        cautions.append(f"{words.listed(partial)} left objects unanswered; each counts as a loss.")
    if one.tested and one.reviewers < _FULL_PANEL:
        cautions.append("With two humans, each is scored against just one other: add a third.")
    if 0 < one.tested < one.reviewers:
        cautions.append(
            f"Tested against {one.tested:,} of {one.reviewers:,} humans; the others share fewer "
            f"than {MIN_OBJECTS} objects."
        )
    if one.tested and one.groups is not None:
        cautions.append("The test ignores groups, so it passes too readily here.")
    return cautions


def _constant(one: QuestionJudgement) -> str:
    return f"“{words.cut(in_words(one.baseline.category), 24)}”"


def _test(one: QuestionJudgement, report: JudgeReport) -> Table:
    def figures(rate: float | None, advantage: float | None) -> list[str]:
        return [f"{round((rate or 0) * one.tested):,} of {one.tested:,}", words.percent(advantage)]

    rows = [
        [
            words.cut(model.model, _NAME_WIDTH),
            model.verdict,
            *figures(model.winning_rate, model.advantage_probability),
            words.percent(model.coverage),
        ]
        for model in one.models
    ]
    constant = figures(one.baseline.winning_rate, one.baseline.advantage_probability)
    passes = "pass" if one.baseline.passes else "fail"
    return Table(
        ["model", "verdict", "humans matched", "advantage", "answered"],
        [*rows, [f"(always {_constant(one)})", passes, *constant, ""]],
        "wlrrr",
        stressed=[row for row, model in enumerate(one.models) if model.verdict == "pass"],
        caption=(
            f"A model matches a human whose lead over it is clearly under {report.epsilon:g} "
            f"(--epsilon), by {report.score}, and passes by matching half of them. Advantage is "
            "the share of objects on which it is at least as close to the other humans."
        ),
    )


def _agreement(one: QuestionJudgement) -> Table:
    short = " (alpha)" if one.headline == "alpha" else ""
    sides = [(f"humans with each other{short}", one.human_kappa)]
    sides += [(f"{words.cut(m.model, _NAME_WIDTH)} with a human", m.kappa) for m in one.models]
    return Table(
        ["", "agreement", "MASI alpha" if one.type == "multi" else "kappa"],
        [[who, words.percent(found.pa), words.with_interval(found)] for who, found in sides],
        "wrr",
        caption=layout.reasons([found for _, found in sides]),
    )


def _departures(one: QuestionJudgement, model: ModelEntry, top: int | None) -> list[Block]:
    if not one.unanimous or not model.coverage:
        return []
    lead = Paragraph(
        f"{words.cut(model.model, _NAME_WIDTH)} departs from a unanimous panel on "
        f"{f'{model.departed:,}' if model.departed else 'none'} of "
        f"{words.count(one.unanimous, 'object')}."
    )
    rows = []
    for entry in layout.first_rows(model.departures, top, _MOST_DEPARTURES):
        panel, label = (words.cut(in_words(a), _NAME_WIDTH) for a in (entry.panel, entry.label))
        lines = [f"{entry.humans:,} humans: {panel} · model: {label}"]
        if text := words.own_text(entry.text, entry.name):
            lines.append(f"“{words.cut(text, _TEXT_WIDTH)}”")
        rows.append([words.cut(entry.name, _TEXT_WIDTH), "\n".join(lines)])
    table = layout.part_of(Table(["object", "labels"], rows, "lw"), model.departed, "object")
    return [lead, table] if rows else [lead]


def _next(report: JudgeReport) -> list[Block]:
    """The humans' own splits are the next thing to settle, whatever the models did."""
    split = any(one.unanimous < one.pairable for one in report.answered())
    return layout.next_command(report, "queue") if split else []

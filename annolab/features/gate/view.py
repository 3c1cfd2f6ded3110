"""The gate's screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from annolab.core.table import Unmeasured
from annolab.features.gate.compute import GateReport, QuestionGate
from annolab.features.gate.model import Bar, ModelGate
from annolab.features.gate.outcomes import LEADS, OUTCOMES
from annolab.features.judge.figures_view import in_quotes, left_out, model_title, name_of, share
from annolab.render import words
from annolab.render.blocks import Block, Paragraph, view
from annolab.stats.comparison import MIN_OBJECTS
from annolab.study import layout, summary_view
from annolab.study.target import side_of

_SIDES = {"pass": "at or above", "fail": "below", "undecided": "on both sides of"}
_NOTHING_FRESH = "the round has no fresh objects. --all-objects measures the others."
_TOO_ROUGH = f"With under {MIN_OBJECTS} objects, that interval is too rough to act on."
_OVERALL = {
    "pass": "every question clears",
    "fail": "at least one question is below",
    "undecided": "not every question is known to clear",
}


@view.register
def _(report: GateReport) -> list[Block]:
    leads = LEADS | {"pass": "This question alone would pass"} if report.unmeasured else LEADS

    def body(one: QuestionGate | ModelGate) -> list[Block]:
        if not one.objects and not report.all_objects:
            text = f"Undecided: {_NOTHING_FRESH}"
            return [Paragraph(text, "answer", brief=text)]
        if isinstance(one, ModelGate):
            return _model_blocks(one, report.level, leads)
        brief = _TOO_ROUGH if _too_rough(one) else ""
        return [
            Paragraph(f"{leads[one.verdict]}: {_reason(report, one)}", "answer", brief=brief),
            *([layout.no_verdict(one, one.standing)] if one.standing.withheld else []),
            *layout.revised_note(one.kappa, one.revised),
        ]

    def cautions(one: QuestionGate | ModelGate) -> list[Block]:
        return [*(summary_view.gaps(report.summary_row(one)) if one.objects else []), *body(one)]

    whole = replace(report, options=replace(report.options, fresh=False))
    command = "queue" if report.model is None else "judge"
    then = layout.next_command(whole, command) if report.verdict == "fail" else []
    title = None if report.model is None else partial(model_title, report)
    if report.summarised:
        blocks = summary_view.screen(report, _summary_blocks(report), cautions, then)
    else:
        blocks = layout.screen(report, body, then, title=title)
    if report.unmeasured:
        missing, hint = not_measured(report.unmeasured), "Name what to judge with --question."
        if report.verdict != "fail":
            return [Paragraph(f"Undecided: {missing}.", "answer", hint), *blocks]
        blocks.insert(0, Paragraph(words.sentence(missing), "warning"))
    elif len(report.questions) == len(report.answered()) == 1:
        return blocks
    least = "its bars" if report.model or report.minimum is None else _bar(report.minimum)
    overall = f"{LEADS[report.verdict]}: {_OVERALL[report.verdict]} {least}."
    return [Paragraph(overall, "answer"), *blocks]


def _summary_blocks(report: GateReport) -> list[Block]:
    summary = report.summary
    rows, key = summary.questions, summary_view.Key(summary.questions)
    panels = [one for one in report.answered() if isinstance(one, QuestionGate)]
    verdicts = {row.question: row.verdict or "undecided" for row in rows}
    counts = Counter(verdicts.values())
    tally = ", ".join(f"{counts[name]:,} {LEADS[name].lower()}" for name in counts)
    needed = [one.objects_needed for one in panels if one.objects_needed]
    settle = ""
    if needed:
        objects = summary_view.spread(needed, "shared object")
        settle = f"If the undecided figures stayed there, about {objects} would settle them."
    columns = {
        "objects": {row.question: f"{row.objects:,}" for row in rows},
        **summary_view.figures(summary, key, report.level, 3),
        **summary_view.revised_column(panels),
        "verdict": verdicts,
    }
    mean = summary_view.mean_sentence(summary)
    return [
        Paragraph(f"{tally}. {mean} The mean decides nothing."),
        summary_view.table(summary, columns, words.spaced(key.caption, settle), text=["verdict"]),
    ]


def not_measured(unmeasured: Sequence[Unmeasured]) -> str:
    """Say, as a clause, what a round's exports held that annolab cannot measure."""
    held = (
        f"{answers.count:,} {answers.what} in {in_quotes(answers.question)}"
        if answers.count > 1
        else f"the {answers.what} in {in_quotes(answers.question)}"
        for answers in unmeasured
    )
    return f"{' and '.join(held)} were not measured"


def _bar(minimum: float) -> str:
    return words.figure(minimum, 2 if round(minimum, 2) == minimum else 3)


def _too_rough(one: QuestionGate) -> bool:
    return bool(one.standing.side) and not one.kind.has_kappa and one.pairable < MIN_OBJECTS


def _reason(report: GateReport, one: QuestionGate) -> str:
    text = layout.stated(layout.headline_title(one, one.headline), one.kappa, report.level, 3)
    if one.standing.side is None:
        return f"{text}."
    if _too_rough(one):
        return f"{text}. {_TOO_ROUGH}"
    text += f". The interval is {_SIDES[one.verdict]} {_bar(one.standing.target)}."
    if one.objects_needed:
        text += f" If it stayed there, about {one.objects_needed:,} shared objects would settle it."
    return text


def _model_blocks(one: ModelGate, level: float, leads: Mapping[str, str]) -> list[Block]:
    """Give a model's result against each minimum, leading with the one that decides."""
    bars = sorted(one.bars, key=lambda bar: bar.verdict != one.verdict)
    lines = [f"{leads[bar.verdict]}: {_against_bar(one, bar, level)}" for bar in bars]
    # A summary's row has kappa, so it needs only the bars that the row does not explain.
    missed = [
        line
        for line, bar in zip(lines, bars, strict=True)
        if bar.verdict != ("pass" if bar.category else OUTCOMES[side_of(bar.found, bar.minimum)])
    ]
    return [
        Paragraph(lines[0], "answer", brief=" ".join(missed)),
        *layout.paragraph(["\n".join(lines[1:])]),
        *([layout.no_verdict(one, one.standing)] if one.standing else []),
        *layout.paragraph(left_out(one), "warning"),
    ]


def _against_bar(one: ModelGate, bar: Bar, level: float) -> str:
    if bar.category is None:
        name = one.kind.figure
        text = layout.stated(f"{name_of(one)}'s {name} with the humans", one.kappa, level, 3)
        least, strict = _bar(bar.minimum), bar.with_misses and words.with_interval(bar.with_misses)
    elif bar.found.value is None:
        return f"{in_quotes(bar.category)} is the humans' answer on no object that counts."
    else:
        support = next(c.support for c in one.classes if c.category == bar.category)
        text = (
            f"{name_of(one)} finds {share(bar.found)} of the {words.count(support, 'object')} "
            f"that the humans call {in_quotes(bar.category)}"
        )
        least, strict = words.confidence(bar.minimum), bar.with_misses and share(bar.with_misses)
    if bar.formatting:
        return f"{text}. Whether it clears {least} depends on answers with formatting."
    if bar.found.ci is None or (bar.category is None and one.standing):
        return f"{text}."
    side = side_of(bar.found, bar.minimum) if bar.verdict == "undecided" else None
    if side == "below":
        return f"{text}. That is below {least}, but the human left out may be the one who is right."
    if side == "above":
        return f"{text}, but {strict} if each unanswered object is a miss, and the bar is {least}."
    text += f". The interval is {_SIDES[bar.verdict]} {least}."
    if bar.verdict == "undecided" and bar.category is not None and one.tied:
        ties = words.count(one.tied, "object")
        text += f" It allows for {ties} on which the humans tie; rulings there would narrow it."
    return text

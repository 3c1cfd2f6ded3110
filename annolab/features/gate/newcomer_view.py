"""The screen of one reviewer's gate."""

from annolab.core.kinds import kind_of
from annolab.features.gate.newcomer import QuestionScore, ReviewerGate
from annolab.features.gate.outcomes import LEADS
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.stats.comparison import MIN_OBJECTS
from annolab.study import layout
from annolab.study.target import side_of

_SIDES = {"above": "at or above", "below": "below", "unclear": "on both sides of", None: ""}


@view.register
def _(gate: ReviewerGate) -> list[Block]:
    objects = f"{words.count(gate.objects, 'object')} with gold or a ruling"
    name = words.reviewers([gate.reviewer])
    blocks: list[Block] = [
        Heading(layout.dotted(words.round_name(gate.round_name), name, objects)),
        Paragraph(_answer(gate, name), "answer"),
    ]
    if len(gate.questions) > 1:
        blocks.append(_table(gate))
    blocks += layout.paragraph(_notes(gate), "note")
    if gate.correct < gate.answers:
        blocks.append(Next("feedback", gate.reviewer, "--round", gate.round_name))
    return blocks


def _answer(gate: ReviewerGate, name: str) -> str:
    bar, side = f"{100 * gate.minimum:.10g}%", side_of(gate.accuracy, gate.minimum)
    said = [
        f"{LEADS[gate.verdict]}: {name} has {_correct(gate)} answers right "
        f"({_percent(gate.accuracy.value)}). The {layout.interval_header(gate.level)}, "
        f"{_interval(gate)}, is {_SIDES[side]} {bar}."
    ]
    if side != "below" and (below := [one.question for one in gate.questions if one.below]):
        said.append(f"But they are clearly below it on {words.listed(below)}.")
    elif gate.waits_for_blanks:
        blank = words.count(sum(one.blank for one in gate.questions), "answer")
        said.append(f"But they left {blank} blank, and with those as misses it is not.")
    elif gate.verdict == "undecided" and side == "above":
        said.append(f"But a pass needs {MIN_OBJECTS} objects.")
    elif gate.objects_needed:
        said.append(f"At this rate, about {gate.objects_needed:,} objects in all would settle it.")
    return " ".join(said)


def _table(gate: ReviewerGate) -> Table:
    rows = [
        [
            words.cut(one.question, 40),
            _correct(one),
            _percent(one.accuracy.value),
            _interval(one),
            f"{one.blank:,}",
        ]
        for one in gate.questions
    ]
    headers = ["question", "right", "share", layout.interval_header(gate.level), "blank"]
    stressed = [row for row, one in enumerate(gate.questions) if one.below]
    table = Table(headers, rows, "wrrrr", stressed=stressed)
    return table.hiding(blank=not any(one.blank for one in gate.questions))


def _notes(gate: ReviewerGate) -> list[str]:
    notes = ["Intervals are exact (Clopper–Pearson)."]
    if gate.answers > gate.objects:
        notes = ["The interval rests on objects, as the answers on one may go together."]
    kinds = [kind_of(one.type) for one in gate.questions]
    if any(kind.by_category for kind in kinds):
        notes.append("Ticks are right only if all of them are.")
    if any(one.correct % 1 for one in gate.questions):
        notes.append("An answer that is partly right counts in part.")
    if gate.quoted:
        notes.append(f"Left out, as examples in the codebook: {gate.quoted:,}.")
    if gate.changed:
        notes.append(f"Answers count as first given; --revised counts {gate.changed:,} as changed.")
    return notes


def _correct(one: ReviewerGate | QuestionScore) -> str:
    return f"{one.correct:,.1f}".removesuffix(".0") + f" of {one.answers:,}"


def _interval(one: ReviewerGate | QuestionScore) -> str:
    return " to ".join(map(_percent, one.accuracy.ci or ()))


def _percent(share: float | None) -> str:
    """Keep a decimal, so that a bound does not round to the bar that it misses."""
    return "" if share is None else f"{100 * share:.1f}".removesuffix(".0") + "%"

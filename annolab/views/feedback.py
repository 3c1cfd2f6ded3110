"""Feedback for one reviewer."""

from annolab.analysis.accuracy import Score
from annolab.analysis.feedback import Feedback, Miss
from annolab.model.answers import in_words
from annolab.views import layout, words
from annolab.views.blocks import Block, Heading, Next, Paragraph, Table, view

_TEXT_WIDTH = 200


@view.register
def _(result: Feedback) -> list[Block]:
    name = result.reviewer
    scores = {"ruling": result.rulings, "gold answer": result.gold}
    matched = [_matched(score, noun) for noun, score in scores.items() if score]
    if not matched:
        text = f"None of the objects that {name} labelled has a ruled or gold answer yet."
        return [Paragraph(text, "answer"), Next("review")]
    blocks: list[Block] = [
        Heading(layout.dotted(f"Feedback for {name}", words.listed(result.rounds))),
        Paragraph(f"{name} matched {' and '.join(matched)}.", "answer"),
    ]
    several = len({m.question for m in result.missed} | {h.question for h in result.habits}) > 1
    habits = [
        f"{in_words(one.label)} where the answer is {in_words(one.ruling)} "
        f"({layout.dotted(one.question * several, f'{one.times:,} times')})"
        for one in result.habits
    ]
    blocks += [Paragraph(f"Most often: {'; '.join(habits)}.")] if habits else []
    if result.missed:
        rows = [[_place(miss), _details(miss, several)] for miss in result.missed]
        table = Table(["object", "what differed"], rows, "lw")
        blocks.append(layout.part_of(table, result.total_missed, "miss", "misses"))
    if clauses := {m.clause: m.clause_text for m in result.missed if m.clause and m.clause_text}:
        blocks.append(Table(["clause", "to read again"], list(clauses.items()), "lw"))
    if result.rulings:
        note = "Rulings are made on the hardest objects, so this is not accuracy overall."
        blocks.append(Paragraph(note, "note"))
    return blocks


def _matched(score: Score, noun: str) -> str:
    text = f"{score.correct_at_first:,} of {words.count(score.objects, noun)}"
    changed = score.correct != score.correct_at_first
    return f"{text} at first ({score.correct:,} after changes)" if changed else text


def _place(miss: Miss) -> str:
    return f"{words.cut(miss.name, 24)}\nin {words.round_name(words.cut(miss.round_name, 24))}"


def _details(miss: Miss, name_question: bool) -> str:
    changed = "" if miss.changed_to is None else f" (then {in_words(miss.changed_to)})"
    why = [miss.cause if miss.cause != "gold" else "", miss.clause and f"clause {miss.clause}"]
    facts = ", ".join(filter(None, why))
    verb = "gold is" if miss.cause == "gold" else "ruled"
    text = words.own_text(miss.text, miss.name)
    lines = [
        layout.dotted(
            miss.question * name_question,
            f"gave {in_words(miss.label)}{changed}; {verb}"
            f" {in_words(miss.ruling)}{facts and f' ({facts})'}",
        ),
        text and f"“{words.cut(text, _TEXT_WIDTH)}”",
        miss.note and f"Note: {words.cut(miss.note, _TEXT_WIDTH)}",
        miss.reason and miss.reason != miss.clause_text and f"Why: {miss.reason}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)

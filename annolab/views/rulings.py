"""A ruling."""

from annolab.analysis.causes import Decision
from annolab.api.rulings import Decided, RulingWithdrawn
from annolab.model.answers import DEFAULT_QUESTION, in_words
from annolab.views import words
from annolab.views.blocks import Block, Next, Paragraph, view


@view.register
def _(result: Decided) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(f"Ruled on {_about(result)}: {ruling_in_words(result.ruling)}", "answer")
    ]
    if result.replaced:
        text = f"It replaces, and the history keeps: {ruling_in_words(result.replaced)}"
        blocks.append(Paragraph(text))
    if result.new_clause:
        text = f"Clause {result.ruling.clause} is new; annolab codebook draft will propose it."
        blocks.append(Paragraph(text, "note"))
    return [*blocks, Next("queue", result.round_name)]


@view.register
def _(result: RulingWithdrawn) -> list[Block]:
    what = "gold answer" if result.withdrawn.cause == "gold" else "ruling"
    text = f"Withdrew the {what} on {_about(result)}: {ruling_in_words(result.withdrawn)}"
    return [Paragraph(text, "answer"), Next("queue", result.round_name)]


def _about(result: Decided | RulingWithdrawn) -> str:
    question = "" if result.question == DEFAULT_QUESTION else f" ({result.question})"
    return f"{words.cut(result.name, 60)}{question} in {words.round_name(result.round_name)}"


def ruling_in_words(ruling: Decision) -> str:
    """Spell a ruling: `implied (codebook, clause 2.1, by ana). A restated question.`"""
    answer = "no category" if ruling.category is None else in_words(ruling.category)
    facts = [ruling.cause, ruling.clause and f"clause {ruling.clause}"]
    details = ", ".join(filter(None, [*facts, ruling.by and f"by {ruling.by}"]))
    return f"{answer}{details and f' ({details})'}. {ruling.reason or ''}".rstrip()

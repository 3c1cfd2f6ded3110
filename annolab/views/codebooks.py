"""A codebook version."""

from annolab.api.codebooks import CodebookAdded, CodebookVersion, CodebookWithdrawn
from annolab.model.codebook import Category, Question
from annolab.views.blocks import INGEST_NEXT, Block, Heading, Next, Paragraph, Table, view
from annolab.views.shifts import shift_blocks
from annolab.views.words import count, listed


@view.register
def _(result: CodebookVersion) -> list[Block]:
    used = f"Used in {listed(result.rounds)}." if result.rounds else "No round uses it yet."
    blocks: list[Block] = [
        Paragraph(f"Codebook {result.version}, added {result.at:%Y-%m-%d}. {used}", "answer")
    ]
    return blocks + [block for question in result.questions for block in _question(question)]


@view.register
def _(result: CodebookAdded) -> list[Block]:
    categories = sum(len(question.categories) for question in result.questions)
    size = (
        f"{count(len(result.questions), 'question')}, {count(categories, 'category', 'categories')}"
    )
    said = [f"Created the store {result.created_store}."] * bool(result.created_store)
    if result.is_new:
        said.append(f"Added codebook {result.version}: {size}. New rounds will use it.")
    else:
        said.append(f"This is codebook {result.version} already, so no version was added.")
    said += [f"It is used in {listed(result.rounds)}."] * bool(result.rounds)
    blocks: list[Block] = [Paragraph(" ".join(said), "answer")]
    if result.bare_rounds:
        text = (
            f"Rounds with no codebook: {listed(result.bare_rounds)}. If one was labelled under "
            "this version, run the command again with --round NAME."
        )
        blocks.append(Paragraph(text, "note"))
    return [*blocks, *shift_blocks(result.shifts), INGEST_NEXT]


@view.register
def _(result: CodebookWithdrawn) -> list[Block]:
    said = [f"Withdrew codebook {result.version}.", f"New rounds take {result.newest or 'none'}."]
    said += [f"{name} now has {book or 'no codebook'}." for name, book in result.rounds.items()]
    return [
        Paragraph(" ".join(said), "answer"),
        *shift_blocks(result.shifts),
        Next("codebook", "log"),
    ]


def _question(question: Question) -> list[Block]:
    family = question.weights if isinstance(question.weights, str) else "custom"
    weights = f", {family} weights" if question.weights else ""
    rows = [[category.id, _about(category)] for category in question.categories]
    blocks: list[Block] = [
        Heading(f"{question.name} ({question.type_name}{weights})"),
        Table(["category", "definition"], rows, "lw"),
    ]
    if question.clauses:
        blocks.append(Table(["clause", "rule"], list(question.clauses.items()), "lw"))
    return blocks


def _about(category: Category) -> str:
    facts = {
        "Value": "" if category.value is None else f"{category.value:g}",
        "Also spelt": ", ".join(category.aliases),
        "Replaces": ", ".join(category.replaces),
        "Split from": category.split_from,
        "Examples": ", ".join(category.examples),
    }
    said = [category.definition, *(f"{name}: {text}." for name, text in facts.items() if text)]
    return " ".join(filter(None, said))

"""Reading a codebook file, and refusing a mistake with its line."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annolab.codebook.nodes import Node, compose
from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import UNDECIDED, Category, Codebook, Question
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import is_kind, kind_names, kind_of
from annolab.core.options.weights import FAMILIES, WeightMatrix
from annolab.core.text import fold, number, suggest

_QUESTION_KEYS = ("type", "weights", "categories", "clauses")
_CATEGORY_KEYS = ("id", "definition", "value", "aliases", "replaces", "split_from", "examples")
_MAX_BYTES = 10_000_000


def read_codebook(path: str | os.PathLike[str]) -> tuple[Codebook, str]:
    """Return a file's codebook, named after the file, and its text."""
    file = Path(os.path.expanduser(path))
    name = file.name
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise InputError(f"A codebook may have {_MAX_BYTES:,} bytes at most.", file=name)
        source = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}.", "Check the path.", file=os.fspath(path)) from None
    except UnicodeError:
        raise InputError("It is not UTF-8 text.", "Save it as UTF-8.", file=name) from None
    return parse_codebook(source, name), source


def parse_codebook(source: str, name: str, earlier: Sequence[Codebook] | None = None) -> Codebook:
    """Parse a codebook, whose `replaces` and `split_from` must name ids of any `earlier` ones."""
    root = compose(source, name)
    questions = root.entries(["questions"]).get("questions")
    if questions is None or questions.is_blank:
        raise root.error("The codebook has no questions.", 'List them under "questions:".')
    return Codebook(
        name=name,
        questions=tuple(_question(q, node, earlier) for q, node in questions.entries().items()),
    )


def _question(name: str, node: Node, earlier: Sequence[Codebook] | None) -> Question:
    entries = node.entries(_QUESTION_KEYS)
    kind: Any = fold(entries["type"].text()) if "type" in entries else "nominal"
    if kind != UNDECIDED and not is_kind(kind):
        raise entries["type"].error(
            f'"{kind}" is not a type of question.', suggest(kind, kind_names())
        )
    nodes = entries["categories"].items() if "categories" in entries else []
    if not nodes and (kind == UNDECIDED or kind_of(kind).has_categories):
        raise node.error(
            f'The question "{name}" has no categories.', 'List them under "categories:".'
        )
    former = None if earlier is None else _former_ids(name, earlier)
    categories = tuple(_category(one, former) for one in nodes)
    _check_together(categories, nodes)
    clauses = entries["clauses"].entries() if "clauses" in entries else {}
    return Question(
        name=name,
        type="nominal" if kind == UNDECIDED else kind,
        undecided=kind == UNDECIDED,
        type_stated="type" in entries and kind != UNDECIDED,
        categories=categories,
        weights=_weights(entries["weights"], len(nodes)) if "weights" in entries else None,
        clauses={key: clause.text() for key, clause in clauses.items()},
    )


def _former_ids(name: str, earlier: Sequence[Codebook]) -> dict[str, str]:
    """A question may be new, or the lone one under another name."""
    asked = [book.question(name) or book.question(DEFAULT_QUESTION) for book in earlier]
    return {fold(c.id): c.id for question in asked if question for c in question.categories}


def _category(node: Node, former: dict[str, str] | None) -> Category:
    entries = node.entries(_CATEGORY_KEYS) if node.is_mapping else {"id": node}
    given = {key: value for key, value in entries.items() if not value.is_blank}
    if "id" not in given or not given["id"].text():
        raise node.error("This category has no id.", 'Give it one, as in "- id: spam".')

    def former_id(one: Node) -> str:
        text = one.text()
        if former is None:
            return text
        if fold(text) not in former:
            remedy = suggest(text, former.values()) or "Remove it, or make it an alias."
            raise one.error(f'"{text}" is not a category of an earlier version.', remedy)
        return former[fold(text)]

    def listed(key: str) -> list[Node]:
        return given[key].items() if key in given else []

    return Category(
        id=given["id"].text(),
        definition=given["definition"].text() if "definition" in given else None,
        value=_number(given["value"]) if "value" in given else None,
        aliases=tuple(one.text() for one in listed("aliases")),
        replaces=tuple(map(former_id, listed("replaces"))),
        split_from=former_id(given["split_from"]) if "split_from" in given else None,
        examples=tuple(one.text() for one in listed("examples")),
    )


def _check_together(categories: Sequence[Category], nodes: Sequence[Node]) -> None:
    owners: dict[str, Node] = {}
    for category, node in zip(categories, nodes, strict=True):
        for name in {fold(name): name for name in (*category.aliases, category.id)}.values():
            if other := owners.get(fold(name)):
                line = other.node.start_mark.line + 1
                raise node.error(
                    f'"{name}" already names the category on line {line}.', "Rename one."
                )
            owners[fold(name)] = node
        if (category.value is None) != (categories[0].value is None):
            raise node.error("Only some categories have a value.", "Give one to all, or to none.")


def _number(node: Node) -> float:
    found = number(node.text())
    if found is None:
        raise node.error(f'"{node.text()}" is not a number.')
    return float(found)


def _weights(node: Node, size: int) -> str | tuple[tuple[float, ...], ...] | None:
    if node.is_blank:
        return None
    if not node.is_list:
        if (family := fold(node.text())) not in FAMILIES:
            raise node.error(f'"{family}" is not a family of weights.', suggest(family, FAMILIES))
        return family
    if len(node.items()) != size:
        raise node.error(f"The weights need {size} rows, one for each category.")
    try:
        return WeightMatrix(tuple(tuple(map(_number, row.items())) for row in node.items())).rows
    except UsageError as error:
        raise node.error(error.cause, error.remedy) from None

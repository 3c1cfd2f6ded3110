"""Reading a codebook file, and refusing a mistake with its line.

The YAML is read as text scalars that remember their lines. Loading it the usual way would turn
`yes`, `010` and `1.10` into other things, and keep only the last of two equal keys.
"""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import yaml

from annolab.codebook.conditions import parse_conditions
from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import UNDECIDED, Category, Codebook, Question
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import is_kind, kind_names, kind_of
from annolab.core.options.weights import FAMILIES, WeightMatrix
from annolab.core.text import fold, number, suggest, tidy

_QUESTION_KEYS = ("definition", "only_if", "type", "range", "weights", "categories", "clauses")
_CATEGORY_KEYS = ("id", "definition", "value", "aliases", "replaces", "split_from", "examples")
_MAX_BYTES = 10_000_000
_END = r"([-−+]?\d{1,15}(?:[.,]\d{1,2}|\.\d{3,15})?) ?%?"  # 1,000 could be 1 or 1000
_RANGE = re.compile(rf"{_END} *(?:to|-|–|—|\.\.) *{_END}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Node:
    """A place in the file. `what` names it in messages."""

    node: yaml.Node
    file: str
    what: str

    def error(self, cause: str, remedy: str = "") -> InputError:
        """Return an error at this node's line."""
        return InputError(cause, remedy, file=self.file, line=self.node.start_mark.line + 1)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_blank(self) -> bool:
        return not self.node.value

    def text(self) -> str:
        """Read a scalar."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(
                f"{self.what} must be text.", "If it holds a colon or a bracket, quote it."
            )
        if "\0" in self.node.value:
            raise self.error(f"{self.what} holds a NUL character.", "Remove it.")
        return tidy(self.node.value)

    def items(self) -> list["Node"]:
        """Read a list; a lone scalar is a list of one."""
        if self.is_mapping:
            raise self.error(f"{self.what} must be a list.", 'Start each entry with "- ".')
        if isinstance(self.node, yaml.ScalarNode) and not self.node.style and "," in self.text():
            raise self.error(
                f"{self.what} has a comma, and could be one entry or several.",
                "Put several in square brackets, as in [a, b], or one in quotes.",
            )
        members = self.node.value if self.is_list or self.is_blank else [self.node]
        return [Node(member, self.file, f"Each of {self.what}") for member in members]

    def entries(self, allowed: Collection[str] | None = None) -> dict[str, "Node"]:
        """Read a mapping, refusing a key that comes twice or is not among those allowed."""
        if self.is_blank:
            return {}
        if not self.is_mapping:
            raise self.error(f'{self.what} must be a set of "name: value" lines.')
        found: dict[str, Node] = {}
        seen = set()
        for key_node, value in self.node.value:
            place = Node(key_node, self.file, "A name")
            key = place.text()
            if allowed is not None and key.replace(" ", "_") in allowed:
                key = key.replace(" ", "_")
            if not key or fold(key) in seen:
                raise place.error(
                    f'"{key}" is given twice.' if key else "A name is blank.", "Mend it."
                )
            if allowed is not None and key not in allowed:
                raise place.error(f'"{key}" is not a key that belongs here.', suggest(key, allowed))
            seen.add(fold(key))
            found[key] = Node(value, self.file, f'"{key}"')
        return found


def compose(source: str, file: str) -> Node:
    """Parse a whole file."""
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"This is not valid YAML: {error.problem}.",
            "Indent with spaces, and quote text that holds a colon.",
            file=file,
            line=error.problem_mark.line + 1 if error.problem_mark else None,
        ) from None
    except (yaml.YAMLError, RecursionError):
        cause = "This is not valid YAML: it holds control characters or is nested too deep."
        raise InputError(cause, "Save it as plain text in UTF-8.", file=file) from None
    if root is None:
        raise InputError(
            "The codebook is empty.", "annolab init writes one to start from.", file=file
        )
    return Node(root, file, "The codebook")


def read_source(path: str | os.PathLike[str]) -> str:
    """Return the text of a YAML file."""
    file = Path(os.path.expanduser(path))
    name = file.name
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise InputError(f"A codebook may have {_MAX_BYTES:,} bytes at most.", file=name)
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}.", "Check the path.", file=os.fspath(path)) from None
    except UnicodeError:
        raise InputError("It is not UTF-8 text.", "Save it as UTF-8.", file=name) from None


def parse_codebook(source: str, name: str, earlier: Sequence[Codebook] | None = None) -> Codebook:
    """Parse YAML; see `codebook_from`."""
    return codebook_from(compose(source, name), earlier)


def codebook_from(root: Node, earlier: Sequence[Codebook] | None = None) -> Codebook:
    """Check a codebook, whose `replaces` and `split_from` must name ids of any `earlier` ones."""
    questions = root.entries(["questions"]).get("questions")
    if questions is None or questions.is_blank:
        raise root.error(
            "The codebook has no questions.", 'List them under "questions:", or in rows.'
        )
    nodes = questions.entries()
    asked = [_question(name, node, earlier) for name, node in nodes.items()]
    return Codebook(name=root.file, questions=_with_conditions(asked, nodes))


def _with_conditions(asked: Sequence[Question], nodes: dict[str, Node]) -> tuple[Question, ...]:
    """Read each `only_if`, which may name a question further down."""
    found, places = {question.name: question for question in asked}, {}
    for name, node in nodes.items():
        place = node.entries(_QUESTION_KEYS).get("only_if")
        if place is None or place.is_blank:
            continue
        places[name], text = place, place.text()
        try:
            found[name] = replace(found[name], only_if=parse_conditions(text, asked))
        except InputError as error:
            raise place.error(error.cause, error.remedy) from None
    try:
        TopologicalSorter({n: [c.question for c in found[n].only_if] for n in places}).prepare()
    except CycleError as error:
        circle = error.args[1]
        cause = f"These conditions go in a circle: {' → '.join(circle)}."
        raise places[circle[0]].error(cause, "Remove one of them.") from None
    return tuple(found.values())


def _question(name: str, node: Node, earlier: Sequence[Codebook] | None) -> Question:
    entries = node.entries(_QUESTION_KEYS)
    ranged = "range" in entries and not entries["range"].is_blank
    implied = "numeric" if ranged else "nominal"
    kind: Any = fold(entries["type"].text()) if "type" in entries else implied
    if kind != UNDECIDED and not is_kind(kind):
        raise entries["type"].error(
            f'"{kind}" is not a type of question.', suggest(kind, kind_names())
        )
    nodes = entries["categories"].items() if "categories" in entries else []
    if not nodes and (kind == UNDECIDED or kind_of(kind).has_categories):
        raise node.error(
            f'The question "{name}" has no categories.',
            'List them under "categories:", or in rows.',
        )
    former = None if earlier is None else _former_ids(name, earlier)
    categories = tuple(_category(item, former) for item in nodes)
    _check_together(categories, nodes)
    if ranged and kind != "numeric":
        remedy = "Remove it, or write the type numeric."
        raise entries["range"].error(f"A question of type {kind} has no range.", remedy)
    bands = [category.id for category in categories] if kind == "numeric" else []
    clauses = entries["clauses"].entries() if "clauses" in entries else {}
    return Question(
        name=name,
        definition=(entries["definition"].text() or None) if "definition" in entries else None,
        type="nominal" if kind == UNDECIDED else kind,
        undecided=kind == UNDECIDED,
        type_stated=(ranged or "type" in entries) and kind != UNDECIDED,
        range=_range(entries["range"]) if ranged else _covered(bands),
        categories=categories,
        weights=_weights(entries["weights"], len(nodes)) if "weights" in entries else None,
        clauses={key: clause.text() for key, clause in clauses.items()},
    )


def _range(node: Node) -> tuple[float, float]:
    found = None if node.is_list else _covered([node.text()])
    if found is None:
        raise node.error("This is not a range.", "Write the lowest score first, as in: 0 to 100")
    return found


def _covered(bands: Sequence[str]) -> tuple[float, float] | None:
    """Find the range that some bands of scores cover, if that is what they all are.

    >>> _covered(["0-49", "50 to 100"]), _covered(["-3--1"]), _covered(["0-49", "50+"])
    ((0.0, 100.0), (-3.0, -1.0), None)
    """
    ends = []
    for match in map(_RANGE.fullmatch, bands):
        pair = [float(number(end) or 0) for end in match.groups()] if match else None
        if not pair or pair[0] >= pair[1]:
            return None
        ends += pair
    return (min(ends), max(ends)) if ends else None


def _former_ids(name: str, earlier: Sequence[Codebook]) -> dict[str, str]:
    """Map the folded ids that earlier versions gave a question, or their lone one, to those ids."""
    asked = [book.question(name) or book.question(DEFAULT_QUESTION) for book in earlier]
    return {fold(c.id): c.id for question in asked if question for c in question.categories}


def _category(node: Node, former: dict[str, str] | None) -> Category:
    entries = node.entries(_CATEGORY_KEYS) if node.is_mapping else {"id": node}
    given = {key: value for key, value in entries.items() if not value.is_blank}
    if "id" not in given or not given["id"].text():
        raise node.error("This category has no id.", 'Give it one, as in "- id: spam".')

    def former_id(item: Node) -> str:
        text = item.text()
        if former is None:
            return text
        if fold(text) not in former:
            remedy = suggest(text, former.values()) or "Remove it, or make it an alias."
            raise item.error(f'"{text}" is not a category of an earlier version.', remedy)
        return former[fold(text)]

    def listed(key: str) -> list[Node]:
        return given[key].items() if key in given else []

    return Category(
        id=given["id"].text(),
        definition=given["definition"].text() if "definition" in given else None,
        value=_number(given["value"]) if "value" in given else None,
        aliases=tuple(item.text() for item in listed("aliases")),
        replaces=tuple(map(former_id, listed("replaces"))),
        split_from=former_id(given["split_from"]) if "split_from" in given else None,
        examples=tuple(item.text() for item in listed("examples")),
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

"""A codebook as a table, with a row for each question, category and clause.

A table is turned into the nodes of a codebook file, so that one parser checks both forms.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import yaml

from annolab.codebook.conditions import conditions_text
from annolab.codebook.drafting import Proposals, plain_number, to_write
from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import Question
from annolab.core.errors import InputError
from annolab.core.text import fold

COLUMNS = ("question", "category", "definition", "example", "only if")
OPTIONAL = (
    "type",
    "range",
    "weights",
    "value",
    "aliases",
    "replaces",
    "split from",
    "clause",
    "note",
)
Row = Mapping[str, str]  # its filled cells, by column
_MAP, _LIST, _TEXT = (f"tag:yaml.org,2002:{name}" for name in ("map", "seq", "str"))
_QUOTATION = re.compile("“([^“”]+)”")
_NUMBERED = re.compile(r"(\S*?\d\w*)[.:)]?\s+(.+)", re.DOTALL)


def codebook_rows(questions: Iterable[Question]) -> Iterator[dict[str, str]]:
    """Write questions as rows that `codebook_nodes` reads back."""
    for question in questions:
        matrix = question.weights if isinstance(question.weights, tuple) else ()
        yield {
            "question": question.name,
            "definition": question.definition or "",
            "only if": conditions_text(question.only_if),
            "type": question.type_name if question.type_stated or question.undecided else "",
            "range": question.range_text,
            "weights": question.weights if isinstance(question.weights, str) else "",
        }
        for at, category in enumerate(question.categories):
            yield {
                "question": question.name,
                "category": category.id,
                "definition": category.definition or "",
                "example": _cell(category.examples, prose=True),
                "weights": "; ".join(map(plain_number, matrix[at])) if matrix else "",
                "value": "" if category.value is None else plain_number(category.value),
                "aliases": _cell(category.aliases),
                "replaces": _cell(category.replaces),
                "split from": category.split_from or "",
            }
        for number, text in question.clauses.items():
            yield {"question": question.name, "clause": number, "definition": text}


def draft_rows(
    questions: Iterable[Question], proposals: Mapping[str, Proposals]
) -> Iterator[dict[str, str]]:
    """Write the next version's questions, with a note on each row that holds a proposal."""
    for question in questions:
        own = proposals.get(question.name, Proposals())
        added = {name: [ruled.name for ruled in found] for name, found in own.examples.items()}
        categories = tuple(
            replace(c, examples=(*c.examples, *added.get(c.id, ())), replaces=(), split_from=None)
            for c in question.categories
        )
        drafted = replace(
            question, categories=categories, clauses={**question.clauses, **own.clauses}
        )
        first, *rest = codebook_rows([drafted])
        yield first | {"note": "\n".join(to_write(own))}
        for row in rest:
            if names := added.get(row.get("category", "")):
                row["note"] = f"proposed examples: {', '.join(names)}"
            elif names := own.origins.get(row.get("clause", "")):
                row["note"] = f"proposed, from {', '.join(names)}"
            yield row


def codebook_nodes(rows: Iterable[tuple[int, Row]], file: str) -> yaml.Node:
    """Gather rows, each with its line. One that names no question belongs to the one above."""
    questions: dict[str, tuple[str, _Question]] = {}
    name = DEFAULT_QUESTION
    for line, row in rows:
        name = row.get("question", name)
        _, question = questions.setdefault(fold(name), (name, _Question(file, line)))
        question.add(line, row)
    entries = {name: question.node() for name, question in questions.values()}
    return _mapping({"questions": _mapping(entries, 1)}, 1)


class _Question:
    """The rows of one question."""

    def __init__(self, file: str, line: int) -> None:
        self._file, self._first, self._line = file, line, line
        self._own: dict[str, yaml.Node] = {}
        self._clauses: dict[str, yaml.Node] = {}
        self._categories: list[tuple[int, dict[str, yaml.Node]]] = []
        self._matrix: list[yaml.Node] = []

    def add(self, line: int, row: Row) -> None:
        self._line, cells = line, {**row}
        cells.pop("question", None)
        if "only if" in cells and self._categories and "only_if" not in self._own:
            cause = '"only if" holds for a whole question, and its first row has none.'
            raise self._error(cause, "Move it there.")
        if "clause" in cells:
            self._add_clause(cells)
        if "question definition" in cells:
            self._put(self._own, "definition", cells.pop("question definition"))
        if "category" in cells and ";" in cells.get("weights", ""):
            self._matrix.append(self._list(cells.pop("weights").split(";")))
        for column in ("only if", "type", "range", "weights"):
            if column in cells:
                self._put(self._own, column.replace(" ", "_"), cells.pop(column))
        if "category" not in cells and "definition" in cells:
            if self._categories and "question" not in row:
                raise self._error("This definition has no category.", "Fill it in.")
            self._put(self._own, "definition", cells.pop("definition"))
        if cells:
            self._add_category(cells, continues="question" not in row)

    def _add_clause(self, cells: dict[str, str]) -> None:
        number = cells.pop("clause")
        if "category" not in cells and ("definition" in cells or not _NUMBERED.match(number)):
            self._put(self._clauses, number, cells.pop("definition", ""))
        elif numbered := _NUMBERED.match(number):
            self._put(self._clauses, *numbered.groups())
        else:
            remedy = 'Write "2.1 The rule.", or give it a row with the rule as its definition.'
            raise self._error("A clause needs a number and a rule.", remedy)

    def _add_category(self, cells: dict[str, str], *, continues: bool) -> None:
        """Add a category, or more to the one above: a row for each of its examples, say."""
        name = cells.pop("category", None)
        if name and not (self._categories and name == self._categories[-1][1]["id"].value):
            self._categories.append((self._line, {"id": _text(name, self._line)}))
        elif not (name or (continues and self._categories)):
            remedy = "Move it to the row of the category that it is about."
            raise self._error(f'This row has "{next(iter(cells))}" but no category.', remedy)
        entries = self._categories[-1][1]
        for column, text in cells.items():
            key = "examples" if column == "example" else column.replace(" ", "_")
            if key in ("examples", "aliases", "replaces"):
                members = entries.setdefault(key, self._list([])).value
                for item in self._list(_items(text, prose=key == "examples")).value:
                    if all(item.value != member.value for member in members):
                        members.append(item)
            else:
                self._put(entries, key, text)

    def _put(self, entries: dict[str, yaml.Node], key: str, text: str) -> None:
        stated = entries.setdefault(key, _text(text, self._line))
        if fold(stated.value) != fold(text):
            cause = f'"{key.replace("_", " ")}" differs from line {stated.start_mark.line + 1}.'
            raise self._error(cause, "Keep one of the two.")

    def _list(self, items: Iterable[str]) -> yaml.Node:
        members = [_text(item.strip(), self._line) for item in items]
        return yaml.SequenceNode(_LIST, members, _mark(self._line))

    def _error(self, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, file=self._file, line=self._line)

    def node(self) -> yaml.Node:
        entries = dict(self._own)
        if self._matrix and "weights" in entries:
            raise self._error("The weights are both a family and a matrix.", "Keep one.")
        categories = [_mapping(category, line) for line, category in self._categories]
        for key, members in (("weights", self._matrix), ("categories", categories)):
            if members:
                entries[key] = yaml.SequenceNode(_LIST, members, members[0].start_mark)
        if self._clauses:
            entries["clauses"] = _mapping(self._clauses, self._first)
        return _mapping(entries, self._first)


def _items(cell: str, *, prose: bool) -> list[str]:
    """Split a list at line breaks, commas and semicolons, but not within quotes or `prose`.

    >>> _items('c1, c2\\nToo far; too dear\\n"a,b"', prose=True)
    ['c1', 'c2', 'Too far; too dear', 'a,b']
    """
    found = []
    for line in map(str.strip, cell.split("\n")):
        with suppress(ValueError):
            if line.startswith('"'):
                found.append(json.loads(line))
                continue
        if prose and (quotation := _QUOTATION.fullmatch(line)):
            found.append(quotation[1])
            continue
        parts = [part.strip() for part in re.split("[,;]", line)]
        found += [line] if prose and any(" " in part for part in parts) else parts
    return list(filter(None, found))


def _cell(items: Sequence[str], *, prose: bool = False) -> str:
    """Give each item a line, in quotes if it would not be read back as it is."""
    return "\n".join(
        item if _items(item, prose=prose) == [item] else json.dumps(item, ensure_ascii=False)
        for item in items
    )


def _mark(line: int) -> yaml.Mark:
    return yaml.Mark("", 0, line - 1, 0, None, 0)


def _text(text: str, line: int) -> yaml.Node:
    return yaml.ScalarNode(_TEXT, text, _mark(line))


def _mapping(entries: Mapping[str, yaml.Node], line: int) -> yaml.Node:
    pairs = [(_text(key, node.start_mark.line + 1), node) for key, node in entries.items()]
    return yaml.MappingNode(_MAP, pairs, _mark(line))

"""Finding the columns that together say which object a row is about."""

from collections.abc import Iterator, Sequence
from math import prod

from annolab.core.text import number
from annolab.ingest.headers import is_side_column, mentions, names_no_person, role_of
from annolab.ingest.proposals.contents import is_few
from annolab.ingest.proposals.costs import CHANCE, DOUBT, ODD, SLIGHT, SOME, TIE, UNLIKELY, when
from annolab.ingest.proposals.table import Table

_NEARLY = 0.95  # of the rows have a key of their own; the rest may be slips
_MOSTLY_FILLED = 0.8
_MOST_PARTS = 6
_SINGLES = 3
Assigned = dict[str, list[int]]  # columns, by role


def context(table: Table) -> list[int]:
    """List the columns that tell an object's rows apart, by an option or by their header."""
    found = []
    for role in ("round", "question", "start"):
        called = [i for i in table.picker.called(role) if i in table.free]
        usual = [i for i in called if role != "question" or is_few(table.columns[i])]
        found += table.roles[role] or usual[:1]
    return found


def find_keys(
    table: Table, within: Sequence[int], others: Sequence[int], reviewer: int | None = None
) -> Iterator[tuple[float, list[int]]]:
    """Yield the costs and columns of the ids that, with `within`, tell all the rows apart."""
    pool = id_columns(table, [*within, *others], several=reviewer is not None)
    given = table.roles["object"]
    rows = table.size if reviewer is None else table.distinct

    def is_key(key: list[int]) -> bool:
        return table.count([*key, *within]) >= _NEARLY * rows

    def has_room(key: list[int]) -> bool:
        """Check cheaply that the columns have enough values to tell the rows apart."""
        room = prod(len(table.columns[i].values) + 1 for i in (*key, *within))
        return room >= _NEARLY * rows

    singles = [given] if given else [[i] for i in pool if i not in table.parts]
    found = [key for key in singles if has_room(key) and is_key(key)][:_SINGLES]
    grown = _grown(table, given, pool, within, reviewer)
    # Any column of a few values may happen to tell a few slips apart.
    shorter = grown[:-1] if len(grown) > len(given) + 1 else []
    is_chance = shorter and is_key(shorter) and not table.is_id(grown[-1])
    for key in (grown, shorter):
        if key and key not in found and is_key(key):
            found.append(key)
    for key in found:
        slips = when(table.count([*key, *within]) < rows, DOUBT)
        slips += when(key == grown and is_chance and is_few(table.columns[key[-1]]), ODD)
        yield _cost(table, key, pool, reviewer) + slips, key


def id_columns(table: Table, taken: Sequence[int], *, several: bool) -> list[int]:
    """List the columns that could be parts of an id, the likeliest first.

    If an object has `several` rows, a column whose every cell is different is none.
    """

    def could_be(i: int) -> bool:
        header, column = table.header[i], table.columns[i]
        if i in taken or (several and len(column.values) == table.size):
            return False
        if table.is_id(i) or i in table.parts:
            return True
        is_measure = table.is_numeric(i) and any((number(v) or 0) % 1 for v in column.values[:50])
        has_role = role_of(header) not in (None, "text", "question", "group")
        gappy = table.filled(i) < _MOSTLY_FILLED * table.size
        return not (is_measure or has_role or gappy or is_side_column(header))

    found = filter(could_be, [*table.free, *table.parts])
    return sorted(found, key=lambda i: (not table.is_id(i), i not in table.parts))


def _grown(
    table: Table, given: list[int], pool: list[int], within: Sequence[int], reviewer: int | None
) -> list[int]:
    """Add parts until no two rows are alike, and drop those that then add nothing."""
    key, rows = list(given), table.size if reviewer is None else table.distinct
    for i in pool:
        before = table.count([*key, *within])
        if (key and before == rows) or len(key) == _MOST_PARTS:
            break
        after = table.count([*key, i, *within])
        # Where a few rows are slips, any answer would tell some of them apart.
        is_answer = is_few(table.columns[i]) or (table.roles["start"] and not table.is_id(i))
        is_chance = is_answer and before >= _NEARLY * rows and after < rows
        if not key or (after > before and not (is_chance or table.is_index(i))):
            key.append(i)
    for i in key[len(given) :]:
        if not (rest := [part for part in key if part != i]):
            break
        needless = table.count([*rest, *within]) == table.count([*key, *within])
        # Where reviewers had different documents, their sentences' numbers alone are no id.
        scatters = reviewer is not None and (
            table.shared(rest, reviewer) > table.shared(key, reviewer)
        )
        if needless and (not table.varies(i, rest) or (scatters and not table.is_id(i))):
            key = rest
    return key


def _cost(table: Table, key: list[int], pool: list[int], reviewer: int | None) -> float:
    added = [i for i in key if i not in table.roles["object"]]
    cost = sum(TIE if table.is_id(i) else SLIGHT if table.is_prose(i) else SOME for i in added)
    if _text_named_by(table, key):
        cost = 2 * TIE
    if reviewer is None:
        return cost
    # An object has one text, and one of each of its other ids.
    others = [i for i in pool if i not in key and (table.is_id(i) or table.is_prose(i))]
    recurring = [i for i in others if table.shared([i], reviewer) > 1 / 2]
    cost += when(any(table.varies(i, key) for i in recurring if table.is_prose(i)), CHANCE)
    cost += when(any(table.varies(i, key) for i in recurring if not table.is_prose(i)), SOME)
    coarse = [i for i in key if i not in added or table.is_id(i)] or key[:1]
    if table.shared(key, reviewer) < _MOSTLY_FILLED * table.shared(coarse, reviewer):
        cost += UNLIKELY  # the added parts mostly keep reviewers apart, as their own answers would
    return cost


def _text_named_by(table: Table, key: list[int]) -> list[int]:
    """Find the texts that a first column matches one for one, where no header is understood."""
    if key != [0] or table.roles["object"] or table.roles["text"]:
        return []
    if table.is_id(0) or table.is_prose(0) or table.is_numeric(0):  # numbers may start again
        return []
    texts = (i for i in table.free if table.is_prose(i))
    return [i for i in texts if table.count(key) == table.count([i]) == table.count([0, i])][:1]


def part_roles(
    table: Table, key: list[int], labels: Sequence[int]
) -> Iterator[tuple[float, Assigned]]:
    """Read a key as an id, or its coarsest part as the question or the round."""
    yield 0, {"object": key} | ({"text": text} if (text := _text_named_by(table, key)) else {})
    parts = [i for i in key if i not in table.roles["object"] and is_few(table.columns[i])]
    # A `criterion_id` names a question, but a `question_id` is mostly that of one being rated.
    parts = [i for i in parts if not table.is_id(i) or mentions(table.header[i], "criterion")]
    if len(key) < 2 or not parts:
        return
    part = min(parts, key=lambda i: len(table.columns[i].values))
    rest = [i for i in key if i != part]
    names = [table.header[part], *table.columns[part].values]
    is_round = any(mentions(name, "round", "period", "opening", "closing") for name in names)
    is_question = not is_round and any(map(names_no_person, names[1:]))
    is_question |= mentions(names[0], "question", "criterion")
    if len(labels) == 1 and is_few(table.columns[labels[0]]):  # each part has its own categories
        is_question |= table.count([labels[0], part]) <= table.count(labels) + 1
    if not table.roles["question"] and len(labels) == 1:
        yield -DOUBT if is_question else SOME, {"object": rest, "question": [part]}
    if not table.roles["round"] and (is_round or part in table.parts):
        yield -ODD if is_round else DOUBT, {"object": rest, "round": [part]}

"""Proposals in which a column is one reviewer's."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from annolab.core.columns import Column
from annolab.core.text import number
from annolab.ingest.cells import MOST_CATEGORIES
from annolab.ingest.headers import (
    is_side_column,
    mentions,
    names_no_person,
    own_parts,
    reviewer_in,
    role_of,
    shared_start,
    sums_up_series,
)
from annolab.ingest.layout.lists import POSITION, listed
from annolab.ingest.layout.reshape import ROW
from annolab.ingest.layout.wide import panel_columns
from annolab.ingest.proposals.contents import (
    at_chance,
    is_few,
    likeness,
    never_outvoted,
    recurs,
    sampled,
)
from annolab.ingest.proposals.costs import CHANCE, DOUBT, ODD, SLIGHT, SOME, TIE, UNLIKELY, when
from annolab.ingest.proposals.forms import object_guesses, series_pattern
from annolab.ingest.proposals.keys import context, find_keys, part_roles
from annolab.ingest.proposals.long import are_slots, is_person_beside_id
from annolab.ingest.proposals.series import Series, are_object_ids, columns_of, marks_of
from annolab.ingest.proposals.table import Guess, Table

_Panel = tuple[list[int], Guess]  # the columns of answers, and the options that take them
_MOST_PANELS = 8
_UNLIKE = 0.1  # columns that agree less are hardly answers to one question
_CROWD = 10  # columns
_FEW_ROWS = 10
_WIDER = 20  # times as many different values
_COPIED = 100  # rows, on all of which no two people agree
_MOST_TEXTS = 4 * MOST_CATEGORIES  # a column of more holds texts or names


def wide_guesses(table: Table) -> Iterator[Guess]:
    """Try each set of columns that draw on the same labels, with the id that it leaves."""
    options = table.options
    if options.label_column or options.one_hot or table.roles.by_object:
        return
    of_names = [i for i in table.picker.called("reviewer") if len(table.columns[i].values) > 1]
    if options.wide:
        panels = [(table.roles.answer_columns(), Guess(0))]
    else:
        free = [i for i in table.free if _could_answer(table, i)]
        yield from object_guesses(table, free)
        if table.roles["reviewer"] or options.unnamed_reviewers:
            return
        panels = [*_by_headers(table, free), *_by_values(table, _clusters(table, free))]
        # Where a column names the reviewers, columns alike are questions, unless headed as people.
        if any(is_few(table.columns[i]) for i in of_names):
            panels = [p for p in panels if any(reviewer_in(table.header[i]) for i in p[0])]
    for columns, guess in sorted(panels, key=lambda panel: panel[1].cost)[:_MOST_PANELS]:
        laid_out = any(_is_laid_out(table, i) for i in columns[:_MOST_PANELS])
        cost = when(of_names, CHANCE) + when(laid_out, CHANCE)
        more = Guess(cost + when(_are_copies(table, columns), CHANCE), table.ticks(columns))
        yield from (key + guess + more for key in _keys(table, columns))


def _are_copies(table: Table, columns: list[int]) -> bool:
    """Say whether columns hold only one value, or never differ in a long table."""
    if len({label for i in columns for label in table.labels(i)}) < 2:
        return True
    first = table.labels(columns[0])
    return table.size >= _COPIED and all(table.labels(i) == first for i in columns[1:])


def _is_laid_out(table: Table, index: int) -> bool:
    """Say whether a column's values come in turn or in equal runs, as a long table's ids do."""
    column = table.columns[index]
    size, rows = len(column.values), np.arange(table.size)
    if size < 2 or table.size < 2 * size or table.size % size or reviewer_in(table.header[index]):
        return False
    in_runs = size > 2 and (column.codes == rows * size // table.size).all()
    return bool(in_runs or (column.codes == rows % size).all())


def _keys(table: Table, columns: list[int]) -> Iterator[Guess]:
    keys = sorted(find_keys(table, context(table), columns))
    has_id = any(
        table.is_id(i) or role_of(table.header[i]) in ("text", "question") for i in table.free
    )
    for cost, key in keys[:1]:
        whole = [i for i in key if table.header[i] != POSITION]
        if whole and whole != key and not any(table.varies(i, whole) for i in columns):
            return  # unfolding only repeated these columns
        if has_id or len(key) == 1 or table.roles["object"] or set(key) & set(table.parts):
            for extra, assigned in part_roles(table, key, columns[:1]):
                # The same ids in each file may as well be one reviewer's each.
                files = [name for i in key if i in table.parts for name in table.columns[i].values]
                again = when(files, ODD) + when(any(map(reviewer_in, files)), ODD)
                again += when(any(is_person_beside_id(table, i) for i in key), DOUBT)
                yield Guess(cost / 2 + extra + again, table.keywords(assigned))
            if table.count([*key, *context(table)]) < table.size and not table.roles["object"]:
                yield Guess(cost / 2 + SOME, {"object_column": [ROW]})  # texts may recur
            return
    if table.roles["object"]:
        return
    cost = when(0 not in columns and recurs(table.columns[0]), DOUBT)
    if has_id and not table.parts:
        yield Guess(cost + DOUBT, {"object_column": [ROW]})
    else:
        yield Guess(cost + SOME)


def _could_answer(table: Table, index: int) -> bool:
    header = table.header[index]
    if role_of(header) not in (None, "label") or mentions(header, "note") or table.is_id(index):
        return False
    is_serial = table.is_numeric(index) and index == 0 and not is_few(table.columns[index])
    numbers_rows = is_serial and not reviewer_in(header) and _is_sorted(table, index)
    is_other = mentions(header, "derived") or table.is_repeated(index) or table.is_index(index)
    return not (numbers_rows or is_other)


def _is_sorted(table: Table, index: int) -> bool:
    values = [number(value) or 0 for value in table.columns[index].values[:100]]
    return values == sorted(values)


def _alike(table: Table, index: int, other: int) -> bool:
    """Say whether most of one column's cells could be the other's."""
    first, second = table.labels(index), table.labels(other)
    few, many = sorted((len(first), len(second)))
    if _WIDER * few < many <= min(table.filled(index), table.filled(other)):
        return False  # every count takes in 0 and 1
    shared = first.keys() & second.keys()
    if max(sum(shares[key] for key in shared) for shares in (first, second)) >= 1 / 2:
        return True
    if not (table.is_numeric(index) and table.is_numeric(other)):
        return False
    scales = [
        [float(n) for n in map(number, shares) if n is not None] for shares in (first, second)
    ]
    return all(scales) and all(min(a) <= np.median(b) <= max(a) for a, b in (scales, scales[::-1]))


def _is_free_text(table: Table, index: int) -> bool:
    """Say whether a column holds too many different words to be categories, or lists of them."""
    values = table.columns[index].values
    is_ticked = table.ticks([index]) or (values and listed(values[0]) is not None)
    return len(values) > _MOST_TEXTS and not (table.is_numeric(index) or is_ticked)


def _clusters(table: Table, free: list[int]) -> list[list[int]]:
    """Group the columns that draw on the same labels."""
    clusters: list[list[int]] = []
    for i in free:
        is_varied = len(table.columns[i].values) > table.size / 2 > 5
        if _is_free_text(table, i) or (is_varied and not table.is_numeric(i)):
            continue
        near = (c for c in reversed(clusters) if any(_alike(table, i, j) for j in c[-3:]))
        if (cluster := next(near, None)) is None:
            clusters.append(cluster := [])
        cluster.append(i)
    return [cluster for cluster in clusters if len(cluster) > 1]


def _cells(table: Table, columns: list[int]) -> list[Column[str]]:
    return sampled([table.columns[i] for i in columns])


def _likeness(table: Table, columns: list[int]) -> float:
    return float(likeness(_cells(table, columns)).mean())


def _by_values(table: Table, clusters: list[list[int]]) -> Iterator[_Panel]:
    """Propose each cluster, and what is left of it without the columns that seem to be nobody."""
    for cluster in clusters:
        names = [table.header[i] for i in cluster]
        undecided = [i for i in cluster if not is_side_column(table.header[i])]
        people = [
            i
            for i in undecided
            if not (role_of(table.header[i]) or mentions(table.header[i], "impersonal"))
            if not (names_no_person(table.header[i]) or sums_up_series(table.header[i], names))
        ]
        alike = list(people if len(people) > 1 else undecided)
        while len(alike) > 2 and len(odd := at_chance(_cells(table, alike))) == 1:
            del alike[odd[0]]
        decided = never_outvoted(_cells(table, alike), last=True)
        voters = [i for at, i in enumerate(alike) if at not in decided]
        choices = (voters, SOME), (alike, DOUBT), (people, DOUBT), (undecided, ODD + TIE)
        for columns, cost in choices:
            if len(columns) > 1:
                cost += when(_likeness(table, columns) < _UNLIKE, ODD)
                cost += when(len(columns) > table.size, DOUBT)
                cost += when(len(table.free) > 2 * max(table.size, _FEW_ROWS), CHANCE)  # a form
                cost += DOUBT * max(len(people) - len(columns) - 1, 0)  # a few picked from many
                cost += DOUBT * min(max(_count_outsiders(table, columns) - 1, 0), 3)
                cost += when(_has_several_stems(table, columns), ODD)
                cost += when(all(names_no_person(table.header[i]) for i in columns), ODD)
                yield columns, Guess(cost, {"wide": [_glob(table, columns)]})


def _count_outsiders(table: Table, columns: list[int]) -> int:
    """Count the columns outside the longest run of headers such as `Expert A` to `Expert C`."""
    runs = (marks for series in table.series(columns) for marks in series.values())
    longest = max((len(marks) for marks in runs if all(map(_is_mark, marks))), default=0)
    return len(columns) - longest if longest > 2 else 0


def _has_several_stems(table: Table, columns: list[int]) -> bool:
    """Say whether all the headers cross some names with others, as questions and reviewers."""
    found = table.series(columns)
    return any(len(s) > 1 and sum(map(len, s.values())) == len(columns) for s in found)


def _glob(table: Table, columns: list[int]) -> str:
    """Name reviewers' columns by what their headers start with, if that takes just these."""
    names = list(map(table.name, columns))
    start = names[0][: shared_start(names)].rstrip("0123456789")
    if len(start) > 1 and [x.index for x in panel_columns(table.picker, f"{start}*")] == columns:
        return f"{start}*"
    listing = table.listing(columns)
    is_whole = [label.index for label in panel_columns(table.picker, listing)] == columns
    return listing if is_whole else ",".join(map(table.name, columns))


def _by_headers(table: Table, free: list[int]) -> Iterator[_Panel]:
    """Propose each series of headers whose columns draw on the same labels."""
    for series in (part for found in table.series(free) for part in _parts(table, found)):
        names = next((stem for stem in series if role_of(stem) == "reviewer"), None)
        beside = {}
        if names and len(series) > 1:  # `Coder 1` says who gave `Code 1`
            headers = [table.header[i] for i in series.pop(names).values()]
            before, _, after = headers[0].rpartition(own_parts(headers)[0])
            beside = {"reviewer_column": f"{before}{{reviewer}}{after}"}
        columns = columns_of(series)
        # A block of headers may come again for each reviewer, but forms repeat a few too.
        repeats = len({table.header[i] for i in columns}) < len(columns)
        if not series or (repeats and 2 * len(columns) < len(free)):
            continue
        cost = _series_cost(table, series, columns, named_beside=bool(beside))
        cost -= SOME * len(columns) / len(free)  # the more it explains, the better
        for extra, wide in _patterns(table, series, numbered=bool(beside)):
            yield columns, Guess(cost + extra, {"wide": wide, **beside})
        yield from _slots(table, series, columns, cost)


def _parts(table: Table, found: Series) -> Iterator[Series]:
    """Leave out the stems that only happen to share some marks, as `sizeA` does with `expertA`."""
    series = _answered_alike(table, found)
    alike = {
        stem: marks
        for stem, marks in series.items()
        if role_of(stem) == "reviewer" or _likeness(table, list(marks.values())) >= _UNLIKE
    }
    others = [marks for stem, marks in series.items() if stem not in alike]
    if alike and others and all(marks.keys() != marks_of(alike) for marks in others):
        yield alike
    else:
        yield series


def _series_cost(table: Table, series: Series, columns: list[int], *, named_beside: bool) -> float:
    """Weigh the signs that what tells a series' headers apart is the reviewer."""
    marks = marks_of(series)
    titles, first = [reviewer_in(table.header[i]) for i in columns], table.header[columns[0]]
    headed = all(titles) and not named_beside
    alike = float(np.mean([_likeness(table, list(each.values())) for each in series.values()]))
    is_numbered = len(series) == 1 and min(marks).isdigit()
    against = [
        when(not headed or len(set(titles)) == 1, SOME + TIE),
        when(any(map(names_no_person, marks)), CHANCE),
        when(any(map(reviewer_in, series)), DOUBT),
        when(len(marks) > table.size, DOUBT),
        when(are_object_ids(marks), ODD),  # or else they are a crowd's
        when(are_object_ids(series), UNLIKELY),
        when(is_numbered and names_no_person(first) and not mentions(first, "criterion"), ODD),
        when(alike < _UNLIKE and not headed, ODD),
        # Of `gender` and `c1`, it is the short or numbered one that is a person.
        when(2 * sum(map(_is_mark, series)) > len(series) and not all(map(_is_mark, marks)), DOUBT),
    ]
    return sum(against) - SOME * alike - when(len(series) > 1, SLIGHT) - when(named_beside, DOUBT)


def _is_mark(name: str) -> bool:
    return (len(name) < 3 or name[-1].isdigit()) and not names_no_person(name)


def _answered_alike(table: Table, series: Series) -> Series:
    """Keep the columns of people, under the stems whose columns share their labels."""
    kept: Series = {}
    for stem, marks in series.items():
        people = {m: i for m, i in marks.items() if not is_side_column(m)}
        humans = {m: i for m, i in people.items() if not mentions(m, "impersonal")}
        people = humans if len(humans) > 1 else people
        fullest = max(people.values(), key=table.filled, default=0)
        # In a crowd, one person's few labels need not be like any other one's.
        holders = Counter(label for i in people.values() for label in table.labels(i))
        common = {label for label, times in holders.items() if times > _CROWD}
        alike = {
            mark: i
            for mark, i in people.items()
            if _alike(table, i, fullest) or common.issuperset(table.labels(i))
        }
        if role_of(stem) == "reviewer" and len(series) > 1:
            kept[stem] = people
        elif _is_free_text(table, fullest):
            continue
        elif len(alike) > 1 and (not table.is_prose(fullest) or is_few(table.columns[fullest])):
            decided = never_outvoted(_cells(table, list(alike.values())))
            odd = [m for at, m in enumerate(alike) if at in decided and not _is_mark(m)]
            kept[stem] = {m: i for m, i in alike.items() if m not in odd}
    uses = Counter(mark for marks in kept.values() for mark in marks)
    if len(kept) > 2:  # a mark that only one of many stems has is part of some other header
        kept = {s: {m: i for m, i in marks.items() if uses[m] > 1} for s, marks in kept.items()}
    return {stem: marks for stem, marks in kept.items() if len(marks) > 1}


def _patterns(table: Table, series: Series, *, numbered: bool) -> Iterator[tuple[float, list[str]]]:
    """Write a series as `--wide`: its stems are the questions, or else the rounds."""
    if len(series) == 1 and not numbered:
        yield 0, [_glob(table, list(next(iter(series.values())).values()))]
        return
    if numbered or not (pattern := series_pattern(table, series, "question", "reviewer")):
        names = {stem: ",".join(map(table.name, marks.values())) for stem, marks in series.items()}
        yield 0, [f"{stem.replace('=', ' ')}={own}" for stem, own in names.items()]
        return
    yield 0, [pattern]
    if all(mentions(stem, "round", "period", "opening", "closing") for stem in series):
        yield -SOME, [pattern.replace("{question}", "{round}")]


def _slots(table: Table, series: Series, columns: list[int], cost: float) -> Iterator[_Panel]:
    """Propose that `ana_code1` and `ana_code2` hold the ticks of one answer."""
    marks = next(iter(series.values()))
    own = [[each[mark] for each in series.values() if mark in each] for mark in marks]
    if len(series) > 1 and all(len(some) > 1 and are_slots(table, some) for some in own):
        wide = [f"label={','.join(map(table.name, each.values()))}" for each in series.values()]
        yield columns, Guess(cost - SOME, {"wide": wide, "collect": True})

"""Proposals in which a row is one reviewer's."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from annolab.ingest.headers import (
    is_side_column,
    mentions,
    names_no_person,
    reviewer_in,
    role_of,
    words,
)
from annolab.ingest.layout.lists import POSITION
from annolab.ingest.layout.marks import place_number
from annolab.ingest.layout.reshape import ROW
from annolab.ingest.proposals.contents import is_few
from annolab.ingest.proposals.costs import CHANCE, DOUBT, ODD, SLIGHT, SOME, TIE, UNLIKELY, when
from annolab.ingest.proposals.keys import context, find_keys, id_columns, part_roles
from annolab.ingest.proposals.series import marks_of
from annolab.ingest.proposals.table import Guess, Table

_MOST_CANDIDATES = 6  # columns that are tried as the reviewers
_MOST_KEYS = 2
_MOST_PICKED = 2  # of more questions alike, there is no reason to offer one alone
_ENDS = {"start", "begin", "onset", "from", "tmin"}, {"end", "stop", "offset", "to", "tmax"}
_SUBJECTS = {"participant", "respondent", "subject", "subj"}
_TICKS = {"0.0", "1.0", "x"}  # as `label_key` spells them
_CROSSED = 0.8  # of all the pairs of an object and a reviewer have a row
_FEWEST_RATINGS = 1.5  # of an object, on average
_NEARLY_ALL = 0.95
_AT_CHANCE = 0.05  # a kappa
_FEWEST_EVEN = 10  # objects


def long_guesses(table: Table) -> Iterator[Guess]:
    """Try each column that could name the reviewers, with the ids and labels that it leaves."""
    if table.options.wide:
        return
    if table.options.unnamed_reviewers:
        yield from _unnamed(table)
        return
    reviewers = _reviewers(table)
    if reviewers and not table.options.start_column:
        yield from _segments(table, reviewers[0][1])
    for cost, reviewer in reviewers:
        yield from (Guess(cost) + guess for guess in _with_reviewer(table, reviewer))
    if (not reviewers or reviewers[0][0] > DOUBT) and not table.names_people():
        yield from (Guess(CHANCE, {"unnamed_reviewers": True}) + guess for guess in _unnamed(table))


def _segments(table: Table, reviewer: int) -> Iterator[Guess]:
    """Propose two columns of times as segments, if they are what tells a reviewer's rows apart."""
    timed = [i for i in table.free if None not in map(place_number, table.columns[i].values[:20])]
    starts, ends = ([i for i in timed if some & set(words(table.header[i]))] for some in _ENDS)
    others = [i for i in table.free if i not in timed and not _is_headed_as_label(table, i)]
    key = {*(table.roles["object"] or others), *filter(table.is_id, timed), reviewer}
    if starts and ends and table.count({*key, *context(table)} - {*starts}) < table.size:
        named = {"start_column": table.header[starts[0]], "end_column": table.header[ends[0]]}
        yield Guess(-CHANCE, named)


def _reviewers(table: Table) -> list[tuple[float, int]]:
    if table.roles["reviewer"]:
        return [(0, table.roles["reviewer"][0])]
    found = [(cost, i) for i in table.free if (cost := _reviewer_cost(table, i)) is not None]
    for i in table.parts:
        names = table.columns[i].values
        impersonal = any(names_no_person(name) or mentions(name, "part") for name in names)
        numbered = all(map(str.isdigit, names))
        found.append((SOME + when(impersonal, DOUBT) + when(numbered, SLIGHT), i))
    if any(cost == 0 for cost, _ in found):  # a header says who, so a mere chance will not do
        found = [(cost, i) for cost, i in found if cost < CHANCE]
    likely = sorted(found)[:_MOST_CANDIDATES]

    def is_team(cost: float, index: int) -> bool:
        """Say whether a column only sorts into groups those whom one as likely names."""
        finer = (i for own, i in likely if own <= cost and table.count([i]) > table.count([index]))
        return cost < CHANCE and any(not table.varies(index, [i]) for i in finer)

    return sorted((cost + when(is_team(cost, i), UNLIKELY), i) for cost, i in likely)


def _reviewer_cost(table: Table, index: int) -> float | None:
    """Weigh the signs that a column names the reviewers, unless it cannot."""
    header, names = table.header[index], table.columns[index].values
    if not 1 < len(names) < table.size or table.is_prose(index):
        return None
    if role_of(header) == "reviewer":
        return 0
    if index in table.picker.called("reviewer", "doubtful") or table.speaks_of_people(index):
        return SOME + when(mentions(header, "label", "note", "derived"), CHANCE)
    if all(map(reviewer_in, names)):
        return SOME
    if header == POSITION and table.options.explode:  # a place in a list is seldom one person
        return UNLIKELY + SOME
    if role_of(header) or mentions(header, "derived") or table.filled(index) < table.size:
        return None
    is_answer = _is_headed_as_label(table, index) or table.labels(index).keys() <= _TICKS
    if not table.is_numeric(index) and any(_has_same_values(table, index, i) for i in table.free):
        return UNLIKELY + CHANCE
    cost = CHANCE + when(table.is_id(index), SOME) + len(names) / table.size
    cost -= when(is_person_beside_id(table, index), CHANCE)
    impersonal = names_no_person(header) or mentions(header, "part") or _are_criteria(names)
    impersonal |= table.is_index(index) and table.is_numeric(index)
    return cost + when(impersonal or is_answer, DOUBT)


def is_person_beside_id(table: Table, index: int) -> bool:
    """Say whether a column such as `participant_id` has several values for some other id."""
    if not (table.is_id(index) and _SUBJECTS.intersection(words(table.header[index]))):
        return False
    return any(table.is_id(i) and table.varies(index, [i]) for i in table.free if i != index)


def _has_same_values(table: Table, index: int, other: int) -> bool:
    return index != other and table.labels(index).keys() == table.labels(other).keys()


def _are_criteria(names: list[str]) -> bool:
    return 2 * sum(mentions(name, "criterion") for name in names[:20]) >= len(names)


def _with_reviewer(table: Table, reviewer: int) -> Iterator[Guess]:
    within, named = [reviewer, *context(table)], table.roles.answer_columns()
    if table.count(within) >= _NEARLY_ALL * table.size:
        # Questions that each reviewer answers only once are the objects, as a test's are.
        within = [i for i in within if i not in table.picker.called("question")]
    people = len(table.columns[reviewer].values)
    keys = sorted(find_keys(table, within, named, reviewer if people > 1 else None))
    keys = [(cost, key) for cost, key in keys if people == 1 or table.shared(key, reviewer)]
    for cost, key in keys[:_MOST_KEYS]:
        objects = table.count(key)
        if not role_of(table.header[reviewer]) and reviewer in table.free:
            cost += when(people > objects, DOUBT) + when(reviewer < key[0], TIE)
            cost -= when(table.size >= _CROSSED * people * objects, DOUBT)
        for labels, guess in _labels(table, key, within):
            for extra, assigned in part_roles(table, key, labels):
                keywords = table.keywords({**assigned, "reviewer": [reviewer]})
                whole = Guess(cost + extra, keywords) + guess
                if not table.options.absent and lists_highlights(table, key, reviewer):
                    yield whole + Guess(0, {"absent": "uncoded"})
                    whole += Guess(TIE, {"absent": "missing"})
                yield whole
    is_named = any(table.is_id(i) or table.is_prose(i) for _, key in keys for i in key)
    is_named |= any(len(key) == 1 for _, key in keys)
    # Where a text recurs, its row tells it apart, if every file has it on that row.
    recurs = any(
        table.count([*key, *within]) < table.size
        and not any(table.varies(i, [table.row_numbers]) for i in key)
        for _, key in keys[:1]
        if reviewer in table.parts
    )
    if recurs or (not is_named and table.has_aligned_files(reviewer)):
        for _, guess in islice(_labels(table, [table.row_numbers], within), _MOST_KEYS):
            keywords = {**table.keywords({"reviewer": [reviewer]}), "object_column": [ROW]}
            yield Guess(0, keywords) + guess
    if not table.options.type:
        yield from _row_per_tick(table, reviewer, within, has_key=bool(keys))


def lists_highlights(table: Table, key: list[int], reviewer: int) -> bool:
    """Say whether objects are passages that each reviewer picked from documents that all read."""
    if len(key) != 1 or not table.is_prose(key[0]):
        return False
    documents = [i for i in table.free if mentions(table.header[i], "document")]
    if not (documents := [i for i in documents if len(table.columns[i].values) < table.size / 2]):
        return False
    people = len(table.columns[reviewer].values)
    all_read = table.count([documents[0], reviewer]) == people * table.count(documents[:1])
    return people > 1 and all_read and table.shared(key, reviewer) < _CROSSED


def _repeating_id(table: Table, taken: list[int]) -> list[int]:
    """Find the likeliest id where no columns tell all the rows apart."""
    pool = id_columns(table, taken, several=True)
    pool = [i for i in pool if len(table.columns[i].values) > 1 or not table.options.explode]
    return table.roles["object"] or [i for i in pool if table.is_id(i)] or pool[:1]


def _row_per_tick(
    table: Table, reviewer: int, within: list[int], *, has_key: bool
) -> Iterator[Guess]:
    """Propose that a reviewer's several rows about an object are the ticks of one answer."""
    key = _repeating_id(table, within)
    if not key or table.count([*key, *within]) == table.size:
        return
    for labels, guess in _labels(table, key, within):
        if len(labels) == 1 and table.count([*key, *within, *labels]) == table.size:
            keywords = table.keywords({"object": key, "reviewer": [reviewer]})
            cost = ODD + when(has_key and not _is_headed_as_label(table, labels[0]), SOME)
            yield Guess(cost, {**keywords, "type": ["multi"]}) + guess


def _unnamed(table: Table) -> Iterator[Guess]:
    """Propose an id that repeats, beside ratings with no reviewer's name."""
    key = _repeating_id(table, table.roles.answer_columns())
    if not table.roles["object"]:  # an id may be that of a source, and each of its texts an object
        texts = [i for i in table.free if table.is_prose(i) and table.filled(i) == table.size]
        key += [i for i in texts if key and table.varies(i, key) and _recurs(table, [*key, i])][:1]
    if not (key and _recurs(table, key)):
        if table.options.by_category:
            yield Guess(0)
        return
    sizes, within = table.sizes(key), context(table)
    if table.options.by_category and not table.options.object_column:
        yield Guess(0, {"object_column": [ROW]})  # a row of counts is seldom half of an object's
    # Objects that outnumber their ratings, and have as many each, are no accident.
    cost = when(sizes.max() > len(sizes) and not table.is_id(key[0]), CHANCE)
    cost += when(any(is_person_beside_id(table, i) for i in key), DOUBT)
    cost -= when(sizes.min() == sizes.max() and len(sizes) >= _FEWEST_EVEN, SOME)
    for labels, guess in _labels(table, key, within):
        extra = when(len(labels) > 1, SLIGHT)
        yield Guess(cost + extra, table.keywords({"object": key})) + guess
        if len(labels) == 1 and _is_headed_as_label(table, labels[0]) and not within:
            yield from (Guess(cost) + by + guess for by in _question_columns(table, key, labels[0]))


def _question_columns(table: Table, key: list[int], label: int) -> Iterator[Guess]:
    """Propose that a column of a few words names the question of each such rating."""
    for i in table.free:
        is_kind = i != label and is_few(table.columns[i]) and not table.is_numeric(i)
        if is_kind and table.varies(i, key) and _recurs(table, [*key, i]):
            # Answers would seldom all occur for every object.
            crossed = table.count([*key, i]) >= _NEARLY_ALL * table.count(key) * table.count([i])
            keywords = table.keywords({"object": key, "question": [i]})
            yield Guess(-SLIGHT if crossed else TIE, keywords)


def _recurs(table: Table, key: list[int]) -> bool:
    return table.size >= _FEWEST_RATINGS * table.count(key)


def _labels(table: Table, key: list[int], within: list[int]) -> Iterator[tuple[list[int], Guess]]:
    """Propose the columns of answers: those in which an object's reviewers differ."""
    if named := table.roles.answer_columns():
        yield named, Guess(0, table.ticks(named))
        return
    free = [i for i in table.free if i not in key and i not in within and table.could_label(i)]
    several = [i for i in within[:1] if len(table.columns[i].values) > 1]
    # A column may describe the reviewer, such as their team, or the object.
    own = [
        i
        for i in free
        if not (several and table.describes(i, *several)) or role_of(table.header[i])
    ]
    found = [i for i in own if not key or table.varies(i, [*key, *within[1:]])]
    found = [i for i in found if len(table.labels(i)) > 1] or found  # `1` and `1.0` do not differ
    cost = 0.0
    if not found:  # they agree throughout, or there is only one of them
        found = [i for i in own if is_few(table.columns[i]) and not table.is_prose(i)]
        found, cost = [i for i in found if _is_headed_as_label(table, i)] or found, DOUBT
    if not found:
        return
    # Amid other questions, one may be answered alike by everyone.
    amid = [i for i in own if found[0] < i < found[-1] and is_few(table.columns[i])]
    found = sorted({*found, *(i for i in amid if not is_side_column(table.header[i]))})

    def questions(indexes: list[int]) -> dict[str, Any]:
        if len(indexes) == 1 and indexes[0] in table.other_headers:
            names = [f"label={header}" for header in table.other_headers[indexes[0]]]
        else:
            names = [table.listing(indexes)]
        return {"label_column": names, **table.ticks(indexes)}

    yield found, Guess(cost, questions(found))
    if len(found) == 1:
        return
    few = [i for i in found if is_few(table.columns[i])]
    if few and few != found:
        yield few, Guess(cost + SOME, questions(few))
    # Reviewers' confidence, say, is no more alike on one object than on two.
    kappas = {i: table.kappa(i, [*key, *within[1:]]) for i in few if key}
    agreed = [i for i, kappa in kappas.items() if kappa is None or kappa > _AT_CHANCE]
    if len(agreed) == 1 < len(few):
        yield agreed, Guess(cost + SOME - TIE, questions(agreed))
    headed = [i for i in found if _is_headed_as_label(table, i)]
    picked = headed or few
    for i in picked if len(picked) <= _MOST_PICKED else ():
        yield [i], Guess(cost + (SLIGHT + TIE if headed else DOUBT), questions([i]))
    ticks = [i for i in free if table.labels(i).keys() <= _TICKS | {table.header[i].lower()}]
    if len(set(ticks) & set(found)) > 1:
        run = [i for i in ticks if _touches(i, ticks, found)]
        extra = {2: DOUBT + SLIGHT, 3: SOME}.get(len(run), -SLIGHT)  # many ticks make one answer
        yield run, Guess(cost + extra, {"one_hot": [table.listing(run)]})
    for series in table.series(free):
        slots = [i for marks in series.values() for i in marks.values()]
        numbered = all(mark.isdigit() or mentions(mark, "slot") for mark in marks_of(series))
        if len(series) == 1 and numbered and set(slots) & set(found) and are_slots(table, slots):
            yield slots, Guess(cost - SOME, {**questions(slots), "collect": True})


def _touches(index: int, ticks: list[int], found: list[int]) -> bool:
    """Say whether a column of ticks lies in one run with some in which reviewers differ."""
    nearest = min(set(ticks) & set(found), key=lambda i: abs(i - index))
    return set(range(min(index, nearest), max(index, nearest))) <= set(ticks)


def _is_headed_as_label(table: Table, index: int) -> bool:
    """Say whether a header speaks of labels."""
    return mentions(table.header[index], "label")


def are_slots(table: Table, indexes: list[int]) -> bool:
    """Say whether columns fill up from the left, with labels of one list."""
    first, second = indexes[:2]
    both = (table.columns[first].codes >= 0) & (table.columns[second].codes >= 0)
    cells = (table.columns[i].take(both).take(slice(1_000)).to_list() for i in (first, second))
    same = sum(a == b for a, b in zip(*cells, strict=True))
    shared = table.labels(first).keys() & table.labels(second).keys()
    return bool(shared) and 20 * same <= min(both.sum(), 1_000)

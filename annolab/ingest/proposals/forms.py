"""Proposals in which a row is one reviewer's and a column one object's, as a form gives."""

import re
from collections import Counter
from collections.abc import Iterator

from annolab.core.text import fold
from annolab.ingest.headers import mentions, reviewer_in
from annolab.ingest.layout.reshape import ROW
from annolab.ingest.layout.wide import panel_columns
from annolab.ingest.proposals.costs import CHANCE, DOUBT, ODD, SLIGHT, SOME, UNLIKELY, when
from annolab.ingest.proposals.keys import context
from annolab.ingest.proposals.series import Series, are_object_ids, columns_of, marks_of
from annolab.ingest.proposals.table import Guess, Table

_JOINTS = ("_", ".", "-", " - ", "__", ": ", "")
_FEWEST_OBJECTS = 4
_CROWD = 20  # reviewers for each object; with more, the rows are likelier the objects
_NUMBERED = re.compile(r"([^\W\d]* ?)\d+([:.)])\s")  # as in "Question 3: A man of 38 …"


def object_guesses(table: Table, free: list[int]) -> Iterator[Guess]:
    """Take the columns that draw on one list of labels for objects, and find the reviewers."""
    holders = Counter(label for i in free for label in table.labels(i))
    answers = [
        i for i in free if sum(s for x, s in table.labels(i).items() if holders[x] > 1) >= 1 / 2
    ]
    if len(answers) < 2 or table.roles["object"] or table.parts:
        return
    if (reviewers := _reviewers(table, answers)) is None:
        return

    def guess(cost: float, columns: list[int], pattern: str | None = None) -> Guess:
        cost += when(reviewer_in(table.header[columns[0]]), UNLIKELY)
        cost += when(len(columns) < _FEWEST_OBJECTS, CHANCE)
        cost += when(table.size > _CROWD * len(columns), DOUBT)
        cost -= when(len(columns) > table.size, DOUBT)
        return (
            Guess(cost, {"wide": [pattern or f"{{object}}={table.listing(columns)}"]}) + reviewers
        )

    for series in table.series(free):
        columns = columns_of(series)
        if 2 * len(set(columns) & set(answers)) <= len(answers):
            continue
        if len(series) == 1:  # a form's own columns come before or after its questions
            yield guess(-SLIGHT, [i for i in free if columns[0] <= i <= columns[-1]])
        elif pattern := series_pattern(table, series, "question", "object"):
            more_questions = len(series) > len(next(iter(series.values())))
            cost = SOME if more_questions else -SOME
            yield guess(cost - when(are_object_ids(marks_of(series)), DOUBT), columns, pattern)
    starts = {i: m.groups() for i in free if (m := _NUMBERED.match(table.header[i]))}
    for (word, stop), times in Counter(starts.values()).most_common(1):
        if times >= _FEWEST_OBJECTS:
            columns = [i for i in starts if starts[i] == (word, stop)]
            yield guess(-CHANCE, columns, f"{word}{{object}}{stop}*")
    yield guess(0, [i for i in free if answers[0] <= i <= answers[-1]])


def _reviewers(table: Table, answers: list[int]) -> Guess | None:
    """Find a column that has another name in each row, or else number the rows."""

    def is_own(i: int) -> bool:
        return table.count([i, *context(table)]) == table.size

    if table.roles["reviewer"]:
        return Guess(0) if is_own(table.roles["reviewer"][0]) else None
    times = table.picker.called("time", "doubtful")
    own = [
        i
        for i in table.free
        if i not in answers and i not in times and not table.is_prose(i)
        if not mentions(table.header[i], "time", "derived") and is_own(i)
    ]
    doubtful = table.picker.called("reviewer", "doubtful")
    named = [i for i in own if i in doubtful or mentions(table.header[i], "reviewer", "person")]
    if not (who := named or [i for i in own if table.is_id(i)] or own):
        return Guess(CHANCE + SOME, {"reviewer_column": ROW})
    cost = 0 if named else UNLIKELY if mentions(table.header[who[0]], "object", "text") else ODD
    return Guess(cost, table.keywords({"reviewer": who[:1]}))


def series_pattern(table: Table, series: Series, shared: str, own: str) -> str | None:
    """Find one pattern that takes just the columns of a series, and cuts their headers alike."""
    wanted = {i: (fold(stem), mark) for stem, marks in series.items() for mark, i in marks.items()}
    members = {"question": "question", "reviewer": "reviewer", "object": "object_id"}
    for limit in ("", f"={table.listing(sorted(wanted))}"):
        for joint in _JOINTS:
            for slots in ((shared, own), (own, shared)):
                pattern = joint.join(f"{{{slot}}}" for slot in slots) + limit
                found = {
                    x.index: (fold(getattr(x, members[shared])), fold(getattr(x, members[own])))
                    for x in panel_columns(table.picker, pattern)
                }
                if found == wanted:
                    return pattern
    return None

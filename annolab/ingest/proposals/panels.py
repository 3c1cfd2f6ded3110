"""Finding the reviewers' columns of a wide table, where they are plain."""

from collections import Counter

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.columns import Column
from annolab.core.errors import UnclearLayout
from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.core.text import fold
from annolab.ingest.cells import MOST_CATEGORIES
from annolab.ingest.headers import (
    is_side_column,
    mentions,
    names_no_person,
    opens_series,
    reviewer_in,
    role_of,
    sums_up_series,
    words,
)
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.wide import LabelColumn
from annolab.ingest.patterns import exactly, header_key
from annolab.ingest.proposals.contents import (
    at_chance,
    holds_counts,
    is_cross_table,
    is_few,
    never_outvoted,
    recurs,
    sampled,
)
from annolab.ingest.proposals.series import header_series

_NAME_REVIEWERS = (
    "Name a column of reviewers with --reviewer-column, or a column per reviewer with --wide. "
    'If a file or sheet is one person\'s, give --reviewer NAME or --name-pattern "{reviewer}".'
)


def headed_panel(picker: Picker) -> list[LabelColumn]:
    """Find the columns whose headers say that they are reviewers', such as `Coder B`."""
    found = []
    for i, header in enumerate(picker.sheet.header):
        parts = None if i in picker.taken else reviewer_in(header)
        if parts and not is_side_column(header) and words(parts[1]) not in (["id"], ["name"]):
            found.append((i, *parts))
    numbered = [picker.sheet.header[i] for i, _, _ in found]
    firsts = [
        i for i in picker.called("reviewer") if opens_series(picker.sheet.header[i], numbered)
    ]
    found = sorted(found + [(i, picker.sheet.header[i], "") for i in firsts])
    reviewers = {fold(reviewer) for _, reviewer, _ in found}
    if len(reviewers) < 2:
        return []
    picker.alone([i for i, _, _ in found])
    asked = Counter(fold(rest) for _, _, rest in found)
    if len(found) == len(reviewers) and (max(asked.values()) == 1 or "" in asked):
        # The rest is no question, as in "Rater 1 (Ana)".
        return [LabelColumn(i, reviewer=picker.sheet.header[i]) for i, _, _ in found]
    return [LabelColumn(i, rest or DEFAULT_QUESTION, reviewer) for i, reviewer, rest in found]


def plain_panel(picker: Picker, options: ReadOptions) -> list[LabelColumn]:
    """Take the remaining columns for reviewers, if all draw on one small set of labels."""
    sheet, header = picker.sheet, picker.sheet.header
    if picker.called("label") and len(picker.free()) < 3:
        raise no_reviewers(picker)
    free = [i for i in picker.free() if header[i] and not is_side_column(header[i])]
    # Beside people's names, a plain "label" or "decision" is what they settled on.
    free = [i for i in free if not role_of(header[i]) or opens_series(header[i], header)]
    people = [
        i
        for i in free
        if not mentions(header[i], "impersonal") or exactly(header[i], options.models)
    ]
    free = people if len(people) > 1 else free
    columns = dict(zip(free, sampled([sheet.columns[i] for i in free]), strict=True))
    holders = Counter(label for column in columns.values() for label in column.values)
    alone = [i for i, c in columns.items() if c.values and all(holders[v] == 1 for v in c.values)]
    panel = [i for i in free if i not in alone]
    if len(panel) < 2:
        raise no_reviewers(picker)
    cells, names = [columns[i] for i in panel], [header[i] for i in panel]
    if is_cross_table(sheet):
        raise picker.stop("This looks like a cross-table of two reviewers.", "Give --cross-table.")
    if holds_counts(cells):
        remedy = "Name its columns with --by-category or, if they are reviewers, with --wide."
        raise picker.stop("This looks like a table of counts per category.", remedy)
    # Google Forms gives a row per person, under this first header.
    by_object = len(panel) > max(len(sheet), 3) or header_key(header[0]) == "timestamp"
    has_objects = any(role_of(header[i]) in ("object", "text") for i in picker.taken)
    if (
        options.header == NO_HEADER
        or (by_object and (not has_objects or all(name[-1].isdigit() for name in names)))
        or len(Column.concat(cells).values) > MOST_CATEGORIES
        # A column of its own few values might be a reviewer who spells the labels differently.
        or any(len(columns[i].values) > 1 and is_few(columns[i]) for i in alone)
        # An id that recurs has a row for each rating, and then the columns are questions.
        or (not has_objects and 0 in alone and recurs(sheet.columns[0]))
        or not all(_mostly_shared(column, holders, len(panel)) for column in cells)
        or any(names_no_person(name) and not exactly(name, options.models) for name in names)
        or any(sums_up_series(name, names) for name in names)
        or any(len(series) > 1 for series in header_series(dict(enumerate(names))))
        or at_chance(cells)
    ):
        cause = f"It is not plain which of the columns {picker.titles(free)} are reviewers."
        raise picker.stop(cause, _NAME_REVIEWERS)
    last = not names[-1][-1].isdigit()  # a decision is not numbered, and only notes follow it
    last &= all(mentions(header[i], "note") for i in picker.free() if i > panel[-1])
    if decided := [panel[at] for at in never_outvoted(cells, last=last)]:
        cause = f"{picker.titles(decided)} is never outvoted, as if it were the others' decision."
        raise picker.stop(cause, "Name the reviewers' columns with --wide.")
    return [LabelColumn(i, reviewer=header[i]) for i in picker.take(picker.alone(panel))]


def _mostly_shared(column: Column[str], holders: Counter[str], width: int) -> bool:
    shared = np.array([holders[label] > min(width / 2, 3) for label in column.values], bool)
    counts = column.counts()
    return bool(counts[shared].sum() >= counts.sum() / 4)


def no_reviewers(picker: Picker) -> UnclearLayout:
    """Make the error for a sheet in which no reviewer can be found."""
    cause = f"Nothing says who gave the labels. The columns are {picker.titles()}."
    return picker.stop(cause, _NAME_REVIEWERS)

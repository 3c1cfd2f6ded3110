"""Finding the reviewers' columns of a wide table."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.text import fold, number, numeric_key
from annolab.ingest.cells import MOST_CATEGORIES, NO_ANSWER, plain_number, spelling_key
from annolab.ingest.headers import (
    is_side_column,
    mentions,
    opens_series,
    reviewer_in,
    role_of,
    words,
)
from annolab.ingest.layout.picker import Picker, no_such_column
from annolab.ingest.patterns import (
    OBJECT_SLOT,
    exactly,
    fill_slots,
    has_slots,
    header_key,
    matching,
)

_SAMPLE_CELLS = 200_000
_JOINT = re.compile(r"[_ .:/-]+")
_NAME_REVIEWERS = (
    "Name a column of reviewers with --reviewer-column, or a column per reviewer with --wide. "
    "If a file or sheet is one person's, give --reviewer NAME or --name-pattern '{reviewer}'."
)
BY_OBJECT = "If each row is a reviewer and each column an object, give --wide '{object}'."


@dataclass(frozen=True, slots=True)
class LabelColumn:
    """A column of answers, and what its header says about them."""

    index: int
    question: str = DEFAULT_QUESTION
    reviewer: str | None = None
    round_name: str | None = None
    object_id: str | None = None

    def owns(self, header: str) -> bool:
        """Say whether another column's header names this one's reviewer."""
        name = " ".join(words(self.reviewer or ""))
        return bool(name) and f" {name} " in f" {' '.join(words(header))} "


def named_panel(picker: Picker, patterns: tuple[str, ...]) -> list[LabelColumn]:
    """Take the columns that `--wide` names. A glob leaves ids, decisions and notes alone."""
    header = picker.sheet.header
    found: dict[int, LabelColumn] = {}
    for pattern in patterns:
        if has_slots(pattern):
            labels = _slotted(picker, pattern)
        else:
            globbed = [i for i in matching(pattern, header) if _is_open(picker, i, pattern)]
            labels = [
                LabelColumn(i, reviewer=header[i]) for i in exactly(pattern, header) or globbed
            ]
        found |= {label.index: label for label in labels}
    if not found:
        raise no_such_column(picker.sheet, patterns[0], "--wide")
    return [found[i] for i in picker.take(sorted(found))]


def _slotted(picker: Picker, pattern: str) -> list[LabelColumn]:
    header = picker.sheet.header

    def fitting(names: list[str]) -> list[LabelColumn]:
        slots = enumerate(fill_slots(pattern, names, "--wide"))
        return [
            LabelColumn(
                i, s.get("question", DEFAULT_QUESTION), *map(s.get, ("reviewer", "round", "object"))
            )
            for i, s in slots
            if s and i not in picker.taken
        ]

    if OBJECT_SLOT in pattern:  # an object may be called anything, but a form adds its own columns
        own = [*picker.called("reviewer", "doubtful"), *picker.called("time", "doubtful")]
        return fitting(
            [name * (i not in own and not role_of(name)) for i, name in enumerate(header)]
        )
    plain = fitting([name if _is_open(picker, i, pattern) else "" for i, name in enumerate(header)])
    if "{question}" not in pattern:
        return plain
    # A question may itself be called "correct", if several reviewers answer it.
    shut = [name * (mentions(name, "decision") and not mentions(name, "note")) for name in header]
    others = [c for c in fitting(shut) if c.reviewer and not mentions(c.reviewer, "decision")]
    asked = Counter(label.question for label in others)
    return plain + [label for label in others if asked[label.question] > 1]


def _is_open(picker: Picker, index: int, pattern: str) -> bool:
    """Say whether a pattern may take a column, going by the header's words that it lacks."""
    header, literal = picker.sheet.header[index], words(re.sub(r"\{\w*\}", " ", pattern))
    rest = [word for word in words(header) if word not in literal]
    if index in picker.taken or mentions(" ".join(rest), "decision", "note") or rest[-1:] == ["id"]:
        return False
    return role_of(header) in (None, "label") and not (len(rest) == 1 and is_side_column(rest[0]))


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
    asked = Counter(fold(rest) for _, _, rest in found)
    if len(found) == len(reviewers) and (max(asked.values()) == 1 or "" in asked):
        # The rest is no question, as in "Rater 1 (Ana)".
        return [LabelColumn(i, reviewer=picker.sheet.header[i]) for i, _, _ in found]
    return [LabelColumn(i, rest or DEFAULT_QUESTION, reviewer) for i, reviewer, rest in found]


def plain_panel(picker: Picker, models: tuple[str, ...]) -> list[LabelColumn]:
    """Take the remaining columns for reviewers, if they share a few labels and agree on them."""
    sheet = picker.sheet
    free = [i for i in picker.free() if sheet.header[i] and not is_side_column(sheet.header[i])]
    # Beside people's names, a plain "label" or "decision" is what they settled on.
    header = sheet.header
    free = [i for i in free if not role_of(header[i]) or opens_series(header[i], header)]
    people = [
        i for i in free if not mentions(header[i], "impersonal") or exactly(header[i], models)
    ]
    free = people if len(people) > 1 else free
    rows = slice(0, None, 1 + len(sheet) * len(free) // _SAMPLE_CELLS)
    columns = {i: sheet.columns[i].take(rows).compact().map(label_key) for i in free}
    holders = Counter(label for column in columns.values() for label in column.values)
    alone = [i for i, c in columns.items() if c.values and all(holders[v] == 1 for v in c.values)]
    panel = [i for i in free if i not in alone]
    if len(panel) < 2:
        raise unclear_layout(picker)
    stacked = Column.concat([columns[i] for i in panel])
    if _holds_counts(stacked, len(panel)):
        raise counts_refusal(picker)
    if all(label_key(header[i]) in holders for i in panel) and not any(map(role_of, header)):
        cause = f"The first row, {picker.titles()}, looks like labels and not like a header."
        raise picker.stop(cause, "Add a header or, if it is one, name the reviewers with --wide.")
    # A column of its own few values might be a reviewer who spells the labels differently.
    doubtful = [i for i in alone if _repeats(columns[i])]
    doubtful += [i for i in panel if not _mostly_shared(columns[i], holders, len(panel))]
    names = [header[i] for i in panel]
    one_scale = len(stacked.values) <= MOST_CATEGORIES and not set(doubtful) & set(panel)
    # Google Forms gives a row per person, under this first header.
    by_object = len(panel) > max(len(sheet), 3) or header_key(header[0]) == "timestamp"
    by_object &= not any(mentions(header[i], "object", "text") for i in picker.taken)
    if joint := _grid_joint(names):
        patterns = (f"'{{{a}}}{joint}{{{b}}}'" for a, b in permutations(("question", "reviewer")))
        remedy = f"Say what their headers hold, with --wide {' or '.join(patterns)}."
    elif not one_scale:
        remedy = _NAME_REVIEWERS
    elif by_object or doubtful or not _agree(stacked, len(panel)):
        listed = ",".join(names) if len(names) <= 6 else f"{names[0]}..{names[-1]}"
        remedy = f"Name them, as in --wide {shlex.quote(listed)}."
    else:
        return [LabelColumn(i, reviewer=header[i]) for i in picker.take(panel)]
    cause = f"It is not plain which of the columns {picker.titles(free)} are reviewers."
    raise picker.stop(cause, f"{BY_OBJECT} Otherwise: {remedy}" if by_object else remedy)


def _grid_joint(names: list[str]) -> str | None:
    """Find what joins two lists in headers such as `tone_ana`, `tone_ben`, `topic_ana`.

    >>> _grid_joint(["a_x", "a_y", "b_x", "b_y"]), _grid_joint(["a_x", "a_y", "a_z"])
    ('_', None)
    """
    joints = [list(_JOINT.finditer(name)) for name in names]
    for end in (0, -1) if all(joints) else ():
        cuts = [found[end] for found in joints]
        heads = {fold(cut.string[: cut.start()]) for cut in cuts}
        tails = {fold(cut.string[cut.end() :]) for cut in cuts}
        if min(len(heads), len(tails)) > 1 and len(heads) * len(tails) == len(names):
            return cuts[0][0]
    return None


def label_key(cell: str) -> str | None:
    """Return what the spellings of one label have in common; `None` if it may be no label."""
    value = numeric_key(plain_number(cell.strip()))
    key = spelling_key(cell) if value is None else str(float(value))
    return None if key in NO_ANSWER else key


def _repeats(column: Column[str]) -> bool:
    return 1 < len(column.values) <= min(MOST_CATEGORIES, np.count_nonzero(column.codes >= 0) / 2)


def _mostly_shared(column: Column[str], holders: Counter[str], width: int) -> bool:
    shared = np.array([holders[label] > min(width / 2, 3) for label in column.values], bool)
    counts = column.counts()
    return bool(counts[shared].sum() >= counts.sum() / 4)


def _agree(stacked: Column[str], width: int) -> bool:
    """Say whether pairs of columns agree more often than their own shares would by chance."""
    grid = stacked.codes.reshape(width, -1)
    given = grid != MISSING
    if len(stacked.values) == 1:
        return True
    per_row = given.sum(axis=0)
    pairs = (per_row * (per_row - 1)).sum()
    observed = expected = 0.0
    for code in range(len(stacked.values)):
        chose = grid == code
        votes = chose.sum(axis=0)
        shares = chose.sum(axis=1) / np.maximum(given.sum(axis=1), 1)
        observed += (votes * (votes - 1)).sum()
        expected += ((shares @ given) ** 2 - shares**2 @ given).sum()
    return bool(pairs and observed > expected + 1e-9)


def _holds_counts(stacked: Column[str], width: int) -> bool:
    """Say whether columns count votes: one rises as the others fall, unlike ratings."""
    numbers = [number(value) for value in stacked.values]
    if any(value is None or not 0 <= value < 1e6 for value in numbers):
        return False
    grid = np.array([*numbers, 0], dtype=float)[stacked.codes].reshape(width, -1)
    sums = grid.sum(axis=0)
    full = (stacked.codes != MISSING).all()
    if grid.min() > 0 or grid.var(axis=1).sum() == 0:
        return False
    return bool(sums.var() < 1e-9 or (full and sums.var() < 0.5 * grid.var(axis=1).sum()))


def counts_refusal(picker: Picker) -> InputError:
    """Make the error for a table of counts per category."""
    return picker.stop(
        "This looks like a table of counts per category, but Conger's kappa needs to know who "
        "gave each label.",
        "Export a row per label, or a column per reviewer. If these columns are reviewers, name "
        "them with --wide; if they are one reviewer's ticks, with --one-hot.",
    )


def unclear_layout(picker: Picker) -> InputError:
    """Make the error for a sheet in which no reviewer can be found."""
    if any(words(name)[-1:] in (["count"], ["votes"], ["n"]) for name in picker.sheet.header):
        return counts_refusal(picker)
    cause = f"Nothing says who gave the labels. The columns are {picker.titles()}."
    return picker.stop(cause, _NAME_REVIEWERS)

"""Recognising an object by its content, whatever id a tool has given it."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.erasure import stands
from annolab.core.joins import combine, find_rows, pick
from annolab.core.table import BOOKKEEPING
from annolab.core.text import fold, same_words

# A text on so many objects of one round is a placeholder, such as `[removed]`.
PLACEHOLDER_COPIES = 5
_FEWEST_NAMES = 5  # in a smaller round, every object may come from a source of its own
_SAMPLE = 1_000  # values
# An id or a date is no content even if it is spelt with letters.
_BOOKKEEPING = re.compile(
    r"((^|[_ .-])(?i:id|uid|uuid|key|index|idx|row|no|number|at|date|time|timestamp)|\w(Id|ID))$"
)
# The letters of `1e-05`, `2027-01-04T10:00Z` and `9:00 PM UTC` make no words.
_NO_WORDS = re.compile(r"(?:[\W\d_]|(?<=\d)[eETZ]|[AP]M|UTC|GMT)*+")

Fields = Mapping[str, Column[str]]


@dataclass(frozen=True, slots=True)
class Matches:
    """What another round holds of one round's objects."""

    ids: Ints  # each object's id there, if the match is one to one; else `MISSING`
    seen: Mask  # its id or its content is there, in any number of copies


def content_digest(text: str | None) -> int:
    """Return a 63-bit fingerprint of an object's text, or 0 for none.

    Stores keep these, so the recipe must not change.
    """
    if not (words := same_words(text or "")):
        return 0
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest()) >> 1


def digests_of(column: Column[str]) -> Ints:
    """Return each row's `content_digest`."""
    return pick(np.fromiter(map(content_digest, column.values), np.int64), column.codes, 0)


def worded_fields(fields: Fields) -> tuple[str, ...]:
    """Name the fields that hold words, and not numbers or times.

    This is decided when a file is read, and never from stored values, which may be erased.

    >>> cells = {"a": "img_1.jpg", "b": "1e-05", "c": "2027-01-04T10:00Z", "d": "1/4/27 9:00 PM"}
    >>> worded_fields({name: Column.of([cell]) for name, cell in cells.items()})
    ('a',)
    """
    samples = {name: [*filter(stands, c.values[:_SAMPLE])] for name, c in fields.items()}
    return tuple(
        name
        for name, cells in samples.items()
        if 2 * sum(not _NO_WORDS.fullmatch(cell) for cell in cells) > len(cells)
        and not name.startswith(BOOKKEEPING)
    )


class Shown:
    """What the distinct objects of a round or a pool show. Fields are read only if needed.

    A field is *content* if it holds words and has more values than half of its objects.
    """

    def __init__(
        self, objects: Ints, texts: Ints, fields: Callable[[Ints], Fields], worded: Collection[str]
    ) -> None:
        """`texts` are digests, and `worded` is as `worded_fields` gave it."""
        self.objects, self.texts, self._read = objects, texts, fields
        self._worded = {fold(name) for name in worded if not _BOOKKEEPING.search(name)}
        self.lacks_texts = not texts.all()

    @cached_property
    def fields(self) -> dict[str, Ints]:
        """The digests of each field's values, but for ids and dates."""
        found: dict[str, Ints] = {}
        for name, column in self._read(self.objects).items():
            if not _BOOKKEEPING.search(name) and (held := column.compact()).values:
                # Files of one study may spell a header differently.
                found[fold(name)] = np.maximum(found.get(fold(name), 0), digests_of(held))
        return found

    @cached_property
    def content(self) -> dict[str, int]:
        """The fields that are content, each with its number of values."""
        filled = {n: cells[cells != 0] for n, cells in self.fields.items() if n in self._worded}
        sizes = {name: len(np.unique(cells)) for name, cells in filled.items()}
        return {name: size for name, size in sizes.items() if size > max(len(filled[name]) / 2, 1)}

    @cached_property
    def text_mark(self) -> "_Mark":
        """The texts, to look objects up by."""
        return _Mark(self.texts, identifies=True)

    @cached_property
    def field_marks(self) -> list["_Mark"]:
        """The fields that may stand for a text, where one round or the other has none."""
        usable = self.texts == 0 if self.lacks_texts else True
        return [
            _Mark(cells * usable, identifies=self.content.get(name, 0) >= _FEWEST_NAMES)
            for name, cells in (self.fields.items() if self._worded else ())
            if name in self._worded
        ]

    def keys(self) -> Ints:
        """Number the objects so that copies have equal numbers; 0 is for those known by id."""
        own = [m.cells for m in self.field_marks if m.identifies] if self.lacks_texts else []
        known = np.any([self.texts, *own], axis=0)
        texts = _numbered([self.texts, *own])
        keys = _numbered([texts, *(self.fields[name] for name in self.content or self.fields)])
        return np.where(known & ~_placeholders(texts, keys, np.zeros_like(known)), keys + 1, 0)


class _Mark:
    """A text or a field by which objects are looked up in another round."""

    def __init__(self, cells: Ints, *, identifies: bool) -> None:
        self.cells, self.identifies = cells, identifies
        self.values, copies = np.unique(cells[cells != 0], return_counts=True)
        self.mostly_shared = 2 * copies[copies > 1].sum() > copies.sum()

    def shared_with(self, other: "_Mark") -> Ints:
        if not (len(other.values) and (self.identifies or other.identifies)):
            return self.values[:0]
        nearest = other.values.take(np.searchsorted(other.values, self.values), mode="clip")
        return np.extract(nearest == self.values, self.values)


def may_match(here: Shown, there: Shown) -> bool:
    """Say quickly whether two rounds have any content in common."""
    return any(_meetings(here, there))


def origins(rounds: Sequence[Shown]) -> dict[int, set[int]]:
    """Give each round the earlier ones in which its values first came, under other ids."""
    by_fields = any(round_.lacks_texts for round_ in rounds)
    columns = [
        (mark.cells[rows], one.objects[rows], np.full(len(rows), place))
        for place, one in enumerate(rounds)
        for mark in (one.text_mark, *(one.field_marks if by_fields else ()))
        if mark.identifies
        for rows in [np.flatnonzero(mark.cells)]
    ]
    cells, objects, places = map(np.concatenate, zip(*columns, strict=True))
    _, firsts, values = np.unique(cells, return_index=True, return_inverse=True)
    firsts = firsts[values]
    again = (places[firsts] < places) & (objects[firsts] != objects)
    found: dict[int, set[int]] = {}
    for place, earlier in zip(places[again].tolist(), places[firsts[again]].tolist(), strict=True):
        found.setdefault(place, set()).add(earlier)
    return found


def match_objects(here: Shown, there: Shown) -> Matches:
    """Find one round's objects among another's: by id, else by content.

    >>> def shown(ids, texts):
    ...     return Shown(np.array(ids), np.array(texts), lambda ids: {}, ())
    >>> found = match_objects(shown([1, 2, 3, 4], [0, 70, 80, 80]), shown([1, 8, 9], [0, 70, 80]))
    >>> found.ids.tolist(), found.seen.tolist()
    ([1, 8, -1, -1], [True, True, True, True])
    """
    seen = np.isin(here.objects, there.objects)
    ids = np.where(seen, here.objects, MISSING)
    for mine, theirs, shared in () if seen.all() else _meetings(here, there):
        rows, other_rows = (np.flatnonzero(np.isin(m.cells, shared)) for m in (mine, theirs))
        if (ids[rows] != MISSING).all():
            continue
        larger = max(here, there, key=lambda side: len(side.objects))
        twins, known = _compare(
            _numbered([np.append(mine.cells[rows], theirs.cells[other_rows])]),
            len(rows),
            {
                name: np.append(cells[rows], there.fields[name][other_rows])
                for name, cells in here.fields.items()
                if name in there.fields
            },
            larger.content,
            responses=mine.mostly_shared or theirs.mostly_shared,
        )
        found = pick(there.objects[other_rows], twins)
        free = (ids[rows] == MISSING) & ~np.isin(found, ids)
        ids[rows[free]] = found[free]
        seen[rows[known]] = True
    return Matches(ids, seen)


def _meetings(here: Shown, there: Shown) -> Iterator[tuple[_Mark, _Mark, Ints]]:
    """Yield the values that both rounds have in a text or a field, whatever its headers."""
    pairs = [(here.text_mark, there.text_mark)]
    if here.lacks_texts:
        pairs += product(here.field_marks, [there.text_mark, *there.field_marks])
    if there.lacks_texts:
        own = [] if here.lacks_texts else here.field_marks
        pairs += product([here.text_mark, *own], there.field_marks)
    for mine, theirs in pairs:
        if len(shared := mine.shared_with(theirs)):
            yield mine, theirs, shared


def _compare(
    texts: Ints, size: int, fields: Mapping[str, Ints], content: Collection[str], *, responses: bool
) -> tuple[Ints, Mask]:
    """Compare objects whose texts two rounds share; the first `size` rows are of one round.

    Return each one's twin among the other rows, and whether it was seen there. `responses` says
    that most of a round's objects share their texts, as responses to a prompt do.
    """
    in_other = np.arange(len(texts)) >= size
    fields = {name: cells * _in_both(cells != 0, texts, in_other) for name, cells in fields.items()}
    contents = [cells for name, cells in fields.items() if name in content]
    same = _numbered([texts, *contents])
    # Any other field only pairs up objects that are alike, and a batch cannot even do that.
    hints = [
        cells * _tells_apart(cells, same, in_other)
        for name, cells in fields.items()
        if name not in content and np.isin(cells[:size], cells[in_other & (cells != 0)]).any()
    ]
    keys = _numbered([same, *hints])
    usable = ~_placeholders(texts, keys, in_other)
    alone = usable & (_copies(keys, in_other) == 1)
    twins = np.where(alone[:size], find_rows([keys[:size]], [keys[size:]], alone[size:]), MISSING)
    # A code that each import makes up differs just as a new response does. So an object is new
    # only if the round needs such fields to tell its objects apart, and it is new in all of them.
    needed = responses | _in_any(_copies(texts, in_other) >= PLACEHOLDER_COPIES, texts)
    told, again = np.zeros((2, size), bool)
    for cells in contents:
        telling = (needed & _tells_apart(cells, texts, in_other))[:size]
        pairs = combine([texts, cells])
        told |= telling
        again |= telling & np.isin(pairs[:size], pairs[size:])
    return twins, usable[:size] & (again | ~told)


def _placeholders(texts: Ints, keys: Ints, in_other: Mask) -> Mask:
    """Mark the texts of which a round has many copies. Responses to one prompt stand alone."""
    copies, groups = _copies(texts, in_other), 2 * texts + in_other
    alone = np.bincount(groups, _copies(keys, in_other) == 1)[groups]
    return _in_any((copies >= PLACEHOLDER_COPIES) & (2 * alone <= copies), texts)


def _tells_apart(cells: Ints, keys: Ints, in_other: Mask) -> Mask:
    """Mark the keys within which a field differs, in either round."""
    return _in_any(_copies(_numbered([keys, cells]), in_other) < _copies(keys, in_other), keys)


def _in_both(rows: Mask, keys: Ints, in_other: Mask) -> Mask:
    return _in_any(rows & in_other, keys) & _in_any(rows & ~in_other, keys)


def _in_any(rows: Mask, keys: Ints) -> Mask:
    """Extend a mask to all the rows that share a key with one of its own."""
    return np.bincount(keys, rows)[keys] > 0


def _copies(keys: Ints, in_other: Mask) -> Ints:
    """Count, for each row, those of its round that have its key."""
    groups = 2 * keys + in_other
    return np.bincount(groups)[groups]


def _numbered(columns: list[Ints]) -> Ints:
    return np.unique(combine(columns), return_inverse=True)[1]

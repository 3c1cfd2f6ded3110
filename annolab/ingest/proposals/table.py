"""All the sheets as one table, with the facts about its columns that proposals go by."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import MOST_CATEGORIES, count_filled
from annolab.ingest.files.sheet import Sheet, is_numeric
from annolab.ingest.filters import name_parts
from annolab.ingest.grouping import groups, per_group
from annolab.ingest.headers import mentions, reviewer_in, role_of, words
from annolab.ingest.layout.lists import POSITION, listed
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.roles import named_roles
from annolab.ingest.patterns import SLOTS
from annolab.ingest.proposals.contents import count_copies, is_few, is_prose, sampled
from annolab.ingest.proposals.file_names import FileNames
from annolab.ingest.proposals.series import Series, header_series

# What a shell would change inside double quotes, and what options give a meaning.
_AWKWARD = re.compile(r'["$`\\!%=,{}]|\.\.|^-|.{61}')
_ID_WORDS = ("id", "identifier", "key", "no", "nr", "number", "index", "idx", "doi", "url", "uid")
SEPARATORS = (",", ";", "|")
_SAMPLE = 500  # values
_STEADY, _FEWEST_PAIRS = 0.8, 1_000  # a kappa among the pairs of one reviewer's rows
_LONGEST_LIST = 4  # of columns, beyond which a range is easier to read


@dataclass(frozen=True, slots=True)
class Guess:
    """Some options, and how unlikely they are, in the units of `costs`."""

    cost: float
    keywords: Mapping[str, Any] = field(default_factory=dict)

    def __add__(self, other: "Guess") -> "Guess":
        return Guess(self.cost + other.cost, {**self.keywords, **other.keywords})


class Table:
    """Columns are known by their index. The parts of the files' names follow the real ones."""

    def __init__(self, sheets: Sequence[Sheet], options: ReadOptions) -> None:
        self.options, self._sheets = options, sheets
        self.sheet, self.other_headers = _stacked(sheets)
        self.picker = Picker(self.sheet)
        self.roles = named_roles(self.picker, options)
        self.free = self.picker.free()
        self.columns, self.header = list(self.sheet.columns), list(self.sheet.header)
        self.size = len(self.sheet)
        places = [sheet.place for sheet in sheets]
        self._files = np.repeat(np.arange(len(sheets)), list(map(len, sheets)))
        self.file_names = FileNames.of([] if options.name_pattern else places)
        self.parts = [self._add(names) for names in self.file_names.parts]
        slots = name_parts(places, options.name_pattern) if options.name_pattern else []
        for slot in SLOTS:
            if slots and slot in (slots[0] or {}):
                index = self._add([(found or {}).get(slot) for found in slots])
                self.roles.columns[slot] = [*self.roles[slot], index]
        if options.reviewer:
            self.roles.offer("reviewer", self._add([options.reviewer] * len(sheets)))
        self.labels = cache(self._labels)
        self.is_numeric = cache(lambda index: is_numeric(self.columns[index]))
        self.is_prose = cache(lambda index: is_prose(self.columns[index]))
        self.filled = cache(lambda index: count_filled(self.columns[index]))
        self._groups = cache(lambda key: groups(*(self.columns[i].codes for i in key)))

    def _add(self, names: Sequence[str | None]) -> int:
        self.columns.append(Column.of(names).take(self._files))
        self.header.append("")
        return len(self.columns) - 1

    @cached_property
    def row_numbers(self) -> int:
        """The column that numbers the rows of each sheet."""
        positions = np.concatenate([sheet.positions for sheet in self._sheets])
        self.columns.append(Column.of(positions.tolist()).map(str))
        self.header.append("")
        return len(self.columns) - 1

    @cached_property
    def distinct(self) -> int:
        """The number of rows, less those that a sheet has again."""
        return self.size - sum(count_copies(sheet.columns) for sheet in self._sheets)

    def _labels(self, index: int) -> dict[str, float]:
        """Give the share of a column's cells that each label has."""
        (column,) = sampled([self.columns[index]])
        counts = column.counts()
        return dict(zip(column.values, (counts / max(counts.sum(), 1)).tolist(), strict=True))

    def count(self, key: Iterable[int]) -> int:
        """Count the different rows that some columns have."""
        key = tuple(sorted(key))
        return len(self._groups(key)[1]) if key else 1

    def sizes(self, key: Iterable[int]) -> Ints:
        """Count how often each different row of some columns occurs."""
        return np.bincount(self._groups(tuple(sorted(key)))[0])

    def varies(self, index: int, key: Iterable[int]) -> bool:
        """Say whether a column has several values in some rows that others make alike."""
        owners, firsts = self._groups(tuple(sorted(key)))
        return bool(per_group(owners, len(firsts), self.columns[index].codes)[1].any())

    def is_repeated(self, index: int) -> bool:
        """Say whether unfolding only copied a column's cells to each member of a list."""
        header, lists = self.header[index], self.options.explode
        if not lists or role_of(header) == "label" or any(header in names for names in lists):
            return False
        return not self.varies(index, [self._records])

    @cached_property
    def _records(self) -> int:
        owners, firsts = groups(self._files, self.columns[self.row_numbers].codes)
        self.columns.append(Column(owners, list(map(str, firsts.tolist()))))
        self.header.append("")
        return len(self.columns) - 1

    def describes(self, index: int, reviewer: int) -> bool:
        """Say whether a column stays with the reviewer, as their age does and no answer would."""
        if not self.varies(index, [reviewer]):
            return True
        kappa = self.kappa(index, [reviewer])
        return kappa is not None and kappa > _STEADY

    def kappa(self, index: int, key: Sequence[int]) -> float | None:
        """Measure how alike a column is in rows that others make alike, given enough of them."""
        same, alike, both = (
            float((sizes * (sizes - 1.0)).sum())
            for sizes in map(self.sizes, (key, [index], [*key, index]))
        )
        if same < _FEWEST_PAIRS:
            return None
        chance = alike / (self.size * (self.size - 1))
        return (both / same - chance) / (1 - chance) if chance < 1 else None

    def shared(self, key: Iterable[int], reviewer: int) -> float:
        """Give the share of the rows whose object another reviewer has too."""
        owners, firsts = self._groups(tuple(sorted(key)))
        others = per_group(owners, len(firsts), self.columns[reviewer].codes)[1]
        return float((np.bincount(owners[others], minlength=len(firsts)) > 0)[owners].mean())

    def series(self, indexes: Iterable[int]) -> list[Series]:
        """Find the series among some columns' headers."""
        return header_series({i: self.header[i] for i in indexes})

    def is_id(self, index: int) -> bool:
        """Say whether a header names an object or a part of its id."""
        header = self.header[index]
        last = [word for word in words(header) if not word.isdigit()][-1:]
        named = role_of(header) == "object" or any(word in _ID_WORDS for word in last)
        # `docid` has many values, and `valid` few.
        many = len(self.columns[index].values) > MOST_CATEGORIES
        named = named or header.lower().endswith("id" if many else "_id")
        beside_yes = last == ["no"] and any("yes" in words(other) for other in self.header)
        if header.lower() == "no" or beside_yes:  # a number, or the opposite of "yes"
            return len(self.columns[index].values) == self.size
        return named and not mentions(header, "reviewer", "label")

    def is_index(self, index: int) -> bool:
        """Say whether a column may be the one that pandas and R write first, with no header."""
        return index == 0 and not self.header[0] and all(self.header[1:2])

    def could_label(self, index: int) -> bool:
        """Say whether a column could hold answers."""
        header, column = self.header[index], self.columns[index]
        if role_of(header) not in (None, "label") or mentions(header, "derived", "note"):
            return False
        if self.is_id(index) and len(header) > 2 and len(words(header)) < 4:
            return False
        repeats = 3 * len(column.values) <= self.filled(index) or is_few(column)
        is_list = bool(column.values) and isinstance(listed(column.values[0]), list)
        if (header == POSITION and self.options.explode) or self.is_repeated(index):
            return False
        if self.is_index(index):
            return False
        is_short = len(column.values) <= _SAMPLE and not self.is_prose(index)
        is_label = is_short and (self.size < 10 or bool(self.ticks([index])))
        return repeats or is_list or is_label or self.is_numeric(index)

    def has_aligned_files(self, reviewer: int) -> bool:
        """Say whether each file is one reviewer's, and all end on the same row."""
        own = len(self.columns[reviewer].values) == len(self._sheets) == self.count([reviewer])
        return own and len(self._sheets) > 1 == len({int(s.positions[-1]) for s in self._sheets})

    def speaks_of_people(self, index: int) -> bool:
        """Say whether a header has a word for a reviewer, or an unfolded list's has its plural."""
        header = self.header[index]
        is_list = any(header in names for names in self.options.explode)
        return mentions(header, "reviewer") or (is_list and mentions(header[:-1], "reviewer"))

    def names_people(self) -> bool:
        """Say whether any header speaks of reviewers."""
        named = (i for i, h in enumerate(self.header) if self.speaks_of_people(i) or reviewer_in(h))
        # A wrapper's remark on its annotators names none of them.
        return any(role_of(self.header[i]) or not self.is_repeated(i) for i in named)

    def ticks(self, indexes: Sequence[int]) -> dict[str, str]:
        """Propose `--multi` for columns in which a cell lists what others hold alone."""
        cells = {cell.strip() for i in indexes for cell in self.columns[i].values[:_SAMPLE]}
        for separator in () if self.options.multi or self.options.explode else SEPARATORS:
            lists = [list(map(str.strip, c.split(separator))) for c in cells if separator in c]
            if any(map(cells.issuperset, lists)) and all(len(set(x)) == len(x) for x in lists):
                return {"multi": separator}
        return {}

    def name(self, index: int) -> str:
        """Name a column so that any shell passes the name on: by number, if its header will not."""
        title = self.picker.title(index)
        in_place = all(sheet.header[index : index + 1] == [title] for sheet in self._sheets)
        return f"column {index + 1}" if in_place and _AWKWARD.search(title) else title

    def listing(self, indexes: Sequence[int]) -> str:
        """Name several columns in one value."""
        names = list(map(self.name, indexes))
        span = f"{names[0]}..{names[-1]}"
        same_order = all(sheet.header == self._sheets[0].header for sheet in self._sheets)
        if len(names) > _LONGEST_LIST and same_order and self.picker.find(span) == list(indexes):
            return span
        return ",".join(names)

    def keywords(self, assigned: Mapping[str, Sequence[int]]) -> dict[str, Any]:
        """Write the options that give columns, and parts of the files' names, these roles."""
        found: dict[str, Any] = {}
        slots: dict[int, str] = {}
        for role, indexes in assigned.items():
            slots |= {self.parts.index(i): role for i in indexes if i in self.parts}
            real = [i for i in indexes if i < len(self.sheet.header)]
            if real and list(indexes) != self.roles[role]:
                names = list(map(self.name, real))
                found[f"{role}_column"] = names if role == "object" else names[0]
        return {"name_pattern": self.file_names.pattern(slots), **found} if slots else found


def _stacked(sheets: Sequence[Sheet]) -> tuple[Sheet, dict[int, list[str]]]:
    """Stack sheets by header, or by position where each heads a column with a name of its own."""
    if len(sheets) == 1:
        return sheets[0], {}
    titled = [replace(s, header=list(map(Picker(s).title, range(len(s.header))))) for s in sheets]
    own = {}
    if len({len(sheet.header) for sheet in titled}) == 1:
        names = enumerate(zip(*(sheet.header for sheet in titled), strict=True))
        own = {i: list(each) for i, each in names if len(set(each)) > 1}
    every = [name for each in own.values() for name in each]
    if not own or len(set(every)) < len(every):
        return Sheet.concat(titled, sheets[0].place), {}
    aligned = [replace(sheet, header=titled[0].header) for sheet in titled]
    return Sheet.concat(aligned, sheets[0].place), own

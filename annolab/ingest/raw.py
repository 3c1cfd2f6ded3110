"""What every reader returns: a long table of answers, exactly as the files have them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np

from annolab.core.answers import Answer, QuestionType
from annolab.core.columns import Column, Floats, Ints, Mask
from annolab.core.errors import InputError, UnclearLayout
from annolab.core.setup import Setup
from annolab.core.table import Unmeasured
from annolab.ingest.files.sources import Source
from annolab.ingest.grouping import rows_where


class RowKind(IntEnum):
    """What a row is."""

    LABEL = 0
    SUPERSEDED = 1  # an answer that the reviewer later replaced
    RULING = 2  # a decision; it has no reviewer
    GOLD = 3  # a known answer; it has no reviewer


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    """A file, or a sheet of one, that rows came from."""

    name: str  # for messages
    stem: str  # what `--name-pattern` is matched against
    # The line of a row's position. It may be slow: only messages ask.
    line: Callable[[int], int | None] = lambda position: position or None
    column: str | None = None  # in a wide table, the reviewer's column
    in_sheets: bool = False  # one of several sheets read from a workbook
    chosen: bool = True  # by the user, and not just found in a folder or a workbook

    @property
    def short_name(self) -> str:
        """Its name without folders."""
        return self.name.replace("\\", "/").rpartition("/")[2]

    def error(self, cause: str, remedy: str = "", position: int | None = None) -> InputError:
        """Make an error that points here."""
        line = None if position is None else self.line(int(position))
        return InputError(cause, remedy, file=self.name, line=line)

    def unclear(self, cause: str, remedy: str = "", position: int | None = None) -> UnclearLayout:
        """Make an error that another layout may settle."""
        line = None if position is None else self.line(int(position))
        return UnclearLayout(cause, remedy, file=self.name, line=line)

    @staticmethod
    def of(source: Source) -> "Place":
        """Stand for a whole file, whose positions are its line numbers."""
        return Place(source.name, source.stem, chosen=source.named)


@dataclass(frozen=True, slots=True, kw_only=True)
class RawTable:
    """One row per answer, not yet trimmed, respelt or checked. Absent members are `None`."""

    format: str
    places: Column[Place]
    positions: Ints
    objects: Column[str]  # where the id is missing the text stands in, and then the row
    reviewers: Column[str]  # may be missing, for `--reviewer` or `--name-pattern` to fill
    questions: Column[str]
    answers: Column[Answer]  # missing for a blank; an empty set is "nothing ticked"
    kinds: Ints | None = None
    id_scopes: Ints | None = None  # 1 where an id holds in its round only, 2 where it is a row
    pieces: Mask | None = None  # a row that may be one tick or span of a larger answer
    rounds: Column[str] | None = None
    texts: Column[str] | None = None
    groups: Column[str] | None = None
    notes: Column[str] | None = None
    annotation_ids: Column[str] | None = None
    tasks: Column[str] | None = None  # the tool's id for this copy of the object
    signatures: Column[str] | None = None  # the reviewers before any renaming
    authors: Column[str] | None = None  # of gold answers that were somebody's annotations
    prefills: Column[str] | None = None  # the model from whose prediction the answer began
    unmeasured: Column[tuple[Unmeasured, ...]] | None = None  # the rest of the row's annotation
    times: Floats | None = None
    created: Floats | None = None
    zone_offsets: Floats | None = None  # as `Labels` has them
    durations: Floats | None = None
    ground_truth: Mask | None = None  # the tool marks the row's annotation so
    imported: Mask | None = None
    deleted: Mask | None = None
    fields: Mapping[str, Column[str]] = field(default_factory=dict)

    models: frozenset[str] = frozenset()
    types: Mapping[str, QuestionType] = field(default_factory=dict)  # declared, by question
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # declared, in order
    chosen_types: frozenset[str] = frozenset()  # questions whose type a person gave, not a tool
    ordered: frozenset[str] = frozenset()  # questions with no type whose `categories` are in order
    # Questions named only after a table's single label column.
    lone_questions: frozenset[str] = frozenset()
    is_export: bool = False  # a tool wrote it, and named its questions
    from_cells: frozenset[str] = frozenset()  # an export's questions whose text may list ticks
    none_apply: bool = False  # an empty set is an answer, whatever `--empty` says
    setup: Setup | None = None  # from annolab's own export
    whole_tasks: frozenset[str] = frozenset()  # the `tasks` that came with every annotation
    declined: frozenset[tuple[str, str]] = frozenset()  # a task, and somebody who skipped it
    blanks: int = 0  # blank answers that were given no row
    skipped: Mapping[str, int] = field(default_factory=dict)
    id_columns: tuple[str, ...] = ("id",)  # as `--object-column` would name them
    layout: tuple[str, ...] = ()  # the options that say which of a table's cells is what
    used_columns: tuple[str, ...] = ()
    ignored_columns: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.positions)

    def locate(self, row: int | np.integer[Any]) -> tuple[str, int | None]:
        """Return a row's file and line."""
        place = self.places.values[self.places.codes[row]]
        return place.name, place.line(int(self.positions[row]))

    def error(self, row: int | np.integer[Any], cause: str, remedy: str = "") -> InputError:
        """Make an error that points at a row."""
        file, line = self.locate(row)
        return InputError(cause, remedy, file=file, line=line)

    def unclear(self, row: int | np.integer[Any], cause: str, remedy: str = "") -> UnclearLayout:
        """Make an error that points at a row, and that another layout may settle."""
        file, line = self.locate(row)
        return UnclearLayout(cause, remedy, file=file, line=line)

    def elsewhere(self, row: int, seen_from: int) -> str:
        """Say where a row is, in a message about another."""
        file, line = self.locate(row)
        if file != self.places.values[self.places.codes[seen_from]].name:
            return f" in {file}, line {line}" if line else f" in {file}"
        return f" on line {line}" if line else " elsewhere"

    def row_kinds(self) -> Ints:
        """Return each row's `RowKind`, in an array that must not be changed."""
        return (
            np.broadcast_to(np.int8(RowKind.LABEL), len(self)) if self.kinds is None else self.kinds
        )

    def is_label(self) -> Mask:
        """Tell reviewers' answers from rulings and known answers."""
        return np.ones(len(self), bool) if self.kinds is None else self.kinds < RowKind.RULING

    def is_human(self) -> Mask:
        """Tell people's answers from models' too."""
        return self.is_label() & ~self.is_model() if self.models else self.is_label()

    def is_model(self) -> Mask:
        """Mark the models' answers."""
        return rows_where(self.reviewers, self.models.__contains__)

    def first_made(self) -> Floats:
        """Return when each answer was created, else last changed; NaN where nothing says."""
        times = np.full(len(self), np.nan) if self.times is None else self.times
        if self.created is None:
            return times
        return np.where(np.isnan(self.created), times, self.created)

    def take(self, rows: Ints | Mask) -> "RawTable":
        """Select rows, keeping every code."""
        members: dict[str, Any] = {"fields": {k: c.take(rows) for k, c in self.fields.items()}}
        for name in self.__slots__:
            if isinstance(member := getattr(self, name), Column):
                members[name] = member.take(rows)
            elif isinstance(member, np.ndarray):
                members[name] = member[rows]
        return replace(self, **members)

    def skip(self, rows: Mask, kind: str) -> "RawTable":
        """Drop rows, and count the labels among them under `kind`."""
        if not rows.any():
            return self
        count = int((rows & self.is_label() & (self.answers.codes >= 0)).sum())
        return replace(self.take(~rows), skipped=Counter(self.skipped) + Counter({kind: count}))

    def remark(self, sentence: str) -> "RawTable":
        """Add a sentence for the receipt."""
        return replace(self, remarks=_united([self.remarks, [sentence]]))

    @staticmethod
    def concat(tables: Sequence["RawTable"]) -> "RawTable":
        """Stack one or more tables."""
        if len(tables) == 1:
            return tables[0]

        def stacked(columns: list[Column[Any] | None]) -> Column[Any]:
            both = zip(columns, tables, strict=True)
            return Column.concat([c or Column.constant(None, len(t)) for c, t in both])

        members: dict[str, Any] = {}
        for name in RawTable.__slots__:
            parts = [getattr(table, name) for table in tables]
            first = next((part for part in parts if part is not None), None)
            if isinstance(first, Column):
                members[name] = stacked(parts)
            elif isinstance(first, np.ndarray):
                blank = np.nan if name in ("times", "created", "durations") else first.dtype.type(0)
                pairs = zip(parts, map(len, tables), strict=True)
                members[name] = np.concatenate(
                    [np.full(n, blank) if p is None else p for p, n in pairs]
                )
            elif isinstance(first, frozenset):
                members[name] = frozenset().union(*parts)
        members["lone_questions"] = members["lone_questions"].difference(
            *(set(table.questions.values) - table.lone_questions for table in tables)
        )
        names = _united(table.fields for table in tables)
        used = _united(table.used_columns for table in tables)
        ignored = _united(table.ignored_columns for table in tables)
        return RawTable(
            **members,
            format=", ".join(_united(table.format.split(", ") for table in tables)),
            fields={name: stacked([table.fields.get(name) for table in tables]) for name in names},
            setup=next((table.setup for table in tables if table.setup), None),
            none_apply=any(table.none_apply for table in tables),
            is_export=all(table.is_export for table in tables),
            types={name: kind for table in tables for name, kind in table.types.items()},
            categories={name: c for table in tables for name, c in table.categories.items()},
            blanks=sum(table.blanks for table in tables),
            skipped=sum((Counter(table.skipped) for table in tables), Counter()),
            id_columns=tables[0].id_columns,
            layout=tables[0].layout,
            used_columns=used,
            ignored_columns=tuple(name for name in ignored if name not in used),
            remarks=_united(table.remarks for table in tables),
        )


def _united(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))

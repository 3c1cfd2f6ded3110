"""Building a raw table one answer at a time, for readers of nested formats."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION, Answer, QuestionType
from annolab.core.columns import Column, Floats
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import cell_text, text_column
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable, RowKind
from annolab.ingest.times import parse_times, zone_offsets
from annolab.kinds.spans import spans as spans

_ROW = 9  # values kept for each answer


class Collector:
    """Call `start` for each file, `item` for each object in it, and `add` for each answer.

    Trimming, spelling, repeats and every option that is not about a file's own shape are
    dealt with afterwards, by code that all readers share.
    """

    def __init__(self, format_name: str, options: ReadOptions) -> None:
        self._format = format_name
        self._options = options
        self._place = Place(format_name, format_name)
        self._items: list[tuple[Any, ...]] = []
        self._rows: list[Any] = []  # flat, as a tuple per answer would slow garbage collection
        self._kinds: dict[int, RowKind] = {}  # of the rows that are no labels
        self._models: set[str] = set()
        self._types: dict[str, QuestionType] = {}
        self._categories: dict[str, tuple[str, ...]] = {}
        self._skipped: Counter[str] = Counter()
        self._remarks: dict[str, None] = {}

    def start(self, origin: Source | Place) -> Place:
        """Say which file the next objects come from."""
        self._place = Place.of(origin) if isinstance(origin, Source) else origin
        return self._place

    def item(
        self,
        object_id: Any,
        text: str | None = None,
        fields: Mapping[str, Any] | None = None,
        *,
        line: int = 0,
    ) -> int:
        """Note an object, which may have been noted before, and return its handle for `add`.

        `fields` are its data, which options name as `data.KEY` or `KEY`. `line` is the line of
        the file, or the position of the row if `start` was given a sheet's place.
        """
        self._items.append((self._place, line, cell_text(object_id), text, fields or {}))
        return len(self._items) - 1

    def add(
        self,
        item: int,
        reviewer: str | None,
        question: str = DEFAULT_QUESTION,
        answer: Answer | list[str] | None = None,
        *,
        updated: str | float | None = None,
        created: str | float | None = None,
        duration: float | None = None,
        note: str | None = None,
        annotation_id: str | int | None = None,
        model: bool = False,
    ) -> None:
        """Add an answer: a category, a list of ticks, `spans(...)`, or `None` for a blank.

        Times are text in any format that annolab reads, or seconds since 1970. Leave
        `reviewer` as `None` where only `--reviewer` or `--name-pattern` can tell.
        """
        if isinstance(answer, list):
            answer = answer[0] if len(answer) == 1 else frozenset(answer)
        if model and reviewer:
            self._models.add(reviewer)
        self._rows += (
            item,
            reviewer,
            question,
            answer,
            updated,
            created,
            duration,
            note,
            annotation_id,
        )

    def ruling(
        self,
        item: int,
        question: str = DEFAULT_QUESTION,
        answer: Answer | list[str] | None = None,
        *,
        gold: bool = False,
    ) -> None:
        """Add a decision on an object or, with `gold`, its known answer."""
        self._kinds[len(self._rows) // _ROW] = RowKind.GOLD if gold else RowKind.RULING
        self.add(item, None, question, answer)

    def declare(self, question: str, kind: QuestionType, categories: Sequence[str] = ()) -> None:
        """Record what the tool's configuration says of a question; categories are in order."""
        self._types[question] = kind
        if categories:
            self._categories[question] = tuple(categories)

    def skip(self, kind: str, count: int = 1) -> None:
        """Count work that is no label, such as a `draft`."""
        self._skipped[kind] += count

    def remark(self, sentence: str) -> None:
        """Add a sentence for the receipt, once however often it is said."""
        self._remarks[sentence] = None

    def table(self) -> RawTable:
        """Return all that was added."""
        items, reviewers, questions, answers, updated, created, durations, notes, ids = (
            self._rows[start::_ROW] for start in range(_ROW)
        )
        rows = np.array(items, dtype=np.int32)
        kinds = np.full(len(rows), RowKind.LABEL, np.int8)
        kinds[list(self._kinds)] = list(self._kinds.values())
        places, lines, objects, texts, data = ([item[i] for item in self._items] for i in range(5))
        raw = RawTable(
            format=self._format,
            places=Column.of(places).take(rows),
            positions=np.array(lines, dtype=np.int64)[rows],
            objects=Column.of(objects).take(rows),
            reviewers=text_column(reviewers),
            questions=text_column(questions),
            answers=Column.of(answers),
            kinds=kinds if self._kinds else None,
            texts=text_column(texts).take(rows),
            notes=text_column(notes) if any(notes) else None,
            annotation_ids=text_column(ids) if ids.count(None) < len(ids) else None,
            durations=_seconds(durations),
            fields={key: column.take(rows) for key, column in _fields(data).items()},
            models=frozenset(self._models),
            types=self._types,
            categories=self._categories,
            skipped=+self._skipped,
            remarks=tuple(self._remarks),
        )
        timed = [c for c in (updated, created) if c.count(None) < len(c)]
        return replace(
            raw,
            times=self._times(updated, raw),
            created=self._times(created, raw),
            zone_offsets=zone_offsets(text_column(timed[0])) if timed else None,
        )

    def _times(self, cells: list[Any], raw: RawTable) -> Floats | None:
        if cells.count(None) == len(cells):
            return None
        return parse_times(text_column(cells), self._options.time_format, raw.error)


def _fields(data: list[Any]) -> dict[str, Column[str]]:
    keys = dict.fromkeys(key for fields in data for key in fields)
    return {str(key): text_column([fields.get(key) for fields in data]) for key in keys}


def _seconds(cells: list[Any]) -> Floats | None:
    if cells.count(None) == len(cells):
        return None
    seconds = np.array([c if isinstance(c, int | float) else None for c in cells], dtype=float)
    return np.where(np.isfinite(seconds) & (seconds >= 0), seconds, np.nan)

"""Collecting a tool's export by submission, which is one person's answers on one object."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Column, Ints, Mask
from annolab.core.errors import AnnolabError, InputError
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.table import TEXT_FIELD, TEXT_OF, Unmeasured
from annolab.core.text import shell_word
from annolab.ingest.cells import cell_text
from annolab.ingest.collector import Collector
from annolab.ingest.files.sources import Source
from annolab.ingest.grouping import combined, rows_where
from annolab.ingest.limits import too_many_labels
from annolab.ingest.raw import Place, RawTable, RowKind
from annolab.kinds.multilabel import ticks
from annolab.tools.fields import names_field, text_field, without_credentials
from annolab.tools.questions import Pair, Questions

Answers = dict[str, Answer | None]
_Prefills = tuple[tuple[str, str], ...]  # questions, each with the model that filled it in
_BATCH = 50_000  # submissions held as Python objects before they become columns
_SET_ASIDE = ("note", "ignore")
_SHAPE_ERRORS = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """A tool, and what to tell someone whose export of it will not do."""

    name: str
    title: str
    export: str  # how to export
    name_reviewers: str = ""  # how to get an export that says who gave each label
    # An unanswered question is simply absent, so a file's questions count as put to everyone.
    omits_unanswered: bool = False
    in_utc: bool = False  # its times are UTC, whether or not they say so
    keyed: bool = False  # a task that goes back to it needs its text under the same key


def choice(value: Any) -> Answer | None:
    """Make an answer of a category, or of a list of ticks in which a list is a path."""
    if not isinstance(value, list):
        return cell_text(value)
    if len(value) == 1 and type(value[0]) is str:
        return value[0]
    names = (" > ".join(map(str, v)) if isinstance(v, list) else cell_text(v) for v in value)
    return ticks(frozenset(filter(None, names)))


def model_name(version: Any) -> str:
    """Name a model after what its tool calls it."""
    name = cell_text(version) or "model"
    return name if any(map(str.isalpha, name)) else f"model {name}"  # version 2 is not user 2


class Submissions:
    """A `Collector` of whole submissions: call `item` for each object, and `submit` for each.

    What the answers of a submission have in common is collected once, not once for each.
    """

    def __init__(self, tool: Format, options: ReadOptions) -> None:
        self.options = options
        self.questions = Questions(options)
        self.skipped: Counter[str] = Counter()  # work that is no label, by kind
        self.remarks: Counter[str] = Counter()  # a sentence for the receipt, and its `{count}`
        self.columns: dict[str, bool] = {}  # of tables, and whether each was used
        self.unmarked: Answers = {}  # what a person's silence means, on questions known to be put
        self.none_apply = False  # the tool had a box for it, so no ticks are an answer
        self._tool = tool
        self._places: list[Place] = []
        self._line = self._item = self._task = 0  # of the record being read
        self._task_ids: list[str | None] = []  # by item
        self._whole_tasks: set[str] = set()
        self._declined: set[tuple[str, str]] = set()
        self._ground_truth: list[int] = []  # submissions
        self._imported: list[int] = []
        self._held = 0  # submissions in the collector
        self._collector = Collector(tool.name, options)
        self._batches: list[RawTable] = []
        self._task_codes: dict[Hashable, int] = {}
        self._scope_codes: dict[tuple[int, str | None], int] = {}
        self._pair_codes: dict[Pair, int] = {}
        self._pairs = array("i")  # per answer
        # Per submission: its number of answers, its task, and its file and model together.
        self._sizes, self._tasks, self._scopes = array("i"), array("i"), array("i")
        self._prefills: dict[int, _Prefills] = {}  # by submission
        self._unmeasured: dict[int, tuple[Unmeasured, ...]] = {}
        self._pending: Counter[tuple[str, str]] = Counter()  # for the submission being read
        self._alike: dict[Any, Any] = {}  # most submissions share their few values of those

    def file(self, origin: Source | Place) -> AbstractContextManager[None]:
        """Read one file, with its shapes checked."""
        self.begin(origin)
        return self.shapes_checked()

    def begin(self, origin: Source | Place) -> None:
        """Say where the next records come from."""
        self._places.append(self._collector.start(origin))
        self._task_codes, self._line = {}, 0

    @contextmanager
    def shapes_checked(self) -> Iterator[None]:
        """Make an `InputError` of a record without the tool's shape."""
        try:
            yield
        except AnnolabError as error:
            error.file = error.file or self._places[-1].name
            raise
        except _SHAPE_ERRORS as error:
            lack = f': "{error.args[0]}" is missing' if isinstance(error, KeyError) else ""
            cause = f"A record is not as {self._tool.title} writes them{lack}."
            raise self.error(cause, self._tool.export) from error

    def each(self, rows: Iterable[tuple[int, Any]]) -> Iterator[Any]:
        """Yield the records of numbered rows, keeping track of the line."""
        for self._line, record in rows:
            yield record

    def numbered(self, rows: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        """Do as `each`, and yield the numbers too, for a second pass."""
        return ((self._line, record) for record in self.each(rows))

    def error(self, cause: str, remedy: str = "") -> InputError:
        """Make an error that points at the record being read."""
        return self._places[-1].error(cause, remedy, self._line or None)

    def item(
        self,
        object_id: Any,
        data: Mapping[str, Any],
        *,
        task: Hashable = None,
        task_id: Any = None,
        whole: bool = False,
    ) -> None:
        """Begin an object. Of one reviewer's submissions on one `task`, only the latest stands.

        Without a `task`, the object's record is a task of its own. `task_id` is the tool's id for
        this copy of the object, and `whole` says that the export has every submission on it.
        """
        self._task_ids.append(name := cell_text(task_id))
        if whole and name:
            self._whole_tasks.add(name)
        if self._held >= _BATCH:
            self._flush()
        self._item = self._collector.item(object_id, None, data, line=self._line)
        new = len(self._task_ids) - 1
        self._task = new if task is None else self._task_codes.setdefault(task, new)

    def submit(
        self,
        reviewer: Any,
        answers: Answers,
        *,
        updated: Any = None,
        created: Any = None,
        duration: Any = None,
        annotation_id: Any = None,
        prefills: Mapping[str, str] | None = None,
        ground_truth: bool = False,
        imported: bool = False,
    ) -> None:
        """Add a person's answers; `reviewer` is `None` if the file does not say who.

        `prefills` names, for each question that began from a prediction, the model behind it.
        """
        if imported:
            self._imported.append(len(self._sizes))
        if ground_truth:
            self._ground_truth.append(len(self._sizes))
        if prefills:
            pairs = tuple(prefills.items())
            self._prefills[len(self._sizes)] = self._alike.setdefault(pairs, pairs)
        if self._pending:
            held = tuple(Unmeasured(*key, count) for key, count in self._pending.items())
            self._unmeasured[len(self._sizes)] = self._alike.setdefault(held, held)
        self._collector.add(
            self._item,
            reviewer,
            updated=updated,
            created=created,
            duration=duration,
            annotation_id=annotation_id,
        )
        self._keep(self.unmarked | answers, None)

    def predict(self, model: Any, answers: Answers, *, updated: Any = None) -> None:
        """Add a model's answers."""
        name = model_name(model)
        self._collector.add(self._item, name, updated=updated, model=True)
        self._keep(answers, name)

    def decide(self, answers: Answers, *, gold: bool = False) -> None:
        """Add an adjudicator's answers or, with `gold`, the known ones."""
        self._collector.ruling(self._item, gold=gold)
        self._keep({question: answer for question, answer in answers.items() if answer}, None)

    def skip(self, kind: str, answers: Iterable[Any] = ()) -> None:
        """Count a submission that is no label: once for each answer in it, and at least once."""
        self.skipped[kind] += max(sum(answer not in (None, "") for answer in answers), 1)

    def decline(self, reviewer: Any) -> None:
        """Note that somebody skipped the present task on purpose."""
        if (task := self._task_ids[-1]) and (name := cell_text(reviewer)):
            self._declined.add((task, name))

    def cannot_measure(self, kind: str, question: str, what: str, count: int = 1) -> None:
        """Skip answers of the submission that is added next. `what` is a plural noun."""
        if count:
            self.skipped[kind] += count
            self._pending[question, what] += count

    def skip_about_region(self, question: str | None) -> None:
        """Skip an answer about one span or shape. With no `question`, it is a note."""
        if question is None:
            self.skipped["answer about a region"] += 1
        else:
            self.cannot_measure("answer about a region", question, "answers about regions")

    def has_answers(self) -> bool:
        """Say whether anything but notes was given so far."""
        notes = self.questions.free_text
        return any(name not in notes and answer is not None for name, answer in self._pair_codes)

    def table(self) -> RawTable:
        """Finish; an export with no labels, or that names no reviewers, is refused."""
        self._flush()
        shared = _with_superseded(RawTable.concat(self._batches), self._tasks)
        shared = self._with_tasks(_with_content(shared, self.questions, self.options, self._tool))
        self._batches.clear()
        owners = np.repeat(np.arange(len(shared), dtype=np.int32), np.asarray(self._sizes))
        pairs = Column(np.asarray(self._pairs), list(self._pair_codes))
        kept, notes = self.questions.sort(pairs, owners, len(shared), self.skipped, self.remarks)
        unmeasured = self._unmeasured_questions(owners, pairs, kept, shared)
        owners, pairs = owners[kept], pairs.take(kept).compact()
        if separator := self.options.multi:
            pairs = pairs.map(lambda pair: (pair[0], _as_ticks(pair[1], separator)))
        self._require_labels(pairs)
        if self._tool.omits_unanswered:
            owners, pairs = self._with_unanswered(owners, pairs, shared)
        if unmeasured:  # a submission with no answer needs a row to carry them
            bare = np.setdiff1d(np.flatnonzero(unmeasured.codes >= 0), owners).astype(np.int32)
            blank: Pair = (pairs.values[0][0], None)
            owners = np.concatenate([owners, bare])
            pairs = Column.concat([pairs, Column.constant(blank, len(bare))]).compact()
        raw = replace(shared, notes=notes, unmeasured=unmeasured).take(owners)
        questions = pairs.map(lambda pair: pair[0])
        if self._prefills:
            begun = Column.of(list(map(self._prefills.get, range(len(shared))))).take(owners)
            models = combined([begun, questions], lambda given, name: dict(given or ()).get(name))
            raw = replace(raw, prefills=models)
        raw = replace(
            raw,
            questions=questions,
            answers=pairs.map(lambda pair: pair[1]),
            types=self.questions.types(pairs.values),
            categories=self.questions.categories(),
            from_cells=frozenset(self.questions.unknown.intersection(questions.values)),
            none_apply=self.none_apply,
            skipped=+self.skipped,
            used_columns=tuple(name for name, used in self.columns.items() if used),
            ignored_columns=tuple(name for name, used in self.columns.items() if not used),
            remarks=tuple(s.replace("{count}", f"{n:,}") for s, n in (+self.remarks).items()),
        )
        self._require_reviewers(raw)
        return raw

    def _with_tasks(self, shared: RawTable) -> RawTable:
        """Add what is known of each submission's task and origin."""
        tasks, ids = np.asarray(self._tasks), Column.of(self._task_ids)

        def marked(submissions: list[int]) -> Mask | None:
            return np.isin(np.arange(len(shared)), submissions) if submissions else None

        return replace(
            shared,
            tasks=ids.take(tasks) if ids.values else None,
            whole_tasks=frozenset(self._whole_tasks),
            declined=frozenset(self._declined),
            ground_truth=marked(self._ground_truth),
            imported=marked(self._imported),
            zone_offsets=None if self._tool.in_utc else shared.zone_offsets,
        )

    def _unmeasured_questions(
        self, owners: Ints, pairs: Column[Pair], kept: Mask, shared: RawTable
    ) -> Column[tuple[Unmeasured, ...]] | None:
        """Give each person's submission its answers to questions of which nothing is measured."""
        found, rankings = self._unmeasured, self.questions.rankings
        if rankings:
            ranked = rows_where(pairs, lambda pair: pair[0] in rankings and pair[1])
            for row in np.flatnonzero(ranked & shared.is_human()[owners]).tolist():
                owner, (question, _) = int(owners[row]), pairs.values[pairs.codes[row]]
                found[owner] = (*found.get(owner, ()), Unmeasured(question, "rankings", 1))
        if not found:
            return None
        measured = {name for name, answer in pairs.take(kept).compact().values if answer}

        def whole(held: tuple[Unmeasured, ...]) -> tuple[Unmeasured, ...] | None:
            wanted = (u for u in held if self.questions.typed(u.question) not in _SET_ASIDE)
            return tuple(entry for entry in wanted if entry.question not in measured) or None

        column = Column.of(list(map(found.get, range(len(shared))))).map(whole)
        return column if column.values else None

    def _keep(self, answers: Answers, model: str | None) -> None:
        self._pending.clear()
        codes = self._pair_codes
        for pair in answers.items():
            code = codes.get(pair)
            if code is None:
                if not isinstance(pair[0], str):
                    raise TypeError("a question's name must be text")
                code = codes[pair] = len(codes)
            self._pairs.append(code)
        scopes = self._scope_codes
        self._scopes.append(scopes.setdefault((len(self._places), model), len(scopes)))
        self._sizes.append(len(answers))
        self._tasks.append(self._task)
        self._held += 1
        if len(self._sizes) > 2 * self.options.limits.labels + _BATCH:
            raise self._places[-1].error(*too_many_labels("It", self.options.limits))

    def _flush(self) -> None:
        self._batches.append(self._collector.table())
        self._collector, self._held = Collector(self._tool.name, self.options), 0
        if self._places:
            self._collector.start(self._places[-1])

    def _with_unanswered(
        self, owners: Ints, pairs: Column[Pair], shared: RawTable
    ) -> tuple[Ints, Column[Pair]]:
        """Add a blank for each question left open, or "nothing marked" if it asks for marks."""
        scopes = np.asarray(self._scopes)
        standing = shared.row_kinds() == RowKind.LABEL
        types = self.questions.types(pairs.values)
        asked = pairs.map(lambda pair: pair[0])
        rows, blanks, total = [owners], [pairs], len(owners)
        for code, question in enumerate(asked.values):
            answered = owners[asked.codes == code]
            left_open = standing & np.isin(scopes, scopes[answered], kind="table")
            left_open[answered] = False
            rows.append(np.flatnonzero(left_open).astype(np.int32))
            kind = kind_of(types.get(question, "nominal"))
            blank: Pair = (question, None if kind.of_categories else kind.empty)
            blanks.append(Column.constant(blank, len(rows[-1])))
            if (total := total + len(rows[-1])) > self.options.limits.labels:
                raise self._places[0].error(*too_many_labels("It", self.options.limits))
        return np.concatenate(rows), Column.concat(blanks).compact()

    def _require_labels(self, pairs: Column[Pair]) -> None:
        if any(answer is not None for _, answer in pairs.values):
            return
        others = ", ".join(f"{kind} ({count:,})" for kind, count in (+self.skipped).items())
        cause = f"This {self._tool.title} export holds no labels that annolab can measure."
        remedy = self._tool.export
        if notes := self.questions.notes:
            others = ", ".join(filter(None, [others, "free text"]))
            typed = shell_word(f"{notes[0]}=nominal")
            remedy = f"If a field holds categories, say so: --type {typed}."
        elif "shape" in self.skipped:
            remedy = "It measures boxes, outlines and masks, but not points, lines or video tracks."
        place = self._places[0] if self._places else Place(self._tool.name, "")
        raise place.error(f"{cause} It has only: {others}." if others else cause, remedy)

    def _require_reviewers(self, raw: RawTable) -> None:
        if self.options.reviewer_column or self.options.names_reviewers:
            return
        nameless: Mask = (raw.reviewers.codes < 0) & raw.is_label() & (raw.answers.codes >= 0)
        if not nameless.any():
            return
        row = int(nameless.argmax())
        in_file = raw.is_human() & (raw.places.codes == raw.places.codes[row])
        if (raw.reviewers.codes[in_file] >= 0).any():
            cause = "Nothing says who gave this label, though the file names other reviewers."
            remedy = (
                f"Fill in the name or, if it is no label, remove it. {self._tool.name_reviewers}"
            )
        else:
            cause = "It does not say who gave each label, and agreement needs that."
            remedy = self._tool.name_reviewers
            if "--name-pattern" not in remedy:
                remedy += (
                    " If each file is one person's work, add --reviewer NAME, or --name-pattern "
                    '"{reviewer}" to take names from the files.'
                )
        raise raw.error(row, cause, remedy.strip())


def _as_ticks(answer: Answer | None, separator: str) -> Answer | None:
    if not isinstance(answer, str):
        return answer
    return choice([part.strip() for part in answer.split(separator)])


def _with_superseded(shared: RawTable, tasks: Sequence[int]) -> RawTable:
    """Mark all but the latest of a reviewer's submissions on a task, each as a whole."""
    task, reviewer = np.asarray(tasks), shared.reviewers.codes
    times = np.zeros(len(shared)) if shared.times is None else np.nan_to_num(shared.times)
    order = np.lexsort((times, reviewer, task))
    earlier, later = order[:-1], order[1:]
    same = (task[earlier] == task[later]) & (reviewer[earlier] == reviewer[later])
    replaced = earlier[same & (reviewer[earlier] >= 0)]
    if not len(replaced):
        return shared
    kinds = shared.row_kinds().copy()
    kinds[replaced] = RowKind.SUPERSEDED
    return replace(shared, kinds=kinds)


def _with_content(
    shared: RawTable, questions: Questions, options: ReadOptions, tool: Format
) -> RawTable:
    """Choose the objects' text, note which field each question marks, and drop credentials."""
    fields = {name: column.map(without_credentials) for name, column in shared.fields.items()}
    name = text_field(fields)
    texts = fields[name] if name else None
    if name and not (options.text_column or names_field(name, options)):
        del fields[name]  # or it would be stored and shown twice
    shown = [column.removeprefix("data.") for column in options.text_column] or [name or ""]
    if tool.keyed and name and len(shown) == 1 and shown[0] in shared.fields.keys() - {"text"}:
        fields[TEXT_FIELD] = Column.constant(shown[0], len(shared))
    for question, votes in questions.marked_fields.items():
        marked = max(votes, key=lambda field: (votes[field], [field] == shown))
        if [marked] != shown:
            fields[TEXT_OF + question] = Column.constant(marked, len(shared))
    objects = shared.objects.map(without_credentials)
    return replace(shared, objects=objects, fields=fields, texts=texts)

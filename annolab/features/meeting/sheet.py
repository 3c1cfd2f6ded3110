"""Recording the decisions in a meeting's sheet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from annolab.core.answers import Answer
from annolab.core.errors import AnnolabError, InputError, RulingConflict, UsageError
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.options.recording import IntakeOptions
from annolab.core.sheet_stamp import SheetStamp
from annolab.core.study import Round, Ruling
from annolab.core.text import fold, quoted, suggest
from annolab.features.meeting.rulings import new_ruling
from annolab.features.meeting.subject import Subject, decision
from annolab.features.queue.sheet import CAUSES, FILLED, KEY, RowKey
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.record.erased_input import scrub_record
from annolab.ingest.record.receipt import Columns, Receipt
from annolab.ingest.stamped import read_stamped
from annolab.render import words
from annolab.render.blocks import Block, Next, Paragraph, view
from annolab.store import schema
from annolab.store.batches import MEETING, add_batch, live_batches, next_batch_id
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import add_rulings, read_ruling_columns
from annolab.store.sheet_stamps import other_project, stamped_round
from annolab.store.study import StoredStudy
from annolab.store.withdrawals import withdrawn
from annolab.study import layout
from annolab.study.history import QuestionHistory
from annolab.study.rulings import Causes, tally
from annolab.study.view import ruling_in_words, tally_blocks
from annolab.workspace import Workspace

_ABOUT = ("object", "question")
_MOST_LISTED = 20
_RulingParts = tuple[Answer | None, str | None, str | None, str | None, str | None]


@dataclass(frozen=True, kw_only=True, repr=False)
class MeetingReceipt(Receipt):
    """What became of a sheet's rows. `rulings` counts those that were stored."""

    replaced: int  # of those, the ones that take an earlier ruling's place
    recorded_before: int
    superseded: int  # recorded before, and since replaced or withdrawn, which stays so
    blank: int
    causes: Causes


@dataclass(slots=True)
class _Outcome:
    new: dict[int, list[Ruling]] = field(default_factory=dict)  # by round and question
    replaced: int = 0
    recorded_before: int = 0
    superseded: int = 0
    blank: int = 0
    mistakes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)


def ingest_meeting(
    project: Workspace, sources: Sequence[Source], reading: ReadOptions, options: IntakeOptions
) -> MeetingReceipt:
    """Store a sheet's rulings as one batch, all or none."""
    if len(sources) > 1:
        cause = f"These are sheets of meetings: {quoted(source.name for source in sources)}."
        raise UsageError(cause, "Ingest one at a time.")
    (source,) = sources
    stamp, sheet = read_stamped(source, reading)
    if not project.database.exists():
        raise other_project(stamp, source.name)
    with project.database.writing(dry_run=options.dry_run) as connection:
        study = StoredStudy(connection)
        name = stamped_round(study, stamp, source.name, reading.round)
        reader = _Reader(study, study.catalogue.find_round(name), stamp)
        found = reader.read(sheet, options.correction)
        _refuse_bad_rows(found, source.name)
        new = [ruling for rulings in found.new.values() for ruling in rulings]
        receipt = MeetingReceipt(
            batch=next_batch_id(connection) if new and not options.dry_run else None,
            format="meeting",
            added=0,
            skipped=0,
            missing=0,
            respelt=0,
            refusals=0,
            edited_before_ingest=0,
            questions={},
            columns=Columns(used=(KEY, *FILLED), ignored=(), fields=(), worded=()),
            files=(source.parts[-1],),
            rounds=(name,),
            objects=len({ruling.object_id for ruling in new}),
            reviewers=(),
            models=(),
            skipped_by_kind={},
            unmeasured=(),
            rulings=len(new),
            dry_run=options.dry_run,
            replaced=found.replaced,
            recorded_before=found.recorded_before,
            superseded=found.superseded,
            blank=found.blank,
            causes=tally(new),
        )
        if receipt.batch:
            for rq_id, rulings in found.new.items():
                add_rulings(connection, study.catalogue.by_id[rq_id], rulings, receipt.batch)
            record = {
                "files": [{"name": source.parts[-1], "sha256": source.sha256()}],
                "options": {MEETING: stamp.details.get("sheet"), **options.to_dict()},
                "receipt": receipt.to_dict(),
            }
            add_batch(connection, **scrub_record(record, study.scrubber))
    return receipt


def _refuse_bad_rows(found: _Outcome, file: str) -> None:
    def listed(lead: str, lines: Sequence[str]) -> str:
        rest = [f"And {len(lines) - _MOST_LISTED:,} more."] if lines[_MOST_LISTED:] else []
        return "\n".join([lead, *lines[:_MOST_LISTED], *rest, ""])

    if found.mistakes:
        cause = listed("Some rows cannot be recorded.", found.mistakes)
        raise InputError(cause, "Mend them, or leave them blank.", file=file)
    if found.conflicts:
        cause = listed("Some rulings have changed since the sheet was written.", found.conflicts)
        remedy = "To keep those, blank these rows. To replace them, give --correction."
        raise RulingConflict(cause, remedy, file=file)


class _Stored:
    """The discussions' rulings on one question of a round, withdrawn ones too."""

    def __init__(self, study: StoredStudy, rq: RoundQuestion, own_batches: Sequence[int]) -> None:
        found = read_ruling_columns(study.connection, [rq], gold=False, taken_back=True)
        columns = found.answers, found.causes, found.clauses, found.reasons, found.authors
        said = zip(*(column.to_list() for column in columns), strict=True)
        self.said: dict[int, _RulingParts] = dict(zip(found.ids.tolist(), said, strict=True))
        # By object, the id of the last that counts, and of the last that this sheet brought.
        self.standing, self.own = (
            dict(zip(found.objects[rows].tolist(), found.ids[rows].tolist(), strict=True))
            for rows in (
                ~withdrawn(study.connection, schema.rulings, found.ids),
                np.isin(found.batches, own_batches),
            )
        )
        self.labelled = set(study.labels(rq.round_name, rq.question).objects.tolist())
        self.history = QuestionHistory(study, rq.question)


class _Reader:
    def __init__(self, study: StoredStudy, round_: Round, stamp: SheetStamp) -> None:
        self._study, self._round, self._stamp = study, round_, stamp
        self._asked = {rq.id: rq for rq in study.catalogue.of_round(round_.name)}
        self._stored: dict[int, _Stored] = {}

    @cached_property
    def _own_batches(self) -> list[int]:
        batches, sheet = live_batches(self._study.connection), self._stamp.details.get("sheet")
        return [batch.id for batch in batches if batch.options.get(MEETING, 0) == sheet]

    def read(self, sheet: Sheet, correction: bool) -> _Outcome:
        """Sort the rows by what is to become of them."""
        sheet = replace(sheet, header=list(map(fold, sheet.header)))
        for header in (KEY, *_ABOUT, *FILLED):
            if (times := sheet.header.count(header)) != 1:
                cause = f'It has {"several columns" if times else "no column"} "{header}".'
                raise sheet.place.error(cause, "Keep the headers as annolab wrote them.")
        found = _Outcome()
        rows = [row for row in sheet.records() if any(row[1].get(h, "").strip() for h in FILLED)]
        found.blank = len(sheet) - len(rows)
        seen: dict[tuple[int, int], tuple[int, _RulingParts]] = {}
        for line, key, subject, ruling in self._rulings(sheet, rows, found.mistakes):
            said = ruling.answer, ruling.cause, ruling.clause, ruling.reason, ruling.by
            first, before = seen.setdefault((key.rq_id, key.object_id), (line, said))
            if before != said:
                found.mistakes.append(f"Row {line}: It is a copy of row {first}, and differs.")
            if first != line:
                continue
            stored = self._stored[key.rq_id]
            standing, own = stored.standing.get(key.object_id, 0), stored.own.get(key.object_id)
            if stored.said.get(standing) == said:
                found.recorded_before += 1
            elif own and stored.said[own] == said:
                found.superseded += 1
            elif standing in (key.ruling_id, own) or correction:
                found.new.setdefault(key.rq_id, []).append(ruling)
                found.replaced += bool(standing)
            else:
                now = [ruling for ruling in subject.rulings() if ruling.cause != "gold"]
                state = "was withdrawn."
                if now:
                    state = f"is now {ruling_in_words(decision(now[-1], hide_name=True))}"
                found.conflicts.append(f"Row {line}: Its ruling {words.cut(state, 120)}")
        return found

    def _rulings(
        self, sheet: Sheet, rows: Sequence[tuple[int, Mapping[str, str]]], mistakes: list[str]
    ) -> Iterator[tuple[int, RowKey, Subject, Ruling]]:
        keys = [RowKey.of(cells[KEY]) for _, cells in rows]
        keys = [key if key and self._is_labelled(key) else None for key in keys]
        ids = np.unique([key.object_id for key in keys if key]).astype(np.int32)
        names = dict(zip(ids.tolist(), self._study.names(ids), strict=True))
        for (line, cells), key in zip(rows, keys, strict=True):
            about = [cells[header] for header in _ABOUT]
            if key is None or key.spelt(names[key.object_id], about) != cells[KEY].strip():
                mistakes.append(
                    f"Row {line}: Its first cell, object and question are not those of a row "
                    "that annolab wrote, or its labels are gone. Sort only whole rows."
                )
                continue
            subject = Subject(
                study=self._study,
                history=self._stored[key.rq_id].history,
                round_=self._round,
                rq=self._asked[key.rq_id],
                object_id=key.object_id,
                name=names[key.object_id],
            )
            try:
                yield line, key, subject, _ruling(subject, cells)
            except AnnolabError as error:
                mistakes.append(f"Row {line}: {error.cause} {_for_sheet(error.remedy)}".rstrip())

    def _is_labelled(self, key: RowKey) -> bool:
        if key.rq_id not in self._asked:
            return False
        if key.rq_id not in self._stored:
            self._stored[key.rq_id] = _Stored(
                self._study, self._asked[key.rq_id], self._own_batches
            )
        return key.object_id in self._stored[key.rq_id].labelled


def _ruling(subject: Subject, cells: Mapping[str, str]) -> Ruling:
    typed, cause, reason, clause, by = (cells.get(header, "").strip() for header in FILLED)
    if cause and fold(cause) not in CAUSES:
        raise InputError(f"{quoted([cause])} is not a cause.", suggest(cause, CAUSES))
    if not (typed or cause):
        raise InputError("It has neither a decision nor a cause.")
    given = _parts(subject, typed) if typed else None
    return new_ruling(subject, given, fold(cause), clause, reason, by)


def _parts(subject: Subject, typed: str) -> list[str]:
    """Split an answer that has several ticks or marks."""
    kind = kind_of(subject.scheme.type)
    if kind.empty is None or subject.takes([typed]):
        return [typed]
    if fold(typed) == fold(kind.in_words(kind.empty)):
        return []
    return [part.strip() for part in re.split(r"[;\n]| \+ ", typed) if part.strip()] or [typed]


def _for_sheet(remedy: str) -> str:
    """Leave out the sentences that name options of `decide`."""
    return " ".join(part for part in re.split(r"(?<=[.?]) ", remedy) if "--" not in part)


@view.register
def _(receipt: MeetingReceipt) -> list[Block]:
    (name,) = receipt.rounds
    verb = "Would record" if receipt.dry_run else f"Batch {receipt.batch} recorded"
    lead = (
        f"{verb} {words.count(receipt.rulings, 'ruling')} on "
        f"{words.count(receipt.objects, 'object')} in {words.round_name(name)}."
    )
    counts = {
        "Replacing an earlier ruling": receipt.replaced,
        "Recorded before": receipt.recorded_before,
        "Recorded before, and since changed in the store, which stands": receipt.superseded,
        "Left blank": receipt.blank,
    }
    rest = "\n".join(f"{title}: {count:,}." for title, count in counts.items() if count)
    return [
        Paragraph(lead if receipt.rulings else "The sheet has no new ruling.", "answer"),
        *layout.paragraph([rest]),
        *tally_blocks(receipt.causes),
        Next("queue", name),
    ]

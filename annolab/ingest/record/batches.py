"""Listing batches, and undoing one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annolab.core import clock
from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.history import History
from annolab.core.joins import find_rows, pick
from annolab.core.study import RoundLabels, rounds_by_name
from annolab.core.text import fold, tidy
from annolab.ingest.record.edits import edits_made_blind
from annolab.ingest.record.shifts import Shift, measure, shifts_since
from annolab.ingest.record.view import shift_blocks
from annolab.render.blocks import INGEST_NEXT, Block, Next, Paragraph, Table, view
from annolab.render.result import Result, json_key, plain
from annolab.render.words import count, cut, listed
from annolab.store import schema
from annolab.store.batches import StoredBatch, live_batches, read_batches, undo_batch
from annolab.store.labels import holding_batches
from annolab.store.rounds import RoundQuestion
from annolab.store.study import StoredStudy
from annolab.store.withdrawals import withdraw_undone

_BATCHES_SHOWN = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Batch:
    """One ingest: its files with their hashes, its options and its receipt."""

    batch: int
    at: datetime
    undone: bool
    files: list[dict[str, str]]
    options: Mapping[str, Any]
    receipt: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class BatchList(Result):
    """Every batch, oldest first."""

    batches: tuple[Batch, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "batch": batch.batch,
                "at": plain(batch.at),
                "undone": batch.undone,
                "files": "; ".join(file["name"] for file in batch.files),
                "rounds": "; ".join(batch.receipt["rounds"]),
                **{name: batch.receipt[name] for name in ("added", "changed", "unchanged", "late")},
            }
            for batch in self.batches
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class Effect:
    """What an undo did to one question of one round."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    withdrawn: int
    altered: int  # another of the reviewer's labels is now the blind or the revised one
    remaining: int


@dataclass(frozen=True, kw_only=True)
class Undone(Result):
    """What withdrawing a batch changed."""

    batch: int
    effects: tuple[Effect, ...]
    emptied_rounds: tuple[str, ...]
    aliases: tuple[str, ...]  # forgotten with the batch
    rulings: int  # withdrawn with it
    renamed_rounds: Mapping[str, str]  # each to the name that a later batch had asked for
    shifts: tuple[Shift, ...]
    recalled: str | None  # the round that it handed out

    def rows(self) -> list[dict[str, Any]]:
        return list(map(plain, self.effects))


def list_batches(study: StoredStudy) -> BatchList:
    """List the batches, undone ones too."""
    return BatchList(batches=tuple(map(_batch, read_batches(study.connection))))


def withdraw_batch(study: StoredStudy, batch_id: int, *, correction: bool = False) -> Undone:
    """Withdraw a batch. A label that another live batch holds still stands."""
    batch = {batch.id: batch for batch in read_batches(study.connection)}.get(batch_id)
    if batch is None:
        raise InputError(f"There is no batch {batch_id}.", "To list them: annolab batches")
    if batch.undone_at:
        raise InputError(
            f"Batch {batch_id} is already undone.", "To bring it back, ingest it again."
        )
    connection, before = study.connection, study.snapshot()
    recalled = next((n for n, own in before.catalogue.handed_out.items() if own == batch_id), None)
    if recalled in before.catalogue.by_name:
        raise InputError(
            f'Batch {batch_id} handed out round "{recalled}", and labels have come back since.',
            "Undo their batches first. To list them: annolab batches",
        )
    held = [rq for rq in before.catalogue.by_id.values() if batch_id in rq.batches]
    undo_batch(connection, batch_id)
    # Both sides are read under today's names, which the batch's own aliases may have changed.
    after, renamed = StoredStudy(connection), StoredStudy(connection)
    renamed.catalogue = before.catalogue
    effects = []
    for rq in held:
        old, new = (side.history(rq.round_name, rq.question) for side in (renamed, after))
        if not correction:
            _check_no_edit_turns_blind(after, rq, old, new, batch_id)
        effects.append(_effect(rq, old.current(), new.current()))
    names = [round_.name for round_ in before.rounds()]
    moved = {effect.round_name for effect in effects if effect.withdrawn or effect.altered}
    start = next((place for place, name in enumerate(names) if name in moved), len(names))
    if before.reviewers() != after.reviewers():
        start = 0
    figures = measure(before, after.catalogue.by_name.keys() & names[start:])
    rulings = withdraw_undone(connection, schema.rulings)
    withdraw_undone(connection, schema.contents)
    shifts = shifts_since(figures, after)
    return Undone(
        batch=batch_id,
        effects=tuple(effects),
        emptied_rounds=tuple(name for name in names if name not in after.catalogue.by_name),
        aliases=tuple(map(str, batch.options.get("alias", ()))),
        rulings=rulings,
        renamed_rounds=_take_asked_names(after, batch),
        shifts=shifts,
        recalled=recalled,
    )


def _check_no_edit_turns_blind(
    study: StoredStudy, rq: RoundQuestion, old: History, new: History, batch_id: int
) -> None:
    edits = edits_made_blind(old, new) & study.roster.humans[new.reviewers]
    if edits.any():
        left = study.catalogue.by_id[rq.id]
        later = int(holding_batches(study.connection, left, new)[edits].max())
        raise InputError(
            f"Batch {later} has edits of the labels that batch {batch_id} brought to round "
            f'"{rq.round_name}", and {int(edits.sum()):,} of them would replace original ones.',
            f"If the edits mend mistakes, run: annolab undo {batch_id} --correction. If they were "
            f"made after a discussion, keep batch {batch_id}: its labels are the original ones.",
        )


def _take_asked_names(study: StoredStudy, undone: StoredBatch) -> dict[str, str]:
    """Rename a round that only the undone batch named, if the others asked for one of their own.

    That is a file loaded under a mistyped name, and then again under the right one.
    """
    catalogue, renamed = study.catalogue, {}
    batches = {batch.id: batch for batch in live_batches(study.connection)}
    named = {fold(name) for batch in batches.values() for name in batch.receipt["rounds"]}
    for round_ in filter(None, map(catalogue.by_name.get, undone.receipt["rounds"])):
        if named.isdisjoint(map(fold, (round_.name, *round_.former_names))):
            holder = batches[min(rq.batches[0] for rq in catalogue.of_round(round_.name))]
            asked = tidy(holder.options.get("round", ""))
            if asked and fold(asked) not in rounds_by_name(catalogue.begun):
                catalogue.update_round(round_.name, name=asked)
                renamed[round_.name] = asked
    return renamed


def _batch(stored: StoredBatch) -> Batch:
    return Batch(
        batch=stored.id,
        at=clock.to_datetime(stored.created_at),
        undone=bool(stored.undone_at),
        files=stored.files,
        options=stored.options,
        receipt=stored.receipt,
    )


def _effect(rq: RoundQuestion, old: RoundLabels, new: RoundLabels) -> Effect:
    rows = find_rows([new.objects, new.reviewers], [old.objects, old.reviewers])
    altered = rows == MISSING
    for was, now in ((old.blind, new.blind), (old.revised, new.revised)):
        both = Column.concat([Column(pick(was, rows), old.answers), Column(now, new.answers)])
        altered |= both.codes[: len(rows)] != both.codes[len(rows) :]
    return Effect(
        round_name=rq.round_name,
        question=rq.question,
        withdrawn=len(old.objects) - int((rows != MISSING).sum()),
        altered=int(altered.sum()),
        remaining=len(new.objects),
    )


@view.register
def _(result: BatchList) -> list[Block]:
    if not result.batches:
        return [Paragraph("Nothing has been loaded yet.", "answer"), INGEST_NEXT]
    undone = sum(batch.undone for batch in result.batches)
    answer = count(len(result.batches), "batch", "batches") + (
        f", {undone:,} undone." if undone else "."
    )
    hidden = max(0, len(result.batches) - _BATCHES_SHOWN)
    caption = f"{hidden:,} older ones are left out; --csv lists all." if hidden else ""
    headers = ["batch", "loaded (UTC)", "round", "files", "added", "changed"]
    return [
        Paragraph(answer, "answer"),
        Table(headers, list(map(_row, result.batches[hidden:])), "llwwrr", caption=caption),
        Paragraph("To withdraw one: annolab undo BATCH", "note"),
    ]


def _row(batch: Batch) -> list[str]:
    return [
        f"{batch.batch} undone" if batch.undone else str(batch.batch),
        f"{batch.at:%Y-%m-%d %H:%M}",
        listed(batch.receipt["rounds"], 2),
        listed([file["name"] for file in batch.files], 2) or batch.receipt["format"],
        f"{batch.receipt['added'] + batch.receipt['late']:,}",
        f"{batch.receipt['changed']:,}",
    ]


@view.register
def _(result: Undone) -> list[Block]:
    if result.recalled:
        text = f"Batch {result.batch} is undone: {result.recalled} is no longer handed out."
        meaning = "Its objects can be drawn again, and its sheets will be refused."
        return [Paragraph(text, "answer"), Paragraph(meaning)]
    withdrawn = sum(effect.withdrawn for effect in result.effects)
    altered = sum(effect.altered for effect in result.effects)
    said = [f"Batch {result.batch} is undone."]
    if withdrawn:
        said.append(f"{count(withdrawn, 'label no longer counts', 'labels no longer count')}.")
    if altered:
        said.append(f"For {count(altered, 'label')}, another version now stands.")
    if result.effects and not (withdrawn or altered):
        said.append("No label changes: other batches hold the same ones.")
    if result.rulings:
        said.append(f"{count(result.rulings, 'ruling')} from its files went with it.")
    notes = [
        f"Round {old} is now {new}, as a later batch asked."
        for old, new in result.renamed_rounds.items()
    ]
    if result.emptied_rounds:
        notes.append(f"No labels are left in {listed(result.emptied_rounds)}.")
    if result.aliases:
        notes.append(f"These aliases went with it: {listed(result.aliases)}.")
    rows = [
        [
            cut(e.round_name, 30),
            cut(e.question, 30),
            *(f"{n:,}" for n in (e.withdrawn, e.altered, e.remaining)),
        ]
        for e in result.effects
    ]
    headers = ["round", "question", "withdrawn", "altered", "remaining"]
    return [
        Paragraph(" ".join(said), "answer"),
        *([Table(headers, rows, "wwrrr")] if rows else []),
        Paragraph(" ".join([*notes, "Nothing was deleted, and rulings by decide stay."])),
        *shift_blocks(result.shifts),
        Next("rounds"),
    ]

"""What was loaded, and withdrawing a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annolab.errors import InputError
from annolab.model import clock
from annolab.model.columns import MISSING, Column
from annolab.model.joins import find_rows, pick
from annolab.model.result import Result, json_key, plain
from annolab.model.study import RoundLabels
from annolab.store.batches import StoredBatch, read_batches, undo_batch
from annolab.store.study import StoredStudy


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
                "batch": one.batch,
                "at": plain(one.at),
                "undone": one.undone,
                "files": "; ".join(file["name"] for file in one.files),
                "rounds": "; ".join(one.receipt["rounds"]),
                **{name: one.receipt[name] for name in ("added", "changed", "unchanged", "late")},
            }
            for one in self.batches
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

    def rows(self) -> list[dict[str, Any]]:
        return list(map(plain, self.effects))


def list_batches(study: StoredStudy) -> BatchList:
    """List the batches, undone ones too."""
    return BatchList(batches=tuple(map(_batch, read_batches(study.connection))))


def undo(study: StoredStudy, batch_id: int) -> Undone:
    """Withdraw a batch. A label that another live batch holds still stands."""
    batch = next((one for one in read_batches(study.connection) if one.id == batch_id), None)
    if batch is None:
        raise InputError(f"There is no batch {batch_id}.", "To list them: annolab batches")
    if batch.undone_at:
        raise InputError(
            f"Batch {batch_id} is already undone.", "To bring it back, ingest it again."
        )
    keys = [
        (rq.round_name, rq.question)
        for rq in study.catalogue.by_id.values()
        if batch_id in rq.batches
    ]
    rounds = [one.name for one in study.rounds()]
    undo_batch(study.connection, batch_id)
    # Both sides are read under today's names, which the batch's own aliases may have changed.
    study.roster = StoredStudy(study.connection).roster
    before = [study.labels(*key) for key in keys]
    study.catalogue.reload()
    remaining = {one.name for one in study.rounds()}
    return Undone(
        batch=batch_id,
        effects=tuple(
            _effect(key, old, study.labels(*key)) for key, old in zip(keys, before, strict=True)
        ),
        emptied_rounds=tuple(name for name in rounds if name not in remaining),
        aliases=tuple(map(str, batch.options.get("alias", ()))),
    )


def _batch(stored: StoredBatch) -> Batch:
    return Batch(
        batch=stored.id,
        at=clock.to_datetime(stored.created_at),
        undone=bool(stored.undone_at),
        files=stored.files,
        options=stored.options,
        receipt=stored.receipt,
    )


def _effect(key: tuple[str, str], old: RoundLabels, new: RoundLabels) -> Effect:
    rows = find_rows([new.objects, new.reviewers], [old.objects, old.reviewers])
    altered = rows == MISSING
    for was, now in ((old.blind, new.blind), (old.revised, new.revised)):
        both = Column.concat([Column(pick(was, rows), old.answers), Column(now, new.answers)])
        altered |= both.codes[: len(rows)] != both.codes[len(rows) :]
    return Effect(
        round_name=key[0],
        question=key[1],
        withdrawn=len(old.objects) - int((rows != MISSING).sum()),
        altered=int(altered.sum()),
        remaining=len(new.objects),
    )

"""Loading what has changed on a server."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, Unpack

from annolab.core.answers import Answer
from annolab.core.errors import UsageError
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.options.recording import IntakeOptions
from annolab.core.settings import SETTINGS_FILE
from annolab.core.study import rounds_by_name
from annolab.core.table import TEXT_OF, SourceFile
from annolab.core.text import fold
from annolab.features.loading.api import PullKeywords, store_labels
from annolab.features.server.address import chosen_server
from annolab.ingest.parsed import Parsed
from annolab.ingest.raw import RawTable
from annolab.ingest.record.receipt import MOST_LISTED, Receipt
from annolab.ingest.record.tasks import record_absences, record_skipped_tasks
from annolab.render.blocks import Block, Next, Paragraph, view
from annolab.render.result import Result
from annolab.render.words import count
from annolab.store.batches import add_batch, live_batches, next_batch_id
from annolab.store.rounds import Catalogue
from annolab.store.study import StoredStudy
from annolab.store.syncs import add_mark, read_mark, source_key
from annolab.tools.servers import Changes, connect
from annolab.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Synced(Result):
    """What a sync found. The counts are those of its receipts together."""

    source: str
    tasks_read: int
    added: int
    changed: int
    late: int
    deleted: int  # annotations
    deleted_tasks: int  # whose labels still count
    receipts: tuple[Receipt, ...]  # one for each round with news, and one for deletions
    dry_run: bool

    def rows(self) -> list[dict[str, Any]]:
        return [row for receipt in self.receipts for row in receipt.rows()]


class _NothingNewError(Exception):
    """Rolls back a batch that would hold only what is stored."""


def sync(
    workspace: Workspace,
    *,
    url: str | None = None,
    project: int | None = None,
    round: str | None = None,
    full: bool = False,
    timeout: float = 60,
    allow_http: bool = False,
    **options: Unpack[PullKeywords],
) -> Synced:
    """Load what has changed in the project that `annolab.toml` names; with `full`, all of it.

    A task that was pushed goes to its own round, and a new one that was not goes to `round`.
    The other keywords are those of `pull_label_studio`.
    """
    settings = chosen_server(workspace, url, project, allow_http=allow_http)
    given = {
        "round": round or settings.round,
        "profile": options.get("profile") or settings.profile,
    }
    intake, rest = IntakeOptions.split({**options, **given})
    reading = ReadOptions.of(rest, workspace.settings)
    # Neither says which tasks or answers are read.
    way = replace(reading, round=None, alias=()).to_dict()
    with closing(connect(settings, timeout)) as server:
        mark, catalogue = None, None
        if workspace.database.exists():
            with workspace.reading() as study:
                mark = read_mark(study.connection, source_key(study.connection, server.name, way))
                catalogue = study.catalogue
        unmarked = _unmarked(catalogue, reading.round)
        renames = bool(options.get("alias"))
        full = full or intake.correction or renames or not mark  # these reach stored labels too
        changes = server.changes(mark, reading, unmarked, full=full)
        if not full and _has_first_marks(changes, unmarked):
            changes = server.changes(mark, reading, unmarked, full=True)
    if None in changes.loads and not (reading.round or reading.round_column):
        raise UsageError(
            "Some labelled tasks were not pushed by annolab, and so carry no round.",
            f"Give --round NAME, or put round under [server] in {SETTINGS_FILE}.",
        )
    receipts = []
    for name, (raw, origin) in changes.loads.items():
        with suppress(_NothingNewError):
            # A first batch shows which rounds are this project's, and an alias needs a batch.
            check = _require_news if mark and not renames else lambda receipt: None
            receipts.append(_load(workspace, catalogue, name, raw, origin, reading, intake, check))
    if workspace.database.exists() and (changes.annotations or changes.mark != mark):
        with workspace.database.writing(dry_run=intake.dry_run) as connection:
            receipts += _deletions(
                StoredStudy(connection), server.name, settings.tool, changes, intake
            )
            add_mark(connection, source_key(connection, server.name, way), changes.mark)
    return Synced(
        source=server.name,
        tasks_read=len(changes.annotations),
        added=sum(receipt.added for receipt in receipts),
        changed=sum(receipt.changed for receipt in receipts),
        late=sum(receipt.late for receipt in receipts),
        deleted=sum(receipt.deleted for receipt in receipts),
        deleted_tasks=changes.deleted_tasks,
        receipts=tuple(receipts),
        dry_run=intake.dry_run,
    )


def _unmarked(
    catalogue: Catalogue | None, default: str | None
) -> Callable[[str | None], Mapping[str, Answer]]:
    """Say which of a round's questions ask for marks: a few tasks may well have none."""

    def of_round(name: str | None) -> dict[str, Answer]:
        if catalogue is None:
            return {}
        round_ = rounds_by_name(catalogue.begun).get(fold(name or default or ""))
        types = {question: info.type for question, info in catalogue.questions.items()}
        if round_ and round_.codebook:
            types = {question.name: question.type for question in round_.codebook.questions}
        kinds = {question: kind_of(type_) for question, type_ in types.items()}
        return {
            q: kind.empty
            for q, kind in kinds.items()
            if not kind.fits_cell and kind.empty is not None
        }

    return of_round


def _has_first_marks(
    changes: Changes, unmarked: Callable[[str | None], Mapping[str, Answer]]
) -> bool:
    """Spot a new question that asks for marks, on which earlier tasks said "nothing marked"."""
    return any(
        not kind_of(type_).fits_cell and fold(question) not in map(fold, unmarked(name))
        for name, (raw, _) in changes.loads.items()
        for question, type_ in raw.types.items()
    )


def _load(
    workspace: Workspace,
    catalogue: Catalogue | None,
    name: str | None,
    raw: RawTable,
    origin: SourceFile,
    reading: ReadOptions,
    intake: IntakeOptions,
    check: Callable[[Receipt], None],
) -> Receipt:
    """Store the tasks that carry one round's name, or none."""
    if name:
        reading = replace(reading, round=None, round_column=None, object_column=())
        round_ = catalogue and rounds_by_name(catalogue.begun).get(fold(name))
        is_drawn = bool(catalogue and round_ and round_.name in catalogue.handed_out)
    raw = Parsed.of_export(replace(raw, whole_tasks=frozenset()), reading).raw
    if name and is_drawn:
        # The store has the objects as they were drawn, and knows that any repeat is meant.
        fields = {key: cells for key, cells in raw.fields.items() if key.startswith(TEXT_OF)}
        raw, intake = replace(raw, texts=None, fields=fields), replace(intake, repeat=True)
    receipt = store_labels(workspace, Parsed(raw, (origin,)), reading, intake, check)
    return replace(receipt, absent=0, is_partial=True)  # the other tasks were not read


def _require_news(receipt: Receipt) -> None:
    if not (
        receipt.added
        or receipt.changed
        or receipt.late
        or receipt.rulings
        or receipt.corrected
        or receipt.shifts
    ):
        raise _NothingNewError


def _deletions(
    study: StoredStudy, source: str, tool: str, changes: Changes, intake: IntakeOptions
) -> list[Receipt]:
    """Record as a batch the annotations that are gone, in the rounds that this project filled."""
    connection, batch = study.connection, next_batch_id(study.connection)
    name = study.scrubber.file_name(source)
    own = {b.id for b in live_batches(connection) if any(f["name"] == name for f in b.files)}
    asking = (rq for rq in study.catalogue.by_id.values() if own.intersection(rq.batches))
    rounds = dict.fromkeys(rq.round_name for rq in asking)
    for raw, _ in changes.loads.values():  # a skip alone makes no batch
        record_skipped_tasks(study, rounds, raw.declined)
    gone = record_absences(study, rounds, changes.annotations, batch)
    if not gone:
        return []
    receipt = Receipt(
        batch=None if intake.dry_run else batch,
        format=tool,
        files=(name,),
        rounds=tuple(dict.fromkeys(deletion.round_name for deletion in gone)),
        deleted=len(gone),
        dry_run=intake.dry_run,
    )
    add_batch(
        connection, files=[{"name": name, "sha256": ""}], options={}, receipt=receipt.to_dict()
    )
    return [replace(receipt, deletions=tuple(gone[:MOST_LISTED]))]


@view.register
def _(result: Synced) -> list[Block]:
    blocks: list[Block] = [
        b for receipt in result.receipts for b in view(receipt) if not isinstance(b, Next)
    ]
    if result.deleted_tasks:
        gone = count(result.deleted_tasks, "task was", "tasks were")
        blocks.append(
            Paragraph(f"{gone} deleted from the project. Stored labels still count.", "warning")
        )
    if not blocks:
        return [Paragraph(f"Nothing is new at {result.source}.", "answer")]
    rounds = [name for receipt in result.receipts for name in receipt.rounds]
    return [*blocks, Next("agreement", rounds[-1])] if rounds and not result.dry_run else blocks

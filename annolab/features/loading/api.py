"""Loading labels from files or a server, and taking a load back."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from annolab.core.errors import InputError
from annolab.core.known import Known
from annolab.core.options.reading import FieldKeywords, ReadingKeywords, ReadOptions
from annolab.core.options.recording import IntakeKeywords, IntakeOptions
from annolab.core.settings import ServerSettings
from annolab.features.codebooks.versions import check_fit
from annolab.ingest.parsed import Parsed
from annolab.ingest.parsing import files_of, parse_files, parse_frame
from annolab.ingest.record.batches import BatchList, Undone, list_batches, withdraw_batch
from annolab.ingest.record.erased_input import scrub_input
from annolab.ingest.record.receipt import Receipt
from annolab.ingest.record.recording import Recording, clean_for_store
from annolab.ingest.record.returned import Returned, read_returned
from annolab.ingest.stamped import LABELS, RULINGS, purpose_of
from annolab.render.files import FilePath
from annolab.store.batches import next_batch_id
from annolab.store.codebooks import find_codebook
from annolab.store.database import IN_MEMORY, Database
from annolab.store.study import StoredStudy
from annolab.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd


class IngestKeywords(IntakeKeywords, ReadingKeywords):
    """The keywords for reading files and for storing their labels."""


class PullKeywords(IntakeKeywords, FieldKeywords):
    """The keywords for reading a server's tasks and for storing their labels."""


def ingest(
    project: Workspace,
    *sources: "FilePath | Iterable[FilePath] | pd.DataFrame",
    round: str | None = None,
    **options: Unpack[IngestKeywords],
) -> Receipt:
    """Load files, folders or one frame, creating the store if there is none."""

    intake, rest = IntakeOptions.split({**options, "round": round})
    reading = replace(ReadOptions.of(rest, project.settings), blanks_matter=intake.correction)
    if project.database.exists():
        with project.reading() as study:
            reading = _with_questions(reading, study, intake)
    files = files_of(sources, reading)
    if files is None:
        return store_labels(project, parse_frame(sources[0], reading), reading, intake)
    purpose = purpose_of(files, reading)
    if purpose == RULINGS:
        from annolab.features.meeting.sheet import ingest_meeting  # loads the analyses

        return ingest_meeting(project, files, reading, intake)
    if purpose == LABELS:
        with project.reading() as study:
            parsed = read_returned(study, files, reading, intake.new_reviewer)
        # The sheets know their round, and the store that any object which it has again is meant.
        return store_labels(
            project, parsed, replace(reading, round=None), replace(intake, repeat=True)
        )
    return store_labels(project, parse_files(files, reading), reading, intake)


def _with_questions(reading: ReadOptions, study: StoredStudy, intake: IntakeOptions) -> ReadOptions:
    """Tell the reader what the round will ask, so that the questions can find their columns."""
    catalogue = study.catalogue
    book = None
    if reading.round in catalogue.by_name:
        book = catalogue.by_name[reading.round].codebook
    elif catalogue.codebooks:
        book = find_codebook(catalogue.codebooks, intake.codebook).codebook
    return replace(reading, codebook=book, stored_questions=tuple(catalogue.questions))


def batches(project: Workspace) -> BatchList:
    """List the batches: what each ingest loaded."""
    with project.reading() as study:
        return list_batches(study)


def undo(project: Workspace, batch: int, *, correction: bool = False) -> Undone:
    """Withdraw one batch, with the rulings and texts that came only in its files.

    If later batches changed its labels, `correction` must say that they mend mistakes.
    """
    with project.writing() as study:
        return withdraw_batch(study, int(batch), correction=correction)


def store_labels(
    project: Workspace,
    parsed: Parsed,
    reading: ReadOptions,
    options: IntakeOptions,
    check: Callable[[Receipt], None] = lambda receipt: None,
) -> Receipt:
    """Store what was parsed as one batch, unless `check` raises an error on seeing its receipt."""
    database, table = project.database, None
    if is_new := not database.exists():
        # Whatever an empty store would refuse is refused before one is created.
        table = clean_for_store(parsed, reading, options, Known())
        _check_for_empty_store(options)
        database = Database(IN_MEMORY) if options.dry_run else database
    rows = len(parsed.raw)
    with database.writing(create=True, dry_run=options.dry_run, rows=rows) as connection:
        study = StoredStudy(connection)
        noted = parsed.noted if isinstance(parsed, Returned) else {}
        if isinstance(parsed, Returned):
            parsed.record_skips(study, next_batch_id(connection))
        if study.scrubber:
            parsed, reading, options = scrub_input(parsed, reading, options, study.scrubber)
        if study.scrubber or study.reviewers() or study.codebooks():
            is_new, table = False, None
        receipt = Recording(study, parsed, reading, options, table).record(noted)
        for round_ in study.rounds() if parsed.raw.setup else ():
            if round_.codebook and round_.name in receipt.rounds:
                check_fit(study, round_, round_.codebook)
        check(receipt)
    return replace(receipt, created_store=database.name if is_new and not options.dry_run else None)


def _check_for_empty_store(options: IntakeOptions) -> None:
    if options.codebook:
        find_codebook([], options.codebook)
    if options.correction:
        raise InputError("There are no labels to correct yet.", "Leave --correction out.")


def pull_label_studio(
    workspace: Workspace,
    url: str,
    project: int,
    *,
    round: str | None = None,
    timeout: float = 60,
    allow_http: bool = False,
    **options: Unpack[PullKeywords],
) -> Receipt:
    """Load a Label Studio project, with the token in `LABEL_STUDIO_API_KEY`.

    `timeout` is the seconds allowed for each request. Plain HTTP is only for this machine,
    unless `allow_http`. The other keywords are those of `ingest`.
    """
    from annolab.tools.label_studio.server import fetch_project  # loads httpx

    intake, rest = IntakeOptions.split({**options, "round": round})
    reading = ReadOptions.of(rest, workspace.settings)
    settings = ServerSettings(url=url, project=project, allow_http=allow_http)
    raw, origin = fetch_project(settings, reading, timeout)
    return store_labels(workspace, Parsed.of_export(raw, reading, origin), reading, intake)

"""Loading labels into a project, and taking a load back."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annolab.api.base import ProjectBase
from annolab.api.codebooks import check_fit
from annolab.errors import InputError
from annolab.intake.batches import BatchList, Undone, list_batches, undo
from annolab.intake.receipt import Receipt
from annolab.model.known import Known
from annolab.options.intake import IntakeOptions
from annolab.options.reading import ReadOptions
from annolab.output.writing import FilePath
from annolab.preload import expect
from annolab.store.address import IN_MEMORY
from annolab.store.codebooks import find_codebook
from annolab.store.database import Database
from annolab.store.study import StoredStudy

if TYPE_CHECKING:
    import pandas as pd

    from annolab.ingest import Parsed


class Loading(ProjectBase):
    """An ingest is one transaction: it stores a whole batch, or nothing."""

    def ingest(
        self, *sources: "FilePath | Iterable[FilePath] | pd.DataFrame", **options: Any
    ) -> Receipt:
        """Load files, folders or one frame, creating the store if there is none.

        The keywords are the command's options: `round="week-1"`, `wide="rater*"`, `dry_run=True`.
        """
        from annolab.api.sources import parse_sources

        intake = IntakeOptions.take(options)
        reading = replace(ReadOptions.of(options, self.settings), blanks_matter=intake.correction)
        if not self._database.exists():
            expect("alembic.command")
        return self._ingest(parse_sources(sources, reading), reading, intake)

    def batches(self) -> BatchList:
        """List what was loaded."""
        with self._study() as study:
            return list_batches(study)

    def undo(self, batch: int, *, correction: bool = False) -> Undone:
        """Withdraw one batch, with the rulings and texts that came only in its files.

        If later batches changed its labels, `correction` must say that they mend mistakes.
        """
        with self._changing() as study:
            return undo(study, int(batch), correction=correction)

    def _ingest(self, parsed: "Parsed", reading: ReadOptions, options: IntakeOptions) -> Receipt:
        from annolab.intake.erased_input import scrub_input
        from annolab.intake.recording import Recording, clean_for_store

        database, table = self._database, None
        if is_new := not database.exists():
            # Whatever an empty store would refuse is refused before one is created.
            table = clean_for_store(parsed, reading, options, Known())
            _check_for_empty_store(options)
            database = Database(IN_MEMORY) if options.dry_run else database
        rows = len(parsed.raw)
        with database.writing(create=True, dry_run=options.dry_run, rows=rows) as connection:
            study = StoredStudy(connection)
            if study.scrubber:
                parsed, reading, options = scrub_input(parsed, reading, options, study.scrubber)
            if study.scrubber or study.reviewers() or study.codebooks():
                is_new, table = False, None
            receipt = Recording(study, parsed, reading, options, table).record()
            for one in study.rounds() if parsed.raw.setup else ():
                if one.codebook and one.name in receipt.rounds:
                    check_fit(study, one, one.codebook)
        return replace(
            receipt, created_store=database.name if is_new and not options.dry_run else None
        )


def _check_for_empty_store(options: IntakeOptions) -> None:
    if options.codebook:
        find_codebook([], options.codebook)
    if options.correction:
        raise InputError("There are no labels to correct yet.", "Leave --correction out.")

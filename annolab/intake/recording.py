"""One ingest, from a clean table to a stored batch and its receipt."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from annolab.errors import InputError, UsageError
from annolab.intake.copies import check_copies
from annolab.intake.cumulative import keep_in_their_rounds
from annolab.intake.ledger import Ledger
from annolab.intake.newcomers import check_reviewers
from annolab.intake.numbered_rows import check_numbered_rows
from annolab.intake.objects import place_objects
from annolab.intake.parts import Part, record_part
from annolab.intake.receipt import Receipt, count_text_matches, receipt_of
from annolab.intake.restoring import Restoring
from annolab.intake.scales import check_scale
from annolab.intake.sheet_rulings import record_rulings
from annolab.intake.spans import check_stored_texts
from annolab.intake.tally import Tally
from annolab.intake.unmeasured import record_unmeasured
from annolab.model.columns import Column
from annolab.model.known import Known
from annolab.model.table import Labels, LabelTable
from annolab.model.text import fold, quoted
from annolab.options.intake import IntakeOptions
from annolab.options.reading import ReadOptions
from annolab.store.batches import add_batch, next_batch_id, read_batches
from annolab.store.codebooks import StoredCodebook, find_codebook
from annolab.store.study import StoredStudy
from annolab.store.unmeasured import add_round_total


def known_to(study: StoredStudy, options: IntakeOptions) -> Known:
    """Say what the store knows, for the cleaning of new labels."""
    catalogue = study.catalogue
    book = _codebook_for_new_rounds(study, options)
    return Known(
        rounds=catalogue.rounds,
        codebook=book.codebook if book else None,
        questions=catalogue.questions,
        categories={question: list(used) for question, used in catalogue.categories.items()},
        reviewer=study.roster.present_name,
        models=frozenset(person.name for person in study.reviewers() if person.is_model),
    )


def _codebook_for_new_rounds(study: StoredStudy, options: IntakeOptions) -> StoredCodebook | None:
    versions = study.catalogue.codebooks
    return find_codebook(versions, options.codebook) if versions or options.codebook else None


class Recording:
    """Checks and writes as it goes: the caller's transaction makes it all or nothing."""

    def __init__(
        self,
        study: StoredStudy,
        table: LabelTable,
        reading: ReadOptions,
        options: IntakeOptions,
        restoring: Restoring | None = None,
    ) -> None:
        if restoring:
            # The export says which labels were blind, and its reviewers were told apart already.
            everyone = tuple(table.labels.reviewers.values)
            options = replace(options, blind=not options.late, new_reviewer=everyone)
        self._study, self._table = study, table
        self._reading, self._options, self._restoring = reading, options, restoring
        self._batch = next_batch_id(study.connection)
        self._loaded = [b for b in read_batches(study.connection) if not b.undone_at]

    def record(self) -> Receipt:
        """Store the batch."""
        study, table, options = self._study, self._table, self._options
        self._open_rounds()
        tally, ruled = self._record_labels()
        study.catalogue.reload()
        tally.check(self._reading.limits)
        if self._restoring:  # what its reader marks as superseded are changed and late labels
            table = replace(table, labels=replace(table.labels, superseded=None))
        receipt = replace(
            tally.amend(receipt_of(table)),
            batch=None if options.dry_run else self._batch,
            dry_run=options.dry_run,
            rulings=ruled,
            matched_by_text=count_text_matches(study, table),
        )
        add_batch(
            study.connection,
            files=[asdict(file) for file in table.reading.files],
            options={**self._reading.to_dict(), **options.to_dict()},
            receipt=replace(receipt, changes=()).to_dict(),
        )
        return receipt

    def _record_labels(self) -> tuple[Tally, int]:
        """Return what became of the labels, and how many rulings came with them."""
        study, table, options = self._study, self._table, self._options
        ledger, tally = Ledger(study, table.labels.answers.values), Tally(study)
        reviewers, newcomers = self._enrol()
        placed = place_objects(ledger, table, self._batch, update_text=options.update_text)
        labels = replace(table.labels, objects=placed.labels, reviewers=reviewers)
        check_numbered_rows(ledger, table, labels, repeat=options.repeat)
        check_copies(ledger, labels, repeat=options.repeat)
        if placed.any_known:
            labels = self._against_known_objects(ledger, labels, newcomers)
        check_scale(ledger, table, labels, correcting=options.correction)
        for (round_name, question), some in labels.parts():
            for number, part in enumerate(self._parts(round_name, question, some)):
                if number:
                    ledger.refresh()
                record_part(ledger, part, self._batch, options, tally)
        record_unmeasured(study, labels, self._batch)
        for name, total in table.unmeasured_totals.items():
            add_round_total(study.connection, self._batch, study.catalogue.round_id(name), total)
        return tally, record_rulings(study, table.rulings, placed.rulings, self._batch)

    def _against_known_objects(
        self, ledger: Ledger, labels: Labels, newcomers: list[str]
    ) -> Labels:
        """Check labels on objects that the store has met, and give each its round."""
        table = self._table
        check_stored_texts(self._study, table, labels.objects)
        names = {file["name"] for batch in self._loaded for file in batch.files}
        same_name = any(file.name in names for file in table.reading.files)
        check_reviewers(ledger, labels, newcomers, reloaded=same_name)
        by_file = "{round}" in (self._reading.name_pattern or "")
        if table.rounds_in_files and not (by_file and len(labels.rounds.values) == 1):
            return labels
        return keep_in_their_rounds(ledger, labels, self._options)

    def _open_rounds(self) -> None:
        catalogue, names = self._study.catalogue, self._table.labels.rounds.values
        book = _codebook_for_new_rounds(self._study, self._options)
        filled = {one.name: one for one in catalogue.rounds if one.name in names}
        for one in filled.values():
            if self._options.codebook and book and one.codebook != book.codebook:
                raise UsageError(
                    f'Round "{one.name}" exists, and --codebook is for new rounds.',
                    "To change its codebook: annolab codebook add FILE --round NAME",
                )
        if self._options.correction and not filled:
            raise InputError(
                f"Round {quoted(names)} has no labels to correct.",
                "Name the round that holds the mistakes, or leave --correction out.",
            )
        catalogue.open_rounds(names, book.id if book else None)
        if self._restoring:
            for name in names:
                self._restoring.set_up(self._study, name)

    def _enrol(self) -> tuple[Column[str], list[str]]:
        """Return the labels' reviewers as the roster codes them, and those who are new."""
        roster, reviewers = self._study.roster, self._table.labels.reviewers
        roster.add_aliases(self._reading.alias, self._batch)
        before = {
            roster.find(name) for batch in self._loaded for name in batch.receipt["reviewers"]
        }
        vouched = set(map(fold, self._options.new_reviewer))
        people = roster.enrol(reviewers.values)
        roster.mark_models(people[[n in self._table.models for n in reviewers.values]], self._batch)
        names = [person.name for person in roster.people]
        new = [
            names[p] for p in people.tolist() if p not in before and fold(names[p]) not in vouched
        ]
        return Column(people[reviewers.codes], names), new

    def _parts(self, round_name: str, question: str, labels: Labels) -> Iterable[Part]:
        named = round_name in self._table.labels.rounds.values
        info = self._table.questions[question]
        part = Part(
            round_name=round_name,
            question=question,
            labels=labels,
            info=info if named else replace(info, categories=None),
            named=named,
            reloaded=self._reloaded(round_name, question),
            correcting=self._options.correction and named,
            selected=bool(self._reading.where),
        )
        declared = bool(self._reading.categories or self._reading.type)
        return self._restoring.in_order(part, declared=declared) if self._restoring else [part]

    def _reloaded(self, round_name: str, question: str) -> bool:
        """Say whether these very files were loaded there before."""
        rq, files = self._study.catalogue.find(round_name, question), self._table.reading.files
        loaded = {f["sha256"] for b in self._loaded if rq and b.id in rq.batches for f in b.files}
        return bool(files) and all(file.sha256 in loaded for file in files)

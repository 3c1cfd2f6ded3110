"""One ingest, from a clean table to a stored batch and its receipt."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError, UsageError
from annolab.core.known import Arrivals, Known, Routes
from annolab.core.options.reading import ReadOptions
from annolab.core.options.recording import IntakeOptions
from annolab.core.table import Labels, LabelTable
from annolab.core.text import fold, quoted
from annolab.ingest.cleaning import clean
from annolab.ingest.parsed import Parsed
from annolab.ingest.record.answer_checks import (
    check_scale,
    check_stored_settings,
    check_stored_texts,
)
from annolab.ingest.record.copies import LEAVE_OUT_OLD, check_copies, check_numbered_rows
from annolab.ingest.record.counts import BatchCounts
from annolab.ingest.record.duplicate_reviewers import check_table
from annolab.ingest.record.edits import moved_edits_error
from annolab.ingest.record.erased_input import scrub_objects, scrub_record
from annolab.ingest.record.label_cache import LabelCache
from annolab.ingest.record.objects import place_objects
from annolab.ingest.record.parts import Part, record_part, split_revisions
from annolab.ingest.record.receipt import (
    MOST_LISTED,
    Receipt,
    contrary_in,
    count_text_matches,
    receipt_of,
)
from annolab.ingest.record.restarted_ids import RoundAnswers, check_restarts
from annolab.ingest.record.restoring import begin_restoring
from annolab.ingest.record.reviewers import apply_aliases, check_reviewers
from annolab.ingest.record.routing import Router
from annolab.ingest.record.sheet_rulings import record_rulings
from annolab.ingest.record.shifts import Shift, measure, shifts_since
from annolab.ingest.record.tasks import (
    record_deletions,
    record_skipped_tasks,
    record_tasks,
    record_unmeasured,
    restore_deletions,
)
from annolab.store.annotations import add_round_total
from annolab.store.batches import add_batch, live_batches, next_batch_id
from annolab.store.codebooks import StoredCodebook, find_codebook
from annolab.store.study import StoredStudy


def clean_for_store(
    parsed: Parsed, reading: ReadOptions, options: IntakeOptions, known: Known
) -> LabelTable:
    """Clean what some files hold, and refuse what no store would take."""
    if options.new_only and reading.ids_per_round:
        raise UsageError(
            "--new-only and --ids-per-round cannot be combined: old rows are known by their ids.",
            f"If an id means one object in all rounds, leave out --ids-per-round. {LEAVE_OUT_OLD}",
        )
    table = clean(parsed, reading, known)
    if not (reading.round or table.rounds_in_files):
        raise UsageError(
            "These labels need a round.", "Give --round NAME, or --round-column if a column has it."
        )
    stored = [
        name for name in table.labels.reviewers.values if known.reviewer(name) or parsed.raw.setup
    ]
    check_table(table, [*options.new_reviewer, *stored])
    if not (known.rounds or options.repeat or options.new_only or parsed.raw.setup):
        check_restarts(table, table.labels, table.human_rows())
    return table


def _codebook_for_new_rounds(study: StoredStudy, options: IntakeOptions) -> StoredCodebook | None:
    versions = study.catalogue.codebooks
    return find_codebook(versions, options.codebook) if versions or options.codebook else None


class Recording:
    """Records one batch. It checks as it writes, so the caller's transaction must cover it all."""

    def __init__(
        self,
        study: StoredStudy,
        parsed: Parsed,
        reading: ReadOptions,
        options: IntakeOptions,
        table: LabelTable | None = None,
    ) -> None:
        """Clean the parsed files, unless an empty store lets the caller's clean `table` serve."""
        self._study, self._reading, self._options = study, reading, options
        self._before = study.snapshot()
        self._batch = next_batch_id(study.connection)
        self._loaded = live_batches(study.connection)
        self._files = frozenset(file.sha256 for file in parsed.files)
        self._cache = LabelCache(study)
        self._declined = parsed.raw.declined
        self._router = Router(self._cache, options, reading.map)
        self._moves_all = apply_aliases(study, reading.alias, self._batch)
        book = _codebook_for_new_rounds(study, options)
        self._restoring = None
        if setup := parsed.raw.setup:
            self._restoring = begin_restoring(study, setup, with_codebooks=not options.codebook)
            if self._restoring.with_codebooks:  # each new round keeps the one that it had
                book = None
        try:
            self._table = table or clean_for_store(parsed, reading, options, self._known(book))
        except InputError as error:  # old labels taken for new ones may be all that is wrong
            raise self._router.question or error from None
        if study.scrubber:
            self._table = scrub_objects(self._table, study.scrubber)
        if self._restoring:
            # The export says which labels were blind, and its reviewers were told apart already.
            everyone = tuple(self._table.labels.reviewers.values)
            self._options = replace(options, blind=not options.late, new_reviewer=everyone)

    def _known(self, book: StoredCodebook | None) -> Known:
        study, catalogue = self._study, self._study.catalogue
        return Known(
            rounds=catalogue.begun,
            codebook=book.codebook if book else None,
            codebooks=study.codebooks(),
            questions=catalogue.questions,
            categories={question: list(used) for question, used in catalogue.categories.items()},
            reviewer=study.roster.present_name,
            models=frozenset(person.name for person in study.reviewers() if person.is_model),
            images=self._cache.images,
            route=self._route if catalogue.rounds else None,
        )

    def _route(self, arrivals: Arrivals) -> Routes:
        """Find the rows' rounds, by their ids as they read after any erasure."""
        if scrubber := self._study.scrubber:
            arrivals = replace(arrivals, names=list(map(scrubber.object_id, arrivals.names)))
        return self._router(arrivals)

    def record(self, noted: Mapping[str, object]) -> Receipt:
        """Store the batch, with what is `noted` among its options."""
        study, table, options, cache = self._study, self._table, self._options, self._cache
        self._open_rounds()
        cache.expect(table.labels.answers.values)
        reviewers, newcomers = self._enrol()
        placed = place_objects(cache, table, self._batch, update_text=options.update_text)
        labels = replace(table.labels, objects=placed.labels, reviewers=reviewers)
        self._check(labels, newcomers if placed.any_known else None)
        deletions = record_deletions(cache, labels, table.reading.whole_tasks, self._batch)
        counts = self._record_labels(labels)
        rulings = record_rulings(study, table.rulings, placed.rulings, self._batch, self._reloaded)
        study.catalogue.reload()
        counts.check(self._reading.limits)
        if self._restoring:  # what its reader marks as superseded are changed and late labels
            table = replace(table, labels=replace(table.labels, superseded=None, revisions=None))
        receipt = replace(
            counts.amend(receipt_of(table)),
            batch=None if options.dry_run else self._batch,
            dry_run=options.dry_run,
            rulings=rulings,
            matched_by_text=count_text_matches(study, table),
            contrary=contrary_in(study, table),
            taken_as_repeats=dict(self._router.repeats),
            deleted=len(deletions),
            deletions=tuple(deletions[:MOST_LISTED]),
            shifts=self._shifts(counts),
        )
        restored = self._restoring.options(study) if self._restoring else {}
        record = {
            "files": [asdict(file) for file in table.reading.files],
            "options": {**self._reading.to_dict(), **options.to_dict(), **restored, **noted},
            "receipt": replace(receipt, changes=(), deletions=(), contrary=()).to_dict(),
        }
        add_batch(study.connection, **scrub_record(record, study.scrubber))
        return receipt

    def _check(self, labels: Labels, newcomers: list[str] | None) -> None:
        """Run every check of the batch. `newcomers` is `None` if all the objects are new."""
        cache, table, options = self._cache, self._table, self._options
        asked = table.named_rounds or [self._reading.round or ""]
        unfilled = options.correction and not any(map(self._before.catalogue.ever_filled, asked))
        if unfilled and not moved_edits_error(cache, labels, self._files):
            raise InputError(
                f"Round {quoted(asked)} has no labels to correct.",
                "Name the round that holds the mistakes, or leave --correction out.",
            )
        check_numbered_rows(cache, table, labels, repeat=options.repeat)
        check_copies(cache, labels, repeat=options.repeat, scoped=self._reading.ids_per_round)
        if newcomers is not None:
            check_stored_texts(self._study, table, labels.objects)
            names = {file["name"] for batch in self._loaded for file in batch.files}
            same_name = any(file.name in names for file in table.reading.files)
            check_reviewers(cache, labels, newcomers, reloaded=same_name)
        if self._before.rounds() and not (options.repeat or options.new_only or self._restoring):
            check_restarts(table, labels, table.human_rows(), self._blind_labels)
        if self._router.question:
            raise self._router.question
        answered = options.correction or options.repeat or self._restoring
        if not answered and (question := moved_edits_error(cache, labels, self._files)):
            raise question
        check_scale(cache, table, labels, correcting=options.correction)
        check_stored_settings(cache, table, labels, correcting=options.correction)

    def _blind_labels(self, question: str) -> Iterator[RoundAnswers]:
        for rq in self._cache.asking(question):
            labels = self._cache.stored(rq).history.current()
            rows = self._study.roster.humans[labels.reviewers] & (labels.blind != MISSING)
            yield rq.round_name, labels.objects[rows], labels.blind[rows]

    def _record_labels(self, labels: Labels) -> BatchCounts:
        study, cache, counts = self._study, self._cache, BatchCounts(self._study)
        for (round_name, question), some in labels.parts():
            for number, part in enumerate(self._parts(round_name, question, some)):
                if number:
                    cache.refresh()
                record_part(cache, part, self._batch, self._options, counts)
        restore_deletions(cache, labels, self._batch)
        record_tasks(cache, labels)
        record_skipped_tasks(study, labels.rounds.values, self._declined)
        record_unmeasured(study, labels, self._batch)
        for name, total in self._table.unmeasured_totals.items():
            add_round_total(study.connection, self._batch, study.catalogue.round_id(name), total)
        return counts

    def _shifts(self, counts: BatchCounts) -> tuple[Shift, ...]:
        """List the figures that moved, but for the latest round's when this batch just fills it."""
        filling = {round_.name for round_ in self._study.rounds()[-1:]} - self._table.carried
        moved = None if self._moves_all else (counts.grown - filling) | counts.corrected
        return shifts_since(measure(self._before, moved), self._study)

    def _open_rounds(self) -> None:
        catalogue, names = self._study.catalogue, self._table.named_rounds
        book = _codebook_for_new_rounds(self._study, self._options)
        for round_ in (round_ for round_ in catalogue.begun if round_.name in names):
            if self._options.codebook and book and round_.codebook != book.codebook:
                raise UsageError(
                    f'Round "{round_.name}" exists, and --codebook is for new rounds.',
                    "To change its codebook: annolab codebook add FILE --round NAME",
                )
        catalogue.open_rounds(names, book.id if book else None)
        if self._restoring:
            for name in names:
                self._restoring.set_up(self._study, name)

    def _enrol(self) -> tuple[Column[str], list[str]]:
        """Return the labels' reviewers as the roster codes them, and those who are new."""
        roster, reviewers = self._study.roster, self._table.labels.reviewers
        before = {
            roster.find(name) for batch in self._loaded for name in batch.receipt["reviewers"]
        }
        vouched = set(map(fold, self._options.new_reviewer))
        people = roster.enrol(reviewers.values)
        models = people[[name in self._table.models for name in reviewers.values]]
        self._moves_all |= not before.isdisjoint(models[roster.humans[models]].tolist())
        roster.mark_models(models, self._batch)
        names = [person.name for person in roster.people]
        new = [
            names[p] for p in people.tolist() if p not in before and fold(names[p]) not in vouched
        ]
        return Column(people[reviewers.codes], names), new

    def _parts(self, round_name: str, question: str, labels: Labels) -> Iterable[Part]:
        named = round_name not in self._table.carried
        info = self._table.questions[question]
        part = Part(
            round_name=round_name,
            question=question,
            labels=labels,
            info=info if named else replace(info, categories=None),
            named=named,
            reloaded=self._reloaded(round_name, question),
            files=self._files,
            correcting=self._options.correction and named,
            selected=bool(self._reading.where),
        )
        declared = bool(self._reading.categories or self._reading.type)
        if self._restoring:
            return self._restoring.in_order(part, declared=declared)
        return split_revisions(self._cache, part)

    def _reloaded(self, round_name: str, question: str) -> bool:
        """Say whether these very files were loaded there before."""
        rq = self._before.catalogue.find(round_name, question)
        loaded = {f["sha256"] for b in self._loaded if rq and b.id in rq.batches for f in b.files}
        return bool(self._files) and self._files <= loaded

"""Ingesting annolab's own export, which also brings codebooks, closing times and changed labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from annolab.core.setup import RoundSetup, Setup
from annolab.core.study import find_all, rounds_by_name
from annolab.core.text import fold
from annolab.ingest.record.parts import Part
from annolab.store.batches import CHECKS
from annolab.store.codebooks import add_codebook
from annolab.store.study import StoredStudy


@dataclass(frozen=True, slots=True, kw_only=True)
class Restoring:
    """What an export says of the rounds that the store lacks."""

    new_rounds: Mapping[str, RoundSetup]
    with_codebooks: bool  # the store has the export's versions, in the same order

    def set_up(self, study: StoredStudy, round_name: str) -> None:
        """Give a round that was just opened its closing time and its codebook."""
        if setup := self.new_rounds.get(round_name):
            ids = [None, *(stored.id for stored in study.catalogue.codebooks)]
            book = {"codebook_id": ids[setup.codebook or 0]} if self.with_codebooks else {}
            study.catalogue.update_round(round_name, closed_at=setup.closed_at, **book)

    def options(self, study: StoredStudy) -> dict[str, object]:
        """Return what the batch is to record of the new rounds, once their objects are stored."""
        checks = {
            str(study.catalogue.round_id(name)): find_all(study, setup.checks)
            for name, setup in self.new_rounds.items()
            if setup.checks and name in study.catalogue.by_name
        }
        return {CHECKS: checks} if checks else {}

    def in_order(self, part: Part, *, declared: bool) -> Iterator[Part]:
        """Yield a part's blind labels, and then its changed and late ones.

        The reader marks the latter as superseded. Types or categories that the user has
        `declared` take the place of the export's.
        """
        setup, revised = self.new_rounds.get(part.round_name), part.labels.superseded
        if setup and not declared and (info := setup.questions.get(part.question)):
            part = replace(part, info=info if part.named else replace(info, categories=None))
        labels = replace(part.labels, superseded=None)
        if revised is None or not revised.all():
            blind = labels if revised is None else labels.take(~revised)
            # A blind label that the store has seen changed since is not a change back.
            yield replace(part, labels=blind, reloaded=True, late=False if setup else None)
        if revised is not None and revised.any():
            yield replace(
                part,
                labels=labels.take(revised),
                reloaded=not part.correcting,
                correcting=False,  # these must never become blind
                late=True,
            )


def begin_restoring(study: StoredStudy, setup: Setup, *, with_codebooks: bool) -> Restoring:
    """Find the export's new rounds, and if wanted add the codebook versions that are new."""
    stored = rounds_by_name(study.rounds())
    return Restoring(
        new_rounds={name: own for name, own in setup.rounds.items() if fold(name) not in stored},
        with_codebooks=with_codebooks and _add_codebooks(study, setup),
    )


def _add_codebooks(study: StoredStudy, setup: Setup) -> bool:
    """Add the export's versions that the store lacks; say whether the two list them alike."""
    from annolab.codebook.parsing import parse_codebook

    books = [
        parse_codebook(source, f"codebook v{number} of the export")
        for number, source in enumerate(setup.codebooks, 1)
    ]
    stored = study.codebooks()
    if any(a.questions != b.questions for a, b in zip(stored, books, strict=False)):
        return False
    # A store with rounds of its own must not find its newest codebook changed by an ingest.
    if len(books) > len(stored) and study.rounds():
        return False
    for book, source in list(zip(books, setup.codebooks, strict=True))[len(stored) :]:
        add_codebook(study.connection, book, source)
    study.catalogue.reload()
    return True

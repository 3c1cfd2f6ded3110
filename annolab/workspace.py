"""What every feature works on: a project's settings and its store."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Self

from annolab.core.errors import InputError
from annolab.core.mentions import Mentions
from annolab.core.settings import load_settings
from annolab.core.setup import SETUP_COLUMN
from annolab.core.study import find_round
from annolab.core.text import natural_key, suggest, tidy
from annolab.render.files import FilePath, real_path
from annolab.store.batches import read_batches
from annolab.store.database import Database
from annolab.store.rulings import read_authors
from annolab.store.study import StoredStudy


class Workspace:
    """The settings and the store that every feature works on. Opening it reads nothing."""

    def __init__(self, url: str | os.PathLike[str] | None = None) -> None:
        self.settings = load_settings()
        self.database = Database(self.settings.store(url))

    def close(self) -> None:
        """Let go of the store's connections."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<annolab project at {self.database.name}>"

    @contextmanager
    def reading(self) -> Iterator[StoredStudy]:
        """Read from one snapshot. A result must not hold on to the study afterwards."""
        with self.database.reading() as connection:
            yield StoredStudy(connection)

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[StoredStudy]:
        """Hold the write lock, and keep all of the changes or none."""
        with self.database.writing(create=create) as connection:
            yield StoredStudy(connection)


def other_names(study: StoredStudy) -> list[str]:
    """List the names that no reviewer goes by now: former ones, and those of rulings' authors."""
    return [*study.roster.former_names(), *read_authors(study.connection)]


def mentions_in(study: StoredStudy, but: int | None = None) -> Mentions:
    """Return a finder of the names of all who labelled or ruled, except the reviewer `but`."""
    names = [*(person.name for person in study.reviewers()), *other_names(study)]
    return Mentions.of(name for name in names if but is None or study.roster.find(name) != but)


def keep_sources(study: StoredStudy, output: FilePath) -> None:
    """Refuse to write over an ingested file, which may hold more than the store took from it.

    annolab's own export holds nothing more, and may be replaced.
    """
    path = real_path(output)
    batches = {
        file["sha256"]: batch.id for batch in read_batches(study.connection) for file in batch.files
    }
    with suppress(OSError):  # writing it will say what is wrong
        if not path.is_file():
            return
        with path.open("rb") as file:
            if SETUP_COLUMN.encode() in file.readline():
                return
            file.seek(0)
            batch = batches.get(hashlib.file_digest(file, "sha256").hexdigest())
        if batch:
            cause = f"Batch {batch} was loaded from this file, so it stays as it is."
            raise InputError(cause, "Choose another name.", file=os.fspath(output))


def find_reviewer(study: StoredStudy, name: str) -> int:
    """Return a reviewer's place in the study, from a present or a former name."""
    person = study.roster.find(tidy(str(name)))
    if person is None:
        known = (reviewer.name for reviewer in study.reviewers())
        raise InputError(f'There is no reviewer "{name}".', suggest(str(name), known))
    return person


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueChoices:
    """What a round's queue can be narrowed to."""

    rounds: tuple[str, ...]
    round_name: str
    questions: tuple[str, ...]
    reviewers: tuple[str, ...]


def mentions(project: Workspace) -> Mentions:
    """Return a finder of the names of all who labelled or ruled."""
    with project.reading() as study:
        return mentions_in(study)


def queue_choices(project: Workspace, round_name: str | None = None) -> QueueChoices:
    """List the rounds, one round's questions and the reviewers, without reading any label."""
    with project.reading() as study:
        chosen = find_round(study.rounds(), round_name)
        humans = (person.name for person in study.reviewers() if not person.is_model)
        return QueueChoices(
            rounds=tuple(round_.name for round_ in study.rounds()),
            round_name=chosen.name,
            questions=tuple(chosen.questions),
            reviewers=tuple(sorted(humans, key=natural_key)),
        )

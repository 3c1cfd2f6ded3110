"""Stamping a sheet with its project and round, and checking the stamp of one that comes back."""

import hashlib
from typing import Any

from sqlalchemy import select

from annolab.core.errors import InputError
from annolab.core.sheet_stamp import SheetStamp
from annolab.core.study import rounds_by_name
from annolab.core.text import fold, tidy
from annolab.store.schema import batches, rounds
from annolab.store.study import StoredStudy


def stamp_for(study: StoredStudy, purpose: str, round_name: str, **details: Any) -> SheetStamp:
    """Make the stamp for a sheet of a stored round."""
    return SheetStamp(
        purpose=purpose,
        project=_project(study),
        round_id=study.catalogue.round_id(round_name),
        round_name=round_name,
        details=details,
    )


def stamped_round(study: StoredStudy, stamp: SheetStamp, file: str, asked: str | None) -> str:
    """Return the present name of a sheet's round. Refuse another project, or round than `asked`."""
    name = study.connection.scalar(select(rounds.c.name).where(rounds.c.id == stamp.round_id))
    if stamp.project != _project(study) or name is None:
        raise other_project(stamp, file)
    if asked is not None:
        key = fold(tidy(asked))
        known = rounds_by_name(study.catalogue.begun).get(key)
        if key != fold(name) and not (known and known.name == name):
            cause = f'This sheet is of round "{name}", not "{asked}".'
            raise InputError(
                cause, "Leave it out, or read it by itself with no --round.", file=file
            )
    return str(name)


def other_project(stamp: SheetStamp, file: str) -> InputError:
    """Make the error for a sheet that this project did not write."""
    return InputError(
        f'This sheet is of round "{stamp.round_name}" of another project.',
        "Leave it out, or run this in that project's folder, or name its store with --db.",
        file=file,
    )


def _project(study: StoredStudy) -> str:
    """Name a project by the microsecond of its first batch, which its backups and copies share."""
    began = study.connection.scalar(select(batches.c.created_at).where(batches.c.id == 1))
    return hashlib.sha256(str(began).encode()).hexdigest()[:12]

"""Sparing the files that a store's labels came from."""

import hashlib
import os
from contextlib import suppress

from annolab.errors import InputError
from annolab.model.setup import SETUP_COLUMN
from annolab.output.writing import FilePath, real_path
from annolab.store.batches import read_batches
from annolab.store.study import StoredStudy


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

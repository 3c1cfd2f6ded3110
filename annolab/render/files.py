"""Writing a file whole or not at all, and never over a store."""

import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from annolab.core.access import Access
from annolab.core.columns import Column
from annolab.core.errors import InputError, UsageError
from annolab.core.formulas import guard
from annolab.core.settings import SETTINGS_FILE
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.result import Result, json_key
from annolab.render.words import round_name

FilePath = str | os.PathLike[str]
_SQLITE_MAGIC = b"SQLite format 3\0"
_ROWS_A_STEP = 20_000
# Where a spreadsheet splits on semicolons or tabs, what follows one would start a cell.
_QUOTED = re.compile(r'[,";\t\r\n]')
_SIGNED = re.compile(r"[+-][0-9]+(\.[0-9]+)?(e[+-][0-9]+)?")
_ABOUT = {
    "report": "It is one file that opens in any browser, offline too, and prints to PDF.",
    "workbook": "Edit a label on its Labels sheet, and kappa follows.",
}


@contextmanager
def replacing(
    path: FilePath, access: Access, *, spare: Iterable[FilePath | None] = ()
) -> Iterator[Path]:
    """Give a scratch path that takes the place of `path` once all has gone well.

    It allows no more than `access`, nor than a file that it replaces. No database, no settings
    file and none of the files to `spare` is ever replaced.
    """
    name = os.fspath(path)
    if name in ("", "-"):
        raise UsageError("The output must be a file.", "Give its name.")
    with file_errors(name):
        target = real_path(name)
        _check_target(target, name, spare)
        scratch = target.with_name(f".annolab-{secrets.token_hex(6)}.part")
        try:
            access.create(scratch)
            yield scratch
            if target.exists():
                access.restrict(scratch, target.stat().st_mode)
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def file_errors(name: str) -> Iterator[None]:
    """Turn the system's refusal to write a file into annolab's."""
    try:
        yield
    except OSError as error:
        remedy = "Close it if it is open. Its folder must exist, have room, and allow writing."
        raise InputError(f"It cannot be written: {error.strerror}.", remedy, file=name) from None


def write_text(
    path: FilePath, pieces: Iterable[str], access: Access, *, spare: Iterable[FilePath | None] = ()
) -> None:
    """Write text in UTF-8, as `replacing` does."""
    with (
        replacing(path, access, spare=spare) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(pieces)


def real_path(path: FilePath) -> Path:
    """Follow `~` and links. `Path`'s own methods raise on `~tasks.csv` and on a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def require_suffix(path: FilePath, *suffixes: str) -> None:
    """Refuse a name that promises another format than the one written."""
    suffix = Path(path).suffix.lower()
    if suffix and suffix not in suffixes:
        raise UsageError(
            f"This file cannot be written as {suffix}.", f"End its name in {' or '.join(suffixes)}."
        )


def one_line_json(value: object) -> str:
    """Spell a value with none of the characters that some readers take for the end of a line."""
    text = json.dumps(value, ensure_ascii=False)
    return text.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")


def csv_lines(
    header: Sequence[str],
    parts: Iterable[Mapping[str, Column[str]]],
    *,
    bare_numbers: bool = False,
    for_excel: bool = True,
) -> Iterator[str]:
    """Spell blocks of columns as a CSV in which no cell is a formula; absent ones are blank.

    `bare_numbers` spares those with a sign the apostrophe, which only `ingest` would remove.
    `for_excel` begins with a byte-order mark, without which Excel takes UTF-8 for a code page.
    """
    cell = _cell_or_number if bare_numbers else _cell
    yield "\ufeff" * for_excel + ",".join(map(_cell, header)) + "\n"
    for part in parts:
        size = len(next(iter(part.values())))
        blank: Column[str] = Column.constant(None, size)
        columns = [part.get(name, blank) for name in header]
        spelt = [[*map(cell, column.values), ""] for column in columns]
        spelt[-1] = [f"{cell}\n" for cell in spelt[-1]]
        for start in range(0, size, _ROWS_A_STEP):
            rows = slice(start, start + _ROWS_A_STEP)
            cells = (
                map(values.__getitem__, column.codes[rows].tolist())
                for column, values in zip(columns, spelt, strict=True)
            )
            # Line by line, since many rows of long texts would take gigabytes together.
            yield from map(",".join, zip(*cells, strict=True))


def _cell(text: str) -> str:
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def _cell_or_number(text: str) -> str:
    return text if _SIGNED.fullmatch(text) else _cell(text)


def _check_target(target: Path, name: str, spare: Iterable[FilePath | None]) -> None:
    remedy = "Choose another name."
    if target in [real_path(kept) for kept in (*spare, SETTINGS_FILE) if kept]:
        raise InputError("annolab needs this file, and will not write over it.", remedy, file=name)
    if not target.exists():
        return
    if not target.is_file():
        raise InputError("This is a folder or a device, not a file.", remedy, file=name)
    with target.open("rb") as file:
        if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
            raise InputError("This is a database, and stays as it is.", remedy, file=name)


@dataclass(frozen=True, kw_only=True)
class Written(Result):
    """Where it is, and what it is of."""

    file: str
    kind: Literal["report", "workbook"]
    round_name: str = field(metadata=json_key("round"))
    anonymised: bool = False


def require_report(report: object, anonymise: bool) -> None:
    """Refuse to anonymise where it would hide nothing."""
    if anonymise and not report:
        raise UsageError("--anonymise hides names in a report only.", "Add --report FILE.html.")


@view.register
def _(result: Written) -> list[Block]:
    hidden = " Reviewers are numbered at random, and their names are taken out of all text."
    return [
        Paragraph(
            f"Wrote the {result.kind} on {round_name(result.round_name)} to {result.file}.",
            "answer",
        ),
        Paragraph(_ABOUT[result.kind] + hidden * result.anonymised),
    ]

"""The files behind the paths given: plain files, folders, standard input and zip members."""

import glob
import hashlib
import io
import os
import sys
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from annolab.core.errors import InputError, UsageError
from annolab.core.options.limits import Limits
from annolab.core.text import natural_key
from annolab.ingest.limits import too_packed

HEAD_BYTES = 65_536
ZIP_MAGIC = b"PK\x03\x04"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
_LITTER = ("._", "~$", ".~lock", ".DS_Store", "__MACOSX", ".git", ".venv", ".ipynb_checkpoints")
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


@dataclass(frozen=True, kw_only=True, eq=False)
class Source:
    """One file to read."""

    name: str  # as messages show it: `week1/ana.csv`, `export.zip/ana.jsonl`
    opener: Callable[[], IO[bytes]]
    path: Path | None = None  # where it is on disk, unless it is in an archive or a pipe
    named: bool = True  # given by the user, not found in a folder or an archive
    archive: str | None = None  # the name of the zip file that holds it
    members: frozenset[str] = frozenset()  # the names of all that zip file's members

    @staticmethod
    def of(name: str, data: bytes) -> "Source":
        """Wrap bytes that are already in memory."""
        return Source(name=name, opener=partial(io.BytesIO, data))

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The folders in its name, then the file's own name."""
        return PurePosixPath(self.name.replace("\\", "/")).parts or (self.name,)

    @cached_property
    def stem(self) -> str:
        """Its name without folders and without the last suffix."""
        return PurePosixPath(self.parts[-1]).stem

    @property
    def suffix(self) -> str:
        """Its last suffix in lower case, such as `.csv`."""
        return PurePosixPath(self.parts[-1]).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        """Its first 64 kB, without a UTF-8 byte-order mark."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES).removeprefix(BOM_UTF8)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open it as bytes; a failure to read becomes an `InputError`."""
        with _reading(self.name), self.opener() as stream:
            yield stream

    @contextmanager
    def open_text(self, encoding: str | None = None) -> Iterator[IO[str]]:
        """Open it as text, with line ends left as they are."""
        with self.open() as stream, self._decoding(encoding):
            yield io.TextIOWrapper(stream, encoding or "utf-8-sig", newline="")

    def read_bytes(self) -> bytes:
        """Return all of it."""
        with self.open() as stream:
            return stream.read()

    def read_text(self, encoding: str | None = None) -> str:
        """Return all of it as text."""
        with self._decoding(encoding):
            return self.read_bytes().decode(encoding or "utf-8").removeprefix("\ufeff")

    def sha256(self) -> str:
        """Return the hash of its bytes."""
        with self.open() as stream:
            return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").hexdigest()

    @contextmanager
    def _decoding(self, encoding: str | None) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise InputError(
                f"This is not {encoding or 'UTF-8'} text.",
                "Save it as UTF-8, or name its encoding, as in --encoding cp1252 "
                "or --encoding utf-16 (utf-16-le if it has no byte-order mark).",
                file=self.name,
            ) from None


def expand(paths: Iterable[str | os.PathLike[str]], limits: Limits) -> list[Source]:
    """List the files that the paths stand for, each once."""
    sources: dict[object, Source] = {}
    for path in dict.fromkeys(os.fspath(path) for path in paths):
        with _reading(path):
            for source in _files(path):
                sources.setdefault(source.path.resolve() if source.path else path, source)
    if not sources:
        raise UsageError("No file was given.", "Name a file, a folder, or - for standard input.")
    return [member for source in sources.values() for member in _unpacked(source, limits)]


def _files(given: str) -> list[Source]:
    path = Path(os.path.expanduser(given))
    if given == "-":
        return [Source.of("standard input", sys.stdin.buffer.read())]
    if path.is_file():
        return [_on_disk(path, named=True)]
    if not path.exists() and (fitting := glob.glob(str(path))):  # cmd.exe leaves `*.csv` to us
        return [found for name in sorted(fitting, key=natural_key) for found in _files(name)]
    if not path.is_dir():
        return [Source.of(_shown(given), path.read_bytes())]  # a pipe can be read only once
    found = [
        p for p in path.rglob("*") if not _is_litter(p.relative_to(path).parts) and p.is_file()
    ]
    if not found:
        raise InputError("This folder holds no files.", file=_shown(given))
    return [_on_disk(p, named=False) for p in sorted(found, key=lambda p: natural_key(str(p)))]


def _on_disk(path: Path, *, named: bool) -> Source:
    return Source(name=_shown(str(path)), opener=lambda: path.open("rb"), path=path, named=named)


def _shown(name: str) -> str:
    return name.encode(errors="replace").decode()


def _is_litter(parts: Iterable[str]) -> bool:
    return any(part.startswith(_LITTER) for part in parts)


def _unpacked(source: Source, limits: Limits, depth: int = 0) -> list[Source]:
    """Replace a zip file by its members. A workbook is a zip file too, and stays whole."""
    if not source.head.startswith(ZIP_MAGIC):
        return [source]
    data = source.read_bytes()
    with _reading(source.name, ValueError):
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = [m for m in archive.infolist() if not m.filename.endswith("/")]
    size = sum(member.file_size for member in members)
    if size > limits.archive_bytes and size > limits.archive_ratio * len(data):
        raise InputError(*too_packed(size, limits), file=source.name)
    if any(member.flag_bits & 1 for member in members):
        raise InputError("It is locked with a password.", "Unpack it first.", file=source.name)
    if depth or _WORKBOOK_MEMBERS & set(archive.namelist()):
        return [source]
    names = frozenset(f"{source.name}/{member.filename}" for member in members)
    inside = [
        Source(
            name=f"{source.name}/{member.filename}",
            opener=partial(_open_member, archive, member),
            named=False,
            archive=source.name,
            members=names,
        )
        for member in sorted(members, key=lambda member: natural_key(member.filename))
        if not _is_litter(member.filename.split("/"))
    ]
    if not inside:
        raise InputError("This archive holds no files.", file=source.name)
    return [found for member in inside for found in _unpacked(member, limits, depth + 1)]


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (ValueError, OverflowError) as error:  # an offset or a name that makes no sense
        raise zipfile.BadZipFile from error


@contextmanager
def _reading(name: str, *others: type[Exception]) -> Iterator[None]:
    unreadable: tuple[type[Exception], ...] = (*_UNREADABLE, *others)
    try:
        yield
    except FileNotFoundError:
        raise InputError("There is no such file.", "Check the path.", file=_shown(name)) from None
    except unreadable as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"It cannot be read: {reason}.", file=_shown(name)) from None
        cause = "It is damaged or cut short, and cannot be unpacked."
        raise InputError(cause, "Export or download it again.", file=_shown(name)) from None

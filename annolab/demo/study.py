"""The spreadsheet guide's study: a codebook, a pool of made-up posts, and simulated coders."""

import csv
import os
import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from annolab.codebook.parsing import codebook_from
from annolab.core.access import UNRESTRICTED
from annolab.core.answers import Answer
from annolab.core.bundled import bundled
from annolab.core.codebook import Codebook, Question
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.sheet_stamp import SheetStamp
from annolab.ingest.codebook_file import read_codebook
from annolab.ingest.files.sources import Source, expand
from annolab.ingest.stamped import LABELS, read_stamped
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.files import FilePath, file_errors, replacing
from annolab.render.result import Result
from annolab.render.words import listed
from annolab.render.workbooks import FormColumn, form_bytes

POSTS = 1_020  # three rounds of 40, and 900 more
_SLIPS = {1: 0.25, 2: 0.15}  # how often a coder answers at random, by round
_SLIPS_ONCE_TRAINED = 0.06
_CARELESS = 2  # the second coder leaves rows blank, and in the first round makes a typo
_BLANK_ROWS = (7, 8)
Row = dict[str, str | None]


@dataclass(frozen=True, kw_only=True)
class DemoFiles(Result):
    """Simulated files that were written."""

    files: tuple[str, ...]


@cache
def _codebook() -> Codebook:
    return codebook_from(read_codebook(bundled("config") / "demo_study.csv").root)


@cache
def _posts() -> dict[str, dict[str, Answer]]:
    """Make each post of the examples of its true answers."""
    chance, book = random.Random(0), _codebook()
    posts: dict[str, dict[str, Answer]] = {}
    while len(posts) < POSTS:
        truth: dict[str, Answer] = {}
        for question in book.questions:
            if book.applies(question, truth):
                truth[question.name] = _any(question, chance)
        said = (
            example
            for question in book.questions
            for category in question.categories
            if category.id == truth.get(question.name)
            for example in category.examples
        )
        posts[" ".join(said)] = truth
    return posts


def _any(question: Question, chance: random.Random) -> str:
    # Python keeps the sequence of `random()` stable, and no other.
    return question.categories[int(chance.random() * len(question.categories))].id


def write_study(folder: FilePath) -> DemoFiles:
    """Write the codebook and the pool, but over no file."""
    book, pool = Path(folder, "codebook.csv"), Path(folder, "posts.csv")
    if existing := next(filter(Path.exists, (book, pool)), None):
        raise InputError(
            "It exists, and stays as it is.", "Choose another --folder.", file=str(existing)
        )
    with file_errors(os.fspath(folder)):
        book.parent.mkdir(parents=True, exist_ok=True)
        book.write_bytes((bundled("config") / "demo_study.csv").read_bytes())
        with pool.open("w", encoding="utf-8", newline="") as file:
            posts = ((f"sim-{number:04}", text) for number, text in enumerate(_posts(), 1))
            csv.writer(file).writerows([("id", "text"), *posts])
    return DemoFiles(files=(str(book), str(pool)))


def fill_sheets(paths: Iterable[FilePath]) -> DemoFiles:
    """Fill in coders' or meetings' sheets of the simulated posts, or mend those that are filled."""
    sources = expand(paths, ReadOptions().limits)
    for source, data in [(source, _filled(source)) for source in sources]:
        with replacing(source.name, UNRESTRICTED) as scratch:
            scratch.write_bytes(data)
    return DemoFiles(files=tuple(source.name for source in sources))


def _filled(source: Source) -> bytes:
    stamp, sheet = read_stamped(source, ReadOptions())
    rows: list[Row] = [dict(cells) for _, cells in sheet.records()]
    if not all(row.get("text") in _posts() for row in rows):
        cause = "Its texts are not the demo's, and simulated coders label no others."
        raise InputError(cause, file=source.name)
    if stamp.purpose == LABELS:
        _label(rows, stamp)
    else:
        for row in rows:
            if truth := _posts()[str(row["text"])].get(str(row["question"])):
                row |= {"decision": str(truth), "cause": "slip"}
    headers = [header for header in sheet.header if header != stamp.header()]
    columns = [FormColumn(header=name, cells=[row[name] for row in rows]) for name in headers]
    return form_bytes("Simulated", columns, stamp, {})


def _label(rows: list[Row], stamp: SheetStamp) -> None:
    book, coder = _codebook(), stamp.details["reviewer"]
    careless = coder == _CARELESS and not any(row.get("Speaker") for row in rows)
    for number, row in enumerate(rows, 1):
        chance, truth = (
            random.Random(f"{stamp.round_id} {coder} {row['text']}"),
            _posts()[str(row["text"])],
        )
        given: dict[str, Answer] = {}
        for question in () if careless and number in _BLANK_ROWS else book.questions:
            if book.applies(question, given):
                slips = chance.random() < _SLIPS.get(stamp.round_id, _SLIPS_ONCE_TRAINED)
                known = None if slips else truth.get(question.name)
                given[question.name] = known or _any(question, chance)
        row |= {name: str(answer) for name, answer in given.items()}
    if careless and stamp.round_id == 1:
        rows[0]["Service"], rows[1]["Service"] = "Hosptal", f"{rows[1]['Service']} ".lower()


@view.register
def _(result: DemoFiles) -> list[Block]:
    return [Paragraph(f"Wrote {listed(result.files)}. All that they hold is simulated.", "answer")]

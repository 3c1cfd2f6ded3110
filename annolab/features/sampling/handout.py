"""Handing a round out: who labels what, recorded in the store, and a workbook for each."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import kind_of
from annolab.core.study import rounds_by_name
from annolab.core.text import fold, quoted
from annolab.features.admin.rounds import checked_name
from annolab.features.sampling.blinding import Drawn
from annolab.features.sampling.sharing import Overlap, share_out
from annolab.features.sampling.tasks import Task, text_key
from annolab.ingest.cells import shortened
from annolab.ingest.cleaning.names import storable_text
from annolab.ingest.record.handout import record_handout
from annolab.ingest.stamped import LABELS
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.files import FilePath, file_errors, real_path, replacing
from annolab.render.result import Result, json_key
from annolab.render.words import count, listed, round_name, spaced
from annolab.store.batches import read_batches
from annolab.store.sheet_stamps import stamp_for
from annolab.store.study import StoredStudy
from annolab.workspace import Workspace

# The options of a hand-out's batch: the text's header, and the fields that reviewers may see.
TEXT_KEY, SHOWN = "text_header", "shown"
_LONGEST_STEM = 60  # characters, which take up to four bytes of a file name's 255


@dataclass(frozen=True, slots=True, kw_only=True)
class HandedSheet:
    """One reviewer's workbook."""

    reviewer: str
    file: str | None  # none in a round that is to be pushed
    objects: tuple[str, ...]  # in the order of its rows
    shared: int  # fresh objects that somebody else has too


@dataclass(frozen=True, kw_only=True)
class HandOut(Result):
    """A round that was handed out. Only this result, never a sheet, says which rows are which."""

    round_name: str = field(metadata=json_key("round"))
    folder: str | None
    batch: int
    codebook: str
    seed: int
    fresh: tuple[str, ...]
    repeated: tuple[str, ...]
    gold: tuple[str, ...]
    shared: int  # of the fresh objects
    per_object: int
    sheets: tuple[HandedSheet, ...]
    newcomers: tuple[str, ...]  # reviewers whose names a project with labels did not know
    named_by_text: bool  # the pool has no column of ids
    left_out_columns: tuple[str, ...]
    left_out_questions: tuple[str, ...]  # their answers cannot be typed

    def rows(self) -> list[dict[str, Any]]:
        sets = {
            name: kind for kind in ("fresh", "repeated", "gold") for name in getattr(self, kind)
        }
        return [
            {"reviewer": sheet.reviewer, "row": number, "object": name, "set": sets[name]}
            for sheet in self.sheets
            for number, name in enumerate(sheet.objects, 1)
        ]


@contextmanager
def new_folder(output: FilePath) -> Iterator[Path]:
    """Give an empty folder, which is left empty if anything fails."""
    name, folder = os.fspath(output), real_path(output)
    if folder.suffix.lower() in (".xlsx", ".csv", ".json", ".jsonl"):
        raise UsageError("Each reviewer gets a workbook, so -o takes a folder.", "Name a new one.")
    with file_errors(name):
        if folder.exists() and not (folder.is_dir() and next(folder.iterdir(), None) is None):
            cause = "It is not an empty folder, and may hold someone's work."
            raise InputError(cause, "Name a new one.", file=name)
    try:
        yield folder
    except BaseException:
        for path in folder.glob("*.xlsx"):
            path.unlink()
        raise


def hand_out(
    project: Workspace,
    study: StoredStudy,
    drawn: Drawn,
    output: FilePath | None,
    *,
    name: str,
    reviewers: Sequence[str],
    overlap: Overlap,
    seed: int,
) -> HandOut:
    """Record a round, and write any workbooks. Everyone gets the repeats and the gold."""
    from annolab.features.sampling.forms import Forms, codebook_tab  # loads XlsxWriter

    limit, catalogue = project.settings.limits.id_bytes, study.catalogue
    name = study.scrubber.round_name(checked_name(name, limit))
    if fold(name) in rounds_by_name(catalogue.begun):
        raise InputError(f'There is a round "{name}" already.', "Choose another with --name.")
    book = catalogue.codebooks[-1]
    people, newcomers = _people(study, [checked_name(person, limit) for person in reviewers])
    names = [shortened(storable_text(task.name), limit) for task in drawn.tasks]
    asked = {fold(question.name) for question in book.codebook.questions}
    answers = {f for task in drawn.shown for f in task.content.fields if fold(f) in asked}
    forms = Forms(
        book.codebook,
        [task.without(answers) for task in drawn.shown],
        drawn.text_header or "text",
        # Ids may show where an object comes from, and a text needs no second copy as its id.
        show_ids=drawn.fresh == len(names) and not any(map(_named_by_text, drawn.tasks)),
    )
    if output and not forms.questions:
        cause = f"No answer to a question of codebook {book.codebook.name} can be typed in a cell."
        raise InputError(
            cause, "Leave out -o to push the round to a tool, or --reviewers for a file."
        )
    generator = np.random.default_rng([seed, len(catalogue.begun)])
    fresh = share_out(drawn.fresh, len(people), overlap)
    rows = {
        person: generator.permutation(np.append(own, np.arange(drawn.fresh, len(names))))
        for person, own in zip(people, fresh, strict=True)
    }
    if idle := [person for person, own in rows.items() if not len(own)]:
        raise InputError(
            f"There is no object left for {quoted(idle)}.", "Ask for more with --fresh."
        )
    contents = [task.content for task in drawn.tasks]
    gold = len(names) - drawn.gold
    checks = range(gold, len(names)) if gold else ()  # alone, they are the round's own objects
    shown = dict.fromkeys(field for task in forms.tasks for field in task.content.fields)
    layout = {TEXT_KEY: text_key(drawn.tasks, drawn.text_header), SHOWN: list(shown)}
    record_handout(
        study,
        name,
        book.id,
        list(zip(names, contents, strict=True)),
        rows,
        checks,
        {**drawn.named, **layout},
    )
    batch, sheets = read_batches(study.connection)[-1], []
    shared = overlap.shared(drawn.fresh) if len(people) > 1 else 0
    tab = codebook_tab(study, book.codebook, set(names))
    files: Sequence[str | None] = [None] * len(people)
    if output:
        files = _file_names(output, name, people)
        with file_errors(os.fspath(output)):
            real_path(output).mkdir(parents=True, exist_ok=True)
    for (person, own), file in zip(rows.items(), files, strict=True):
        if file:
            who = int(study.roster.ids[study.roster.find(person)])
            stamp = stamp_for(study, LABELS, name, handed_out=batch.created_at, reviewer=who)
            with replacing(file, project.database.access) as scratch:
                scratch.write_bytes(forms.workbook(stamp, person, own.tolist(), tab))
        objects, both = _pick(names, own), int((own < shared).sum())
        sheets.append(HandedSheet(reviewer=person, file=file, objects=objects, shared=both))
    return HandOut(
        round_name=name,
        folder=os.fspath(output) if output else None,
        batch=batch.id,
        codebook=book.codebook.name,
        seed=seed,
        fresh=tuple(names[: drawn.fresh]),
        repeated=tuple(names[drawn.fresh : gold]),
        gold=tuple(names[gold:]),
        shared=shared,
        per_object=overlap.per_object,
        sheets=tuple(sheets),
        newcomers=newcomers,
        named_by_text=any(map(_named_by_text, drawn.tasks[: drawn.fresh])),
        left_out_columns=(*drawn.left_out, *sorted(answers)),
        left_out_questions=tuple(
            q.name for q in book.codebook.questions if output and not kind_of(q.type).fits_cell
        ),
    )


def _people(study: StoredStudy, given: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """Return the reviewers' present names, and those of them that are new to a team."""
    roster = study.roster
    people = [roster.present_name(name) or name for name in map(study.scrubber.reviewer, given)]
    if len(set(map(fold, people))) < len(people):
        raise UsageError(f"--reviewers names somebody twice: {quoted(people, 20)}.")
    if models := [
        person.name for person in roster.people if person.is_model and person.name in people
    ]:
        raise UsageError(f"{quoted(models)} is a model.", "Name people with --reviewers.")
    return people, tuple(name for name in people if roster.people and roster.find(name) is None)


def _named_by_text(task: Task) -> bool:
    return fold(task.name) == fold(task.content.text or "")


def _pick(names: Sequence[str], places: Ints) -> tuple[str, ...]:
    return tuple(names[place] for place in places.tolist())


def _file_names(folder: FilePath, name: str, people: Sequence[str]) -> list[str]:
    stems = [re.sub(r"[^\w-]+", "_", f"{name}-{person}")[:_LONGEST_STEM] for person in people]
    if len(set(map(fold, stems))) < len(stems):
        stems = [f"{stem}-{place}" for place, stem in enumerate(stems, 1)]
    return [os.path.join(folder, f"{stem}.xlsx") for stem in stems]


@view.register
def _(result: HandOut) -> list[Block]:
    sizes = {"fresh": result.fresh, "repeated": result.repeated, "gold": result.gold}
    kinds = listed([f"{len(names):,} {kind}" for kind, names in sizes.items() if names])
    size = count(sum(map(len, sizes.values())), "object")
    lead = f"Handed out {round_name(result.round_name)}: {size} ({kinds})."
    everyone = result.shared == len(result.fresh) and result.per_object == len(result.sheets)
    said = []
    if result.fresh and result.sheets[1:] and not everyone:
        said.append(
            f"{result.shared:,} of the fresh ones go to {result.per_object} reviewers each."
        )
        if result.repeated or result.gold:
            said.append("Everyone gets the repeats and the gold.")
    rows = [
        [s.reviewer, f"{len(s.objects):,}", f"{s.shared:,}", s.file or ""] for s in result.sheets
    ]
    table = Table(["reviewer", "rows", "shared", "file"], rows, "wrrw").hiding(shared=not said)
    notes = [f"Codebook {result.codebook}, seed {result.seed}."]
    if result.gold and (result.fresh or result.repeated):
        notes.append("The gold will not count in the round's agreement.")
    if result.fresh and result.repeated:
        notes.append("For figures on the fresh objects alone, give agreement --fresh.")
    if result.newcomers:
        notes.append(f"New to the project: {listed(result.newcomers)}.")
    if result.named_by_text:
        notes.append("The texts serve as ids. If the pool has its own, give --object-column.")
    if result.left_out_columns:
        columns = listed(result.left_out_columns, 12)
        notes.append(f"Left out, as they could show an answer or mark some rows: {columns}.")
    notes.append(f"To take the round back: annolab undo {result.batch}")
    blocks: list[Block] = [Paragraph(spaced(lead, *said), "answer")]
    if result.folder is None:
        return [*blocks, Paragraph(" ".join(notes), "note"), Next("push", "label-studio")]
    blocks.append(table)
    if result.left_out_questions:
        text = f"Not asked, since a cell cannot hold it: {listed(result.left_out_questions)}."
        blocks.append(Paragraph(text, "warning"))
    return [
        *blocks,
        Paragraph("Send each reviewer their file, and save it in the same folder when it is back."),
        Paragraph(" ".join(notes), "note"),
        Next("ingest", result.folder),
    ]

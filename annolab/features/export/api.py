"""Labels and rulings out, as CSV."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.options.values import Several, as_list
from annolab.core.setup import SETUP_COLUMN, RoundSetup, Setup
from annolab.core.study import Round
from annolab.core.text import fold, suggest
from annolab.features.export.rows import RULING_COLUMNS, label_rows, ruling_rows
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.files import FilePath, csv_lines, require_suffix, write_text
from annolab.render.result import Result
from annolab.render.words import count, listed
from annolab.store.batches import read_batches
from annolab.store.rounds import RoundQuestion
from annolab.store.study import StoredStudy
from annolab.workspace import Workspace, keep_sources

_ALWAYS = ("round", "question", "object", "reviewer", "label")


@dataclass(frozen=True, kw_only=True)
class Exported(Result):
    """A file that was written."""

    what: str
    file: str
    exported: int  # rows
    rounds: tuple[str, ...]
    revised: int = 0  # rows with a changed or a late label


def export_labels(
    project: Workspace,
    output: FilePath,
    *,
    round: Several | None = None,
    question: str | None = None,
) -> Exported:
    """Write a row for each label. Ingested into an empty store, it gives the same figures."""
    require_suffix(output, ".csv")
    with project.reading() as study:
        keep_sources(study, output)
        chosen = _chosen(study, round, question)
        batches = read_batches(study.connection)
        files = {batch.id: "; ".join(f["name"] for f in batch.files[:3]) for batch in batches}
        parts = [label_rows(study, round_, rq, files) for round_, rq in chosen]
        setup = _setup(study, [round_ for round_, _ in chosen])
    parts = [part for part in parts if len(part["label"])]
    used = (name for part in parts for name, column in part.items() if _filled(column))
    header = [*dict.fromkeys([*_ALWAYS, *used]), SETUP_COLUMN]
    for part in parts[:1]:
        first = np.where(np.arange(len(part["label"])), MISSING, 0)
        part[SETUP_COLUMN] = Column(first, [setup.to_json()])
    write_text(output, csv_lines(header, parts), project.database.access)
    return Exported(
        what="labels",
        file=os.fspath(output),
        exported=sum(len(part["label"]) for part in parts),
        rounds=tuple(setup.rounds),
        revised=sum(_filled(part["revised"]) for part in parts),
    )


def export_rulings(
    project: Workspace,
    output: FilePath,
    *,
    round: Several | None = None,
    question: str | None = None,
    replaced: bool = False,
) -> Exported:
    """Write the rulings and gold answers that stand, or with `replaced` all ever made."""
    require_suffix(output, ".csv")
    with project.reading() as study:
        keep_sources(study, output)
        chosen = _chosen(study, round, question, emptied=True)
        found = (ruling_rows(study, round_, rq, replaced) for round_, rq in chosen)
        parts = [part for part in found if len(part["round"])]
    write_text(output, csv_lines(RULING_COLUMNS, parts), project.database.access)
    return Exported(
        what="rulings",
        file=os.fspath(output),
        exported=sum(len(part["round"]) for part in parts),
        rounds=tuple(dict.fromkeys(part["round"].values[0] for part in parts)),
    )


def _chosen(
    study: StoredStudy,
    names: Several | None,
    question: str | None,
    emptied: bool = False,
) -> list[tuple[Round, RoundQuestion]]:
    """List the rounds' questions in order; with `emptied`, also those whose labels were undone."""
    catalogue = study.catalogue
    wanted = {catalogue.find_round(name).name for name in as_list(names)}
    rounds = {round_.name: round_ for round_ in study.rounds()}
    for rq in catalogue.by_id.values() if emptied else ():
        rounds.setdefault(rq.round_name, Round(name=rq.round_name, questions={}))
    if not rounds:
        catalogue.find_round(None)
    order = {name: position for position, name in enumerate(rounds)}
    chosen = [
        rq
        for rq in catalogue.by_id.values()
        if (rq.parts or emptied) and (not wanted or rq.round_name in wanted)
    ]
    asked = [rq for rq in chosen if not question or fold(rq.question) == fold(question)]
    if question and not asked:
        known = (rq.question for rq in chosen)
        raise InputError(f'There is no question "{question}" here.', suggest(question, known))
    asked.sort(key=lambda rq: order[rq.round_name])
    return [(rounds[rq.round_name], rq) for rq in asked]


def _setup(study: StoredStudy, rounds: Sequence[Round]) -> Setup:
    catalogue = study.catalogue
    numbers = {book.name: number for number, book in enumerate(study.codebooks(), 1)}
    categories = {name: dict(used) for name, used in catalogue.categories.items()}
    for round_ in rounds:
        for name in round_.questions:
            defined = round_.codebook.question(name) if round_.codebook else None
            listed = (
                [c.id for c in defined.categories] if defined else round_.questions[name].categories
            )
            categories[name] = dict.fromkeys([*(listed or ()), *categories[name]])
    return Setup(
        rounds={
            round_.name: RoundSetup(
                questions=round_.questions,
                codebook=numbers[round_.codebook.name] if round_.codebook else None,
                closed_at=catalogue.closed_at(round_.name),
                unmeasured=round_.unmeasured,
                checks=tuple(study.names(np.array(round_.checks, np.int32))),
            )
            for round_ in rounds
        },
        codebooks=tuple(stored.source for stored in catalogue.codebooks),
        categories={name: tuple(used) for name, used in categories.items()},
    )


def _filled(column: Column[str]) -> int:
    return int(np.count_nonzero(column.codes != MISSING))


@view.register
def _(result: Exported) -> list[Block]:
    rows = count(result.exported, result.what.removesuffix("s"))
    source = f" from {listed(result.rounds, 4)}" if result.rounds else ""
    blocks: list[Block] = [Paragraph(f"Wrote {rows}{source} to {result.file}.", "answer")]
    if result.revised:
        text = (
            "The column label has the answers as first given. Changed and late ones "
            f"({result.revised:,}) are in the column revised."
        )
        blocks.append(Paragraph(text))
    return blocks

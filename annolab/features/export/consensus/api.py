"""One answer for each object, as CSV."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import InputError
from annolab.core.kinds import as_json, kind_of
from annolab.core.options.analysis import AnalysisOptions, SelectionKeywords
from annolab.core.options.judge import MAX_ITERATIONS, ConsensusMethod, ConsensusOptions
from annolab.core.study import find_round
from annolab.features.export.consensus.compute import (
    INAPPLICABLE,
    MEDIAN,
    RULING,
    UNRESOLVED,
    Consensus,
)
from annolab.features.export.consensus.conditions import round_consensus
from annolab.features.export.images import images_text, one_with_images
from annolab.features.export.rows import Columns
from annolab.render import words
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.files import FilePath, csv_lines, require_suffix, write_text
from annolab.render.result import Result, json_key
from annolab.store.objects import read_texts
from annolab.store.study import StoredStudy
from annolab.study import layout
from annolab.study.results import Skipped
from annolab.workspace import Workspace, keep_sources

_REVIEWER = "consensus"
_COLUMNS = (
    *("round", "question", "object", "reviewer", "label", "source", "votes", "voters", "support"),
    *("tied", "settled", "cause", "clause", "by", "text", "ruled_in"),
)
_TITLES = {"majority": "majority", "dawid-skene": "Dawid–Skene"}
_FULL_PANEL = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionConsensus:
    """Where one question's rows came from; `ruled` to `inapplicable` add up to `objects`."""

    question: str
    type: str
    objects: int
    ruled: int
    voted: int  # by the method
    unresolved: int
    inapplicable: int  # by the consensus on another question
    rule: str | None  # what settled the `voted` objects, where answers cannot be voted on
    inferred: str | None  # the condition behind those, if no codebook states it
    median: int  # those of `voted` that tied on a scale
    carried: int  # those of `ruled` whose ruling is from an earlier round
    single: int  # those of `voted` that rest on one label
    reviewers: int
    iterations: int
    converged: bool
    edited: bool  # changed or late labels were left out


@dataclass(frozen=True, kw_only=True)
class ConsensusFile(Result):
    """A consensus that was written."""

    round_name: str = field(metadata=json_key("round"))
    method: str
    file: str
    exported: int  # rows
    questions: tuple[QuestionConsensus | Skipped, ...]


def export_consensus(
    project: Workspace,
    output: FilePath,
    round: str | None = None,
    *,
    method: ConsensusMethod = "majority",
    iterations: int = MAX_ITERATIONS,
    **options: Unpack[SelectionKeywords],
) -> ConsensusFile:
    """Write each object's ruling, else what `method` makes of the humans' labels.

    The file is CSV, or COCO for a question of regions if its name ends in `.json`.
    """
    require_suffix(output, ".csv", ".json")
    how = ConsensusOptions(method=method, iterations=iterations)
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        keep_sources(study, output)
        round_ = find_round(study.rounds(), round)
        found = round_consensus(study, round_, chosen, how)
        if all(isinstance(question, Skipped) for question in found):
            raise InputError(" ".join(_refusals(found)), "Nothing was written.")
        settled = [question for question in found if isinstance(question, Consensus)]
        if Path(output).suffix.lower() == ".json":
            found = [question := one_with_images({one.question: one for one in settled})]
            lines: Iterable[str] = [_dataset(study, question)]
        else:
            rows = [_rows(study, round_.name, one) for one in settled]
            scores = any(issubclass(kind_of(one.type).answer_class, float) for one in settled)
            lines = csv_lines(_COLUMNS, rows, bare_numbers=scores)
    write_text(output, lines, project.database.access)
    return ConsensusFile(
        round_name=round_.name,
        method=method,
        file=os.fspath(output),
        exported=sum(len(one.objects) for one in found if isinstance(one, Consensus)),
        questions=tuple(
            question if isinstance(question, Skipped) else _summary(question, round_.name)
            for question in found
        ),
    )


def _refusals(found: list[Consensus | Skipped]) -> Iterator[str]:
    for question in found:
        if isinstance(question, Skipped):
            yield f'"{question.question}" has no consensus: {question.skipped}.'


def _dataset(study: StoredStudy, found: Consensus) -> str:
    """Spell the answers as their kind's data set. An unresolved one keeps its settled parts."""
    kind = kind_of(found.type)
    answers = [
        found.partial.get(row, kind.empty) if answer is None else answer
        for row, answer in enumerate(found.answers.to_list())
    ]
    return images_text(study, found, found.objects, answers, found.sources.to_list())


def _rows(study: StoredStudy, round_name: str, found: Consensus) -> Columns:
    size = len(found.objects)
    kind = kind_of(found.type)
    thousandths = np.nan_to_num(np.round(1000 * found.shares), nan=MISSING).astype(np.intp)
    return {
        "round": Column.constant(round_name, size),
        "question": Column.constant(found.question, size),
        "object": Column(np.arange(size), study.names(found.objects)),
        "reviewer": Column.constant(_REVIEWER, size),
        "label": found.answers.map(kind.to_cell),
        "source": found.sources,
        "votes": _counts(found.votes),
        "voters": _counts(found.voters),
        "support": Column(thousandths, [f"{value / 1000:g}" for value in range(1001)]),
        "tied": found.tied.map(lambda names: as_json(sorted(names))),
        "settled": found.settled.map(lambda names: as_json(sorted(names))),
        "cause": found.rulings.map(lambda ruling: ruling.cause),
        "clause": found.rulings.map(lambda ruling: ruling.clause),
        "by": found.rulings.map(lambda ruling: ruling.by),
        "text": read_texts(study.connection, found.objects),
        "ruled_in": found.rulings.map(lambda ruling: ruling.round_name),
    }


def _counts(counts: Ints) -> Column[str]:
    return Column(counts, list(map(str, range(counts.max(initial=0) + 1))))


def _summary(found: Consensus, round_name: str) -> QuestionConsensus:
    counts = dict(zip(found.sources.values, found.sources.counts().tolist(), strict=True))
    ruled, unresolved = counts[RULING], counts[UNRESOLVED]
    rulings = zip(found.rulings.values, found.rulings.counts().tolist(), strict=True)
    return QuestionConsensus(
        question=found.question,
        type=found.type,
        objects=len(found.objects),
        ruled=ruled,
        voted=len(found.objects) - ruled - unresolved - counts[INAPPLICABLE],
        unresolved=unresolved,
        inapplicable=counts[INAPPLICABLE],
        inferred=found.inferred,
        rule=found.rule,
        median=counts[MEDIAN],
        carried=sum(times for ruling, times in rulings if ruling.round_name != round_name),
        single=int((~np.isnan(found.shares) & (found.voters == 1)).sum()),
        reviewers=found.reviewers,
        iterations=found.iterations,
        converged=found.converged,
        edited=found.edited,
    )


@view.register
def _(result: ConsensusFile) -> list[Block]:
    answered = [
        question for question in result.questions if isinstance(question, QuestionConsensus)
    ]
    ties = sum(question.unresolved for question in answered)
    lead = (
        f"Wrote the consensus of {words.round_name(result.round_name)} to {result.file}: "
        f"{words.count(result.exported, 'row')}."
    )
    if ties and result.file.lower().endswith(".json"):
        lead += (
            f" {words.count(ties, 'image lacks', 'images lack')} the regions that tied, and "
            f'{"has" if ties == 1 else "have"} the source "unresolved"; a ruling settles a tie.'
        )
    elif ties:
        lead += f" {words.count(ties, 'tie has', 'ties have')} no label; a ruling settles a tie."
    rows = [
        [
            words.cut(q.question, 40),
            *(f"{n:,}" for n in (q.objects, q.ruled, q.voted, q.unresolved, q.inapplicable)),
        ]
        for q in answered
    ]
    methods = " or ".join(dict.fromkeys(q.rule or _TITLES[result.method] for q in answered))
    headers = ["question", "objects", "ruling", methods, "unresolved", INAPPLICABLE]
    hidden = {INAPPLICABLE: not any(question.inapplicable for question in answered)}
    skipped = [
        f"No consensus for {words.cut(question.question, 40)}: {question.skipped}."
        for question in result.questions
        if isinstance(question, Skipped)
    ]
    return [
        Paragraph(lead, "answer"),
        Table(headers, rows, "wrrrrr").hiding(**hidden),
        *layout.paragraph([*skipped, *_warnings(answered, result.method)], "warning"),
        *layout.paragraph(_notes(answered), "note"),
        *([Next("review", result.round_name)] if ties else []),
    ]


def _warnings(answered: list[QuestionConsensus], method: str) -> list[str]:
    warnings = [
        f'Nobody answered "{words.cut(q.question, 40)}" unless {q.inferred}, so it has a label '
        'only where the consensus meets that too. A codebook\'s "only if" states such a rule.'
        for q in answered
        if q.inferred
    ]
    if unsettled := [question.iterations for question in answered if not question.converged]:
        warnings.append(
            f"The estimates were still moving after {words.count(max(unsettled), 'iteration')}; "
            "--iterations allows more."
        )
    if method == "dawid-skene" and any(question.reviewers < _FULL_PANEL for question in answered):
        warnings.append("Dawid–Skene needs three reviewers to tell who errs; use the majority.")
    return warnings


def _notes(answered: list[QuestionConsensus]) -> list[str]:
    notes = []
    if carried := sum(question.carried for question in answered):
        notes.append(f"{words.count(carried, 'ruling is', 'rulings are')} from an earlier round.")
    if median := sum(question.median for question in answered):
        notes.append(f"{words.count(median, 'tie')} on a scale took the median label.")
    if single := sum(question.single for question in answered):
        notes.append(f"{words.count(single, 'row rests', 'rows rest')} on a single label.")
    if any(question.edited for question in answered):
        notes.append("Original labels were counted; --revised counts the changed and late ones.")
    return notes

"""Adding, showing and withdrawing codebook versions."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np

from annolab.codebook.conditions import conditions_text
from annolab.core import clock
from annolab.core.answers import categories_of
from annolab.core.codebook import Category, Codebook, Question
from annolab.core.columns import Column
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.options.values import Several, as_list
from annolab.core.study import Round
from annolab.core.text import quoted, suggest
from annolab.ingest.record.shifts import Shift, measure, shifts_since
from annolab.ingest.record.view import shift_blocks
from annolab.render.blocks import INGEST_NEXT, Block, Heading, Next, Paragraph, Table, view
from annolab.render.files import FilePath
from annolab.render.result import NOT_JSON, Result
from annolab.render.words import count, listed
from annolab.store import schema
from annolab.store.codebooks import StoredCodebook, add_codebook, find_codebook
from annolab.store.study import StoredStudy
from annolab.store.withdrawals import withdraw
from annolab.workspace import Workspace, keep_sources


@dataclass(frozen=True, kw_only=True)
class CodebookVersion(Result):
    """A version, and the rounds that were labelled under it."""

    version: str
    at: datetime
    rounds: tuple[str, ...]
    questions: tuple[Question, ...]
    source: str  # YAML, whatever the file was
    file: str | None = None  # that it was written to

    def rows(self) -> list[dict[str, Any]]:
        return [{"question": q.name, **asdict(c)} for q in self.questions for c in q.categories]


@dataclass(frozen=True, kw_only=True)
class CodebookAdded(CodebookVersion):
    """The version that a file became, or the stored version that it equals."""

    is_new: bool
    unread_columns: tuple[str, ...]
    created_store: str | None
    bare_rounds: tuple[str, ...] = field(metadata=NOT_JSON)  # those with no codebook
    shifts: tuple[Shift, ...]  # of the rounds that it was attached to


@dataclass(frozen=True, kw_only=True)
class CodebookWithdrawn(Result):
    """A version that no longer counts. Its number is not used again."""

    version: str
    newest: str | None  # which new rounds now take
    rounds: Mapping[str, str | None]  # those that had it, and the version that each has now
    shifts: tuple[Shift, ...]


def codebook_add(
    project: Workspace,
    path: FilePath,
    *,
    round: Several | None = None,
) -> CodebookAdded:
    """Store a file as the next version, for new rounds and for the existing ones named."""
    # These load YAML, which an ingest that only calls `check_fit` does not need.
    from annolab.codebook.parsing import codebook_from, parse_codebook
    from annolab.codebook.scrubbing import scrub_source
    from annolab.ingest.codebook_file import read_codebook

    file, names = read_codebook(path), as_list(round)
    is_new_store = not project.database.exists()
    codebook_from(file.root, [] if is_new_store else None)
    with project.writing(create=not names) as study:
        catalogue, source = study.catalogue, scrub_source(file.source, study.scrubber)
        earlier = [*study.codebooks(), _categories_in_use(study)]
        codebook_from(file.root, earlier)  # a mistake is named by its line in the user's own file
        book = parse_codebook(source, file.root.file, earlier)
        _check_no_renamed_question(study, book)
        # An older version may be attached to an older round; only the newest serves new ones.
        candidates = catalogue.codebooks if names else catalogue.codebooks[-1:]
        same = [stored.id for stored in candidates if stored.codebook.questions == book.questions]
        before = measure(study, [catalogue.find_round(name).name for name in names])
        version_id = same[-1] if same else add_codebook(study.connection, book, source)
        for name in names:
            round_ = catalogue.find_round(name)
            check_fit(study, round_, book)
            catalogue.update_round(round_.name, codebook_id=version_id)
        catalogue.reload()
        return CodebookAdded(
            **vars(_version(study, find_codebook(catalogue.codebooks, str(version_id)))),
            is_new=not same,
            unread_columns=file.unread,
            created_store=project.database.name if is_new_store else None,
            bare_rounds=tuple(round_.name for round_ in study.rounds() if not round_.codebook),
            shifts=shifts_since(before, study),
        )


def codebook_withdraw(project: Workspace, version: str) -> CodebookWithdrawn:
    """Take a version back. A round that had it takes the last earlier one that fits, if any."""
    with project.writing() as study:
        catalogue = study.catalogue
        stored = find_codebook(catalogue.codebooks, version)
        earlier = [other for other in catalogue.codebooks if other.id < stored.id]
        using = [round_ for round_ in catalogue.begun if round_.codebook == stored.codebook]
        if waiting := next((round_.name for round_ in using if not round_.questions), None):
            cause = f'Round "{waiting}" was handed out with this version.'
            batch = catalogue.handed_out[waiting]
            raise InputError(cause, f"To take its sheets back first: annolab undo {batch}")
        before = measure(study, None if using else ())
        for round_ in using:
            catalogue.update_round(round_.name, codebook_id=_last_fitting(study, round_, earlier))
        withdraw(study.connection, schema.codebooks, np.array([stored.id]))
        catalogue.reload()
        books = {round_.name: catalogue.by_name[round_.name].codebook for round_ in using}
        return CodebookWithdrawn(
            version=stored.codebook.name,
            newest=next((book.name for book in study.codebooks()[-1:]), None),
            rounds={name: book.name if book else None for name, book in books.items()},
            shifts=shifts_since(before, study),
        )


def codebook_show(
    project: Workspace, version: str | None = None, *, output: FilePath | None = None
) -> CodebookVersion:
    """Return a version of the codebook; by default the newest.

    `output` is a .xlsx, .csv or .yaml file to edit and add again, or a .html page for reviewers.
    """
    with project.reading() as study:
        stored = find_codebook(study.catalogue.codebooks, version)
        if output is not None:
            from annolab.features.codebooks.files import write_version  # loads YAML

            keep_sources(study, output)
            write_version(study, stored, output, project.database.access)
        return replace(_version(study, stored), file=os.fspath(output) if output else None)


def _last_fitting(
    study: StoredStudy, round_: Round, versions: Sequence[StoredCodebook]
) -> int | None:
    for stored in reversed(versions):
        with suppress(InputError):
            check_fit(study, round_, stored.codebook)
            return stored.id
    return None


def _version(study: StoredStudy, stored: StoredCodebook) -> CodebookVersion:
    book = stored.codebook
    return CodebookVersion(
        version=book.name,
        at=clock.to_datetime(stored.created_at),
        rounds=tuple(round_.name for round_ in study.rounds() if round_.codebook == book),
        questions=book.questions,
        source=stored.source,
    )


def _categories_in_use(study: StoredStudy) -> Codebook:
    """Make a codebook of the categories in use, so that a first codebook may merge them."""
    questions = (
        Question(name=name, categories=tuple(Category(id=category) for category in used))
        for name, used in study.catalogue.categories.items()
    )
    return Codebook(name="labels", questions=tuple(questions))


def _check_no_renamed_question(study: StoredStudy, book: Codebook) -> None:
    """Refuse a renamed question: it would start afresh, and its repeats would pass for fresh."""
    older = study.codebooks()
    new = [q for q in book.questions if not any(version.question(q.name) for version in older)]
    for old in older[-1].questions if older else ():
        if book.question(old.name) or old.name not in study.catalogue.questions:
            continue
        for question in new:
            names = [name for c in question.categories for name in (c.id, *c.replaces)]
            if old.resolve(names):
                raise InputError(
                    f'"{question.name}" looks like "{old.name}" under a new name, which would cut '
                    "it off from its earlier rounds.",
                    f'Keep the name "{old.name}". If they are two questions, list both.',
                    file=book.name,
                )


def check_fit(study: StoredStudy, round_: Round, book: Codebook) -> None:
    """Refuse a codebook that does not cover a round's labels."""
    entries = {name: entry for name in round_.questions if (entry := book.question(name))}
    if not entries:
        raise InputError(
            f'Round "{round_.name}" asks {quoted(round_.questions)}, '
            "and the codebook has none of them.",
            "Use the same names under questions.",
            file=book.name,
        )
    for name, entry in entries.items():
        labels = study.labels(round_.name, name)
        humans = study.roster.humans[labels.reviewers]  # a model may answer anything
        codes = np.concatenate([labels.blind[humans], labels.revised[humans]])
        given = Column(codes, labels.answers).compact()
        used = {category for answer in given.values for category in categories_of(answer)}
        if strays := sorted(used - entry.resolve(used).keys()):
            raise InputError(
                f'Round "{round_.name}" has the label {quoted(strays)}, which the codebook lacks.',
                "Add it as a category or an alias. "
                + suggest(strays[0], (category.id for category in entry.categories)),
                file=book.name,
            )
        if off := [answer for answer in given.values if not entry.allows(answer)]:
            raise InputError(
                f'In round "{round_.name}", {entry.off_scale(off[0])}',
                "Widen the range, or mend the label and ingest it with --correction.",
                file=book.name,
            )
        own, new = kind_of(round_.questions[name].type), kind_of(entry.type)
        if own is not new and not (own.single and own.pools_with(new)):
            raise InputError(
                f'In round "{round_.name}", "{name}" is of type {round_.questions[name].type}.',
                "Give it that type.",
                file=book.name,
            )


@view.register
def _(result: CodebookVersion) -> list[Block]:
    if result.file:
        return [Paragraph(f"Wrote codebook {result.version} to {result.file}.", "answer")]
    used = f"Used in {listed(result.rounds)}." if result.rounds else "No round uses it yet."
    blocks: list[Block] = [
        Paragraph(f"Codebook {result.version}, added {result.at:%Y-%m-%d}. {used}", "answer")
    ]
    return blocks + [block for question in result.questions for block in _question(question)]


@view.register
def _(result: CodebookAdded) -> list[Block]:
    categories = sum(len(question.categories) for question in result.questions)
    size = (
        f"{count(len(result.questions), 'question')}, {count(categories, 'category', 'categories')}"
    )
    said = [f"Created the store {result.created_store}."] if result.created_store else []
    if result.is_new:
        said.append(f"Added codebook {result.version}: {size}. New rounds will use it.")
    else:
        said.append(f"This is codebook {result.version} already, so no version was added.")
    if result.rounds:
        said.append(f"It is used in {listed(result.rounds)}.")
    blocks: list[Block] = [Paragraph(" ".join(said), "answer")]
    if result.unread_columns:
        blocks.append(
            Paragraph(f"Columns not read: {listed(result.unread_columns, 20)}.", "warning")
        )
    if result.bare_rounds:
        text = (
            f"Rounds with no codebook: {listed(result.bare_rounds)}. If one was labelled under "
            "this version, run the command again with --round NAME."
        )
        blocks.append(Paragraph(text, "note"))
    return [*blocks, *shift_blocks(result.shifts), INGEST_NEXT]


@view.register
def _(result: CodebookWithdrawn) -> list[Block]:
    said = [f"Withdrew codebook {result.version}.", f"New rounds take {result.newest or 'none'}."]
    said += [f"{name} now has {book or 'no codebook'}." for name, book in result.rounds.items()]
    return [
        Paragraph(" ".join(said), "answer"),
        *shift_blocks(result.shifts),
        Next("codebook", "log"),
    ]


def _question(question: Question) -> list[Block]:
    family = question.weights if isinstance(question.weights, str) else "custom"
    weights = f", {family} weights" if question.weights else ""
    ends = f", {question.range_text}" if question.range else ""
    rows = [[category.id, _about(category)] for category in question.categories]
    blocks: list[Block] = [Heading(f"{question.name} ({question.type_name}{ends}{weights})")]
    if question.definition:
        blocks.append(Paragraph(question.definition))
    if question.only_if:
        blocks.append(Paragraph(f"Only if {conditions_text(question.only_if)}."))
    if rows:
        blocks.append(Table(["category", "definition"], rows, "lw"))
    if question.clauses:
        blocks.append(Table(["clause", "rule"], list(question.clauses.items()), "lw"))
    return blocks


def _about(category: Category) -> str:
    facts = {
        "Value": "" if category.value is None else f"{category.value:g}",
        "Also spelt": ", ".join(category.aliases),
        "Replaces": ", ".join(category.replaces),
        "Split from": category.split_from,
        "Examples": ", ".join(category.examples),
    }
    said = [category.definition, *(f"{name}: {text}." for name, text in facts.items() if text)]
    return " ".join(filter(None, said))

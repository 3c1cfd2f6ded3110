"""A codebook over time: its versions, what changed between them, and a draft of the next."""

import os
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from annolab.codebook.changes import Change, CodebookDiff, codebook_changes
from annolab.codebook.view import summary
from annolab.core import clock
from annolab.core.answers import categories_of
from annolab.core.codebook import Category, Codebook, Question
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.study import Round
from annolab.features.meeting.subject import respelt, scheme_of
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.files import FilePath, write_text
from annolab.render.result import Result, json_key, plain
from annolab.render.words import count, listed, round_name
from annolab.store.codebooks import find_codebook, next_version
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.lineage import successors, used_versions, versions_after
from annolab.study.rulings import discussed
from annolab.study.scale import declared_scale, inferred_scale
from annolab.workspace import Workspace, keep_sources

if TYPE_CHECKING:
    from annolab.codebook.drafting import Ruled


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedVersion:
    """A version, and how it differs from the one before."""

    version: str
    at: datetime
    rounds: tuple[str, ...]
    changes: tuple[Change, ...]


@dataclass(frozen=True, kw_only=True)
class CodebookLog(Result):
    """Every version, oldest first."""

    versions: tuple[LoggedVersion, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {**plain(entry), "rounds": "; ".join(entry.rounds), "changes": len(entry.changes)}
            for entry in self.versions
        ]


@dataclass(frozen=True, kw_only=True)
class CodebookDraft(Result):
    """A draft that was written. It becomes a version once it is added."""

    file: str
    round_name: str = field(metadata=json_key("round"))
    based_on: str | None  # with no codebook, it starts from the categories in use
    rulings: int
    clauses: int  # proposed, new or added to
    examples: int
    unwritten: int  # rulings that ask for a clause and give no reason to make it of


def codebook_log(project: Workspace) -> CodebookLog:
    """List the codebook's versions, with their rounds and what changed."""
    with project.reading() as study:
        books = study.codebooks()
        versions = tuple(
            LoggedVersion(
                version=book.name,
                at=clock.to_datetime(study.catalogue.codebooks[at].created_at),
                rounds=tuple(round_.name for round_ in study.rounds() if round_.codebook == book),
                changes=tuple(codebook_changes(books[max(at - 1, 0) : at + 1])),
            )
            for at, book in enumerate(books)
        )
    return CodebookLog(versions=versions)


def codebook_diff(
    project: Workspace, earlier: str | None = None, later: str | None = None
) -> CodebookDiff:
    """Compare two versions; by default the last two. The later may be a draft's file."""
    if later is None and _is_file(earlier):
        earlier, later = None, earlier
    with project.reading() as study:
        stored, books = study.catalogue.codebooks, list(study.codebooks())
        if later and _is_file(later):
            # These load YAML.
            from annolab.codebook.parsing import codebook_from
            from annolab.ingest.codebook_file import read_codebook

            if books or earlier:
                chain = books[stored.index(find_codebook(stored, earlier)) :]
            else:  # a first draft
                chain = [Codebook(name="no codebook", questions=())]
            chain.append(codebook_from(read_codebook(later).root))
        else:
            last = stored.index(find_codebook(stored, later))
            first = stored.index(find_codebook(stored, earlier)) if earlier else max(last - 1, 0)
            chain = books[min(first, last) : max(first, last) + 1]
        changes = tuple(codebook_changes(chain, used_versions(study)))
    return CodebookDiff(earlier=chain[0].name, later=chain[-1].name, changes=changes)


def codebook_draft(
    project: Workspace,
    round: str | None = None,
    output: FilePath | None = None,
    *,
    force: bool = False,
) -> CodebookDraft:
    """Write the newest version again, with a round's rulings proposed as clauses and examples.

    A file that exists may hold someone's edits, so only `force` replaces it.
    """
    # These load YAML.
    from annolab.codebook.drafting import draft_text, propose
    from annolab.codebook.table import draft_rows
    from annolab.features.codebooks.files import WRITTEN_TABLES, write_table

    with project.reading() as study:
        round_ = study.catalogue.find_round(round)
        books = study.codebooks()
        number = next_version(study.connection)
        name = os.fspath(output or f"codebook-v{number}.yaml")
        keep_sources(study, name)
        questions = {q.name: q for q in (books[-1].questions if books else ())}
        proposals, rulings = {}, 0
        for asked in round_.questions:
            question = (
                books[-1].question(asked) if books else _inferred_question(study, round_, asked)
            )
            if question:
                ruled = _ruled_objects(study, round_, asked, question)
                questions[question.name] = question
                proposals[question.name] = propose(question, ruled)
                rulings += len(ruled)
    if not force and os.path.lexists(os.path.expanduser(name)):
        remedy = "Choose another name with -o, or replace it with --force."
        raise InputError("It exists, and may hold your edits.", remedy, file=name)
    title = f"A draft of codebook v{number}, with the rulings of {round_.name}."
    if name.lower().endswith(WRITTEN_TABLES):
        write_table(name, draft_rows(questions.values(), proposals), project.database.access)
    else:
        text = draft_text(title, list(questions.values()), proposals)
        write_text(name, [text], project.database.access)
    made = proposals.values()
    return CodebookDraft(
        file=name,
        round_name=round_.name,
        based_on=books[-1].name if books else None,
        rulings=rulings,
        clauses=sum(len(proposal.clauses) for proposal in made),
        examples=sum(len(examples) for proposal in made for examples in proposal.examples.values()),
        unwritten=sum(len(proposal.unwritten) for proposal in made),
    )


def _is_file(name: str | None) -> bool:
    return "." in str(name)  # no version's name has a dot


def _inferred_question(study: StoredStudy, round_: Round, asked: str) -> Question:
    """Without a codebook, start from the categories in use, in the order that they suggest."""
    scheme = scheme_of(study, round_, asked)
    info, used = round_.questions[asked], [category.id for category in scheme.categories]
    if info.categories:
        scale = declared_scale(scheme, "ingest")
    else:
        scale = inferred_scale(used, used)
        scheme = replace(scheme, categories=tuple(Category(id=name) for name in scale.categories))
    # Writing a type here would settle what the labels leave open.
    may_be_a_scale = kind_of(info.type).single and not info.type_declared and scale.ordinal
    has_no_order = kind_of(info.type).ordered and not scale.is_ordered
    return replace(scheme, undecided=len(used) > 2 and (may_be_a_scale or has_no_order))


def _ruled_objects(
    study: StoredStudy, round_: Round, asked: str, question: Question
) -> list["Ruled"]:
    from annolab.codebook.drafting import Ruled  # loads YAML

    here = [rq for rq in study.catalogue.of_round(round_.name) if rq.question == asked]
    rulings = discussed(read_rulings(study.connection, here, gold=False))
    ids = np.array([ruling.object_id for ruling in rulings], np.int32)
    answers = respelt([r.answer or () for r in rulings], scheme_of(study, round_, asked))
    used = {name for answer in answers for name in categories_of(answer)}
    now = successors(used, versions_after(study, question.name, round_.codebook))
    return [
        Ruled(
            name=name,
            text=content.text,
            categories=tuple(dict.fromkeys(now[c] for c in categories_of(answer) if c in now)),
            cause=ruling.cause,
            clause=ruling.clause,
            reason=ruling.reason,
        )
        for ruling, answer, name, content in zip(
            rulings, answers, study.names(ids), study.contents(ids), strict=True
        )
    ]


@view.register
def _(log: CodebookLog) -> list[Block]:
    if not log.versions:
        return [Paragraph("There is no codebook yet.", "answer"), Next("codebook", "add", "FILE")]
    rows = [
        [
            entry.version,
            f"{entry.at:%Y-%m-%d}",
            listed(entry.rounds) or "none yet",
            summary(entry.changes) if at else "first version",
        ]
        for at, entry in enumerate(log.versions)
    ]
    names = [entry.version for entry in log.versions]
    return [
        Paragraph(f"{count(len(names), 'version')}; new rounds take {names[-1]}.", "answer"),
        Table(["version", "added", "rounds", "changes"], rows, "llww"),
        Next("codebook", *(["diff", *names[-2:]] if names[1:] else ["show"])),
    ]


@view.register
def _(draft: CodebookDraft) -> list[Block]:
    start = f"codebook {draft.based_on}" if draft.based_on else "the categories in use"
    proposed = f"{count(draft.clauses, 'clause')} and {count(draft.examples, 'example')}"
    name = round_name(draft.round_name)
    lead = (
        f"Wrote {draft.file}: {start}, with {proposed} proposed from "
        f"{count(draft.rulings, 'ruling')} in {name}."
        if draft.rulings
        else f"Wrote {draft.file} from {start}. There are no rulings in {name} to propose."
    )
    said = ['Edit what is marked "proposed" before you add it.'] if draft.rulings else []
    if draft.unwritten:
        said.append(f'See "to write" for {count(draft.unwritten, "ruling")} with no reason.')
    advice = [Paragraph(" ".join(said))] if said else []
    return [Paragraph(lead, "answer"), *advice, Next("codebook", "add", draft.file)]

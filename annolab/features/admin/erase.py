"""Erasing a person's name or an object's content."""

from collections.abc import Sequence
from dataclasses import dataclass

from annolab.core.errors import UsageError
from annolab.core.text import quoted
from annolab.render.blocks import Block, Paragraph, Table, view
from annolab.render.result import Result
from annolab.render.words import count
from annolab.store.study import StoredStudy
from annolab.workspace import Workspace

_LEFT = {
    "texts": "The content of these objects",
    "copies": "The own fields of these, which had the same text",
    "categories": "These categories",
    "questions": "These questions' names",
    "reviewers": "Other people's names",
    "fields": "Fields whose values other objects have too",
}
_MOST_SPELLINGS = 40


@dataclass(frozen=True, kw_only=True)
class Erased(Result):
    """What was erased or, if it is not `done`, what would be."""

    done: bool
    pseudonym: str | None  # for a person
    names: tuple[str, ...]  # the person's, or the ids of the objects that lose content
    rewritten: dict[str, int]  # rows, by table
    replaced: dict[str, int]  # mentions and quotations, as they were spelt
    left_alone: dict[str, tuple[str, ...]]  # by the keys of `_LEFT`
    backups: tuple[str, ...]  # those beside the store, which still have the words


def erase(
    project: Workspace,
    *,
    reviewer: str | None = None,
    object: str | None = None,
    round: str | None = None,
    keep: str | Sequence[str] = (),
    yes: bool = False,
) -> Erased:
    """Give a person a lasting pseudonym, or remove an object's content. No figure changes.

    Without `yes`, say what would be erased. `keep` has words that only look like the name, and
    `round` says which object is meant where ids start again.
    """

    from annolab.ingest.record.erasing import erase_object, erase_reviewer  # loads YAML

    if (reviewer is None) == (object is None):
        raise UsageError("Say what to erase.", "Give either --reviewer NAME or --object ID.")
    if (round and reviewer) or (keep and object):
        raise UsageError("--keep goes with --reviewer, and --round with --object.")
    with project.database.writing(dry_run=not yes) as connection:
        study = StoredStudy(connection)
        if reviewer is not None:
            words = [keep] if isinstance(keep, str) else keep
            outcome = erase_reviewer(study, str(reviewer), words)
        else:
            outcome = erase_object(study, str(object), round)
    if yes:  # also when nothing was left, as an earlier try may have been cut off here
        project.database.compact()
    return Erased(done=yes, backups=tuple(map(str, project.database.backups())), **vars(outcome))


@view.register
def _(result: Erased) -> list[Block]:
    blocks: list[Block] = [Paragraph(_lead(result), "answer")]
    if result.replaced:
        rows = [(spelt, f"{times:,}") for spelt, times in result.replaced.items()]
        caption = "In notes, reasons, codebooks, ids, fields and files' names."
        if len(rows) > _MOST_SPELLINGS:
            caption += f" --json has all {len(rows):,}."
        if result.pseudonym and not result.done:
            caption += " If one of these is an ordinary word, spare it with --keep WORD."
        headers = ("Replaced" if result.done else "To replace", "Times")
        blocks.append(Table(headers, rows[:_MOST_SPELLINGS], "wr", caption=caption))
    left = [(_LEFT[kind], quoted(names, 12)) for kind, names in result.left_alone.items()]
    if result.backups:
        left.append(("These backups", ", ".join(result.backups)))
    left.append(("Files", "Earlier backups, copies, exports and reports, and the files ingested"))
    blocks.append(Table(("Left alone", "Which"), left, "ww"))
    if result.done:
        said = "The store keeps salted digests, so that later files do not bring the words back."
        return [*blocks, Paragraph(said, "note")]
    return [*blocks, Paragraph("Nothing has changed. To erase for good, give --yes.", "warning")]


def _lead(result: Erased) -> str:
    if not result.names:
        known = f"This person is {result.pseudonym} already."
        return known if result.pseudonym else "This object was erased already."
    if result.pseudonym:
        verb = "is now" if result.done else "would become"
        return f"{quoted(result.names)} {verb} {result.pseudonym}. No figure changes."
    verb = "Erased" if result.done else "This would erase"
    holders = f"{count(len(result.names), 'object')}: {quoted(result.names)}"
    return f"{verb} the content, which is in {holders}. No figure changes."

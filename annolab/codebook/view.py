"""The differences between two codebook versions."""

from collections import Counter
from collections.abc import Sequence

from annolab.codebook.changes import Change, CodebookDiff
from annolab.core.answers import DEFAULT_QUESTION
from annolab.render.blocks import Block, Heading, Paragraph, Table, view
from annolab.render.words import cut

_KINDS = {
    "question_added": "question added",
    "question_removed": "question removed",
    "question_definition": "question redefined",
    "only_if": "condition changed",
    "type": "type changed",
    "range": "range changed",
    "weights": "weights changed",
    "order": "order changed",
    "added": "category added",
    "removed": "category removed",
    "renamed": "renamed",
    "merged": "merged",
    "split": "split",
    "unclear": "unclear",
    "definition": "redefined",
    "value": "value changed",
    "aliases": "aliases changed",
    "examples": "examples changed",
    "clause_added": "clause added",
    "clause_removed": "clause removed",
    "clause_changed": "clause reworded",
}
_MOVES = ("renamed", "merged", "split", "unclear")


@view.register
def _(diff: CodebookDiff) -> list[Block]:
    if diff.earlier == diff.later:
        return [Paragraph(f"There is only {diff.later} to look at: nothing differs.", "answer")]
    lead = f"From {diff.earlier} to {diff.later}: {summary(diff.changes)}."
    blocks: list[Block] = [Paragraph(lead, "answer")]
    questions = list(dict.fromkeys(change.question for change in diff.changes))
    for question in questions:
        if questions != [DEFAULT_QUESTION]:
            blocks.append(Heading(question))
        blocks.append(changes_table([c for c in diff.changes if c.question == question]))
    return blocks


def summary(changes: Sequence[Change]) -> str:
    """Count changes by kind: `clause added (2), merged`."""
    kinds = Counter(_KINDS[change.kind] for change in changes)
    counted = (kind if times == 1 else f"{kind} ({times:,})" for kind, times in kinds.items())
    return ", ".join(counted) or "no change in content"


def changes_table(changes: Sequence[Change], width: int = 2_000) -> Table:
    """Give each change a row, with no text longer than `width`."""
    rows = [[_KINDS[change.kind], _details(change, width)] for change in changes]
    return Table(["codebook change", ""], rows, "lw", role="codebook changes")


def _details(change: Change, width: int) -> str:
    before, after = (cut(text or "", width) for text in (change.before, change.after))
    if change.kind in _MOVES or (before and not change.subject):
        return f"{before} → {after or 'none'}"
    name = f"{change.subject}: " if change.subject else ""
    if change.kind == "removed":
        return before
    if before and after.startswith(before) and change.kind in ("examples", "aliases"):
        return f"{name}also {after.removeprefix(before).lstrip(', ')}"
    if not before:
        return f"{name}{after}".removesuffix(": ")
    return f"{name}{after or '(none)'}\nwas: {before}"

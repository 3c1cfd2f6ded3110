"""Showing the receipt of an ingest, and the stored figures that a command has moved."""

from collections.abc import Sequence

from annolab.core.answers import DEFAULT_QUESTION, in_words
from annolab.core.text import shell_line
from annolab.ingest.record.receipt import MOST_LISTED, Receipt
from annolab.ingest.record.shifts import Figures, Shift
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.words import count, cut, figure, listed, reviewer_title
from annolab.study.skip_logic import contrary_blocks

_SHOWN = 12
_CHANGES_SHOWN = 10
_MANY_CHANGES = 0.1  # of the labels that were already stored
# The kinds whose keys in the JSON do not explain themselves.
_SKIP_KINDS = {
    "prediction without its answers": "predictions that the export lists only by number",
    "skip": "passed over by the reviewer",
    "superseded": "replaced by a later answer",
    "conflicting": "dropped by --on-conflict",
    "decision": "a final answer, not a reviewer's",
    "ruling": "a ruling that was pushed",
    "other round": "of another round",
    "imported": "imported into the tool",
    "later category": "an earlier round's, edited to a category that it lacked",
}


def shift_blocks(shifts: Sequence[Shift]) -> list[Block]:
    """Show what moved, if anything did."""
    if not shifts:
        return []
    asked = any(shift.question != DEFAULT_QUESTION for shift in shifts)
    rows = [
        [
            cut(f"{shift.round_name}, {shift.question}" if asked else shift.round_name, 30),
            *(
                old if old == new else f"{old} → {new}"
                for old, new in zip(_cells(shift.before), _cells(shift.after), strict=True)
            ),
        ]
        for shift in shifts[:_SHOWN]
    ]
    caption = _rest(len(shifts) - len(rows), "all")
    headers = ["round", "labels", "reviewers", "fresh objects", "kappa"]
    return [Paragraph("Figures that moved:"), Table(headers, rows, "wrrrr", caption=caption)]


def _cells(figures: Figures) -> list[str]:
    kappa = "none" if figures.kappa is None else figure(figures.kappa)
    return [f"{figures.labels:,}", f"{figures.reviewers:,}", f"{figures.fresh:,}", kappa]


@view.register
def _(receipt: Receipt) -> list[Block]:
    if receipt.deleted and not receipt.objects:
        lead = (
            "Dry run: nothing was stored."
            if receipt.dry_run
            else f"Batch {receipt.batch} holds only deletions."
        )
        return [Paragraph(lead, "answer"), *_deletions(receipt)]
    blocks: list[Block] = [
        Paragraph(_headline(receipt), "answer"),
        _counts(receipt),
        _contents(receipt),
    ]
    blocks += [Paragraph(text) for text in _notices(receipt)]
    if receipt.added and reviewer_title(receipt.reviewers) and not receipt.dry_run:
        text = "The reviewers are numbers. To name one: annolab reviewer rename NUMBER NAME"
        blocks.append(Paragraph(text, "note"))
    blocks += contrary_blocks(receipt.contrary)
    if receipt.changes:
        blocks += _changes(receipt)
    if receipt.deletions:
        blocks += _deletions(receipt)
    blocks += shift_blocks(receipt.shifts)
    if receipt.dry_run or not receipt.rounds:
        return blocks
    several = len(receipt.rounds) > 1
    command = "judge" if receipt.models and not receipt.reviewers else "agreement"
    step = ["rounds"] if several else [command, receipt.rounds[0]]
    return [*blocks, Next(*step)]


def reading_summary(receipt: Receipt) -> str:
    """Say in a paragraph what was read from files that are not stored."""
    parts = [f"Read {count(receipt.added, 'label')} from {listed(receipt.files, 3) or 'a frame'}."]
    if receipt.missing:
        parts.append(f"{count(receipt.missing, 'answer is', 'answers are')} missing.")
    if contrary := [f"{c.object_id} ({c.reviewer}, {c.question})" for c in receipt.contrary]:
        parts.append(f"Not counted, since the question did not apply: {listed(contrary, 3)}.")
    if receipt.skipped:
        parts.append(f"Skipped: {_skipped(receipt)}.")
    if receipt.columns.used:
        parts.append(f"Columns used: {listed(receipt.columns.used, 12)}.")
    if receipt.columns.ignored:
        parts.append(f"Not read as labels: {listed(receipt.columns.ignored, 12)}.")
    if receipt.models:
        parts.append(f"Models, left out of the figures: {listed(receipt.models)}.")
    return "\n".join([" ".join(parts), *_notices(receipt)])


def _headline(receipt: Receipt) -> str:
    noun = "rounds" if len(receipt.rounds) > 1 else "round"
    place = f" to {noun} {listed(receipt.rounds)}" if receipt.rounds else ""
    added = count(receipt.added + receipt.late, "label")
    if receipt.joined:
        comma = "," if receipt.changed and not receipt.dry_run else ""
        place = f", {receipt.joined:,} of them to earlier rounds' objects{comma}"
    if receipt.dry_run:
        return f"Dry run: this would add {added}{place}. Nothing was stored."
    created = f"Created the store {receipt.created_store}. " if receipt.created_store else ""
    changed = f" and changed {receipt.changed:,}" if receipt.changed else ""
    if not (receipt.objects or receipt.missing):
        held = count(receipt.rulings, "decision") if receipt.rulings else "no new decision"
        return f"Batch {receipt.batch} held no labels. It added {held}, and any texts."
    if not (receipt.added or receipt.late or receipt.changed):
        return f"Batch {receipt.batch} added no labels: all of them were already stored."
    return f"{created}Batch {receipt.batch} added {added}{place}{changed}."


def _counts(receipt: Receipt) -> Table:
    changed = "these count only with --revised"
    if receipt.corrected:
        changed = f"{receipt.corrected:,} as corrections, which count"
    rows = [
        ("Added", receipt.added, ""),
        ("Changed", receipt.changed, changed),
        ("Unchanged", receipt.unchanged, "already stored"),
        ("Late", receipt.late, "made after a ruling or the close; these count only with --revised"),
        ("Skipped", receipt.skipped, _skipped(receipt)),
        ("Missing", receipt.missing, "blank, or marked as no answer"),
        ("Not asked", receipt.inapplicable, "blank where the question did not apply"),
    ]
    shown = [
        [name, f"{number:,}", note] for name, number, note in rows if number or name == "Added"
    ]
    return Table(["", "", ""], shown, "lrw")


def _contents(receipt: Receipt) -> Table:
    questions = [
        f"{cut(name, 40)} ({q.type}, {q.labels:,})" for name, q in receipt.questions.items()
    ]
    columns = receipt.columns
    rows = {
        "Read": f"{listed(receipt.files, 3)} ({receipt.format})".lstrip(),
        "Objects": f"{receipt.objects:,}",
        "Reviewers": listed(receipt.reviewers, 8),
        "Models": listed(receipt.models),
        "Questions": ", ".join(questions),
        "Rulings": f"{receipt.rulings:,}" if receipt.rulings else "",
        "Columns used": listed(columns.used, 20),
        "Layout": cut(shell_line(columns.layout), 400),
        "Kept as fields": listed(columns.fields, 20),
        "Not read": listed([name for name in columns.ignored if name not in columns.fields], 20),
    }
    return Table(["", ""], [[name, text] for name, text in rows.items() if text], "lw")


def _skipped(receipt: Receipt) -> str:
    kinds = receipt.skipped_by_kind.items()
    return ", ".join(f"{_SKIP_KINDS.get(kind, kind)} ({number:,})" for kind, number in kinds)


def _notices(receipt: Receipt) -> list[str]:
    notices = [
        f"{count(number, 'label belongs', 'labels belong')} to round {name}, and stayed there."
        for name, number in receipt.kept_in_other_rounds.items()
    ]
    if receipt.kept_in_other_rounds and not (
        receipt.rounds or receipt.added or receipt.changed or receipt.late or receipt.rulings
    ):
        notices.append("No round was made. To rename one: annolab round rename OLD NEW")
    notices += [
        f"{count(number, 'label counts as a repeat', 'labels count as repeats')} from round "
        f"{name}. If they are old rows carried forward, {_again(receipt)} --new-only."
        for name, number in receipt.taken_as_repeats.items()
    ]
    counted = {
        "Labels spelt another way, and joined to the usual spelling": receipt.respelt,
        "Refusals (a model's answers outside the categories, kept as misses)": receipt.refusals,
        "Objects of an earlier round under a new id, known by their text": receipt.matched_by_text,
        "Stored labels that the files no longer hold (they still count)": receipt.absent,
        "Labels edited before their first ingest (the edits count)": receipt.edited_before_ingest,
    }
    notices += [f"{text}: {number:,}." for text, number in counted.items() if number]
    if receipt.revised_in_files and not receipt.corrected:
        notices.append(
            f"{count(receipt.revised_in_files, 'label has', 'labels have')} a later answer too. "
            "The first counts; --on-conflict last would count the later."
        )
    if receipt.unmeasured:
        held = [f'"{u.question}" ({u.what}: {u.count:,})' for u in receipt.unmeasured]
        notices.append(f"Questions that annolab cannot measure: {listed(held, width=100)}.")
    return [*notices, *receipt.remarks]


def _changes(receipt: Receipt) -> list[Block]:
    shown = receipt.changes[:_CHANGES_SHOWN]
    places = {(change.round_name, change.question) for change in shown}
    plain = len(places) == 1 and shown[0].question == DEFAULT_QUESTION and len(receipt.rounds) == 1
    plain &= not receipt.kept_in_other_rounds
    headers, rows = ["round", "question", "object", "reviewer", "was", "now"], []
    for change in shown:
        cells = change.object_id, change.reviewer, in_words(change.before), in_words(change.after)
        rows.append(
            [cut(change.round_name, 16), cut(change.question, 16), *(cut(c, 24) for c in cells)]
        )
    if plain:
        headers, rows = headers[2:], [row[2:] for row in rows]
    caption = _rest(receipt.changed - len(shown))
    blocks: list[Block] = [Table(headers, rows, "w" * len(headers), caption=caption)]
    uncounted = receipt.changed - receipt.corrected - receipt.revised_in_files
    if receipt.looks_mended:
        text = (
            f"{count(receipt.looks_mended, 'change looks', 'changes look')} like mending typos or "
            "pre-filled cells. If so, ingest this again with --correction, and its changes count "
            "as originals. If they follow a discussion, leave them."
        )
        blocks.append(Paragraph(text, "warning"))
    elif not receipt.is_partial and uncounted > _MANY_CHANGES * (
        receipt.changed + receipt.unchanged
    ):
        option = "--repeat" if receipt.kept_in_other_rounds else "another --round"
        text = (
            "That is over a tenth of the labels already stored. Only revised figures have moved. "
            f"Did you mean a new round? If so, {_again(receipt)} {option}."
        )
        blocks.append(Paragraph(text, "warning"))
    return blocks


def _deletions(receipt: Receipt) -> list[Block]:
    text = (
        f"{count(receipt.deleted, 'annotation was', 'annotations were')} deleted in the tool. "
        "The main figures keep them; revised figures and the consensus do not."
    )
    shown = receipt.deletions[:_CHANGES_SHOWN]
    rows = [[cut(text, 24) for text in (d.round_name, d.object_id, d.reviewer)] for d in shown]
    caption = _rest(receipt.deleted - len(shown))
    return [Paragraph(text), Table(["round", "object", "reviewer"], rows, "www", caption=caption)]


def _rest(more: int, in_json: str = f"up to {MOST_LISTED:,}") -> str:
    return f"{more:,} more; --json lists {in_json}." if more else ""


def _again(receipt: Receipt) -> str:
    undo = "" if receipt.dry_run else f"run annolab undo {receipt.batch}, then "
    return f"{undo}ingest it with"

"""The list of batches, and what an undo changed."""

from annolab.intake.batches import Batch, BatchList, Undone
from annolab.views.blocks import INGEST_NEXT, Block, Next, Paragraph, Table, view
from annolab.views.shifts import shift_blocks
from annolab.views.words import count, cut, listed

_SHOWN = 30


@view.register
def _(result: BatchList) -> list[Block]:
    if not result.batches:
        return [Paragraph("Nothing has been loaded yet.", "answer"), INGEST_NEXT]
    undone = sum(one.undone for one in result.batches)
    answer = count(len(result.batches), "batch", "batches") + (
        f", {undone:,} undone." if undone else "."
    )
    hidden = max(0, len(result.batches) - _SHOWN)
    caption = f"{hidden:,} older ones are left out; --csv lists all." if hidden else ""
    headers = ["batch", "loaded (UTC)", "round", "files", "added", "changed"]
    return [
        Paragraph(answer, "answer"),
        Table(headers, list(map(_row, result.batches[hidden:])), "llwwrr", caption=caption),
        Paragraph("To withdraw one: annolab undo BATCH", "note"),
    ]


def _row(one: Batch) -> list[str]:
    return [
        f"{one.batch}{' undone' * one.undone}",
        f"{one.at:%Y-%m-%d %H:%M}",
        listed(one.receipt["rounds"], 2),
        listed([file["name"] for file in one.files], 2) or one.receipt["format"],
        f"{one.receipt['added'] + one.receipt['late']:,}",
        f"{one.receipt['changed']:,}",
    ]


@view.register
def _(result: Undone) -> list[Block]:
    withdrawn = sum(effect.withdrawn for effect in result.effects)
    altered = sum(effect.altered for effect in result.effects)
    said = [f"Batch {result.batch} is undone."]
    if withdrawn:
        said.append(f"{count(withdrawn, 'label no longer counts', 'labels no longer count')}.")
    if altered:
        said.append(f"For {count(altered, 'label')}, another version now stands.")
    if not (withdrawn or altered):
        said.append("No label changes: other batches hold the same ones.")
    if result.rulings:
        said.append(f"{count(result.rulings, 'ruling')} from its files went with it.")
    notes = [
        f"Round {old} is now {new}, as a later batch asked."
        for old, new in result.renamed_rounds.items()
    ]
    if result.emptied_rounds:
        notes.append(f"No labels are left in {listed(result.emptied_rounds)}.")
    if result.aliases:
        notes.append(f"These aliases went with it: {listed(result.aliases)}.")
    rows = [
        [
            cut(e.round_name, 30),
            cut(e.question, 30),
            *(f"{n:,}" for n in (e.withdrawn, e.altered, e.remaining)),
        ]
        for e in result.effects
    ]
    return [
        Paragraph(" ".join(said), "answer"),
        Table(["round", "question", "withdrawn", "altered", "remaining"], rows, "wwrrr"),
        Paragraph(" ".join([*notes, "Nothing was deleted, and rulings by decide stay."])),
        *shift_blocks(result.shifts),
        Next("rounds"),
    ]

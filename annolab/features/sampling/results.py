"""What `next` says of the tasks that it wrote, and of the stale objects."""

from dataclasses import dataclass, field
from typing import Any

from annolab.features.sampling.stale import StaleObject
from annolab.render.blocks import INGEST_NEXT, Block, Next, Paragraph, Table, view
from annolab.render.result import Result, json_key
from annolab.render.words import count, cut, listed, round_name
from annolab.study import layout

_IMPORT = {
    "csv": "Have each reviewer label a copy alone, in a new column called label.",
    "mturk": "Upload it as the input of an MTurk batch.",
    "label-studio": "Import it into a Label Studio project.",
    "prodigy": "Give it to a Prodigy recipe as the source, with a new dataset.",
    "doccano": "Import it into a doccano project as JSONL.",
}


@dataclass(frozen=True, kw_only=True)
class Draw(Result):
    """The tasks written. Only this result, never the file, says which are which."""

    file: str
    format: str
    seed: int
    fresh: tuple[str, ...]
    repeated: tuple[str, ...]
    repeated_from: str | None
    candidates: int  # rows of the pool
    available: int  # distinct fresh objects among them
    left_out_columns: tuple[str, ...]  # they may hold an answer, or would give the repeats away
    renumbered: bool  # some repeats have new ids, and will be known by their texts

    def rows(self) -> list[dict[str, Any]]:
        sets = {"fresh": self.fresh, "repeated": self.repeated}
        return [{"object": name, "set": kind} for kind, names in sets.items() for name in names]


@dataclass(frozen=True, kw_only=True)
class StaleList(Result):
    """Objects last labelled under an older codebook, and touched by what changed since."""

    codebook: str  # the newest
    codebook_used: bool  # whether any round was labelled under it
    stale: tuple[StaleObject, ...]
    objects: int
    file: str | None
    untraced: tuple[str, ...]  # rounds with no codebook, of which nothing can be said
    round_name: str | None = field(metadata=json_key("round"))
    total: int  # entries, before `top` cut them; an object has one for each question

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "object": entry.name,
                "round": entry.round_name,
                "question": entry.question,
                "reasons": "; ".join(entry.reasons),
            }
            for entry in self.stale
        ]


@view.register
def _(draw: Draw) -> list[Block]:
    source = round_name(draw.repeated_from or "")
    kinds = [f"{len(draw.fresh):,} fresh"] if draw.fresh else []
    if draw.repeated:
        kinds.append(f"{len(draw.repeated):,} repeated from {source}")
    size = count(len(draw.fresh) + len(draw.repeated), "task")
    mixed = ", shuffled together" if len(kinds) > 1 else ""
    lead = f"Wrote {size} to {draw.file}: {' and '.join(kinds)}{mixed}."
    notes = [f"Seed {draw.seed}."]
    if draw.fresh:
        notes.append(
            f"{draw.available:,} of the pool's {count(draw.candidates, 'row')} were fresh."
        )
    if draw.left_out_columns:
        notes.append(
            "Left out, as they could show an answer or mark the repeats: "
            f"{listed(draw.left_out_columns, 12)}."
        )
    keep = (
        "Keep annolab_id and the text: repeats have new ids, and ingest knows them by their texts."
        if draw.renumbered
        else "Keep annolab_id: ingest knows the objects by it."
    )
    return [
        Paragraph(lead, "answer"),
        Paragraph(f"{_IMPORT[draw.format]} {keep}"),
        *layout.paragraph(notes, "note"),
        INGEST_NEXT,
    ]


@view.register
def _(result: StaleList) -> list[Block]:
    untraced = f"Not checked, for want of a codebook: {listed(result.untraced)}."
    notes = layout.paragraph([untraced] if result.untraced else [], "warning")
    if not result.objects:
        text = f"No object's latest labels are touched by a change up to {result.codebook}."
        return [Paragraph(text, "answer"), *notes]
    lead = f"Changes up to codebook {result.codebook} touch {count(result.objects, 'object')}."
    if not result.codebook_used:
        unused = f"No round has used {result.codebook} yet. The next will, unless you add another."
        notes.append(Paragraph(unused, "note"))
    several = len({entry.question for entry in result.stale}) > 1
    rows = [
        [
            cut(entry.name, 60),
            entry.round_name,
            (f"{entry.question}: " if several else "") + "; ".join(entry.reasons),
        ]
        for entry in result.stale
    ]
    table = Table(["object", "last labelled", "why"], rows, "llw")
    chosen = ["--round", result.round_name] if result.round_name else []
    write = ["next", "--stale", *chosen, "-o", "relabel.csv"]
    return [
        Paragraph(f"{lead} Wrote them to {result.file}." if result.file else lead, "answer"),
        layout.part_of(table, result.total, "entry", "entries"),
        *notes,
        INGEST_NEXT if result.file else Next(*write),
    ]

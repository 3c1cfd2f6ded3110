"""The next round's tasks, and the objects that a codebook change affects."""

from annolab.api.drawing import Draw, StaleList
from annolab.views import layout
from annolab.views.blocks import INGEST_NEXT, Block, Next, Paragraph, Table, view
from annolab.views.words import count, cut, listed, round_name

_IMPORT = {
    "csv": "Have each reviewer label a copy alone, in a new column called label.",
    "label-studio": "Import it into a Label Studio project.",
    "prodigy": "Give it to a Prodigy recipe as the source, with a new dataset.",
    "doccano": "Import it into a doccano project as JSONL.",
}


@view.register
def _(draw: Draw) -> list[Block]:
    source = round_name(draw.repeated_from or "")
    kinds = [f"{len(draw.fresh):,} fresh"] * bool(draw.fresh)
    kinds += [f"{len(draw.repeated):,} repeated from {source}"] * bool(draw.repeated)
    size = count(len(draw.fresh) + len(draw.repeated), "task")
    mixed = ", shuffled together" * (len(kinds) > 1)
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
    notes = layout.paragraph([untraced] * bool(result.untraced), "warning")
    if not result.objects:
        text = f"No object's latest labels are touched by a change up to {result.codebook}."
        return [Paragraph(text, "answer"), *notes]
    lead = f"Changes up to codebook {result.codebook} touch {count(result.objects, 'object')}."
    if not result.codebook_used:
        unused = f"No round has used {result.codebook} yet. The next will, unless you add another."
        notes.append(Paragraph(unused, "note"))
    several = len({one.question for one in result.stale}) > 1
    rows = [
        [
            cut(one.name, 60),
            one.round_name,
            f"{one.question}: " * several + "; ".join(one.reasons),
        ]
        for one in result.stale
    ]
    table = Table(["object", "last labelled", "why"], rows, "llw")
    chosen = ["--round", result.round_name] if result.round_name else []
    write = ["next", "--stale", *chosen, "-o", "relabel.csv"]
    return [
        Paragraph(lead + f" Wrote them to {result.file}." * bool(result.file), "answer"),
        layout.part_of(table, result.total, "entry", "entries"),
        *notes,
        INGEST_NEXT if result.file else Next(*write),
    ]

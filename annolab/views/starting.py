"""What `init` made."""

from annolab.api.starting import Started
from annolab.views.blocks import INGEST_NEXT, Block, Paragraph, view


@view.register
def _(result: Started) -> list[Block]:
    said = [f"Created {', '.join(result.created)}."] * bool(result.created)
    said += [f"Already there, and left alone: {', '.join(result.kept)}."] * bool(result.kept)
    blocks: list[Block] = [Paragraph(" ".join(said), "answer")]
    if result.needs_password:
        text = "The password is not in annolab.toml. Put it in PGPASSWORD or in ~/.pgpass."
        blocks.append(Paragraph(text, "warning"))
    advice = (
        "A codebook is optional. To use one, edit codebook.yaml and run "
        "annolab codebook add codebook.yaml."
    )
    return [*blocks, Paragraph(advice), INGEST_NEXT]

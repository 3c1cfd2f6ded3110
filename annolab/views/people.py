"""A reviewer's new name, or their old one again."""

import shlex

from annolab.api.people import ReviewerRenamed, ReviewerUnmerged
from annolab.views.blocks import Block, Paragraph, view
from annolab.views.shifts import shift_blocks
from annolab.views.words import count


@view.register
def _(result: ReviewerRenamed) -> list[Block]:
    old, new = result.former_name, result.reviewer
    done = f"Merged {old} into {new}." if result.merged else f"Renamed {old} to {new}."
    said = [f"Later files may use either name, and both are read as {new}."]
    if result.shared:
        said.append(f"{count(result.shared, 'label')} that both names gave now count once.")
    if result.differing:
        said.append(f"Where they differ ({result.differing:,}), the first ingested is blind.")
    if result.merged:
        said.append(f"To reverse it: annolab reviewer unmerge {shlex.quote(old)}")
    return [Paragraph(done, "answer"), Paragraph(" ".join(said)), *shift_blocks(result.shifts)]


@view.register
def _(result: ReviewerUnmerged) -> list[Block]:
    said = (
        "Each label is under the name that its file had. Where both gave the same answer while "
        "they were merged it was stored once: ingest that file again."
    )
    return [
        Paragraph(f"{result.reviewer} is no longer read as {result.other}.", "answer"),
        Paragraph(said),
        *shift_blocks(result.shifts),
    ]

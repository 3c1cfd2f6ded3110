"""Renaming and merging reviewers. No label changes, only the name that it goes by."""

from dataclasses import dataclass

from annolab.core.errors import InputError
from annolab.core.text import quoted, shell_word, tidy
from annolab.features.admin.rounds import checked_name
from annolab.ingest.record.reviewers import check_merge
from annolab.ingest.record.shifts import Shift, measure, shifts_since
from annolab.ingest.record.view import shift_blocks
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.result import Result
from annolab.render.words import count
from annolab.workspace import Workspace, find_reviewer


@dataclass(frozen=True, kw_only=True)
class ReviewerRenamed(Result):
    """A rename or a merge. Later ingests read the former name as the present one."""

    former_name: str
    reviewer: str
    merged: bool
    shared: int = 0  # answers that both names gave to one question of one object in one round
    differing: int = 0
    shifts: tuple[Shift, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ReviewerUnmerged(Result):
    """A merge that was reversed: each label is again under the name that its file had."""

    reviewer: str
    other: str  # whose name it was read as
    shifts: tuple[Shift, ...]


def reviewer_rename(project: Workspace, old: str, new: str) -> ReviewerRenamed:
    """Rename a reviewer. The new name must not be one that somebody else has or had."""
    name = checked_name(new, project.settings.limits.id_bytes)
    with project.writing() as study:
        person = find_reviewer(study, old)
        former = study.reviewers()[person].name
        if (other := study.roster.find(name)) not in (None, person):
            raise InputError(
                f'"{name}" already names the reviewer "{study.reviewers()[other].name}".',
                "If they are one person: annolab reviewer merge OLD NEW",
            )
        study.roster.add_aliases([(former, name)])
        return ReviewerRenamed(former_name=former, reviewer=name, merged=False)


def reviewer_merge(
    project: Workspace, old: str, new: str, *, force: bool = False
) -> ReviewerRenamed:
    """Count `old`'s labels as `new`'s. If they gave different answers, it needs `force`."""
    with project.writing() as study:
        person, other = find_reviewer(study, old), find_reviewer(study, new)
        former, kept = study.reviewers()[person].name, study.reviewers()[other].name
        if person == other:
            raise InputError(f'"{old}" and "{new}" are one reviewer already.')
        remedy = "If they are one, give --force: the label ingested first then counts."
        shared, differing = check_merge(study, person, other, remedy, force=force)
        before = measure(study)
        study.roster.add_aliases([(former, kept)])
        return ReviewerRenamed(
            former_name=former,
            reviewer=kept,
            merged=True,
            shared=shared,
            differing=differing,
            shifts=shifts_since(before, study),
        )


def reviewer_unmerge(project: Workspace, name: str) -> ReviewerUnmerged:
    """Reverse the merge or the `--alias` by which `name` became another's."""
    with project.writing() as study:
        other = study.reviewers()[find_reviewer(study, name)].name
        before = measure(study)
        if not (former := study.roster.withdraw_aliases(tidy(str(name)))):
            merged = [
                n for n in study.roster.former_names() if study.roster.present_name(n) == other
            ]
            raise InputError(
                f'"{other}" was not merged into anybody.',
                f"Name the one that was merged away: {quoted(merged)}." if merged else "",
            )
        return ReviewerUnmerged(reviewer=former, other=other, shifts=shifts_since(before, study))


@view.register
def _(result: ReviewerRenamed) -> list[Block]:
    old, new = result.former_name, result.reviewer
    done = f"Merged {old} into {new}." if result.merged else f"Renamed {old} to {new}."
    said = [f"Later files may use either name, and both are read as {new}."]
    if result.shared:
        said.append(f"{count(result.shared, 'label')} that both names gave now count once.")
    if result.differing:
        said.append(f"Where they differ ({result.differing:,}), the first ingested counts.")
    if result.merged:
        said.append(f"To reverse it: annolab reviewer unmerge {shell_word(old)}")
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

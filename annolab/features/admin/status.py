"""`round status`, and its screen."""

from annolab.core.options.analysis import ON_SCREEN
from annolab.features.admin.progress import Progress, RoundStatus, WithoutGold, ranges, status_of
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.study.layout import dotted
from annolab.study.skip_logic import contrary_blocks
from annolab.study.snapshot import Snapshot
from annolab.study.view import tally_blocks
from annolab.workspace import Workspace, find_reviewer

__all__ = ["RoundStatus", "round_status", "status_title", "who_owes"]


def round_status(
    project: Workspace, round: str | None = None, *, reviewer: str | None = None
) -> RoundStatus:
    """Say who still owes labels; for one `reviewer`, list every object owed."""
    with project.reading() as stored:
        study = WithoutGold(stored.connection)
        person = None if reviewer is None else find_reviewer(study, reviewer)
        return status_of(study, Snapshot(study), study.catalogue.find_begun(round), person)


@view.register
def _(status: RoundStatus) -> list[Block]:
    waiting = not status.closed_at and any(person.missing for person in status.reviewers)
    name = status.round_name
    then = ["queue", name]
    if waiting:
        then = ["ingest", "FOLDER"] if status.handed_out else ["ingest", "FILE", "--round", name]
    return [
        Heading(status_title(status)),
        Paragraph(who_owes(status), "answer"),
        *(_sheet_tables(status) if status.handed_out else [_table(status)]),
        *contrary_blocks(status.contrary),
        *tally_blocks(status.causes),
        Next(*then),
    ]


def _sheet_tables(status: RoundStatus) -> list[Table]:
    sheets = [(person, person.sheet) for person in status.reviewers if person.sheet]
    rows = []
    for person, sheet in sheets:
        counts = (
            sheet.rows,
            person.labelled,
            person.missing,
            sheet.skipped,
            person.late,
            person.changed,
        )
        owed = words.listed(ranges(sheet.owed_rows))
        rows.append([person.reviewer, *(f"{n:,}" for n in counts), owed])
    headers = ["reviewer", "rows", "labels", "owed", "skipped", "late", "changed", "owed in rows"]
    unused = {
        h: all(row[at] in ("0", "") for row in rows) for at, h in enumerate(headers) if at > 3
    }
    details = [
        [str(one.row), words.cut_name(one.object_id, 30), words.listed(one.questions, 12)]
        for _, sheet in sheets
        for one in sheet.details
    ]
    hint = "" if details or unused["owed in rows"] else "--reviewer NAME lists the questions too."
    tables = [Table(headers, rows, "lrrrrrrw", hint=hint).hiding(**unused)]
    if details:
        tables.append(Table(["row", "object", "owed"], details, "rlw"))
    return tables


def _table(status: RoundStatus) -> Table:
    shown = status.reviewers[:ON_SCREEN]
    rest = len(status.reviewers) - len(shown)
    caption = f"{words.count(rest, 'more reviewer')}; --csv lists all." if rest else ""
    if len(shown) > 1 and any(map(_owes_more, shown)):
        caption = f"--reviewer NAME lists all that one person lacks. {caption}".strip()
    rows = [
        [
            person.reviewer,
            *(f"{n:,}" for n in (person.labelled, person.missing, person.late, person.changed)),
            _owed_names(person),
        ]
        for person in shown
    ]
    headers = ["reviewer", "labelled", "missing", "late", "changed", "missing on"]
    hidden = {"missing": status.shared_out, "missing on": not any(person.owed for person in shown)}
    return Table(headers, rows, "lrrrrw", caption=caption).hiding(**hidden)


def status_title(status: RoundStatus) -> str:
    """Name a round, its size and its state."""
    return dotted(
        words.round_name(status.round_name),
        words.count(status.objects, "object"),
        words.count(status.labels, "label"),
        status.codebook and f"codebook {status.codebook}",
        f"closed {status.closed_at:%Y-%m-%d}" if status.closed_at else "open",
    )


def who_owes(status: RoundStatus) -> str:
    """Say who has not finished."""
    behind = [person for person in status.reviewers if person.missing]
    names = words.reviewers(
        [person.reviewer for person in behind or status.reviewers], opening=True
    )
    if status.shared_out:
        said = ["The objects are shared out, so nobody is expected to label them all."]
    elif behind:
        labels = words.count(sum(person.missing for person in behind), "label")
        verb = "left out" if status.closed_at else f"still {'owe' if behind[1:] else 'owes'}"
        said = [f"{names} {verb} {labels}."]
        if status.one_leads:
            names = words.reviewers([person.reviewer for person in behind])
            said = [f"If everyone is to label every object, {names} {verb} {labels}."]
        if silent := [p.reviewer for p in behind if status.handed_out and not p.labelled]:
            said.append(f"Nothing has come back from {words.reviewers(silent)}.")
    elif status.handed_out or status.passed_over:
        said = [f"{'Everyone' if status.reviewers[1:] else names} has finished."]
    else:
        said = [f"{'Everyone' if status.reviewers[1:] else names} has labelled every object."]
    if status.passed_over:
        said.append(f"Not owed: {words.count(status.passed_over, 'label')} skipped on purpose.")
    if status.single:
        have = "has" if status.single == 1 else "have"
        said.append(f"{words.count(status.single, 'object')} {have} only one label.")
    if status.absent and not status.shared_out:
        said.append(
            f"Nothing from {words.reviewers(status.absent)}, who labelled the round before."
        )
    return " ".join(said)


def _owes_more(person: Progress) -> bool:
    return 0 < len(person.owed) < person.missing


def _owed_names(person: Progress) -> str:
    more = ["…"] if _owes_more(person) else []
    return ", ".join([*(words.cut_name(name, 24) for name in person.owed), *more])

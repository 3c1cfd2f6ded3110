"""Where a project stands, and what to do next."""

from dataclasses import dataclass

from annolab.core.options.analysis import AnalysisOptions
from annolab.features.admin.progress import RoundStatus, WithoutGold, status_of
from annolab.features.admin.status import status_title, who_owes
from annolab.features.queue.compute import queue
from annolab.render import words
from annolab.render.blocks import INGEST_NEXT, Block, Heading, Next, Paragraph, view
from annolab.render.result import Result
from annolab.study.layout import dotted
from annolab.study.onboarding import team_rounds
from annolab.study.snapshot import Snapshot
from annolab.study.view import tally_blocks
from annolab.workspace import Workspace

_Step = tuple[str, tuple[str, ...]]
_DRAW = (
    "Draw the next round",
    ("next", "POOL", "--fresh", "50", "--repeat", "10", "-o", "tasks.csv"),
)


@dataclass(frozen=True, kw_only=True)
class Overview(Result):
    """The rounds, and how far the latest has come."""

    store: str
    rounds: tuple[str, ...]
    codebook: str | None  # the newest
    latest: RoundStatus | None
    split: int  # in the latest round; an object counts once for each question
    queued: int  # those of them without a ruling


def overview(project: Workspace) -> Overview:
    """Say where things stand."""
    with project.reading() as stored:
        study = Snapshot(WithoutGold(stored.connection))
        rounds, versions = stored.catalogue.begun, study.codebooks()
        latest, found = None, None
        if rounds:
            onboarding = {r.name for r in study.rounds()} - {r.name for r in team_rounds(stored)}
            last = next(round_ for round_ in reversed(rounds) if round_.name not in onboarding)
            latest = status_of(stored, study, last)
        if latest and latest.labels:
            found = queue(study, latest.round_name, AnalysisOptions(), top=1, texts=False)
        queues = found.answered() if found else []
        return Overview(
            store=project.database.name,
            rounds=tuple(round_.name for round_ in rounds),
            codebook=versions[-1].name if versions else None,
            latest=latest,
            split=sum(question.split for question in queues),
            queued=sum(question.queued for question in queues),
        )


@view.register
def _(result: Overview) -> list[Block]:
    book = f"codebook {result.codebook}" if result.codebook else "no codebook"
    heading = Heading(dotted(result.store, words.count(len(result.rounds), "round"), book))
    more = Paragraph("annolab --help lists every command.", "note")
    if result.latest is None:
        lead = Paragraph("There are no labels yet.", "answer")
        return [heading, lead, more, INGEST_NEXT]
    latest = result.latest
    steps = _steps(result, latest)
    return [
        heading,
        Paragraph(f"Latest: {status_title(latest)}", "answer"),
        Paragraph(f"{who_owes(latest)} {_discussion(result)}".strip()),
        *tally_blocks(latest.causes),
        *(Next(*command, lead=why) for why, command in steps),
        more,
        Next(*steps[0][1]),
    ]


def _discussion(result: Overview) -> str:
    if not result.split:
        return ""
    if not result.queued:
        return "Every split has a ruling."
    splits = words.count(result.split, "split")
    return f"{result.queued:,} of {splits} {'has' if result.queued == 1 else 'have'} no ruling yet."


def _steps(result: Overview, latest: RoundStatus) -> list[_Step]:
    """List what is still to be done in this turn of the loop, in order."""
    if not latest.labels:
        return [("Load the sheets that have come back", ("ingest", "FOLDER"))]
    if result.codebook != latest.codebook:  # it has been revised, which ends the turn
        return [_DRAW]
    name, begun = latest.round_name, bool(latest.causes.total)
    owed = not latest.shared_out and any(person.missing for person in latest.reviewers)
    steps: list[_Step] = []
    if (owed or len(latest.reviewers) < 2) and not (latest.closed_at or begun):
        steps.append(("Collect the missing labels", ("round", "status", name)))
    if not begun:
        steps.append(
            ("See whether it carried over", ("compare",))
            if name != result.rounds[0]
            else ("Measure agreement", ("agreement", name))
        )
    if result.queued:
        steps.append(("Discuss the split objects", ("review", name)))
    if latest.causes.codebook or latest.causes.unstated:
        steps.append(("Revise the codebook", ("codebook", "draft", name)))
    if latest.causes.slip:
        steps.append(("Show people their slips", ("feedback", "REVIEWER")))
    return [*steps, _DRAW]

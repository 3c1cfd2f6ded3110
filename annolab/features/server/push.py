"""Sending a round, the codebook and the rulings to a server."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from statistics import mode
from typing import Any

from annolab.core.errors import AnnolabError, InputError, UsageError
from annolab.core.settings import SETTINGS_FILE
from annolab.core.text import quoted
from annolab.features.server.address import chosen_server, remember_server
from annolab.features.server.wanted import drawn_round, ruled_tasks
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.result import Result, json_key
from annolab.render.words import count, cut, listed, round_name
from annolab.tools.servers import Offer, Server, Step, UnsendableError, connect
from annolab.workspace import Workspace

# Each stage is read back before the next, which needs its ids.
_STAGES = (
    ("project", "interface", "instructions"),
    ("tasks",),
    ("overlap", "ruling", "withdrawal"),
)
_HELD_SHOWN = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldBack:
    """A ruling that was not sent."""

    round_name: str = field(metadata=json_key("round"))
    name: str = field(metadata=json_key("object"))
    reason: str


@dataclass(frozen=True, kw_only=True)
class Pushed(Result):
    """What was changed on the server and read back or, in a dry run, what would be."""

    url: str
    project: int | None  # none while it is still to be created
    round_name: str | None = field(metadata=json_key("round"))
    tasks: int  # that the round has
    shared: int  # of those, the ones for several reviewers
    codebook: str | None  # in the instructions
    changes: Mapping[str, int]  # by kind
    held_back: tuple[HeldBack, ...]
    warnings: tuple[str, ...]
    dry_run: bool
    saved: bool = False  # whether the project was written to the settings
    in_settings: bool = False

    def rows(self) -> list[dict[str, Any]]:
        return [{"change": act, "count": size} for act, size in self.changes.items()]


def push_label_studio(
    workspace: Workspace,
    round: str | None = None,
    *,
    url: str | None = None,
    project: int | None = None,
    create: str | None = None,
    dry_run: bool = False,
    timeout: float = 60,
    allow_http: bool = False,
) -> Pushed:
    """Send a round that `next` drew, the codebook and the rulings to Label Studio.

    Only what the project lacks is sent. `create` is the title of a project to make from the
    codebook, unless there is one. The token is in `LABEL_STUDIO_API_KEY`.
    """
    return push(
        workspace,
        "label-studio",
        lambda plan: None,
        round=round,
        dry_run=dry_run,
        timeout=timeout,
        url=url,
        project=project,
        create=create,
        allow_http=allow_http,
    )


def push(
    workspace: Workspace,
    tool: str,
    announce: Callable[[Pushed], None],
    *,
    round: str | None,
    url: str | None,
    project: int | None,
    create: str | None,
    dry_run: bool,
    timeout: float,
    allow_http: bool,
) -> Pushed:
    """Bring a server in line with the store. `announce` is given the plan before any writing."""
    title = create and create.strip()
    if title and project is not None:
        raise UsageError("--create and --project cannot be combined.", "Choose one.")
    settings = chosen_server(workspace, url, project, allow_http=allow_http, is_new=bool(title))
    with closing(connect(replace(settings, tool=tool), timeout)) as server:
        if title:
            server.find(title)
        steps, result = _plan(workspace, server, round, title)
        if dry_run:
            return result
        announce(result)
        done: Counter[str] = Counter()
        try:
            for stage in _STAGES:
                if due := [step for step in steps if step.act in stage]:
                    for step in due:
                        step.run()
                        done[step.act] += step.size
                    steps, result = _plan(workspace, server, round, title)
                    _require_kept([step for step in steps if step.act in stage], result)
        except AnnolabError as error:
            error.add_note("It is safe to push again: only what the project lacks is sent.")
            raise
    settings = replace(settings, tool=tool, url=server.address, project=server.project)
    saved = remember_server(workspace, settings)
    known = workspace.settings.server
    return replace(
        result,
        changes=dict(done),
        dry_run=False,
        saved=saved,
        in_settings=bool(known and known.project == server.project),
    )


def _require_kept(left: Sequence[Step], result: Pushed) -> None:
    if left:
        lost = described(replace(result, changes=_counted(left)))
        raise InputError(
            f"The server answered as if all was well, but this is still to do: {lost}."
        )


def _counted(steps: Sequence[Step]) -> dict[str, int]:
    return {
        act: sum(s.size for s in steps if s.act == act)
        for act in dict.fromkeys(s.act for s in steps)
    }


def _plan(
    workspace: Workspace, server: Server, name: str | None, title: str | None
) -> tuple[list[Step], Pushed]:
    """Read the server, and list what it lacks."""
    from annolab.features.codebooks.files import as_markup  # loads YAML

    tasks = server.tasks()
    with workspace.reading() as study:
        drawn, ruled = drawn_round(study, name, tasks), ruled_tasks(study, tasks)
        books = study.codebooks()
        own = drawn.among(tasks) if drawn else []
        copies = Counter(task.name for task in own)
        lacking = [r for key, r in drawn.records.items() if key not in copies] if drawn else []
        # Reviewers must go on reading the codebook that their round is recorded under.
        is_open = bool(lacking) or not all(task.is_done for task in own)
        book = (drawn and is_open and drawn.round.codebook) or (books[-1] if books else None)
        page = book and as_markup(study, book, drawn.records if drawn and is_open else ())
    if server.project is None and not lacking:
        cause = "A new project takes its fields from a round's tasks, and no round is waiting."
        raise UsageError(
            cause, "Draw one: annolab next POOL --fresh N --name ROUND --reviewers A,B"
        )
    steps: list[Step] = []
    if book:
        offer = Offer(title=title, codebook=book, instructions=(f"Codebook {book.name}", str(page)))
        if drawn:
            offer = replace(
                offer,
                round_name=drawn.round.name,
                records=lacking,
                text_key=drawn.text_key,
                marked=drawn.marked,
                overlap=mode(drawn.overlaps.values() or [1]),
            )
        steps += server.set_up(offer) + server.add_tasks(offer)
    overlaps = drawn.overlaps if drawn else {}
    for task in own:
        if task.overlap != (overlap := overlaps[task.name or ""]):
            steps.append(server.set_overlap(task, overlap))
    held = []
    for one in ruled:
        try:
            steps += filter(None, [server.rule(one.task, one.round.codebook, one.answers)])
        except UnsendableError as reason:
            steps += filter(None, [reason.instead])
            held.append(HeldBack(round_name=one.round.name, name=one.name, reason=str(reason)))
    warnings = list(server.notes)
    if twice := [key or "" for key, times in copies.items() if times > 1]:
        warnings.append(
            f"The project has several tasks for {quoted(twice)}. Delete the spare ones."
        )
    return steps, Pushed(
        url=server.address,
        project=server.project,
        round_name=drawn.round.name if drawn else None,
        tasks=len(overlaps),
        shared=sum(overlap > 1 for overlap in overlaps.values()),
        codebook=book.name if book else None,
        changes=_counted(steps),
        held_back=tuple(held),
        warnings=tuple(warnings),
        dry_run=True,
    )


def described(result: Pushed) -> str:
    """Put the changes into one phrase."""
    return listed([text[0].lower() + text[1:] for text in _phrases(result)], 9)


def _phrases(result: Pushed) -> list[str]:
    sizes = Counter(result.changes)
    phrases = {
        "project": "Create the project from the codebook",
        "interface": "Fit the labelling interface to the round",
        "instructions": f"Put codebook {result.codebook} in the instructions",
        "tasks": f"Add {count(sizes['tasks'], 'task')} of {round_name(result.round_name or '')}",
        "overlap": f"Set the overlap of {count(sizes['overlap'], 'task')}",
        "ruling": f"Give {count(sizes['ruling'], 'task')} a ruling as ground truth",
        "withdrawal": f"Take outdated rulings off {count(sizes['withdrawal'], 'task')}",
    }
    return [text for act, text in phrases.items() if sizes[act]]


@view.register
def _(result: Pushed) -> list[Block]:
    place = result.url if result.project is None else f"{result.url}/projects/{result.project}"
    if not result.changes:
        lead = f"Nothing to send to {place}."
    elif result.dry_run:
        lead = f"Dry run: nothing was changed at {place}. A push would:"
    else:
        lead = f"Pushed to {place}, and read it all back. Done:"
    blocks: list[Block] = [Paragraph(lead, "answer")]
    if result.changes:
        blocks.append(Table([""], [[phrase] for phrase in _phrases(result)], "w"))
    if "tasks" in result.changes:
        text = (
            f"Of the round's {count(result.tasks, 'task')}, {result.shared:,} go to several "
            "reviewers. The tool gives each task to whoever comes next."
        )
        blocks.append(Paragraph(text))
    blocks += [Paragraph(text, "warning") for text in result.warnings]
    if held := result.held_back:
        blocks.append(
            Paragraph(f"The rulings on {count(len(held), 'task')} were not sent:", "warning")
        )
        rows = [[one.round_name, cut(one.name, 40), one.reason] for one in held[:_HELD_SHOWN]]
        rest = "--json lists them all." if held[_HELD_SHOWN:] else ""
        blocks.append(Table(["round", "object", "why"], rows, "llw", caption=rest))
    if result.saved:
        blocks.append(Paragraph(f"The address and the project are now in {SETTINGS_FILE}.", "note"))
    if result.dry_run:
        return blocks
    if result.in_settings:
        return [*blocks, Next("sync")]
    return [*blocks, Next("sync", "--url", result.url, "--project", str(result.project))]

"""A simulated study, taken through the whole loop in a folder of its own."""

import csv
import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from annolab.core.errors import InputError
from annolab.core.options.values import Several, as_list
from annolab.core.settings import DEFAULT_STORE, Settings
from annolab.demo.simulation import FRESH_A_ROUND, REPEATS, SEED, Message, Simulation
from annolab.demo.study import DemoFiles, fill_sheets, write_study
from annolab.features.compare.compute import ComparisonReport
from annolab.features.loading.api import batches
from annolab.features.pairs.compute import PairsReport
from annolab.features.queue.compute import QueueReport
from annolab.features.rounds.compute import RoundsReport
from annolab.project import Project
from annolab.render.blocks import Block, Heading, Next, Paragraph, view
from annolab.render.files import FilePath
from annolab.render.result import Result

DEMO_FOLDER = "annolab-demo"
_NOTICE_FILE = "SIMULATED.txt"
_NOTICE = """\
annolab demo made this folder, and replaces its store and files when run again.
Every message, reviewer, label and ruling in it is simulated.
"""
_DISCUSSED = (30, 12)  # after the first round, and after the second


@dataclass(frozen=True, kw_only=True)
class Demo(Result):
    """What the loop showed at each step."""

    folder: str
    store: str
    pairs: PairsReport
    queue: QueueReport
    discussed: tuple[int, int]
    after_discussion: ComparisonReport
    after_revision: ComparisonReport
    rounds: RoundsReport


@overload
def run_demo(folder: FilePath = DEMO_FOLDER) -> Demo: ...
@overload
def run_demo(
    folder: FilePath = DEMO_FOLDER, *, study: bool = False, fill: Several = ()
) -> Demo | DemoFiles: ...
def run_demo(
    folder: FilePath = DEMO_FOLDER, *, study: bool = False, fill: Several = ()
) -> Demo | DemoFiles:
    """Build the demo's files and store in `folder`. No other store is opened.

    `study` writes only the spreadsheet guide's codebook and pool, and `fill` has simulated coders
    fill in the sheets that were handed out from them.
    """
    if study or fill:
        return write_study(folder) if study else fill_sheets(as_list(fill))
    home = Path(folder)
    try:
        _check_ours(home)
        # Built aside, so that an interrupted run leaves nothing to trip the next.
        with tempfile.TemporaryDirectory() as scratch:
            with Project(Path(scratch, DEFAULT_STORE)) as project:
                project.settings = Settings()
                result = _walk(project, Path(scratch), home)
            _check_no_own_labels(home, Path(scratch))
            home.mkdir(parents=True, exist_ok=True)
            (home / _NOTICE_FILE).write_text(_NOTICE, encoding="utf-8")
            for made in Path(scratch).iterdir():
                shutil.copyfile(made, home / made.name)
    except OSError as error:
        remedy = "Choose another place with --folder."
        raise InputError(f"{error.strerror}.", remedy, file=str(home)) from None
    return result


def _walk(project: Project, scratch: Path, home: Path) -> Demo:
    simulation = Simulation()

    def write(name: str, text: str) -> Path:
        (scratch / name).write_bytes(text.encode())
        return scratch / name

    discussed: set[str] = set()

    def label(number: int, messages: Sequence[Message]) -> None:
        text = simulation.labels(messages, discussed, taught=number == 3)
        project.ingest(write(f"round-{number}.csv", text), round=f"round-{number}")

    def discuss(number: int, *, blame_codebook: bool) -> list[Message]:
        (question,) = project.queue(f"round-{number}", top=_DISCUSSED[number - 1]).answered()
        messages = [simulation.messages[entry.name] for entry in question.queue]
        for message in messages:
            rule = message.rule if blame_codebook else None
            project.decide(
                f"round-{number}",
                message.name,
                category=message.category,
                cause="codebook" if rule else "ambiguous" if message.rival else "slip",
                clause=message.clause if rule else None,
                reason=rule,
                by="sim-lead",
            )
        discussed.update(message.name for message in messages)
        return messages

    project.codebook_add(write("codebook-v1.yaml", simulation.codebook))
    label(1, simulation.fresh(1))
    pairs, queue = project.pairs(top=3), project.queue(top=3)
    label(2, [*simulation.fresh(2), *discuss(1, blame_codebook=False)])
    after_discussion = project.compare()

    discuss(2, blame_codebook=True)
    project.codebook_draft("round-2", scratch / "codebook-v2.yaml")
    project.codebook_add(scratch / "codebook-v2.yaml")
    tasks = scratch / "tasks-3.csv"
    project.next(
        write("pool.csv", simulation.pool()), tasks, fresh=FRESH_A_ROUND, repeat=REPEATS, seed=SEED
    )
    with tasks.open(encoding="utf-8-sig", newline="") as file:
        label(3, [simulation.messages[task["annolab_id"]] for task in csv.DictReader(file)])
    return Demo(
        folder=str(home),
        store=str(home / DEFAULT_STORE),
        pairs=pairs,
        queue=queue,
        discussed=_DISCUSSED,
        after_discussion=after_discussion,
        after_revision=project.compare(),
        rounds=project.rounds(),
    )


def _check_ours(home: Path) -> None:
    if home.exists() and any(home.iterdir()) and not (home / _NOTICE_FILE).exists():
        raise InputError(
            "This folder holds files that the demo did not make, so it was left alone.",
            "Choose another with --folder.",
            file=str(home),
        )


def _check_no_own_labels(home: Path, scratch: Path) -> None:
    """Refuse to replace a demo store into which somebody loaded files of their own."""
    if not (home / DEFAULT_STORE).exists():
        return
    ours = {hashlib.sha256(path.read_bytes()).hexdigest() for path in scratch.glob("*.csv")}
    with Project(home / DEFAULT_STORE) as project:
        loaded = batches(project).batches
    if not all(b.files and all(file["sha256"] in ours for file in b.files) for b in loaded):
        raise InputError(
            "This store holds labels that the demo did not make, so it was left alone.",
            "Choose another folder with --folder, or delete this one yourself.",
            file=str(home / DEFAULT_STORE),
        )


@view.register
def _(demo: Demo) -> list[Block]:
    first, second = demo.discussed
    return [
        Paragraph(
            "Five simulated reviewers sort made-up support messages by topic, over three rounds. "
            "Every label and ruling here is simulated.",
            "answer",
        ),
        *_step("1. Who disagrees?", "pairs round-1 --top 3", demo.pairs),
        *_step("2. What should we discuss?", "queue round-1 --top 3", demo.queue),
        *_step(
            "3. Did discussing help?",
            "compare round-1 round-2",
            demo.after_discussion,
            f"The team ruled on the {first} most split messages one by one, and left the codebook "
            "as it was. Round 2 repeats those among fresh ones.",
        ),
        Heading("4. Revising the codebook   $ annolab codebook draft round-2"),
        Paragraph(
            f"This time the team ruled on {second} messages and found the codebook at fault. "
            "The draft turned their reasons into clauses, and became version 2."
        ),
        Heading(
            "5. The next round   $ annolab next pool.csv "
            f"--fresh {FRESH_A_ROUND} --repeat {REPEATS} …"
        ),
        Paragraph("Round 3 was drawn at random, with nothing to tell the repeats from the rest."),
        *_step("6. Did revising help?", "compare round-2 round-3", demo.after_revision),
        *_step("7. The whole study", "rounds", demo.rounds),
        Paragraph(
            f"The files and the store are in {demo.folder}. "
            "For labels of your own, start with: annolab check FILE"
        ),
        Next("--db", demo.store, "review", "round-3"),
    ]


def _step(title: str, command: str, result: Result, story: str = "") -> list[Block]:
    """Keep a screen's answer and figures; its small print is for the command itself."""
    screen = [
        block
        for block in view(result)
        if not isinstance(block, Next | Heading) and getattr(block, "tone", "") != "note"
    ]
    told = [Paragraph(story)] if story else []
    return [Heading(f"{title}   $ annolab {command}"), *told, *screen]

"""What `push` and `sync` need of a labelling tool's server."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal, Protocol

from annolab.core.answers import Answer
from annolab.core.codebook import Codebook
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.settings import SETTINGS_FILE, ServerSettings
from annolab.core.table import SourceFile
from annolab.core.text import suggest
from annolab.ingest.raw import RawTable

# Each tool's `Server`, which is called with the `ServerSettings` and a timeout.
SERVERS = {"label-studio": "annolab.tools.label_studio.writing:Studio"}

Act = Literal["project", "interface", "instructions", "tasks", "overlap", "ruling", "withdrawal"]


@dataclass(frozen=True, slots=True)
class Step:
    """One change to a project. Planning it writes nothing."""

    act: Act
    run: Callable[[], object]
    size: int = 1


class UnsendableError(Exception):
    """A ruling cannot be sent. Its argument is a clause that says why."""

    instead: Step | None = None  # takes away the ruling that it replaces


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteTask:
    """A task that the server has."""

    id: str
    round_name: str | None  # these two only if annolab drew it
    name: str | None
    texts: Sequence[str]  # what it shows, as it would be stored
    overlap: int  # how many people are to label it
    is_done: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """What a project is to show and ask."""

    title: str | None  # with which to create it
    codebook: Codebook  # for the interface
    instructions: tuple[str, str]  # a heading, and HTML
    round_name: str | None = None
    records: Sequence[Mapping[str, Any]] = ()  # of the tasks that it lacks
    text_key: str = "text"
    # By question, the field that it marks if that is not the text.
    marked: Mapping[str, str] = field(default_factory=dict)
    overlap: int = 1  # of most tasks


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """The tasks that changed since a mark."""

    # Their answers, by the round that they carry. A table is left out if it has none.
    loads: Mapping[str | None, tuple[RawTable, SourceFile]]
    annotations: Mapping[str, Mapping[str, str]]  # of each of them: the authors, by id
    deleted_tasks: int
    mark: Any  # in JSON's types, to be given next time


class Server(Protocol):
    """One project. `push` runs the steps, and asks for them again until there are none.

    So each method compares with what the server has, and never with what was sent.
    """

    address: str
    project: int | None
    notes: list[str]  # sentences on what the project cannot do

    @property
    def name(self) -> str:
        """The project's address."""

    def close(self) -> None:
        """Let go of the connection."""

    def changes(
        self,
        mark: Any,
        options: ReadOptions,
        unmarked: Callable[[str | None], Mapping[str, Answer]],
        *,
        full: bool,
    ) -> Changes:
        """Read what changed, or all if `full` or with no mark, but no ruling that was pushed.

        `unmarked` gives, for a round, the answers that a person's silence stands for.
        """

    def find(self, title: str) -> None:
        """Set `project` to the one with this title, or to `None`."""

    def tasks(self) -> Sequence[RemoteTask]:
        """Read the project afresh. The methods below plan against this reading."""

    def set_up(self, offer: Offer) -> list[Step]:
        """Plan the project, its interface and its instructions; refuse tasks that cannot fit."""

    def add_tasks(self, offer: Offer) -> list[Step]:
        """Plan the import of the offer's records, each with its round."""

    def set_overlap(self, task: RemoteTask, overlap: int) -> Step:
        """Plan to have a task labelled by this many people."""

    def rule(
        self, task: RemoteTask, book: Codebook | None, answers: Mapping[str, Answer]
    ) -> Step | None:
        """Plan to make these a task's ground truth or, with none, to take annolab's away.

        Raise `UnsendableError` rather than alter what a person made.
        """


def connect(settings: ServerSettings, timeout: float) -> Server:
    """Prepare to talk to a server. Nothing is sent yet."""
    if settings.tool not in SERVERS:
        cause = f'annolab cannot talk to "{settings.tool}".'
        raise InputError(cause, suggest(settings.tool, SERVERS), file=SETTINGS_FILE)
    server: Server = resolve_name(SERVERS[settings.tool])(settings, timeout)
    return server

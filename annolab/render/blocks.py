"""The parts of a screen. Every string in them is plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Literal

from annolab.core.text import shell_line
from annolab.render.result import Result

Tone = Literal["answer", "plain", "warning", "note"]
# How a page treats a table: its question's chart replaces it, or it has a section of its own.
Role = Literal["plain", "charted", "codebook changes"]


@dataclass(frozen=True, slots=True)
class Heading:
    """What the screen, or a part of it, is about."""

    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Sentences: the `answer` that leads a screen, a `warning`, or a quiet `note`."""

    text: str
    tone: Tone = "plain"
    hint: str = ""  # follows the text, for those who can type a command; pages leave it out
    # What a summary of several questions says for it, with no figure, so that they can share it.
    # A summary keeps warnings and caveats as they are, and drops the rest, unless this is given.
    brief: str = ""


@dataclass(frozen=True, slots=True)
class Caveat(Paragraph):
    """How to read any question's figures. A screen says each once, a line each, at its end."""

    tone: Tone = "note"


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of text. `align` has a letter a column: `l`eft, `r`ight, or `w` for text that wraps."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    stressed: Sequence[int] = ()  # rows that the reader should see first
    caption: str = ""  # under the table
    hint: str = ""  # follows the caption, as a paragraph's follows its text
    role: Role = "plain"

    def hiding(self, **hidden: bool) -> "Table":
        """Drop the optional columns, named by their headers, for which this is true."""
        kept = [at for at, header in enumerate(self.headers) if not hidden.get(header)]
        return replace(
            self,
            headers=[self.headers[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            align="".join(self.align[at] for at in kept),
        )


@dataclass(frozen=True, slots=True)
class HeatMap:
    """A square grid of texts, each shaded from 0 (none) to 1 (darkest)."""

    corner: str  # says what the rows and columns are, at a terminal
    caption: str  # and on a page
    names: Sequence[str]  # of the rows, and of the columns
    texts: Sequence[Sequence[str]]
    shades: Sequence[Sequence[float]]
    links: Sequence[Sequence[str]] = ()  # on a page, the address that each cell leads to, if any
    row_links: Sequence[str] = ()


@dataclass(frozen=True, slots=True, init=False)
class Next:
    """The command to run next, as the words after `annolab`."""

    words: tuple[str, ...]
    lead: str

    def __init__(self, *words: str, lead: str = "Next") -> None:
        object.__setattr__(self, "words", words)
        object.__setattr__(self, "lead", lead)

    @property
    def command(self) -> str:
        """Return the whole command, quoted for a shell."""
        return shell_line(["annolab", *self.words])


INGEST_NEXT = Next("ingest", "FILE", "--round", "NAME")
Block = Heading | Paragraph | Table | HeatMap | Next


@singledispatch
def view(result: Result) -> list[Block]:
    """Put a result into words. Each feature's view registers its own results here."""
    raise NotImplementedError(type(result))

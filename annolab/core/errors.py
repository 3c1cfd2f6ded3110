"""The failures annolab expects. Each says what went wrong, where, and what to do next."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class AnnolabError(Exception):
    """Base of every expected failure; the command line prints it without a traceback."""

    exit_code = 1

    def __init__(
        self, cause: str, remedy: str = "", *, file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        self.file = file
        self.line = line
        self.readings: list[dict[str, Any]] = []  # the ways in which the input could be read

    @property
    def message(self) -> str:
        """The place, the cause and the remedy."""
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else ""]))
        message = f"{place}: {self.cause}" if place else self.cause
        gap = "" if message.endswith("\n") else " "  # a cause may be a list of lines
        return f"{message}{gap}{self.remedy}".rstrip()

    def __str__(self) -> str:
        lines = [self.message]
        for number, reading in enumerate(self.readings, 1):
            keywords = (f"{key}={value!r}" for key, value in reading["keywords"].items())
            lines += [f"  {number}. {reading['summary']}", f"     {', '.join(keywords)}"]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        error = {name: getattr(self, name) for name in ("cause", "remedy", "file", "line")}
        return {"error": error, "readings": self.readings}


class InputError(AnnolabError):
    """A file, frame or name that cannot be used as it is."""


class UnclearLayout(InputError):
    """A table whose columns could mean several things, or not what the options say."""

    columns: tuple[tuple[str, str], ...] = ()  # each one's header, and some of its values
    headers: tuple[str, ...] = ()  # by which a choice of reading can be remembered
    given: Mapping[str, Any] = MappingProxyType({})  # the options of layout that were given

    @staticmethod
    def of(error: AnnolabError) -> "UnclearLayout":
        """Mark an error as one that another layout may settle."""
        return UnclearLayout(error.cause, error.remedy, file=error.file, line=error.line)


class StoreError(AnnolabError):
    """A store that is missing, unreachable, damaged or not annolab's."""


class UsageError(AnnolabError, ValueError):
    """Options that contradict each other, or a value out of range."""

    exit_code = 2


class RulingConflict(InputError):
    """Somebody else ruled on the object after the caller last looked at it."""

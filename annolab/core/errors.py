"""The failures annolab expects. Each says what went wrong, where, and what to do next."""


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

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else ""]))
        message = f"{place}: {self.cause}" if place else self.cause
        gap = "" if message.endswith("\n") else " "  # a cause may be a list of lines
        return f"{message}{gap}{self.remedy}".rstrip()


class InputError(AnnolabError):
    """A file, frame or name that cannot be used as it is."""


class StoreError(AnnolabError):
    """A store that is missing, unreachable, damaged or not annolab's."""


class UsageError(AnnolabError, ValueError):
    """Options that contradict each other, or a value out of range."""

    exit_code = 2


class RulingConflict(InputError):
    """Somebody else ruled on the object after the caller last looked at it."""

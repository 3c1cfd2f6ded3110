"""Reading the name of a time zone."""

from contextlib import suppress
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from annolab.errors import UsageError

ASK_FOR_ZONE = (
    "Say which with --timezone, as in --timezone Europe/Berlin, or set timezone in annolab.toml."
)


def find_zone(name: str) -> tzinfo:
    """Read a zone such as `Asia/Tokyo`, `UTC` or `+09:00`."""
    with suppress(KeyError, ValueError, OSError):
        offset = datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else None
        return offset or ZoneInfo(name)
    raise UsageError(
        f'"{name}" is not a time zone.', "Write it as Europe/Berlin, as UTC, or as +09:00."
    )

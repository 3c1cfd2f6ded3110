"""A project's `annolab.toml`."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from pathlib import Path
from typing import Any

from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.limits import Limits
from annolab.core.options.reading import ReadingKeywords, ReadOptions, find_zone
from annolab.core.text import suggest

SETTINGS_FILE = "annolab.toml"
DEFAULT_STORE = "annolab.db"
_MAX_ID_BYTES = 2_000  # Postgres cannot index much more
# An analysis has its own `categories`.
READING = set(ReadingKeywords.__annotations__) - {"categories"}


def is_url(store: str) -> bool:
    """Tell a database's address, which may hold a password, from a file's path."""
    has_settings = re.search(r"(^|\s)(dbname|host|hostaddr|service|user) ?=|password=", store)
    return "://" in store or store.startswith("postgresql:") or bool(has_settings)


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerSettings:
    """The labelling tool's project that `push` and `sync` keep in step with."""

    tool: str = "label-studio"
    url: str | None = None
    project: int | None = None
    allow_http: bool = False
    round: str | None = None  # for the tasks that carry none
    profile: str | None = None  # of reading options


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The defaults hold where there is no file."""

    db: str = DEFAULT_STORE
    target: float = 0.60  # the kappa that the team aims for
    margin: float = 0.15  # a change of kappa smaller than this counts as none
    iou: float | None = None  # the least overlap of two regions or spans that match
    timezone: str | None = None  # of the times that name none
    since: Mapping[str, date] = field(default_factory=dict)  # from when `monitor` judges a reviewer
    limits: Limits = field(default_factory=Limits)
    profiles: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # reading options
    server: ServerSettings | None = None

    def store(self, url: str | os.PathLike[str] | None = None) -> str:
        """Choose the store: the one named, else `ANNOLAB_DB`, else this file's."""
        return os.fspath(url) if url else os.environ.get("ANNOLAB_DB") or self.db


def load_settings() -> Settings:
    """Read `annolab.toml` in the current folder, if there is one."""
    path = Path(SETTINGS_FILE)
    if not path.exists():
        return Settings()
    try:
        found = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise _bad(f"It cannot be read: {error}.", "Mend it, and save it as UTF-8.") from None
    _check_keys(found, (f.name for f in fields(Settings)))
    for key, value in found.items():
        if key in ("target", "margin", "iou"):
            _require(type(value) in (int, float) and 0 <= value <= 1, key, "a number from 0 to 1")
        elif key == "timezone":
            try:
                find_zone(str(value))
            except UsageError as error:
                raise _bad(error.cause, error.remedy) from None
        elif key == "db":
            _require(isinstance(value, str) and value != "", key, "a path or a URL, in quotes")
        else:
            _require(isinstance(value, dict), key, "a table")
    for name, profile in found.get("profiles", {}).items():
        _require(isinstance(profile, dict), f"profiles.{name}", "a table of options")
    if "server" in found:
        found["server"] = _server(found["server"])
    for name, day in found.get("since", {}).items():
        found["since"][name] = as_day(day)
        _require(found["since"][name] is not None, f"since.{name}", "a date, such as 2026-08-03")
    return Settings(**{**found, "limits": _limits(found.get("limits", {}))})


def as_day(value: object) -> date | None:
    """Read a date, or the date of a time; `None` if it is neither."""
    try:
        return datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        return None


def _server(found: dict[str, Any]) -> ServerSettings:
    _check_keys(found, (f.name for f in fields(ServerSettings)))
    kinds = {"project": (int, "the N in /projects/N"), "allow_http": (bool, "true or false")}
    for key, value in found.items():
        kind, described = kinds.get(key, (str, "text, in quotes"))
        _require(type(value) is kind, f"server.{key}", described)
    return ServerSettings(**found)


def _limits(found: dict[str, Any]) -> Limits:
    _check_keys(found, (f.name for f in fields(Limits)))
    for key, value in found.items():
        _require(type(value) is int and value > 0, f"limits.{key}", "a whole number above 0")
    limits = Limits(**found)
    _require(limits.id_bytes <= _MAX_ID_BYTES, "limits.id_bytes", f"at most {_MAX_ID_BYTES}")
    return limits


def _check_keys(found: Mapping[str, Any], allowed: Iterable[str]) -> None:
    allowed = list(allowed)
    for key in found:
        if key not in allowed:
            raise _bad(f'"{key}" is not a setting.', suggest(key, allowed))


def _require(holds: bool, key: str, kind: str) -> None:
    if not holds:
        raise _bad(f'"{key}" must be {kind}.')


def _bad(cause: str, remedy: str = "") -> InputError:
    return InputError(cause, remedy, file=SETTINGS_FILE)


def split_options(
    options: Mapping[str, Any], only_round: str | None = None
) -> tuple[ReadOptions, AnalysisOptions]:
    """Share a call's keywords out between reading the labels and analysing them."""
    settings = load_settings()
    chosen = AnalysisOptions.of(settings, {k: v for k, v in options.items() if k not in READING})
    given = {key: value for key, value in options.items() if key in READING}
    # Declaring `NA` a category keeps it a label; a question that was not chosen need not fit.
    declared = {"keep" if chosen.question else "categories": chosen.categories}
    return ReadOptions.of({**declared, **given, "round": only_round}, settings), chosen

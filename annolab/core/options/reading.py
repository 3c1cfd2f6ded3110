"""How to read files: one set of options for `check`, `ingest` and `annolab.read`."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, Literal, TypedDict, get_args
from zoneinfo import ZoneInfo

from annolab.core.errors import UsageError
from annolab.core.kinds import BUILT_IN, is_kind, kind_names
from annolab.core.options.limits import Limits
from annolab.core.options.values import Assignments, Names, Several, as_list, names
from annolab.core.text import quoted, suggest

if TYPE_CHECKING:
    from annolab.core.codebook import Codebook
    from annolab.core.settings import Settings

ASK_FOR_ZONE = (
    "Say which with --timezone, as in --timezone Europe/Berlin, or set timezone in annolab.toml."
)
NOT_LABELS = ("note", "ignore")  # what `--type` takes beside the kinds of answer
TYPES = (*BUILT_IN, *NOT_LABELS)
Empty = Literal["missing", "none"]
OnConflict = Literal["first", "last"]
Shape = Literal["box"]
_COMMA_LISTS = ("models", "categories", "skip_rows")
Unranked = Literal["last"]
CHOICES = {
    "empty": get_args(Empty),
    "unranked": get_args(Unranked),
    "on_conflict": get_args(OnConflict),
    "shape": get_args(Shape),
}
_PAIRS = {
    "where": "COLUMN=VALUE",
    "alias": "OLD=NEW",
    "map": "OLD=NEW",
    "type": "QUESTION=TYPE",
    "split": "COLUMN=PATTERN",
}
Pairs = tuple[tuple[str, str], ...]
NO_HEADER = "none"
HEADERS = "headers"  # the key of a profile that lists the headers of the files that it is for


class PoolKeywords(TypedDict, total=False):
    """The keywords that say how to read a pool of objects. `None` means the default."""

    object_column: Several | None
    text_column: Several | None
    group_column: str | None
    sheet: Several | None
    encoding: str | None


class FieldKeywords(TypedDict, total=False):
    """The keywords that say how to read labels, whether from a file or from a server."""

    object_column: Several | None
    reviewer_column: str | None
    label_column: Several | None
    round_column: str | None
    reviewer: str | None
    text_column: Several | None
    note_column: Several | None
    time_column: str | None
    group_column: str | None
    left_column: str | None
    right_column: str | None
    unranked: Unranked | None
    where: Assignments | None
    since: str | datetime | None
    until: str | datetime | None
    alias: Assignments | None
    map: Assignments | None
    type: Assignments | None
    models: Names | None
    categories: Names | None
    keep: Several | None
    missing: Several | None
    accept_suggestions: bool
    empty: Empty | None
    on_conflict: OnConflict | None
    ids_per_round: bool
    allow_outside: bool
    time_format: str | None
    timezone: str | None
    profile: str | None


class ReadingKeywords(FieldKeywords, total=False):
    """Those, and the keywords that only a file or a frame needs."""

    question_column: str | None
    wide: Several | None
    sheet: Several | None
    name_pattern: str | None
    absent: str | None
    multi: str | None
    one_hot: Several | None
    start_column: str | None
    end_column: str | None
    shape: Shape | None
    option_column: str | None
    ruling_column: Several | None
    gold_column: Several | None
    header: int | str | None
    skip_rows: Names | None
    explode: Several | None
    split: Assignments | None
    collect: bool
    by_category: Several | None
    count_column: str | None
    cross_table: bool
    unnamed_reviewers: bool
    format: str | None
    encoding: str | None


def find_zone(name: str) -> tzinfo:
    """Read a zone such as `Asia/Tokyo`, `UTC` or `+09:00`."""
    with suppress(KeyError, ValueError, OSError):
        offset = datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else None
        return offset or ZoneInfo(name)
    raise UsageError(
        f'"{name}" is not a time zone.', "Write it as Europe/Berlin, as UTC, or as +09:00."
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """Each member is the command-line option of the same name."""

    round: str | None = None
    object_column: tuple[str, ...] = ()
    reviewer_column: str | None = None
    label_column: tuple[str, ...] = ()
    question_column: str | None = None
    wide: tuple[str, ...] = ()
    reviewer: str | None = None
    sheet: tuple[str, ...] = ()
    name_pattern: str | None = None
    multi: str | None = None
    one_hot: tuple[str, ...] = ()
    start_column: str | None = None
    end_column: str | None = None
    option_column: str | None = None
    left_column: str | None = None
    right_column: str | None = None
    unranked: str | None = None
    round_column: str | None = None
    text_column: tuple[str, ...] = ()
    note_column: tuple[str, ...] = ()
    time_column: str | None = None
    time_format: str | None = None
    timezone: str | None = None
    group_column: str | None = None
    ruling_column: tuple[str, ...] = ()
    gold_column: tuple[str, ...] = ()
    header: str | None = None
    skip_rows: tuple[str, ...] = ()
    explode: tuple[str, ...] = ()
    split: Pairs = ()
    collect: bool = False
    by_category: tuple[str, ...] = ()
    count_column: str | None = None
    cross_table: bool = False
    unnamed_reviewers: bool = False
    where: Pairs = ()
    alias: Pairs = ()
    map: Pairs = ()
    type: Pairs = ()  # a question, or a glob of them, and one of `TYPES`
    empty: str = "missing"
    models: tuple[str, ...] = ()
    format: str | None = None
    encoding: str | None = None
    categories: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    accept_suggestions: bool = False
    absent: str | None = None
    on_conflict: str | None = None
    ids_per_round: bool = False
    allow_outside: bool = False
    shape: str | None = None
    since: str | None = None
    until: str | None = None
    # Not options for reading as such, so neither a profile nor `to_dict` has them.
    limits: Limits = field(default_factory=Limits)
    blanks_matter: bool = False  # as in a correction, where a blank withdraws its label
    needs_names: bool = True  # of the reviewers; `check` can do without
    codebook: "Codebook | None" = None  # its questions find their own columns
    stored_questions: tuple[str, ...] = ()  # and so do these
    # The profiles that name their files' headers, unless another was chosen.
    remembered: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @staticmethod
    def of(keywords: Mapping[str, Any], settings: "Settings | None" = None) -> "ReadOptions":
        """Check keywords and lay them over the `profile` that they name, if any.

        >>> ReadOptions.of({"wide": "rater*", "alias": {"2": "ben"}, "models": "a,b"}).to_dict()
        {'wide': ['rater*'], 'alias': ['2=ben'], 'models': ['a', 'b']}
        """
        given = dict(keywords)
        profile = _profile(given.pop("profile", None), settings)
        usual = {"timezone": settings and settings.timezone}
        values = {**_checked(usual), **_checked(profile), **_checked(given)}
        saved = settings.profiles if settings and not profile else {}
        options = ReadOptions(
            **values,
            limits=settings.limits if settings else Limits(),
            remembered={name: found for name, found in saved.items() if HEADERS in found},
        )
        _check_together(options)
        return options

    def adding(self, keywords: Mapping[str, Any]) -> "ReadOptions":
        """Check more keywords, and lay them over these options. `None` takes one away."""
        unset: dict[str, Any] = {
            name: _DEFAULTS[name] for name, value in keywords.items() if value is None
        }
        options = replace(self, **unset, **_checked(keywords))
        _check_together(options)
        return options

    @property
    def names_reviewers(self) -> bool:
        """Whether the options or the files' names settle who gave the labels."""
        named = bool(self.reviewer) or "{reviewer}" in (self.name_pattern or "")
        return named or self.unnamed_reviewers

    @property
    def known_questions(self) -> list[str]:
        """The questions of the codebook, or else of the project."""
        if self.codebook:
            return [question.name for question in self.codebook.questions]
        return list(self.stored_questions)

    @property
    def option_columns(self) -> list[str]:
        """The columns that name the options of a ranking, which readers must keep as fields."""
        return list(filter(None, (self.option_column, self.left_column, self.right_column)))

    @property
    def selects(self) -> bool:
        """Whether only some of a file's rows may be read."""
        return bool(self.where or self.since or self.until)

    @property
    def keeps_blanks(self) -> bool:
        """Whether a blank cell may be an answer, or withdraw one."""
        mapped = any(not old or old.endswith(":") for old, _ in self.map)
        return self.blanks_matter or self.empty == "none" or mapped

    def to_dict(self) -> dict[str, Any]:
        """Return the options that were set, in JSON's types, as `of` accepts them."""
        found: dict[str, Any] = {}
        for name, default in _DEFAULTS.items():
            value = getattr(self, name)
            if value != default:
                if name in _PAIRS:
                    value = [list(p) if "=" in p[0] else "=".join(p) for p in value]
                found[name] = list(value) if isinstance(value, tuple) else value
        return found


_DEFAULTS = {
    f.name: f.default
    for f in fields(ReadOptions)
    if f.name in ("round", *ReadingKeywords.__annotations__)
}


def flag(name: str) -> str:
    """Spell a keyword as its command-line option."""
    return "--" + name.replace("_", "-")


def _profile(name: str | None, settings: "Settings | None") -> Mapping[str, Any]:
    if not name:
        return {}
    profiles = settings.profiles if settings else {}
    if name not in profiles:
        remedy = suggest(name, profiles) or f"Add its options under [profiles.{name}]."
        raise UsageError(f'annolab.toml has no profile "{name}".', remedy)
    return profile_keywords(profiles[name])


def profile_keywords(profile: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of a profile in `annolab.toml`."""
    return {key.replace("-", "_"): value for key, value in profile.items() if key != HEADERS}


def as_words(keywords: Mapping[str, Any]) -> list[str]:
    """Spell keywords as the words of a command line.

    >>> as_words({"wide": ["a", "b"], "collect": True})
    ['--wide', 'a', '--wide', 'b', '--collect']
    """
    words: list[str] = []
    for name, given in keywords.items():
        for value in as_list(given):
            words += [flag(name)] if value is True else [flag(name), value]
    return words


def _checked(keywords: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, value in keywords.items():
        if name not in _DEFAULTS:
            raise UsageError(f'"{name}" is not an option for reading.', suggest(name, _DEFAULTS))
        if value is not None and (value := _coerce(name, value)) not in ((), False):
            values[name] = value
    return values


def _coerce(name: str, value: Any) -> Any:
    if isinstance(_DEFAULTS[name], bool):
        if not isinstance(value, bool):
            raise UsageError(f"{flag(name)} is either true or false.")
        return value
    if name in _PAIRS:
        items = value.items() if isinstance(value, Mapping) else as_list(value)
        return tuple(pair for item in items for pair in _pairs(name, item))
    if name in _COMMA_LISTS and isinstance(value, str):
        return names(value)
    texts = tuple(map(str, as_list(value)))
    if isinstance(_DEFAULTS[name], tuple) or not texts:
        return texts
    if len(texts) > 1:
        raise UsageError(f"{flag(name)} takes one value.")
    if not (texts[0] if name == "multi" else texts[0].strip()):
        raise UsageError(f"{flag(name)} cannot be blank.")
    if name in CHOICES and texts[0] not in CHOICES[name]:
        raise UsageError(f'{flag(name)} cannot be "{texts[0]}".', suggest(texts[0], CHOICES[name]))
    return texts[0]


def _pairs(name: str, item: Any) -> list[tuple[str, str]]:
    if isinstance(item, str):
        item = ("*", item) if name == "type" and "=" not in item else item.split("=", 1)
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    if not is_pair or item[1] is None or not (name == "map" or str(item[0]).strip()):
        raise UsageError(f"{flag(name)} takes {_PAIRS[name]}.")
    return [(str(item[0]).strip(), str(value).strip()) for value in as_list(item[1])]


def _check_together(options: ReadOptions) -> None:
    for _, kind in options.type:
        if not _is_type(kind):
            choices = [*kind_names(), *NOT_LABELS]
            raise UsageError(f'"{kind}" is not a type of question.', suggest(kind, choices))
    if any(not new for _, new in options.alias):
        raise UsageError("--alias takes OLD=NEW, and the new name cannot be blank.")
    by_object = any("{object}" in pattern for pattern in options.wide)
    rivals: tuple[str, ...] = ("object_column", "ruling_column", "gold_column")
    if not by_object:
        rivals = () if "{reviewer}" in (options.reviewer_column or "") else ("reviewer_column",)
    for other in (*rivals, "label_column", "one_hot"):
        if options.wide and getattr(options, other):
            raise UsageError(f"--wide and {flag(other)} cannot be combined.", "Choose one.")
    if options.header and not re.fullmatch(rf"{NO_HEADER}|[1-9][0-9]{{0,8}}", options.header):
        raise UsageError(f"--header takes the number of a row, or {NO_HEADER}.")
    if bool(options.left_column) != bool(options.right_column):
        raise UsageError("--left-column and --right-column go together.", "Give both.")
    if options.left_column and options.option_column:
        raise UsageError("--left-column and --option-column cannot be combined.", "Choose one.")
    if both := set(options.keep) & set(options.missing):
        raise UsageError(f"{quoted(sorted(both))} is given to both --keep and --missing.")
    if options.timezone:
        find_zone(options.timezone)
    if options.encoding:
        try:
            "".encode(codecs.lookup(options.encoding).name)
        except (LookupError, ValueError):
            remedy = "Common ones are utf-8, utf-16, cp1252 and latin-1."
            raise UsageError(f'"{options.encoding}" is not an encoding.', remedy) from None


def _is_type(name: str) -> bool:
    return name in NOT_LABELS or is_kind(name)

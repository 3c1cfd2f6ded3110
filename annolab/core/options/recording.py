"""How an ingest treats labels that meet what is already stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, TypedDict

from annolab.core.errors import UsageError
from annolab.core.options.values import Several, as_list


class IntakeKeywords(TypedDict, total=False):
    """`IntakeOptions` as a call gives them."""

    codebook: str | None
    correction: bool
    blind: bool
    late: bool
    update_text: bool
    repeat: bool
    new_only: bool
    new_reviewer: Several | None
    dry_run: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class IntakeOptions:
    """Each member is the command-line option of the same name."""

    codebook: str | None = None  # the version for new rounds; by default the newest
    correction: bool = False
    blind: bool = False
    late: bool = False
    update_text: bool = False
    repeat: bool = False
    new_only: bool = False
    new_reviewer: tuple[str, ...] = ()
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.blind and self.late:
            raise UsageError("--blind and --late cannot be combined.", "Choose one.")

    @staticmethod
    def split(keywords: Mapping[str, Any]) -> tuple["IntakeOptions", dict[str, Any]]:
        """Return these options, and the rest of a call's keywords."""
        rest = dict(keywords)
        given = {field.name: rest.pop(field.name, None) for field in fields(IntakeOptions)}
        given["new_reviewer"] = tuple(map(str, as_list(given["new_reviewer"] or None)))
        return IntakeOptions(**{name: value for name, value in given.items() if value}), rest

    def to_dict(self) -> dict[str, Any]:
        """Return the options that were set."""
        return {name: value for name, value in asdict(self).items() if value}

"""How an ingest treats labels that meet what is already stored."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from annolab.core.errors import UsageError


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
    def take(keywords: dict[str, Any]) -> "IntakeOptions":
        """Remove these options from a call's keywords, which leaves those for reading."""
        given = {f.name: keywords.pop(f.name, None) for f in fields(IntakeOptions)}
        if names := given["new_reviewer"]:
            given["new_reviewer"] = (names,) if isinstance(names, str) else tuple(map(str, names))
        return IntakeOptions(**{name: value for name, value in given.items() if value})

    def to_dict(self) -> dict[str, Any]:
        """Return the options that were set."""
        return {name: value for name, value in asdict(self).items() if value}

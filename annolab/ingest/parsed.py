"""What parsing hands to cleaning."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from annolab.core.errors import UnclearLayout
from annolab.core.options.reading import ReadOptions
from annolab.core.table import SourceFile
from annolab.ingest.filters import apply_names, apply_where, use_fields
from annolab.ingest.raw import RawTable


@dataclass(frozen=True, slots=True)
class Parsed:
    """What some files hold, ready for `clean`."""

    raw: RawTable
    files: tuple[SourceFile, ...] = ()
    _: KW_ONLY
    added: Mapping[str, Any] = field(default_factory=dict)  # options that the files settled
    ask: Callable[[UnclearLayout], None] | None = None  # gives such an error its readings

    @staticmethod
    def of_export(raw: RawTable, options: ReadOptions, *files: SourceFile) -> "Parsed":
        """Apply the options that all formats share to what a tool's reader returned."""
        if len(raw):
            raw = apply_where(apply_names(use_fields(raw, options), options), options.where)
        return Parsed(replace(raw, is_export=True), files)

"""The stamp by which a spreadsheet that annolab wrote is known when it comes back.

It is the header of a hidden, empty column, so it travels with its table: through sorting, other
programs, a copy to another workbook and saving as CSV.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

STAMP_MARK = "annolab_stamp:"


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetStamp:
    """What a sheet is for, and where it belongs."""

    purpose: str  # one word, such as `labels`
    project: str
    round_id: int
    round_name: str  # as it was then, for messages
    details: Mapping[str, Any] = field(default_factory=dict)  # the purpose's own, in JSON's types

    def header(self) -> str:
        """Spell it in ASCII with no spaces, which no program alters."""
        spelt = json.dumps(asdict(self), separators=(",", ":")).replace(" ", r"\u0020")
        return f"{STAMP_MARK}{self.purpose}{spelt}"

    @staticmethod
    def of_header(header: str) -> "SheetStamp":
        """Undo `header`, or raise `ValueError`."""
        try:
            return SheetStamp(**json.loads(header[header.index("{") :]))
        except TypeError as error:
            raise ValueError from error

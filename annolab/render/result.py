"""What every result can do: become JSON, a frame, or a readable cell in a notebook."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Metadata for a dataclass field that screens need and the JSON does not.
NOT_JSON = {"json": False}


def json_key(key: str) -> dict[str, str]:
    """Return metadata for a field whose JSON key is a Python built-in, such as `round`."""
    return {"json": key}


class Result:
    """Base of the frozen dataclasses that commands return."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return json_fields(self)

    def rows(self) -> list[dict[str, Any]]:
        """Return the result's main table as flat records; `--csv` prints these."""
        return [self.to_dict()]

    def to_frame(self) -> "pd.DataFrame":
        """Return the result's main table."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def __str__(self) -> str:
        from annolab.render.terminal import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from annolab.render.html import as_html

        return as_html(self)


def plain(value: Any) -> Any:
    """Turn dataclasses, sequences, NumPy numbers and times into JSON's types."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return json_fields(value)
    if isinstance(value, Mapping):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, Sequence):
        return [plain(member) for member in value]
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, date):
        return value.isoformat()
    return plain(value.tolist())


# A value's JSON as text.
encode = json.JSONEncoder(allow_nan=False, check_circular=False, default=plain).encode


def json_fields(value: Any) -> dict[str, Any]:
    """Return a dataclass's fields as JSON has them."""
    return {key: plain(getattr(value, name)) for name, key in _json_keys(value.__class__)}


@cache
def _json_keys(dataclass: Any) -> list[tuple[str, str]]:
    keys = [(f.name, f.metadata.get("json", f.name)) for f in dataclasses.fields(dataclass)]
    return [(name, key) for name, key in keys if key]

"""Printing a result's JSON piece by piece, so that a million pairs never sit in memory as text."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from annolab.analysis.listing import Listing
from annolab.analysis.report import Basis, Report
from annolab.model.result import encode, plain


def json_pieces(value: Any) -> Iterator[str]:
    """Yield texts that join up to the JSON of `plain(value)`."""
    if isinstance(value, Listing):
        yield "["
        for position, part in enumerate(value.parts()):
            yield ", " * bool(position) + value.json(part)
        yield "]"
    elif isinstance(value, Report | Basis):
        names = {f.metadata.get("json", f.name): f.name for f in dataclasses.fields(value)}
        for position, key in enumerate(filter(None, names)):
            yield f"{', ' if position else '{'}{encode(key)}: "
            yield from json_pieces(getattr(value, names[key]))
        yield "}"
    elif isinstance(value, tuple) and any(isinstance(member, Basis) for member in value):
        for position, member in enumerate(value):
            yield ", " if position else "["
            yield from json_pieces(member)
        yield "]"
    else:
        yield encode(plain(value))

"""Reading an option that takes several values."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annolab.core.text import tidy

Several = str | Iterable[str]  # what a repeated option takes
# A list, or one text with commas. Python callers may number their categories and reviewers.
Names = str | Iterable[str | float]
# `"OLD=NEW"`, a list of such texts or of pairs, or a mapping.
Assignments = str | Iterable[str | Sequence[str]] | Mapping[Any, Any]


def as_list(given: Any) -> list[Any]:
    """Take one value, several, or `None` for none."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def names(given: Any) -> tuple[str, ...]:
    """Take a list of names, or one text of them with commas, quoted as in a CSV.

    >>> names('Ann, "Lee, B."'), names([1, 2])
    (('Ann', 'Lee, B.'), ('1', '2'))
    """
    if isinstance(given, str):
        given = next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True), [])
    return tuple(name for member in as_list(given) if (name := tidy(str(member))))

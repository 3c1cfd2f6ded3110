"""How much credit a near miss gets: a family of weights, or a matrix of the team's own."""

import csv
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annolab.core.errors import InputError, UsageError
from annolab.core.text import fold, number, quoted, tidy

KRIPPENDORFF = "krippendorff"  # his ordinal metric, which is not the family `ordinal`
FAMILIES = (
    "identity",
    "linear",
    "quadratic",
    "radical",
    "ordinal",
    "ratio",
    "circular",
    "bipolar",
    KRIPPENDORFF,
)
_SHAPE = "Give a row and a column per category, with 1 on the diagonal and 0 for no credit."


@dataclass(frozen=True, slots=True)
class WeightMatrix:
    """The credit for each pair of categories. Without names, rows follow the scale's order."""

    rows: tuple[tuple[float, ...], ...]
    categories: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        rows, size = self.rows, len(self.rows)
        if not size or any(len(row) != size for row in rows):
            raise UsageError("The weight matrix is not square.", _SHAPE)
        if self.categories and len({fold(name) for name in self.categories}) != size:
            raise UsageError("The weight matrix names a category twice.", _SHAPE)
        for k, row in enumerate(rows):
            if row[k] != 1:
                raise UsageError(f"Row {k + 1} of the weights has {row[k]:g} for itself.", _SHAPE)
            for other, weight in enumerate(row):
                place = f"The weight in row {k + 1}, column {other + 1} is {weight:g}"
                if not 0 <= weight <= 1:
                    raise UsageError(f"{place}.", "Weights go from 0 to 1.")
                if other < k and not math.isclose(weight, rows[other][k], abs_tol=1e-12):
                    raise UsageError(
                        f"{place}, but its mirror image is {rows[other][k]:g}.",
                        "Make the matrix symmetric.",
                    )


Weights = str | WeightMatrix
# A family's name, a CSV file, rows of numbers, or a frame or mapping indexed by category.
GivenWeights = Weights | os.PathLike[str] | Iterable[Any]


def as_weights(given: Any) -> Weights:
    """Take a family's name, a CSV file, rows of numbers, or a frame indexed by category."""
    if isinstance(given, WeightMatrix):
        return given
    if isinstance(given, str) and fold(given) in FAMILIES:
        return fold(given)
    if isinstance(given, str | os.PathLike):
        if os.path.isfile(given):
            return _read(Path(given))
        raise UsageError(
            f'"{given}" is neither a family of weights nor a file.',
            f"The families are {quoted(FAMILIES, 9)}.",
        )
    try:
        if hasattr(given, "columns"):
            given = given.to_dict(orient="index")
        if isinstance(given, Mapping):
            rows = tuple(tuple(float(given[k][other]) for other in given) for k in given)
            names = tuple(tidy(str(name)) for name in given)
        else:
            rows, names = tuple(tuple(map(float, row)) for row in given), None
    except (TypeError, ValueError, LookupError):
        raise UsageError("The weights are not a square table of numbers.", _SHAPE) from None
    return WeightMatrix(rows, names)


def _read(path: Path) -> WeightMatrix:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        first = next((line for line in lines if line.strip()), "")
        rows = csv.reader(lines, delimiter=next((d for d in "\t;" if d in first), ","))
        return _from_cells([list(map(tidy, row)) for row in rows if "".join(row).strip()])
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(
            f"It cannot be read: {error}.", "Save it as CSV in UTF-8.", file=path.name
        ) from None
    except UsageError as error:
        raise UsageError(error.cause, error.remedy, file=path.name) from None


def _from_cells(cells: Sequence[Sequence[str]]) -> WeightMatrix:
    # A bare matrix starts with a diagonal 1; anything else in the corner heads the names.
    if not cells or number(cells[0][0]) == 1:
        return WeightMatrix(tuple(tuple(map(_weight, row)) for row in cells))
    names = tuple(cells[0][1:])
    by_name = {fold(row[0]): row[1:] for row in cells[1:]}
    if len(cells) - 1 != len(names) or set(by_name) != set(map(fold, names)):
        raise UsageError("The first row and the first column name different categories.", _SHAPE)
    return WeightMatrix(tuple(tuple(map(_weight, by_name[fold(n)])) for n in names), names)


def _weight(cell: str) -> float:
    found = number(cell)
    if found is None:
        raise UsageError(f"{quoted([cell])} is not a number.", "Fill every cell, from 0 to 1.")
    return float(found)

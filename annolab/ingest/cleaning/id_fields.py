"""Finding the unused column that tells apart rows whose id is the same."""

import shlex

import numpy as np

from annolab.core.columns import Ints
from annolab.ingest.grouping import groups, per_group
from annolab.ingest.raw import RawTable


def telling_field(raw: RawTable, rows: Ints, keys: Ints, values: Ints) -> str | None:
    """Name the field that, added to the rows' `keys`, leaves fewest with differing `values`.

    It must settle most of them, and must not merely number the rows.
    """

    def clashes(*codes: Ints) -> int:
        numbers, firsts = groups(*codes)
        return int(np.count_nonzero(per_group(numbers, len(firsts), values)[1]))

    left = {
        name: (clashes(keys, column.codes[rows]), len(column.values))
        for name, column in raw.fields.items()
        if 1 < len(column.values) <= len(raw) / 2
    }
    best = min(left, key=left.__getitem__, default=None)
    return best if best and 2 * left[best][0] < clashes(keys) else None


def with_field(field: str, raw: RawTable) -> str:
    """Begin a remedy that adds a field to the id."""
    parts = " ".join(f"--object-column {shlex.quote(name)}" for name in (*raw.id_columns, field))
    return f'They differ in "{field}": add it to the id, with {parts}'

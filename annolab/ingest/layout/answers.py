"""Reading the cells of label columns as answers: one category, or ticks."""

import re

from annolab.core.answers import Answer, categories_of
from annolab.core.columns import Column
from annolab.core.text import fold, number
from annolab.ingest.cells import NO_ANSWER
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import combined, first_row
from annolab.ingest.layout.lists import listed
from annolab.kinds.multilabel import ticks

_LIST = re.compile(r"""\s*(\[\s*(["'].*["']\s*)?\]|\(["'].*["'],?\))\s*""", re.DOTALL)
_NESTED = re.compile(r'\[?\{".*":', re.DOTALL)
_TICKED = {"1", "true", "yes", "y", "x", "✓", "✔", "☑", "checked"}
_UNTICKED = {"0", "false", "no", "n", "☐", "unchecked", *(NO_ANSWER - {"?"})}


def answers(sheet: Sheet, index: int, separator: str | None) -> Column[Answer]:
    """Read a column whose cells may list several ticks, by `--multi` or as `["a", "b"]`."""
    column = sheet.columns[index]

    def read(cell: str) -> Answer:
        if _NESTED.match(cell):
            cause = f'"{sheet.title(index)}" holds nested records, not labels.'
            position = sheet.positions[first_row(column, cell)]
            raise sheet.place.unclear(cause, "Unfold them with --explode.", position)
        parts = _listed(cell) if _LIST.fullmatch(cell) else None
        if parts is None:
            if not separator:
                return cell
            parts = cell.split(separator)
        return ticks(frozenset(part.strip() for part in parts if part.strip()))

    return column.map(read)


def _listed(cell: str) -> list[str] | None:
    parts = listed(cell)
    is_flat = isinstance(parts, list) and all(isinstance(part, str) for part in parts)
    return list(parts or ()) if is_flat else None


def collected(columns: list[Column[Answer]]) -> Column[Answer]:
    """Unite the categories of several columns into one set."""

    def unite(*cells: Answer | None) -> Answer | None:
        given = [cell for cell in cells if cell is not None]
        return ticks(frozenset().union(*map(categories_of, given))) if given else None

    return combined(columns, unite)


def one_hot(sheet: Sheet, indexes: list[int]) -> Column[Answer]:
    """Read a 0/1 column per category. A cell that repeats its header is a tick too."""

    def ticked(index: int) -> Column[str]:
        name, column = sheet.title(index), sheet.columns[index]

        def read(cell: str) -> str | None:
            key, value = fold(cell), number(cell)
            if value == 1 or key in _TICKED or key == fold(name):
                return name
            if value == 0 or key in _UNTICKED:
                return None
            cause = f'"{cell[:60]}" under "{name}" is neither a tick nor its absence.'
            remedy = "--one-hot reads 1 and 0, TRUE and FALSE, or x and a blank; not counts."
            raise sheet.error(first_row(column, cell), cause, remedy)

        return column.map(read)

    return combined(list(map(ticked, indexes)), lambda *n: ticks(frozenset(filter(None, n))))

"""Finding the column that says which object a row is about."""

from annolab.core.columns import Column
from annolab.ingest.cells import count_filled
from annolab.ingest.grouping import groups
from annolab.ingest.headers import is_side_column, mentions, names_a_count, role_of, words
from annolab.ingest.layout.picker import Picker
from annolab.ingest.patterns import header_key
from annolab.ingest.proposals.contents import is_prose

_MOSTLY_FILLED = 0.8  # of the rows; a column with more blanks is no id


def id_by_header(picker: Picker, reviewer: int | None) -> int | None:
    """Take the column that is headed like an id. Of several, take the one that is the object's."""
    sheet = picker.sheet
    usual = [i for i in picker.called("object") if sheet.columns[i].values]
    others = [
        i
        for i in picker.free()
        if words(sheet.header[i])[-1:] == ["id"] and i not in usual
        if not mentions(sheet.header[i], "reviewer", "label")
    ]
    found = usual + others
    if len(found) < 2 or header_key(sheet.header[found[0]]) in ("annolabid", "object"):
        return picker.first(found)
    sizes = {i: len(sheet.columns[i].values) for i in found}
    if reviewer is not None and len(sheet.columns[reviewer].values) > 1:
        # An id that no two rows share is the label's own.
        sizes = {i: size for i, size in sizes.items() if size < len(sheet)} or sizes
    # A coarser id is that of a document or a batch.
    finest = max(sizes.values())
    return picker.first(i for i, n in sizes.items() if n >= finest * (0.9 if i in usual else 1))


def id_by_content(picker: Picker, within: list[int], has_text: bool) -> int | None:
    """Take a column that tells apart the rows of each reviewer and round, whatever its header."""
    sheet = picker.sheet
    free = [i for i in picker.free() if not is_side_column(sheet.header[i])]
    free = [i for i in free if not names_a_count(sheet.header[i])]
    context = [sheet.columns[i].codes for i in within]

    def identifies(i: int) -> bool:
        column = sheet.columns[i]
        gappy = count_filled(column) < _MOSTLY_FILLED * len(sheet)
        if role_of(sheet.header[i]) not in (None, "question") or gappy:
            return False
        if not sheet.header[i] and counts_rows(column):
            return False  # the index that pandas and R write; it means nothing in another file
        if len(groups(column.codes, *context)[1]) < 0.8 * len(sheet):
            return False
        elsewhere = {v for j in free if j != i for v in sheet.columns[j].values[:1000]}
        return counts_rows(column) or 2 * len(elsewhere & set(column.values)) <= len(column.values)

    found = [i for i in free if identifies(i)]
    found = [i for i in found if not is_prose(sheet.columns[i])] or found
    if found and (found[0] == 0 or (len(found) == 1 and not has_text)):
        return picker.first(found)
    return None


def counts_rows(column: Column[str]) -> bool:
    """Say whether a column only numbers the rows."""
    cells = [cell.strip() for cell in column.values[:1000]]
    serial = any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))
    return serial and len(column.values) == len(column)

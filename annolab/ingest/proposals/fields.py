"""Choosing which of the columns that have no role are kept with their objects."""

from annolab.core.columns import Column
from annolab.core.identity import worded_fields
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import compound_id, count_filled
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import is_side_column, mentions, reviewer_in, words
from annolab.ingest.layout.roles import Roles
from annolab.ingest.proposals.contents import label_key

_FEW = 50
_FEWEST_OWN = 4  # so few values may be categories
_NEARLY_ALL = 0.8


def object_fields(sheet: Sheet, roles: Roles, options: ReadOptions) -> list[int]:
    """List the columns that may be shown beside an object, or tell it again."""
    if roles.by_object and not roles["object"]:
        return []  # the rest of a reviewer's row is about the reviewer
    used = roles.used()
    ignored = [i for i in range(len(sheet.header)) if i not in used]
    answers = like_labels(sheet, roles, ignored)
    content = [i for i in ignored if i not in answers and is_content(sheet.header[i])]
    # A "comment" may be what was labelled. Whether its reviewers share it shows when files meet.
    doubtful = [*ignored, *([] if roles.wide or options.note_column else roles["note"])]
    if doubtful := [i for i in doubtful if i not in answers and i not in content]:
        ids = [sheet.columns[i] for i in roles["object"] or roles["text"]]
        owners = compound_id(ids) if ids else None
        content += [i for i in doubtful if describes(sheet, i, owners)]
    return sorted(content)


def like_labels(sheet: Sheet, roles: Roles, ignored: list[int]) -> list[int]:
    """Find the ignored columns that draw mostly on the labels."""
    small = [i for i in ignored if 0 < len(sheet.columns[i].values) <= _FEW]
    if not small:
        return []
    cells = {cell for label in roles.labels for cell in sheet.columns[label.index].values[:_FEW]}
    labels = set(map(label_key, cells)) - {None}
    keys = {i: set(map(label_key, sheet.columns[i].values)) for i in small}
    return [i for i in small if 2 * len(keys[i] & labels) > len(keys[i])]


def is_content(header: str) -> bool:
    """Say whether a column may be shown beside an object: it holds no answer or decision."""
    judged = mentions(header, "decision", "note", "reviewer") or reviewer_in(header)
    last = words(header)[-1:]
    derived = is_side_column(header) and not mentions(header, "time") and last != ["date"]
    return bool(header) and not (judged or derived or last in (["label"], ["code"], ["annotation"]))


def describes(sheet: Sheet, index: int, owners: Column[str] | None) -> bool:
    """Say whether a column gives nearly every object words of its own, as no label or note does."""
    header, column = sheet.header[index], sheet.columns[index]
    if not header or mentions(header, "verdict", "reviewer") or reviewer_in(header):
        return False
    if count_filled(column) < _NEARLY_ALL * len(sheet) or not worded_fields({header: column}):
        return False
    objects = len(sheet) if owners is None else len(owners.compact().values)
    return len(column.compact().values) > max(objects / 2, _FEWEST_OWN)

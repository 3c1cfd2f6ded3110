"""Identifying each row's object, and gathering the objects' texts, groups and fields."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.joins import distinct
from annolab.core.options.reading import ReadOptions
from annolab.core.table import Objects
from annolab.core.text import quoted, same_words, shell_word
from annolab.ingest.cells import in_chunks, may_exceed, shortened, tidied, to_half_width
from annolab.ingest.cleaning.names import check_names, storable, storable_text
from annolab.ingest.grouping import combined, filled_from, first_row, groups, per_group, without
from annolab.ingest.headers import role_of
from annolab.ingest.raw import RawTable

_MANGLED = re.compile(r"\d[.,]\d{1,8}E\+[1-9]\d|#(N/A|REF!|NAME\?|VALUE!)")
# In ASCII: what may be trimmed, what no database holds, and the marks of `_MANGLED`.
_SUSPECT = [*filter(str.isspace, map(chr, range(128))), "\0", "+", "#"]


@dataclass(frozen=True, slots=True)
class Identity:
    """The objects of a table. `owners` has each row's; the other members have a row per object."""

    owners: Ints
    names: list[str]
    scopes: Column[str]
    anonymous: Mask


def identify_objects(raw: RawTable, options: ReadOptions) -> tuple[RawTable, Identity]:
    """Name each object by its id, else by its text, else by its row."""
    names = raw.objects
    nameless = names.codes == MISSING
    if nameless.any() or not _are_plain(names.values, options.limits.id_bytes):
        raw, names, nameless = _mended_names(raw, options)
    names = names.compact()
    assert raw.rounds is not None
    scoped = nameless
    if raw.id_scopes is not None:
        scoped, nameless = nameless | (raw.id_scopes > 0), nameless | (raw.id_scopes > 1)
    if not options.ids_per_round and not scoped.any():
        size = len(names.values)
        return raw, Identity(
            names.codes, names.values, Column.constant(None, size), np.zeros(size, bool)
        )
    scopes = raw.rounds if options.ids_per_round else without(raw.rounds, ~scoped)
    owners, firsts = groups(names.codes, scopes.codes)
    listed = [names.values[code] for code in names.codes[firsts].tolist()]
    return raw, Identity(owners, listed, scopes.take(firsts).compact(), nameless[firsts])


def _are_plain(ids: list[str], limit: int) -> bool:
    """Tell in one pass that no id needs mending or refusing, as is usual."""
    chunks = in_chunks(ids, "")
    suspect = (not chunk.isascii() or any(map(chunk.__contains__, _SUSPECT)) for chunk in chunks)
    return not any(suspect) and all(ids) and max(map(len, ids), default=0) <= limit


def _mended_names(raw: RawTable, options: ReadOptions) -> tuple[RawTable, Column[str], Mask]:
    """Return the rows worth keeping, their names, and those that are named after their row."""
    names = _ids_or_texts(raw, options)
    nameless = names.codes == MISSING
    if nameless.any():
        # A row with no name and no label is nothing, unless its whole file goes by rows.
        files = raw.places.map(lambda place: place.name)
        has_names = np.isin(files.codes, files.codes[~nameless])
        if (void := nameless & has_names & (raw.answers.codes == MISSING)).any():
            raw, names, nameless = raw.take(~void), names.take(~void), nameless[~void]
    if nameless.any():
        names = filled_from(names, _row_names(raw))
    check_names(raw, names.compact(), "id", options)
    return raw, names, nameless


def _ids_or_texts(raw: RawTable, options: ReadOptions) -> Column[str]:
    ids, limit = tidied(raw.objects), options.limits.id_bytes
    _check_undamaged(raw, ids)
    ids = _merge_variants(ids)
    if not raw.texts or not raw.texts.values:
        return ids
    if may_exceed(ids.values, limit):
        texts = set(tidied(raw.texts).values)
        ids = ids.map(lambda name: shortened(name, limit) if name in texts else name)
    if (ids.codes != MISSING).all():
        return ids
    named = _merge_variants(tidied(storable(raw.texts)))
    return filled_from(ids, named.map(lambda text: shortened(text, limit)))


def _check_undamaged(raw: RawTable, ids: Column[str]) -> None:
    if any("+" in chunk or "#" in chunk for chunk in in_chunks(ids.values)):
        for name in filter(_MANGLED.fullmatch, ids.compact().values):
            cause = f'The id "{name}" was damaged by a spreadsheet, so objects may have merged.'
            remedy = "Go back to the original, and keep the column formatted as text."
            raise raw.error(first_row(ids, name), cause, remedy)


def _merge_variants(ids: Column[str]) -> Column[str]:
    """Merge an id into the plainer spelling of it, where both occur."""
    if all(_plain_variant(chunk) == chunk for chunk in in_chunks(ids.values)):
        return ids
    present = set(ids.values)
    return ids.map(lambda name: _plain_variant(name) if _plain_variant(name) in present else name)


def _plain_variant(text: str) -> str:
    """Normalise full-width characters, no-break spaces and Windows line ends."""
    text = to_half_width(text).replace("\xa0", " ")
    return text.replace("\r\n", "\n") if "\r" in text else text


def _row_names(raw: RawTable) -> Column[str]:
    """Name rows after their file, so that two files are never joined by row number."""
    short = {place.name: place.short_name for place in raw.places.values}
    uses = Counter(short.values())
    files = raw.places.map(lambda p: p.short_name if uses[p.short_name] == 1 else p.name)
    rows = Column(raw.positions, list(range(int(raw.positions.max()) + 1)))
    return combined([files, rows], "{} row {}".format)


def gather_objects(raw: RawTable, identity: Identity, options: ReadOptions) -> Objects:
    """Gather each object's text, group and fields."""
    size = len(identity.names)

    def gathered(column: Column[str] | None) -> tuple[Column[str], Mask | None]:
        if not column or not column.values:
            return Column.constant(None, size), None
        codes, differing = per_group(identity.owners, size, column.codes)
        found = storable(Column(codes, column.values).compact())
        return found, differing if differing.any() else None

    texts, differing = gathered(raw.texts)
    if differing is not None:
        _check_texts(raw, identity)
    group_names, differing = gathered(raw.groups and tidied(raw.groups))
    if differing is not None and options.group_column:
        name = identity.names[identity.owners[differing.argmax()]]
        cause = f"The object {quoted([name])} is in two groups."
        raise raw.error(differing.argmax(), cause, "Mend it, or add the group to --object-column.")
    fields = {
        name: gathered(column)
        for name, column in raw.fields.items()
        if not _is_own_note(raw, identity, name)
    }
    return Objects(
        names=identity.names,
        scopes=identity.scopes,
        anonymous=identity.anonymous,
        texts=texts,
        groups=group_names,
        fields={
            storable_text(name): column
            for name, (column, differing) in fields.items()
            if differing is None and column.values
        },
    )


def _is_own_note(raw: RawTable, identity: Identity, name: str) -> bool:
    """Say whether a column was read as notes, and most objects have it from just one reviewer."""
    if raw.notes is None or role_of(name) != "note" or name not in raw.used_columns:
        return False
    rows = raw.fields[name].codes != MISSING
    owners = identity.owners[rows]
    others = per_group(owners, len(identity.names), raw.reviewers.codes[rows])[1]
    return 2 * len(distinct(owners[others])) <= len(distinct(owners))


def _check_texts(raw: RawTable, identity: Identity) -> None:
    """Refuse an id that has two texts, as when ids start again in each file."""
    assert raw.texts is not None
    assert raw.rounds is not None
    texts = raw.texts.map(same_words)
    codes, differing = per_group(identity.owners, len(identity.names), texts.codes)
    if not differing.any():
        return
    row = int(differing.argmax())
    owner = identity.owners[row]
    other = int(np.argmax((identity.owners == owner) & (texts.codes == codes[owner])))
    cause = (
        f"The id {quoted([identity.names[owner]])} has the text {quoted([str(texts.at(row))])} "
        f"here, but {quoted([str(texts.at(other))])}{raw.elsewhere(other, row)}."
    )
    remedy = "Choose another id with --object-column (`text` will do)"
    field = distinguishing_field(raw, np.arange(len(raw)), identity.owners, texts.codes)
    if field and raw.is_export:  # a table gets whole readings
        remedy = f"{add_to_id_remedy(field, raw)}, or choose another id"
    if raw.rounds.codes[row] != raw.rounds.codes[other]:
        remedy += ", or give --ids-per-round if ids start again in each round"
    raise raw.unclear(row, cause, f"{remedy}.")


def distinguishing_field(raw: RawTable, rows: Ints, keys: Ints, values: Ints) -> str | None:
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


def add_to_id_remedy(field: str, raw: RawTable) -> str:
    """Begin a remedy that adds a field to the id."""
    parts = " ".join(f"--object-column {shell_word(name)}" for name in (*raw.id_columns, field))
    return f'They differ in "{field}": add it to the id, with {parts}'

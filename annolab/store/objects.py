"""Objects' names, and their texts, groups and fields, of which a batch may bring new versions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from annolab.core.columns import MISSING, Column, Ints, Mask, recode
from annolab.core.identity import content_digest
from annolab.core.joins import combine, find_rows, pick
from annolab.core.study import ObjectTraits
from annolab.core.table import Content, Objects
from annolab.store.bulk import among, insert_numbered, next_id, read_ints, values_table
from annolab.store.schema import contents, object_groups, objects
from annolab.store.withdrawals import withdrawn

ANY_ROUND = 0
_SCANNED_AN_ID = 8  # rows, in about the time that one is looked up by its id
_NAMES_A_QUERY = 50_000  # the database holds several copies of those that it is sent
_CONTENTS_A_STRING = 2_000  # both databases limit a string to a gigabyte
_GROUP_ID = func.coalesce(contents.c.group_id, MISSING)
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def find_objects(connection: Connection, names: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """Return, for every stored object with one of these names: the name's place, scope and id."""
    found = [[np.empty(0, np.int32)] * 3]
    any_stored = next_id(connection, objects) > 1
    for start in range(0, len(names) if any_stored else 0, _NAMES_A_QUERY):
        wanted, place = values_table(connection, names[start : start + _NAMES_A_QUERY])
        query = select(place + start, objects.c.scope, objects.c.id)
        found.append(read_ints(connection, query.where(objects.c.name == wanted.c.value)))
    places, scopes, ids = map(np.concatenate, zip(*found, strict=True))
    return places, scopes, ids


def add_objects(
    connection: Connection, names: Sequence[str], scopes: Ints, anonymous: Mask
) -> Ints:
    """Store new objects, and return their ids."""
    columns: dict[str, object] = {"name": names, "scope": scopes if scopes.any() else ANY_ROUND}
    if anonymous.any():
        columns["anonymous"] = anonymous
    return insert_numbered(connection, objects, columns)


def read_names(connection: Connection, ids: Ints) -> list[str]:
    """Return the objects' names."""
    return list(map(read_present_names(connection, ids).__getitem__, ids.tolist()))


def read_present_names(connection: Connection, ids: Ints) -> dict[int, str]:
    """Return the name of each of these ids that an object has."""
    query = select(objects.c.id, objects.c.name).where(among(connection, objects.c.id, ids))
    return dict(connection.execute(query).all())


def all_objects(connection: Connection) -> Ints:
    """Return every object's id."""
    return read_ints(connection, select(objects.c.id))[0]


def read_scoped(connection: Connection, ids: Ints) -> Mask:
    """Mark the objects whose name means them in one round only."""
    return _marked(connection, ids, objects.c.scope != ANY_ROUND)


def read_anonymous(connection: Connection, ids: Ints) -> Mask:
    """Mark the objects whose name is only a file and a row."""
    return _marked(connection, ids, objects.c.anonymous)


def _marked(connection: Connection, ids: Ints, condition: ColumnElement[bool]) -> Mask:
    query = select(objects.c.id).where(condition, covering(connection, objects.c.id, ids))
    return np.isin(ids, read_ints(connection, query)[0])


def covering(connection: Connection, column: ColumnElement[int], ids: Ints) -> ColumnElement[bool]:
    """Select these ids, and those between them if they lie so close that a scan is quicker."""
    if len(ids) and ids.max() - ids.min() < _SCANNED_AN_ID * len(ids):
        return column.between(int(ids.min()), int(ids.max()))
    return among(connection, column, ids)


@dataclass(frozen=True, slots=True)
class Contents:
    """Many objects' contents as the store keeps them, a list for each member of `Content`."""

    texts: list[str | None]
    groups: list[str | None]
    fields: list[str | None]  # JSON

    @staticmethod
    def of(objects: Objects, rows: Ints) -> "Contents":
        """Take some of a table's objects."""
        cells = [column.codes[rows] for column in objects.fields.values()]
        _, firsts, kinds = np.unique(
            combine(cells or [np.zeros_like(rows)]), return_index=True, return_inverse=True
        )
        encoded = [encoded_fields(content.fields) for content in objects.contents(rows[firsts])]
        return Contents(
            objects.texts.take(rows).to_list(),
            objects.groups.take(rows).to_list(),
            list(map(encoded.__getitem__, kinds.tolist())),
        )

    def rows(self) -> Iterator[tuple[str | None, str | None, str | None]]:
        """Return each object's text, group and fields, to compare."""
        return zip(self.texts, self.groups, self.fields, strict=True)

    def take(self, rows: Mask) -> "Contents":
        """Keep some objects."""
        keep = rows.tolist()
        return Contents(*(list(compress(m, keep)) for m in (self.texts, self.groups, self.fields)))

    def at(self, row: int) -> Content:
        """Return one object's content."""
        fields = json.loads(self.fields[row] or "{}")
        return Content(text=self.texts[row], group=self.groups[row], fields=fields)

    def put(self, row: int, content: Content) -> None:
        """Replace one object's content."""
        self.texts[row], self.groups[row] = content.text, content.group
        self.fields[row] = encoded_fields(content.fields)

    def field_columns(self) -> dict[str, Column[str]]:
        """Return a column for each field."""
        return _field_columns(Column.of(self.fields))


def read_content_lists(connection: Connection, ids: Ints) -> tuple[Contents, Ints]:
    """Return the objects' contents, and the id of each, or `MISSING`."""
    c = contents.c
    (content_ids,) = _standing(connection, ids)
    query = select(c.id, c.text, object_groups.c.name, c.fields).outerjoin(object_groups)
    query = query.where(among(connection, c.id, content_ids[content_ids != MISSING]))
    found = connection.execute(query).all()
    rows = find_rows([content_ids], [np.array([row[0] for row in found], np.int64)]).tolist()
    # An object without contents has the row `MISSING`, which is the `None` at the end.
    columns = ([*(row[at] for row in found), None] for at in (1, 2, 3))
    return Contents(*(list(map(cells.__getitem__, rows)) for cells in columns)), content_ids


def read_contents(connection: Connection, ids: Ints) -> list[Content]:
    """Return the objects' contents, one at a time."""
    found = read_content_lists(connection, ids)[0]
    fields = Column.of(found.fields)
    records = [*_decoded(fields.values), {}]
    return [
        Content(text=text, group=group, fields=records[code])
        for text, group, code in zip(found.texts, found.groups, fields.codes.tolist(), strict=True)
    ]


def read_texts(connection: Connection, ids: Ints) -> Column[str]:
    """Return the objects' texts."""
    return Column.of(read_content_lists(connection, ids)[0].texts)


def read_traits(connection: Connection, ids: Ints) -> ObjectTraits:
    """Return the objects' traits."""
    digests = _standing(connection, ids, contents.c.digest)[-1]
    return ObjectTraits(digests=np.maximum(digests, 0), anonymous=read_anonymous(connection, ids))


def read_groups(connection: Connection, ids: Ints) -> Ints:
    """Return the ids of the objects' groups, or `MISSING`."""
    if next_id(connection, object_groups) == 1:
        return np.full(len(ids), MISSING, np.int32)
    return _standing(connection, ids, _GROUP_ID)[-1]


def read_fields(connection: Connection, ids: Ints) -> dict[str, Column[str]]:
    """Return the objects' fields and groups, a column each, without reading their texts."""
    names = list(connection.scalars(select(object_groups.c.name).order_by(object_groups.c.id)))
    if names:
        content_ids, group_ids = _standing(connection, ids, _GROUP_ID)
        groups = Column(np.maximum(group_ids - 1, MISSING), names)
    else:
        content_ids, groups = _standing(connection, ids)[0], Column.constant(None, len(ids))
    held, encoded = _read_encoded(connection, content_ids)
    fields = Column.of(encoded)
    codes = pick(fields.codes, find_rows([content_ids], [held]))
    return _field_columns(Column(codes, fields.values)) | {"group": groups}


def with_texts(connection: Connection, digests: Ints) -> Ints:
    """Return the objects that have, or once had, one of a few texts."""
    wanted = digests[digests != 0].tolist()
    query = select(contents.c.object_id).where(contents.c.digest.in_(wanted))
    return read_ints(connection, query)[0]


def sharing_texts(connection: Connection, digests: Ints) -> Ints:
    """Return the objects that have, or once had, one of these texts in common with another.

    The digest 0 finds all that have contents and no text.
    """
    if not len(digests):
        return np.empty(0, np.int64)
    c = contents.c
    query = select(c.object_id, c.digest).where(among(connection, c.digest, digests))
    owners, found = read_ints(connection, query, wide=True)
    shared = found[owners != owners[find_rows([found], [found])]]
    return np.compress(np.isin(found, shared) | (found == 0), owners)


def last_digests(connection: Connection, ids: Ints) -> Ints:
    """Return the digest of each object's last text, if only in an undone batch, or 0."""
    c = contents.c
    query = select(c.object_id, c.digest).where(
        covering(connection, c.object_id, ids), c.digest != 0
    )
    owners, digests, content_ids = read_ints(connection, query.add_columns(c.id), wide=True)
    order = np.argsort(content_ids)
    return pick(digests[order], find_rows([ids], [owners[order]]), 0)


def with_several_texts(connection: Connection, ids: Ints) -> Mask:
    """Mark the objects that once had another text, if only in an undone batch."""
    c = contents.c
    query = select(c.object_id, c.digest).where(
        covering(connection, c.object_id, ids), c.digest != 0
    )
    owners, digests = read_ints(connection, query, wide=True)
    return np.isin(ids, owners[digests != digests[find_rows([owners], [owners])]])


def add_contents(connection: Connection, ids: Ints, new: Contents, batch_id: int) -> None:
    """Give objects their contents, or newer ones."""
    groups: dict[str | None, int | None] = {None: None}
    groups.update((row.name, row.id) for row in connection.execute(select(object_groups)))
    names = [name for name in dict.fromkeys(new.groups) if name not in groups]
    group_ids = insert_numbered(connection, object_groups, {"name": names})
    groups.update(zip(names, group_ids.tolist(), strict=True))
    columns = {
        "object_id": ids,
        "batch_id": batch_id,
        "digest": np.fromiter(map(content_digest, new.texts), np.int64, len(ids)),
    }
    optional: dict[str, Sequence[object]] = {
        "group_id": list(map(groups.__getitem__, new.groups)),
        "fields": new.fields,
        "text": new.texts,
    }
    filled = {name: cells for name, cells in optional.items() if any(cells)}
    insert_numbered(connection, contents, columns | filled)


def encoded_fields(fields: Mapping[str, str]) -> str | None:
    """Encode an object's fields as the JSON that the store keeps."""
    return _JSON.encode(fields) if fields else None


def _decoded(encoded: list[str]) -> list[dict[str, str]]:
    records: list[dict[str, str]] = json.loads(f"[{','.join(encoded)}]")
    return records


def _field_columns(encoded: Column[str]) -> dict[str, Column[str]]:
    records, columns = _decoded(encoded.values), {}
    for name in dict.fromkeys(name for record in records for name in record):
        cells = Column.of([record.get(name) for record in records])
        columns[name] = Column(recode(encoded.codes, cells.codes), cells.values)
    return columns


def _read_encoded(connection: Connection, content_ids: Ints) -> tuple[Ints, list[str]]:
    """Read contents' ids and fields as long strings, which is much quicker than as rows."""
    c, ordered = contents.c, np.sort(content_ids[content_ids != MISSING])
    query = select(
        func.aggregate_strings(cast(c.id, Text), ","), func.aggregate_strings(c.fields, "\n")
    ).where(c.fields.is_not(None))
    ids, encoded = [np.empty(0, np.int64)], []
    for start in range(0, len(ordered), _CONTENTS_A_STRING):
        some = covering(connection, c.id, ordered[start : start + _CONTENTS_A_STRING])
        numbers, lines = connection.execute(query.where(some)).one()
        if numbers:
            ids.append(np.fromstring(numbers, np.int64, sep=","))
            encoded += lines.split("\n")  # JSON writes a line break within a value as two letters
    return np.concatenate(ids), encoded


def _standing(connection: Connection, ids: Ints, *columns: ColumnElement[int]) -> list[Ints]:
    """Find each object's standing content: its id, and these columns. `MISSING` is for none."""
    c = contents.c
    query = select(c.object_id, c.id, *columns).where(covering(connection, c.object_id, ids))
    owners, content_ids, *values = read_ints(connection, query, wide=True)
    order = np.argsort(content_ids)
    order = order[~withdrawn(connection, contents, content_ids[order])]
    rows = pick(order, find_rows([ids], [owners[order]]))
    return [pick(column, rows) for column in (content_ids, *values)]

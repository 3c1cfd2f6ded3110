"""Finding a table's objects in the store, and adding those that are new."""

from dataclasses import dataclass
from operator import eq

import numpy as np

from annolab.core.columns import MISSING, Ints, Mask, recode
from annolab.core.errors import InputError
from annolab.core.joins import combine, distinct, find_rows, pick
from annolab.core.table import Content, LabelTable
from annolab.core.text import quoted, tidy
from annolab.ingest.cleaning.rankings import check_stored_sides
from annolab.ingest.record.label_cache import LabelCache
from annolab.store import schema
from annolab.store.objects import ANY_ROUND, Contents, add_contents, add_objects, read_content_lists
from annolab.store.withdrawals import restate


@dataclass(frozen=True, slots=True, kw_only=True)
class Placed:
    """The stored object of each label, and of each of the table's rulings."""

    labels: Ints
    rulings: Ints
    any_known: bool


def place_objects(
    cache: LabelCache, table: LabelTable, batch_id: int, *, update_text: bool
) -> Placed:
    """Give every label and ruling its stored object, and store the objects' contents."""
    connection, objects, names = cache.study.connection, table.objects, table.labels.rounds.values
    round_ids = np.array(list(map(cache.study.catalogue.round_id, names)), np.int32)
    ruled_rows = np.array([ruling.object_row for ruling in table.rulings], np.int32)
    places = {name: place for place, name in enumerate(names)}
    ruled_in = np.array([places[ruling.round_name] for ruling in table.rulings], np.int32)
    # In a file of texts alone, no label or ruling leads to the objects.
    alone = np.arange(0 if len(table.labels) or table.rulings else len(objects.names))
    rows = np.concatenate([table.labels.objects, ruled_rows, alone], dtype=np.int32)
    rounds = round_ids[
        np.concatenate([table.labels.rounds.codes, ruled_in, 0 * alone], dtype=np.int32)
    ]
    scope_ids = [round_ids[places[n]] if n in places else ANY_ROUND for n in objects.scopes.values]
    scopes = np.maximum(recode(objects.scopes.codes, scope_ids), ANY_ROUND)

    ids = _find(cache, objects.names, scopes, rows, rounds)
    new = distinct(rows[ids == MISSING])
    new_names = (
        objects.names if len(new) == len(scopes) else [objects.names[i] for i in new.tolist()]
    )
    id_of_row = np.full(len(scopes), MISSING, np.int32)
    id_of_row[new] = add_objects(connection, new_names, scopes[new], objects.anonymous[new])
    known = ids != MISSING
    ids = np.where(known, ids, id_of_row[rows])
    if objects.texts.values or objects.groups.values or objects.fields:
        first = np.unique(combine([ids, rows]), return_index=True)[1]
        first = first[~np.isin(ids[first], cache.study.scrubber.objects)]  # the erased stay empty
        _store_contents(cache, table, rows[first], ids[first], known[first], batch_id, update_text)
    size = len(table.labels)
    return Placed(
        labels=ids[:size], rulings=ids[size : size + len(ruled_rows)], any_known=bool(known.any())
    )


def _find(cache: LabelCache, names: list[str], scopes: Ints, rows: Ints, rounds: Ints) -> Ints:
    """Within a round a name means one object, whether or not its ids restart there."""
    places, found_scopes, found_ids = cache.find_objects(names)
    everywhere = found_scopes == ANY_ROUND
    shared = np.full(len(names), MISSING, np.int32)
    shared[places[everywhere]] = found_ids[everywhere]
    ids = shared[rows]
    restarts = (scopes[rows] != ANY_ROUND) & (ids != MISSING)
    if restarts.any():
        for round_ in cache.study.rounds():
            here = restarts & (rounds == cache.study.catalogue.round_id(round_.name))
            if here.any():
                restarts[here] = ~np.isin(ids[here], cache.objects(round_.name))
        ids[restarts] = MISSING
    if everywhere.all():
        return ids
    own = pick(found_ids, find_rows([rows, rounds], [places, found_scopes], ~everywhere))
    if (unasked := (own != MISSING) & (scopes[rows] == ANY_ROUND)).any():
        # An object left over from an undone batch must not capture an id that rounds share.
        held = cache.objects()
        own[unasked & ~np.isin(own, held)] = MISSING
    return np.where(own != MISSING, own, ids)


def _store_contents(
    cache: LabelCache,
    table: LabelTable,
    rows: Ints,
    ids: Ints,
    known: Mask,
    batch_id: int,
    update_text: bool,
) -> None:
    connection = cache.study.connection
    contents = Contents.of(table.objects, rows)
    wanted = np.fromiter(map(any, contents.rows()), bool, len(rows))
    again = known & wanted
    stored, content_ids = read_content_lists(connection, ids[again])
    same = np.fromiter(map(eq, stored.rows(), contents.take(again).rows()), bool, len(content_ids))
    places = np.flatnonzero(again)
    wanted[places[same]] = False
    for at in np.flatnonzero(~same & (content_ids != MISSING)).tolist():
        place = int(places[at])
        old, new = stored.at(at), contents.at(place)
        same_text = not (new.text and old.text) or _same(new.text, old.text)
        if not (same_text or update_text):
            raise _other_text(table, int(rows[place]), old, new)
        check_stored_sides(table, old, new)
        merged = Content(
            text=(old.text or new.text) if same_text else new.text,
            group=new.group or old.group,
            fields={**old.fields, **new.fields},
        )
        contents.put(place, merged)
        wanted[place] = merged != old
        same[at] = merged == old and bool(new.text or not old.text)
    restate(connection, schema.contents, content_ids[same], batch_id)
    add_contents(connection, ids[wanted], contents.take(wanted), batch_id)


def _same(one: str, other: str) -> bool:
    return one == other or tidy(one).split() == tidy(other).split()


def _other_text(table: LabelTable, row: int, old: Content, new: Content) -> InputError:
    file, line = table.locate(int(np.argmax(table.labels.objects == row)))
    return InputError(
        f"The id {quoted([table.objects.names[row]])} is stored with the text "
        f"{quoted([old.text or ''])}, but here it has {quoted([new.text or ''])}.",
        "If ids start again in each round, give --ids-per-round or another --object-column. "
        "If it is the same object, give --update-text.",
        file=file,
        line=line,
    )

"""Which labels began from a model's prediction."""

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.joins import runs_of, within_runs
from annolab.store.bulk import among, insert_many, read_ints
from annolab.store.rounds import RoundQuestion
from annolab.store.schema import prefills


def add_prefills(connection: Connection, part_id: int, serials: Ints, models: Column[str]) -> None:
    """Record the model, if any, behind each label that a part holds."""
    serials, rows = np.unique(serials, return_index=True)
    for code, model in enumerate(models.values):
        first, last = runs_of(serials[models.codes[rows] == code])
        runs = {"first_serial": first, "last_serial": last, "model": [model] * len(first)}
        insert_many(connection, prefills, {"part_id": part_id, **runs})


def prefilling_models(connection: Connection, rq: RoundQuestion) -> list[str]:
    """List the models behind some of the labels that live batches hold."""
    query = select(prefills.c.model).where(_of_live_parts(connection, rq)).distinct()
    return sorted(connection.scalars(query))


def read_prefills(connection: Connection, rq: RoundQuestion, serials: Ints) -> Column[str]:
    """Return the model behind each of these labels, under the name that its file gave it."""
    c, models = prefills.c, prefilling_models(connection, rq)
    codes = np.full(len(serials), MISSING, np.int32)
    query = select(c.first_serial, c.last_serial).where(_of_live_parts(connection, rq))
    for code, model in enumerate(models):
        codes[within_runs(serials, *read_ints(connection, query.where(c.model == model)))] = code
    return Column(codes, models)


def _of_live_parts(connection: Connection, rq: RoundQuestion) -> ColumnElement[bool]:
    return among(connection, prefills.c.part_id, np.array(rq.parts, np.int32))

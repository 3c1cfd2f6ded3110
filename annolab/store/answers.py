"""The distinct answers to each question, which labels and rulings refer to by id."""

import json
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, select

from annolab.core.answers import Answer, from_plain, to_plain
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.joins import distinct
from annolab.store.bulk import among, insert_many, next_id
from annolab.store.schema import answers


def read_answers(connection: Connection, ids: Ints) -> Column[Answer]:
    """Turn answer ids, 0 for none, into a column."""
    used = distinct(ids)
    rows = connection.execute(
        select(answers.c.id, answers.c.value)
        .where(among(connection, answers.c.id, used))
        .order_by(answers.c.id)
    ).all()
    codes = np.full(int(used.max(initial=0)) + 1, MISSING, np.int32)
    codes[[row.id for row in rows]] = np.arange(len(rows))
    values = json.loads(f"[{','.join(row.value for row in rows)}]")
    return Column(codes.take(ids), list(map(from_plain, values)))


def answer_ids(connection: Connection, question_id: int, values: Sequence[Answer]) -> Ints:
    """Return each answer's id, storing those that are new."""
    stored = select(answers.c.value, answers.c.id).where(answers.c.question_id == question_id)
    ids: dict[str, int] = {row.value: row.id for row in connection.execute(stored)}
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    texts = [encode(to_plain(value)) for value in values]
    new = [text for text in dict.fromkeys(texts) if text not in ids]
    first = next_id(connection, answers)
    new_ids = range(first, first + len(new))
    insert_many(connection, answers, {"id": new_ids, "value": new, "question_id": question_id})
    ids.update(zip(new, new_ids, strict=True))
    return np.array([ids[text] for text in texts], np.int32)

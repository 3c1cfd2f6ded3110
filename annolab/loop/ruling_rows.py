"""The rulings on one question of one round as the columns of an export."""

import numpy as np

from annolab.loop.cells import Columns, answer_cells
from annolab.loop.subject import scheme_of
from annolab.model import clock
from annolab.model.codebook import Question
from annolab.model.columns import MISSING, Column
from annolab.model.joins import find_rows
from annolab.model.result import plain
from annolab.model.study import Round
from annolab.store.contents import read_texts
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_ruling_columns
from annolab.store.study import StoredStudy

RULING_COLUMNS = (
    *("round", "question", "object", "ruling", "gold", "cause", "clause", "reason", "by", "time"),
    *("stands", "codebook", "text"),
)


def ruling_rows(study: StoredStudy, round_: Round, rq: RoundQuestion, replaced: bool) -> Columns:
    """Spell the rulings and gold answers that stand, or with `replaced` all of them."""
    rulings = read_ruling_columns(study.connection, [rq])
    keys = [rulings.objects, rulings.is_gold.astype(np.int8)]
    stands = find_rows(keys, keys) == np.arange(len(rulings))
    rulings, stands = rulings.take(stands | replaced), stands[stands | replaced]
    # Rulings outlive a question whose labels were all undone.
    asked = rq.question in round_.questions
    scheme = scheme_of(study, round_, rq.question) if asked else Question(name=rq.question)
    answers, size = answer_cells(rulings.answers, scheme), len(rulings)
    ids, owners = np.unique(rulings.objects, return_inverse=True)
    return {
        "round": Column.constant(round_.name, size),
        "question": Column.constant(rq.question, size),
        "object": Column(owners, study.names(ids)),
        "ruling": Column(np.where(rulings.is_gold, MISSING, answers.codes), answers.values),
        "gold": Column(np.where(rulings.is_gold, answers.codes, MISSING), answers.values),
        "cause": rulings.causes.map(str),
        "clause": rulings.clauses,
        "reason": rulings.reasons,
        "by": rulings.authors,
        "time": Column.of(rulings.times.tolist()).map(lambda at: plain(clock.to_datetime(at))),
        "stands": Column(stands.astype(np.int32), ["FALSE", "TRUE"]),
        "codebook": Column.constant(round_.codebook.name if round_.codebook else None, size),
        "text": read_texts(study.connection, ids).take(owners),
    }

"""A round's labels and rulings as the columns of an export."""

from collections.abc import Mapping

import numpy as np

from annolab.core import clock
from annolab.core.answers import Answer
from annolab.core.codebook import Question
from annolab.core.columns import MISSING, Column, Ints, recode
from annolab.core.history import State
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.kinds import kind_of
from annolab.core.setup import FIELD_PREFIX, ID_SCOPES
from annolab.core.study import Round
from annolab.core.text import natural_key
from annolab.features.meeting.subject import respelt, scheme_of
from annolab.render.result import plain
from annolab.store.labels import read_details, read_prefills
from annolab.store.objects import read_anonymous, read_content_lists, read_scoped, read_texts
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_ruling_columns
from annolab.store.study import StoredStudy

Columns = dict[str, Column[str]]
RULING_COLUMNS = (
    *("round", "question", "object", "ruling", "gold", "cause", "clause", "reason", "by", "time"),
    *("stands", "codebook", "text"),
)


def answer_cells(answers: Column[Answer], scheme: Question) -> Column[str]:
    """Spell a column of answers, with their categories as `scheme` has them."""
    respelling = dict(zip(answers.values, respelt(answers.values, scheme), strict=True))
    return answers.map(lambda answer: kind_of(scheme.type).to_cell(respelling[answer]))


def label_rows(
    study: StoredStudy, round_: Round, rq: RoundQuestion, files: Mapping[int, str]
) -> Columns:
    """`label` is the blind answer; `revised` is filled only for a changed or a late one."""
    history, people = study.history(round_.name, rq.question), study.reviewers()
    standing, scheme = history.standing, scheme_of(study, round_, rq.question)
    answers = answer_cells(Column.of(history.answers.values), scheme)
    blind, revised = (recode(codes, answers.codes) for codes in history.blind_and_revised())
    deleted = np.where(revised == MISSING, 0, MISSING)
    revised = np.where(revised == blind, MISSING, revised)
    ranks = np.argsort(sorted(range(len(people)), key=lambda at: natural_key(people[at].name)))
    order = np.lexsort((ranks[history.reviewers[standing.first]], history.objects[standing.first]))
    order = order[(blind[order] != MISSING) | (revised[order] != MISSING)]
    rows, last, size = standing.counted[order], standing.last[order], len(order)
    details = read_details(study.connection, rq, history)
    notes = details.notes.codes
    batches = Column(details.batches[rows], list(range(max(files) + 1)))
    who = Column(history.reviewers[rows], list(people))
    models, keys = (
        read_prefills(study.connection, rq, history.serials),
        [history.objects, history.reviewers],
    )
    begun = (models.codes != MISSING) & (history.states != State.SUPERSEDED)
    marked = find_rows([key[rows] for key in keys], keys, begun)
    models = models.map(lambda name: study.roster.present_name(name) or name)
    return {
        "round": Column.constant(round_.name, size),
        "question": Column.constant(rq.question, size),
        "reviewer": who.map(lambda person: person.name),
        "label": Column(blind[order], answers.values),
        "revised": Column(revised[order], answers.values),
        "deleted": Column(deleted[order], ["TRUE"]),
        "type": Column.constant(None if kind_of(scheme.type).single else scheme.type, size),
        "model": who.map(lambda person: "TRUE" if person.is_model else None),
        "note": Column(
            np.where(notes[last] == MISSING, notes[rows], notes[last]), details.notes.values
        ),
        "time": _times(details.updated[rows]),
        "created": _times(details.created[rows]),
        "revised_time": _times(np.where(revised[order] == MISSING, 0, details.updated[last])),
        "duration": Column.of(details.durations).take(rows).map(repr),
        "annotation_id": details.annotation_ids.take(rows),
        "prefilled": Column(pick(models.codes, marked), models.values),
        "codebook": Column.constant(round_.codebook.name if round_.codebook else None, size),
        "batch": batches.map(str),
        "file": batches.map(files.get),
        **_objects(study, round_, rq, history.objects[rows]),
    }


def _objects(study: StoredStudy, round_: Round, rq: RoundQuestion, owners: Ints) -> Columns:
    connection, ids = study.connection, distinct(owners)
    contents = read_content_lists(connection, ids)[0]
    scopes = np.where(read_scoped(connection, ids), read_anonymous(connection, ids), MISSING)
    columns = {
        "object": Column(np.arange(len(ids), dtype=np.int32), study.names(ids)),
        "id_scope": Column(scopes.astype(np.int8), list(ID_SCOPES)),
        "text": Column.of(contents.texts),
        "group": Column.of(contents.groups),
        **_decisions(study, round_, rq, ids),
        **{FIELD_PREFIX + name: column for name, column in contents.field_columns().items()},
    }
    rows = np.searchsorted(ids, owners)
    return {name: column.take(rows) for name, column in columns.items()}


def _decisions(study: StoredStudy, round_: Round, rq: RoundQuestion, ids: Ints) -> Columns:
    rulings = read_ruling_columns(study.connection, [rq])
    cells = answer_cells(rulings.answers, scheme_of(study, round_, rq.question))
    found = {
        name: Column(pick(cells.codes, find_rows([ids], [rulings.objects], rows)), cells.values)
        for name, rows in (("ruling", ~rulings.is_gold), ("gold", rulings.is_gold))
        if rows.any()
    }
    authors = rulings.authors.map(lambda name: study.roster.present_name(name) or name)
    codes = np.where(rulings.batches != 0, authors.codes, MISSING)  # of annotations only
    gold = find_rows([ids], [rulings.objects], rulings.is_gold)
    return found | {"gold_by": Column(pick(codes, gold), authors.values)}


def _times(moments: Ints) -> Column[str]:
    known = np.flatnonzero(moments)
    values, places = np.unique(moments[known], return_inverse=True)
    codes = np.full(len(moments), MISSING, np.int32)
    codes[known] = places
    spelt: list[str] = []
    # NumPy's strings take 184 bytes each, so only some are made at a time.
    for some in np.array_split(values.astype("datetime64[us]"), len(values) // 50_000 + 1):
        texts = np.datetime_as_string(some).tolist()
        spelt += [f"{text.removesuffix('.000000')}Z" for text in texts]
    return Column(codes, spelt)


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

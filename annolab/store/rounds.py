"""Rounds, their questions, and the parts of batches that fill them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, select

from annolab.core import clock
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.study import Round, find_round, rounds_by_name
from annolab.core.table import QuestionInfo
from annolab.core.text import fold
from annolab.store import schema
from annolab.store.annotations import read_unmeasured
from annolab.store.assignments import handed_out
from annolab.store.batches import live, read_checks
from annolab.store.bulk import insert_one
from annolab.store.codebooks import read_codebooks


@dataclass(slots=True, kw_only=True)
class RoundQuestion:
    """One question in one round: the unit in which labels are kept and read."""

    id: int
    round_name: str
    question: str
    question_id: int
    parts: list[int] = field(default_factory=list)  # those of live batches
    batches: list[int] = field(default_factory=list)
    undone: list[tuple[int, int]] = field(default_factory=list)  # the other parts, with batches

    def with_undone(self) -> "RoundQuestion":
        """Return it as if no batch had been undone."""
        both = sorted([*zip(self.parts, self.batches, strict=True), *self.undone])
        return replace(self, parts=[p for p, _ in both], batches=[b for _, b in both], undone=[])


class Catalogue:
    """The stored rounds and questions.

    `rounds` are those with labels. `begun` also has those that were handed out and have none yet.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.reload()

    def reload(self) -> None:
        """Read everything afresh."""
        run = self._connection.execute
        self.codebooks = read_codebooks(self._connection)
        rows = run(select(schema.rounds).order_by(schema.rounds.c.position)).all()
        self._rows = {fold(row.name): row for row in rows}
        round_names = {row.id: row.name for row in rows}
        self._questions: dict[int, str] = {r.id: r.name for r in run(select(schema.questions))}
        self.by_id = {
            row.id: RoundQuestion(
                id=row.id,
                round_name=round_names[row.round_id],
                question=self._questions[row.question_id],
                question_id=row.question_id,
            )
            for row in run(select(schema.round_questions).order_by(schema.round_questions.c.id))
        }
        self._by_name = {(fold(rq.round_name), fold(rq.question)): rq for rq in self.by_id.values()}
        self._of_round: dict[str, list[RoundQuestion]] = defaultdict(list)
        self._of_question: dict[str, list[RoundQuestion]] = defaultdict(list)
        for (round_key, question_key), rq in self._by_name.items():
            self._of_round[round_key].append(rq)
            self._of_question[question_key].append(rq)
        self._former: dict[int, list[str]] = defaultdict(list)
        for row in run(select(schema.round_names).order_by(schema.round_names.c.id)):
            self._former[row.round_id].append(row.name)
        infos = self._read_parts()
        self._unmeasured = read_unmeasured(self._connection)
        self._checks = read_checks(self._connection)
        batches = handed_out(self._connection)
        self.handed_out = {row.name: batches[row.id] for row in rows if row.id in batches}
        begun = (row for row in rows if row.name in infos or row.id in batches)
        self.begun = [self._round(row, infos.get(row.name, {})) for row in begun]
        self.rounds = [round_ for round_ in self.begun if round_.questions]
        self.by_name = {round_.name: round_ for round_ in self.rounds}

    def _read_parts(self) -> dict[str, dict[str, QuestionInfo]]:
        self.questions: dict[str, QuestionInfo] = {}  # as last ingested
        self.categories: dict[str, dict[str, None]] = {}  # in use, in order of arrival
        infos: dict[str, dict[str, QuestionInfo]] = {}
        parts = select(schema.parts, live(schema.parts.c.batch_id).label("is_live"))
        for part in self._connection.execute(parts.order_by(schema.parts.c.id)):
            rq = self.by_id[part.round_question_id]
            if not part.is_live:
                rq.undone.append((part.id, part.batch_id))
                continue
            rq.parts.append(part.id)
            rq.batches.append(part.batch_id)
            of_round = infos.setdefault(rq.round_name, {})
            declared = of_round.get(rq.question, QuestionInfo()).categories
            self.questions[rq.question] = of_round[rq.question] = QuestionInfo(
                type=part.type,
                type_declared=part.type_declared,
                categories=tuple(part.declared_categories) or declared,
            )
            self.categories.setdefault(rq.question, {}).update(dict.fromkeys(part.used_categories))
        return infos

    def _round(self, row: Any, infos: dict[str, QuestionInfo]) -> Round:
        for question, info in infos.items():
            # A question that has widened was multi-label all along: nobody had ticked two yet.
            latest = self.questions[question].type
            if kind_of(info.type).single and not info.type_declared and kind_of(latest).by_category:
                infos[question] = replace(info, type=latest)
        return Round(
            name=row.name,
            questions=infos,
            codebook=next((v.codebook for v in self.codebooks if v.id == row.codebook_id), None),
            former_names=tuple(self._former.get(row.id, ())),
            checks=self._checks.get(row.id, ()),
            closed_at=clock.to_datetime(row.closed_at) if row.closed_at else None,
            # An earlier version may have counted what this one has since read.
            unmeasured=tuple(
                u for u in self._unmeasured.get(row.id, ()) if u.question not in infos
            ),
        )

    def find_round(self, name: str | None) -> Round:
        """Return the round of that name, or the latest."""
        if name is None and self.rounds:
            return self.rounds[-1]
        found = self.find_begun(name)
        if not found.questions:
            cause = f'Round "{found.name}" was handed out, and has no labels yet.'
            raise InputError(cause, "Load the sheets that came back: annolab ingest FOLDER")
        return found

    def find_begun(self, name: str | None) -> Round:
        """Do as `find_round` does, but take a round that awaits its first labels too."""
        return find_round(self.begun, name)

    def round_id(self, name: str) -> int:
        """Return a stored round's id."""
        return int(self._rows[fold(name)].id)

    def closed_at(self, name: str) -> int | None:
        """Return when a stored round was closed, if it is."""
        return self._rows[fold(name)].closed_at or None

    def find(self, round_name: str, question: str) -> RoundQuestion | None:
        """Return where one question's labels in one round are kept."""
        return self._by_name.get((fold(round_name), fold(question)))

    def of_round(self, name: str) -> list[RoundQuestion]:
        """Return a round's questions that hold labels."""
        return [rq for rq in self._of_round.get(fold(name), ()) if rq.parts]

    def ever_filled(self, name: str) -> bool:
        """Say whether a round has labels, or had some until they were undone."""
        known = fold(name) in rounds_by_name(self.rounds)
        return known or any(rq.undone for rq in self._of_round.get(fold(name), ()))

    def of_question(self, name: str) -> list[RoundQuestion]:
        """Return a question in each round that ever asked it, emptied ones too."""
        return list(self._of_question.get(fold(name), ()))

    def open_rounds(self, names: Sequence[str], codebook_id: int | None) -> None:
        """Make ready to take labels the rounds that have none."""
        filled = {fold(r.name) for r in self.begun}
        order = list(self._rows)
        # An emptied round keeps its place if later ones have labels; else it gives way.
        end = max((order.index(key) + 1 for key in filled), default=0)
        for name in names:
            key = fold(name)
            if key in filled:
                continue
            values = {"name": name, "codebook_id": codebook_id, "closed_at": None}
            if key in self._rows:
                self._update(name, values)
            else:
                insert_one(self._connection, schema.rounds, position=len(order) + 1, **values)
            if key not in order[:end]:
                order = [*order[:end], key, *(other for other in order[end:] if other != key)]
                end += 1
        if not filled.issuperset(map(fold, names)):
            self.reload()
            self._reorder(order)

    def move_round(self, name: str, order: Sequence[str]) -> None:
        """Put one round where `order`, which lists all that have labels, has it."""
        keys = [key for key in self._rows if key != fold(name)]
        before = order[: order.index(name)]
        keys.insert(keys.index(fold(before[-1])) + 1 if before else 0, fold(name))
        self._reorder(keys)

    def update_round(self, name: str, /, **values: Any) -> None:
        """Set a round's `name`, `codebook_id` or `closed_at`."""
        emptied = self._rows.get(fold(values.get("name", name)))
        if emptied and emptied.id != self.round_id(name):
            self._update(emptied.name, {"name": f"{emptied.name} (undone, {emptied.id})"})
        self._update(name, values)
        self.reload()

    def rename_round(self, name: str, new_name: str) -> None:
        """Rename a round, which is then known by both names."""
        if fold(name) != fold(new_name):
            insert_one(
                self._connection, schema.round_names, round_id=self.round_id(name), name=name
            )
        self.update_round(name, name=new_name)

    def ensure(self, round_name: str, question: str) -> RoundQuestion:
        """Return where to keep one question's labels in an open round."""
        if found := self.find(round_name, question):
            return found
        known = (i for i, name in self._questions.items() if fold(name) == fold(question))
        question_id = next(known, None) or insert_one(
            self._connection, schema.questions, name=question
        )
        self._questions.setdefault(question_id, question)
        keys = {"round_id": self.round_id(round_name), "question_id": question_id}
        rq = RoundQuestion(
            id=insert_one(self._connection, schema.round_questions, **keys),
            round_name=round_name,
            question=question,
            question_id=question_id,
        )
        self.by_id[rq.id] = self._by_name[fold(round_name), fold(question)] = rq
        self._of_round[fold(round_name)].append(rq)
        self._of_question[fold(question)].append(rq)
        return rq

    def _reorder(self, keys: Sequence[str]) -> None:
        for position, key in enumerate(keys, 1):
            if self._rows[key].position != position:
                self._update(key, {"position": position})
        self.reload()

    def _update(self, name: str, values: dict[str, Any]) -> None:
        row = schema.rounds.c.id == self.round_id(name)
        self._connection.execute(schema.rounds.update().where(row).values(values))

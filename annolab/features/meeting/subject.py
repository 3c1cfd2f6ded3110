"""What a ruling is about: one question of one object in one round."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annolab.codebook.lineage import category_names
from annolab.core.answers import Answer, categories_of, renamed
from annolab.core.codebook import Category, Question, match_categories
from annolab.core.columns import Ints
from annolab.core.errors import AnnolabError, InputError, UsageError
from annolab.core.kinds import kind_holding, kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, RoundLabels, Ruling
from annolab.core.table import Content
from annolab.core.text import natural_key, quoted, suggest, tidy
from annolab.store.objects import read_present_names
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory
from annolab.study.lineage import used_versions
from annolab.study.questions import histories
from annolab.study.rulings import Decision
from annolab.study.scale import numbers_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """One question of one object in one round. It holds the study, so results must not keep it."""

    study: StoredStudy
    history: QuestionHistory
    round_: Round
    rq: RoundQuestion
    object_id: int
    name: str

    @property
    def question(self) -> str:
        return self.rq.question

    @property
    def ids(self) -> Ints:
        return np.array([self.object_id], np.int32)

    @cached_property
    def content(self) -> Content:
        return self.study.contents(self.ids)[0]

    @cached_property
    def labels(self) -> RoundLabels:
        return self.study.history(self.round_.name, self.question, self.ids).current()

    @cached_property
    def scheme(self) -> Question:
        """The categories that a ruling may name, and the clauses."""
        return scheme_of(self.study, self.round_, self.question)

    def rulings(self) -> list[Ruling]:
        """Return its rulings, oldest first."""
        return read_rulings(self.study.connection, [self.rq], self.ids)

    def answer(self, given: Sequence[str]) -> Answer:
        """Check a ruling's categories, and spell them as the codebook does."""
        kind = kind_of(self.scheme.type)
        typed = kind.ruling_among(given, self.question, self.labels.answers)
        answer = kind_holding(typed).renamed(typed, self._category)
        if kind.checks_content and (
            problem := kind.misfit(answer, self.name, self.content, None, stored=True)
        ):
            raise InputError(*problem)
        if isinstance(answer, float):
            self._check_range(answer)
        return answer

    def takes(self, given: Sequence[str]) -> bool:
        """Say whether a ruling could be an answer to this question."""
        try:
            return not given or self.answer(given) is not None
        except AnnolabError:
            return False

    def _check_range(self, score: float) -> None:
        """Refuse a score outside the codebook's range, or else beyond its points and all labels."""
        scheme = self.scheme
        if not scheme.range and (defined := self.history.defined_in(self.round_)):
            points = numbers_of([category.id for category in defined.categories]) or []
            if len(points) > 1:
                given = map(kind_of(scheme.type).converted, self.history.given(self.round_).answers)
                points += [one for one in given if isinstance(one, float)]
                scheme = replace(scheme, range=(min(points), max(points)))
        if not scheme.allows(score):
            raise InputError(scheme.off_scale(score), "Check the number.")

    def _category(self, name: str) -> str:
        if found := self.scheme.resolve([name]):
            return found[name]
        if book := self.round_.codebook:
            used = used_versions(self.study)
            names = category_names(self.scheme, book, self.study.codebooks(), used)
            if found := match_categories([name], names):
                return found[name]
        raise InputError(
            f'"{self.question}" has no category {quoted([name])} in round "{self.round_.name}".',
            suggest(name, (category.id for category in self.scheme.categories))
            + " To propose a new one, give --cause codebook and a --reason instead.",
        )


def find_subject(
    study: StoredStudy,
    round_name: str | None,
    object_id: str,
    question: str | None,
    categories: Sequence[str] = (),
    *,
    ruled: bool = False,
) -> Subject:
    """Find an object's question: the one named, the only one with `categories`, or `ruled` on."""
    round_ = study.catalogue.find_round(round_name)
    name = tidy(str(object_id))
    ids = np.array(study.find([name]).get(name, []), np.int32)
    found = []
    for history in histories(study, [round_], AnalysisOptions(question=question)):
        rq = study.catalogue.find(round_.name, history.question)
        labels = study.history(round_.name, history.question, ids).current()
        if rq and len(labels.objects):
            found.append(
                Subject(
                    study=study,
                    history=history,
                    round_=round_,
                    rq=rq,
                    object_id=int(labels.objects[0]),
                    name=name,
                )
            )
    if not found:
        raise InputError(
            f'Round "{round_.name}" has no {f"{question} " if question else ""}labels on an '
            f"object {quoted([name])}.",
            "To see which rounds have: annolab history OBJECT"
            if len(ids)
            else "Ids are matched exactly. To list the split ones: annolab queue ROUND",
        )
    fitting = [subject for subject in found if subject.takes(categories)] or found
    if ruled:
        fitting = [one for one in found if one.rulings()] or found[:1]
    if len(fitting) > 1:
        raise UsageError(
            f"{quoted([name])} was asked {quoted(one.question for one in fitting)}.",
            "Say which the ruling is on, with --question.",
        )
    return fitting[0]


def subjects_of(study: StoredStudy, round_: Round, object_id: int) -> list[Subject]:
    """List the questions on which a round has labels of an object, by the store's id for it."""
    ids = np.array([object_id], np.int32)
    asked = [
        (history, rq)
        for history in histories(study, [round_], AnalysisOptions())
        if (rq := study.catalogue.find(round_.name, history.question))
    ]
    found = [
        Subject(study=study, history=history, round_=round_, rq=rq, object_id=object_id, name=name)
        for name in read_present_names(study.connection, ids).values()
        for history, rq in asked
    ]
    if labelled := [subject for subject in found if len(subject.labels.objects)]:
        return labelled
    raise InputError(f'Round "{round_.name}" has no labels on that object.')


def scheme_of(study: StoredStudy, round_: Round, question: str) -> Question:
    """Return a round's question as its codebook has it, else with the categories in use."""
    info = round_.questions[question]
    defined = round_.codebook.question(question) if round_.codebook else None
    if defined and defined.categories:
        return defined
    used = info.categories or sorted(study.catalogue.categories[question], key=natural_key)
    categories = tuple(Category(id=name) for name in used)
    return replace(defined or Question(name=question, type=info.type), categories=categories)


def respelt(answers: Sequence[Answer], scheme: Question) -> list[Answer]:
    """Spell answers as a codebook does that was attached after they were ingested."""
    kinds = set(answers)
    names = scheme.resolve({name for answer in kinds for name in categories_of(answer)})
    spelt = {answer: renamed(answer, names) for answer in kinds}
    return list(map(spelt.__getitem__, answers))


def standing(rulings: Iterable[Ruling]) -> Ruling | None:
    """Return the one of an object's rulings that stands: the last, and gold only if all are."""
    ordered = sorted(rulings, key=lambda ruling: ruling.cause != "gold")
    return ordered[-1] if ordered else None


def decision(ruling: Ruling, *, hide_name: bool = False) -> Decision:
    """Return a ruling as results show it."""
    return Decision(
        category=ruling.answer,
        cause=ruling.cause,
        clause=ruling.clause,
        reason=ruling.reason,
        by=None if hide_name else ruling.by,
        at=ruling.at,
    )

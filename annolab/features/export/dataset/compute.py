"""Each object's final answer to one question, over all rounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from annolab.codebook.conditions import applying
from annolab.core.answers import Answer, categories_in, categories_of, renamed
from annolab.core.codebook import Category, Codebook, Question
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask, recode
from annolab.core.errors import InputError
from annolab.core.kinds import kind_holding
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.core.study import Round
from annolab.features.export.dataset.objects import Rows
from annolab.features.sampling.stale import touched_objects
from annolab.kinds.consensus import whole_answers
from annolab.stats.consensus import vote_shares
from annolab.study.history import QuestionHistory
from annolab.study.lineage import successors, versions_after
from annolab.study.results import Skipped
from annolab.study.selection import select


class Source(IntEnum):
    """Where an answer comes from, or why there is none."""

    RULING = 0
    GOLD = 1
    CONSENSUS = 2
    SINGLE_LABEL = 3
    UNRESOLVED = 4
    NOT_LABELLED = 5
    DOES_NOT_APPLY = 6

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Decided:
    """One round's rulings or gold answers on a question, oldest first."""

    round_: Round
    source: Source
    objects: Ints
    answers: Column[Answer]  # missing where a ruling names none


class Final:
    """A question's column, built up round by round. Every array has a member for each row."""

    def __init__(self, history: QuestionHistory, rows: Rows, iou: float | None) -> None:
        self._history, self._rows = history, rows
        self._options = AnalysisOptions(revised=True, keep_singles=True, keep_gold=True, iou=iou)
        self._codes: dict[Answer, int] = {}
        self.codes: Ints = np.full(len(rows), MISSING, np.int32)
        self.sources: Ints = np.full(len(rows), Source.NOT_LABELLED, np.int8)
        self.support: Floats = np.full(len(rows), np.nan)
        self.labels: Ints = np.zeros(len(rows), np.int32)
        self.stale: Mask = np.zeros(len(rows), bool)
        self.outdated: Mask = np.zeros(len(rows), bool)  # it has a category that no longer exists
        self._latest = np.full(len(rows), MISSING, np.int32)  # the place of the round that voted
        self._votes: list[tuple[int, Ints, Ints]] = []  # a round's place, rows and answer codes
        self._places = {round_.name: place for place, round_ in enumerate(history.study.rounds())}

    @property
    def answers(self) -> Column[Answer]:
        return Column(self.codes, list(self._codes))

    def vote(self, round_: Round) -> None:
        """Give a round's objects its consensus, in place of any earlier round's."""
        history = self._history.without_deleted(round_)
        if not (history.labels(round_).revised != MISSING).any():
            return
        selection = select(history, [self._with_merges(round_)], self._options, any_type=True)
        if isinstance(selection, Skipped):
            raise InputError(f'"{history.question}" has no consensus: {selection.skipped}.')
        outcome = selection.kind.measure.consensus(selection, ConsensusOptions())
        if isinstance(outcome, str):  # the kind cannot blend answers, so whole ones are counted
            outcome = whole_answers(selection, vote_shares)
        labels = selection.labels
        rows, place = self._rows.row_of[labels.object_ids], self._places[round_.name]
        self.codes[rows], self.outdated[rows] = self._carried(outcome.answers, round_)
        tied, single = self.codes[rows] == MISSING, labels.per_object == 1
        self.sources[rows] = np.select(
            [tied, single], [Source.UNRESOLVED, Source.SINGLE_LABEL], Source.CONSENSUS
        )
        self.support[rows] = np.where(tied, np.nan, outcome.shares)
        self.labels[rows], self._latest[rows] = labels.per_object, place
        self.stale[rows] = self.outdated[rows] | self._touched(round_, labels.object_ids)
        given = self._carried(Column(labels.categories, list(selection.answers)), round_)[0]
        self._votes.append((place, rows[labels.objects], given))

    def decide(self, decisions: Sequence[Decided]) -> None:
        """Put the last of some rulings or gold answers in place of each object's answer."""
        codes, places = np.full((2, len(self.codes)), MISSING, np.int32)
        outdated, stale = np.zeros((2, len(self.codes)), bool)
        for decided in decisions:
            rows = self._rows.row_of[decided.objects]  # the last assignment to a row stays
            codes[rows], outdated[rows] = self._carried(decided.answers, decided.round_)
            stale[rows] = self._touched(decided.round_, decided.objects)
            places[rows] = self._places[decided.round_.name]
        relabelled = self._latest > places
        taken = (codes != MISSING) & ~(outdated & relabelled)
        if not taken.any():
            return
        confirmed = relabelled & (codes == self.codes) & ~self.stale
        backing = np.zeros(len(codes))
        answers = list(self._codes)
        for place, rows, given in self._votes:
            own = taken[rows] & (self._latest[rows] == place) & (given != MISSING)
            if own.any():
                measure = kind_holding(answers[given[own][0]]).measure
                backs = measure.counts_as(answers, given[own], codes[rows[own]], self._options)
                backing += np.bincount(rows[own][backs], minlength=len(codes))
        self.codes[taken], self.sources[taken] = codes[taken], decisions[0].source
        self.support[taken] = (backing / np.where(self.labels, self.labels, np.nan))[taken]
        self.outdated[taken], self.stale[taken] = (
            outdated[taken],
            (outdated | stale & ~confirmed)[taken],
        )

    def follow(
        self,
        book: Codebook,
        question: Question,
        parents: Mapping[str, "Final"],
        only_in: Round | None,
    ) -> None:
        """Take away the answers that its parents' final ones rule out, or that wait for a tie.

        The conditions of the round `only_in` hold for its own objects, and yield to a ruling.
        """
        answers = {name: parent._known_to(book.question(name)) for name, parent in parents.items()}
        applies, closed = applying(book, question, answers)
        tied = np.any([parent.sources == Source.UNRESOLVED for parent in parents.values()], axis=0)
        voted = self.sources > Source.GOLD
        waiting = tied & ~applies & voted
        if only_in:
            latest = np.max([final._latest for final in (self, *parents.values())], axis=0)
            here = voted & (latest == self._places[only_in.name])
            closed, waiting = closed & here, waiting & here
        self.sources[waiting], self.sources[closed] = Source.UNRESOLVED, Source.DOES_NOT_APPLY
        gone = waiting | closed
        self.codes[gone], self.support[gone] = MISSING, np.nan
        self.stale[gone] = self.outdated[gone] = False
        for parent in parents.values():
            self.stale |= parent.outdated | (closed & parent.stale)

    def _known_to(self, question: Question | None) -> Column[Answer]:
        """Keep the answers in a question's own categories: no other meets or fails a condition."""
        known = question.resolve(categories_in(self._codes)).keys() if question else set[str]()
        answers = Column(np.where(self.outdated, MISSING, self.codes), list(self._codes))
        return answers.map(lambda answer: answer if known >= set(categories_of(answer)) else None)

    def _became(self, spellings: Sequence[str], round_: Round) -> dict[str, str]:
        """Map a round's categories to the newest codebook's; omit those split or dropped."""
        history = self._history
        own = history.defined_in(round_)
        ids = {name: name for name in spellings} | (own.resolve(spellings) if own else {})
        name, since = (own.name, round_.codebook) if own else (history.question, None)
        versions = versions_after(history.study, name, since)
        became = successors(set(ids.values()), versions)
        return {spelling: became[key] for spelling, key in ids.items() if key in became}

    def _carried(self, answers: Column[Answer], round_: Round) -> tuple[Ints, Mask]:
        """Code a round's answers in the newest codebook's terms, and mark those that it lacks."""
        names = self._became(categories_in(answers.values), round_)
        now = (renamed(answer, names) for answer in answers.values) if names else answers.values
        codes = [self._codes.setdefault(answer, len(self._codes)) for answer in now]
        lost = [not names.keys() >= set(categories_of(answer)) for answer in answers.values]
        return recode(answers.codes, codes), np.array([*lost, False])[answers.codes]

    def _with_merges(self, round_: Round) -> Round:
        """Make categories that were since merged into aliases, so that their votes add up."""
        own, book = self._history.defined_in(round_), round_.codebook
        if not (own and book):
            return round_
        became = self._became([category.id for category in own.categories], round_)
        merged: dict[object, Category] = {}
        for category in own.categories:
            first = merged.setdefault(key := became.get(category.id, category), category)
            if first is not category:
                merged[key] = replace(
                    first, aliases=(*first.aliases, category.id, *category.aliases)
                )
        if len(merged) == len(own.categories):
            return round_
        question = replace(own, categories=tuple(merged.values()), weights=None)
        questions = tuple(question if q is own else q for q in book.questions)
        return replace(round_, codebook=replace(book, questions=questions))

    def _touched(self, round_: Round, objects: Ints) -> Mask:
        touched = [ids for _, ids in touched_objects(self._history, round_)]
        return (
            np.isin(objects, np.concatenate(touched)) if touched else np.zeros(len(objects), bool)
        )

"""One question through the rounds: its human labels, and which objects were fresh when."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annolab.codebook.conditions import applying
from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import Question
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.identity import Shown, content_digest, match_objects, may_match
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.study import (
    FEW_ROUNDS,
    ObjectTraits,
    Round,
    RoundLabels,
    Ruling,
    Study,
    rounds_near,
    shown_by,
)
from annolab.core.table import QuestionInfo
from annolab.core.text import fold
from annolab.study.overlaps import Overlaps


@dataclass(frozen=True, slots=True, kw_only=True)
class Freshness:
    """A round's objects. Those that are neither fresh nor unknown were seen before."""

    objects: Ints
    fresh: Mask
    unknown: Mask  # neither id nor text to recognise them by


class QuestionHistory:
    """Reads each round at most once, and only when it is needed."""

    def __init__(
        self, study: Study, question: str, siblings: dict[str, "QuestionHistory"] | None = None
    ) -> None:
        """Histories that share `siblings` read a question that others depend on only once."""
        self.study = study
        self.question = question
        self._siblings = {} if siblings is None else siblings
        self._all_rounds = list(study.rounds())
        self._names = _names_of(question, self._all_rounds)
        self._given: dict[str, RoundLabels] = {}
        self._labels: dict[str, RoundLabels] = {}
        self._objects: dict[str, Ints] = {}
        self._traits: dict[str, ObjectTraits] = {}
        self._shown: dict[str, Shown] = {}
        self._index: tuple[list[Round], Overlaps] | None = None

    def name_in(self, round_: Round) -> str | None:
        """Return what a round calls the question, or `None` if it did not ask it."""
        return next((name for name in self._names if name in round_.questions), None)

    def stored_name(self, round_: Round) -> str:
        """Return the name to look the question up by in a round, which may not have asked it."""
        return self.name_in(round_) or self.question

    def asked_in(self, rounds: Sequence[Round]) -> list[Round]:
        """Keep the rounds that asked the question."""
        names = set(self._names)
        return [round_ for round_ in rounds if not names.isdisjoint(round_.questions)]

    def defined_in(self, round_: Round) -> Question | None:
        """Return the question as the round's codebook has it."""
        return round_.codebook.question(self.stored_name(round_)) if round_.codebook else None

    def info_in(self, round_: Round) -> QuestionInfo:
        """Return what was recorded of the question in a round that asked it."""
        return round_.questions[self.stored_name(round_)]

    def given(self, round_: Round) -> RoundLabels:
        """Return the humans' labels, even where the question did not apply."""
        if round_.name not in self._given:
            found = self.study.labels(round_.name, self.stored_name(round_))
            if self._is_model.any():
                found = _with_own_answers(rows_of(found, ~self._is_model[found.reviewers]))
            self._given[round_.name] = found
        return self._given[round_.name]

    def labels(self, round_: Round) -> RoundLabels:
        """Return the humans' labels, less the answers that their own other answers rule out."""
        if round_.name not in self._labels:
            found = self.given(round_)
            if self.ancestors(round_):
                blind, revised = (
                    np.where(self.applies(round_, found, revised=late)[1], MISSING, codes)
                    for late, codes in ((False, found.blind), (True, found.revised))
                )
                found = replace(found, blind=blind, revised=revised)
                found = _with_own_answers(rows_of(found, (blind != MISSING) | (revised != MISSING)))
            self._labels[round_.name] = found
        return self._labels[round_.name]

    def sibling(self, question: str) -> "QuestionHistory":
        """Return another question's history."""
        if question not in self._siblings:
            self._siblings[question] = QuestionHistory(self.study, question, self._siblings)
        return self._siblings[question]

    def ancestors(self, round_: Round) -> dict[str, "QuestionHistory"]:
        """Return the round's questions on which this one depends, by their codebook's names."""
        defined = self.defined_in(round_)
        if not (defined and defined.only_if and round_.codebook):
            return {}
        asked = {fold(name): name for name in round_.questions}
        names = (question.name for question in round_.codebook.ancestors(defined))
        return {name: self.sibling(asked[fold(name)]) for name in names if fold(name) in asked}

    def applies(self, round_: Round, rows: RoundLabels, *, revised: bool) -> tuple[Mask, Mask]:
        """Mark the objects and reviewers of some rows to whom the question applies, and does not.

        Each goes by the reviewer's own first answers to the `ancestors`, or their `revised` ones.
        Without ancestors in the round, it applies to all.
        """
        answers = {}
        for name, history in self.ancestors(round_).items():
            own = history.given(round_)
            codes = own.revised if revised else first_answers(own)
            places = find_rows([rows.objects, rows.reviewers], [own.objects, own.reviewers])
            answers[name] = Column(pick(codes, places), own.answers)
        if not (answers and round_.codebook and (defined := self.defined_in(round_))):
            return np.ones(len(rows.objects), bool), np.zeros(len(rows.objects), bool)
        return applying(round_.codebook, defined, answers)

    def without_deleted(self, round_: Round) -> "QuestionHistory":
        """Leave out of one round the labels whose annotations were deleted in their tool."""
        labels = self.given(round_)
        if (standing := labels.revised != MISSING).all():
            return self
        self.objects(round_)  # rulings and freshness are still those of all its objects
        narrowed = copy(self)
        narrowed._given = self._given | {round_.name: rows_of(labels, standing)}
        narrowed._labels = {n: own for n, own in self._labels.items() if n != round_.name}
        return narrowed

    def about(self, round_: Round, objects: Ints) -> "QuestionHistory":
        """Take these for a round's `objects`, whether or not they hold labels on this question."""
        changed = copy(self)
        changed._objects = self._objects | {round_.name: objects}
        changed._traits, changed._shown, changed._index = {}, {}, None
        return changed

    def edited(self, rounds: Sequence[Round]) -> bool:
        """Say whether these rounds hold any changed or late label."""
        return any(not np.array_equal(one.blind, one.revised) for one in map(self.labels, rounds))

    def objects(self, round_: Round) -> Ints:
        """Return the objects that hold a human label, blind or not, in ascending order."""
        if round_.name not in self._objects:
            labels = self.labels(round_)
            held = (labels.blind != MISSING) | (labels.revised != MISSING)
            objects = labels.objects if held.all() else labels.objects[held]
            self._objects[round_.name] = distinct(objects)
        return self._objects[round_.name]

    def traits(self, round_: Round) -> ObjectTraits:
        """Return the traits of `objects`."""
        if round_.name not in self._traits:
            self._traits[round_.name] = self.study.traits(self.objects(round_))
        return self._traits[round_.name]

    def rulings(self, rounds: Sequence[Round]) -> list[Ruling]:
        """Return the rulings made in these rounds, oldest first."""
        names = {round_.name for round_ in rounds}
        places = sorted(at for name in names for at in self._rulings_in.get(name, ()))
        return [self._rulings[at] for at in places]

    def matches(self, round_: Round, other: Round) -> Ints:
        """Give each of a round's `objects` its id in the other round, if it has just one there."""
        return match_objects(self._content(round_), self._content(other)).ids

    def matches_with(self, round_: Round, other: Round, ruled: Ints) -> Ints:
        """Do as `matches` does, where the other round also has rulings on unlabelled objects."""
        if np.isin(ruled, self.objects(other)).all():
            return self.matches(round_, other)
        others = np.union1d(self.objects(other), ruled)
        return match_objects(self._content(round_), shown_by(self.study, others)).ids

    def seen_in(self, round_: Round, others: Sequence[Round]) -> Mask:
        """Mark each of a round's `objects` that one of the other rounds holds too."""
        # Objects that recur in every round are found in the last, and not looked for again.
        seen = self._seen_in(round_, others[-1:])
        if len(others) > 1 and not seen.all():
            seen |= self._seen_in(round_, self._near(round_, ~seen, others[:-1]))
        return seen

    def index_rounds(self) -> None:
        """Read all rounds now, for a caller who will look for each one's objects in the others."""
        asked = self.asked_in(self._all_rounds)
        if self._index is None and len(asked) > FEW_ROUNDS:
            self._index = asked, Overlaps(list(map(self._content, asked)))

    def _near(self, round_: Round, rows: Mask, others: Sequence[Round]) -> Sequence[Round]:
        """Keep the other rounds that may hold some of a round's `objects`."""
        if len(others) <= FEW_ROUNDS:
            return others
        if self._index is None:
            return rounds_near(self.study, self._content(round_), rows, others)
        asked, overlaps = self._index
        names = {asked[place].name for place in overlaps.near(self._content(round_), rows)}
        return [other for other in others if other.name in names]

    def _seen_in(self, round_: Round, others: Sequence[Round]) -> Mask:
        objects = self.objects(round_)
        if not others:
            return np.zeros(len(objects), dtype=bool)
        seen = np.isin(objects, np.concatenate([self.objects(other) for other in others]))
        for other in () if seen.all() else others:
            if may_match(here := self._content(round_), there := self._content(other)):
                seen |= match_objects(here, there).seen
        return seen

    def freshness(self, round_: Round) -> Freshness:
        """Find the objects that no earlier label, ruling or codebook example has shown."""
        earlier = rounds_before(self._all_rounds, round_)
        asked = self.asked_in(earlier)
        seen = self.seen_in(round_, asked)
        examples = self.examples([*earlier, round_])
        # Where ids restart, later rounds reuse a quoted one for objects that nobody has seen.
        quoted = [ids[0] for ids in self.study.find(examples).values()] if examples else []
        if examples:
            seen |= np.isin(self.traits(round_).digests, list(map(content_digest, examples)))
        seen |= self._discussed(round_, earlier, np.array(quoted, np.int64), ~seen)
        # It was shown even to those who then skipped this question.
        if (parents := self.ancestors(round_)) and any(map(self.defined_in, earlier)):
            for parent in parents.values():
                again = parent.objects(round_)[parent.seen_in(round_, parent.asked_in(earlier))]
                seen |= np.isin(self.objects(round_), again)
        unknown = self.traits(round_).anonymous & ~seen & bool(asked)
        return Freshness(objects=self.objects(round_), fresh=~seen & ~unknown, unknown=unknown)

    def _discussed(self, round_: Round, earlier: Sequence[Round], quoted: Ints, rows: Mask) -> Mask:
        """Mark those of some `rows` that nobody labelled, but a ruling or an example showed."""
        may_be_quoted = (
            len(quoted)
            and self._may_show(quoted, self.study.traits(quoted).digests, round_, rows).any()
        )
        if not (may_be_quoted or self.ruled_near(round_, earlier, rows)):
            return np.zeros_like(rows)
        ruled = [ruling.object_id for ruling in self.rulings(earlier)] if earlier else []
        shown = np.union1d(quoted, np.array(ruled, np.int64))
        # Labelled ones were matched beside the rest of their rounds.
        if len(shown) and (asked := self.asked_in(earlier)):
            shown = np.setdiff1d(shown, np.concatenate(list(map(self.objects, asked))))
        if not len(shown):
            return np.zeros_like(rows)
        return match_objects(self._content(round_), shown_by(self.study, shown)).seen

    def ruled_near(
        self, round_: Round, others: Sequence[Round], rows: Mask | None = None
    ) -> Sequence[Round]:
        """Keep the other rounds whose rulings may be about a round's `objects`, or some of them."""
        if len(others) <= FEW_ROUNDS:
            return others
        if not self._rulings:
            return []
        near = self._may_show(*self._ruled, round_, slice(None) if rows is None else rows)
        names = {self._rulings[at].round_name for at in np.flatnonzero(near).tolist()}
        return [other for other in others if other.name in names]

    def _may_show(self, objects: Ints, texts: Ints, round_: Round, rows: Mask | slice) -> Mask:
        """Mark the objects, with their digests, that could be taken for some of a round's."""
        here, untold = self._content(round_), texts == 0
        near: Mask = np.isin(texts, here.texts[rows]) & ~untold
        near |= np.isin(objects, here.objects[rows])
        if self.study.worded_fields():  # a field may stand for a text that is missing
            near |= untold | here.lacks_texts
        return near

    def _content(self, round_: Round) -> Shown:
        if round_.name not in self._shown:
            own = self.objects(round_), self.traits(round_).digests
            self._shown[round_.name] = Shown(*own, self.study.fields, self.study.worded_fields())
        return self._shown[round_.name]

    def examples(self, rounds: Sequence[Round]) -> list[str]:
        """Return the examples in the codebook versions that these rounds used."""
        names: list[str] = []
        for version in {r.codebook.name: r.codebook for r in rounds if r.codebook}.values():
            for question in filter(None, map(version.question, self._names)):
                names += [name for c in question.categories for name in c.examples]
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def _rulings(self) -> list[Ruling]:
        return [ruling for name in self._names for ruling in self.study.rulings(name)]

    @cached_property
    def _rulings_in(self) -> dict[str, list[int]]:
        """Each round's places in `_rulings`."""
        places: dict[str, list[int]] = {}
        for at, ruling in enumerate(self._rulings):
            places.setdefault(ruling.round_name, []).append(at)
        return places

    @cached_property
    def _ruled(self) -> tuple[Ints, Ints]:
        """The object of each of the `_rulings`, and its text's digest."""
        objects = np.array([ruling.object_id for ruling in self._rulings], np.int64)
        return objects, self.study.traits(objects).digests

    @cached_property
    def _is_model(self) -> Mask:
        return np.array([reviewer.is_model for reviewer in self.study.reviewers()], dtype=bool)


def rounds_before(rounds: Sequence[Round], round_: Round) -> Sequence[Round]:
    """Return those of the rounds that come before one of them."""
    return rounds[: [round_.name for round_ in rounds].index(round_.name)]


def first_answers(labels: RoundLabels) -> Ints:
    """Return each label's blind answer, or else its late one."""
    return np.where(labels.blind == MISSING, labels.revised, labels.blind)


def rows_of(labels: RoundLabels, keep: Mask) -> RoundLabels:
    """Keep some of a round's labels."""
    if keep.all():
        return labels
    return RoundLabels(
        objects=labels.objects[keep],
        reviewers=labels.reviewers[keep],
        blind=labels.blind[keep],
        revised=labels.revised[keep],
        answers=labels.answers,
    )


def _with_own_answers(labels: RoundLabels) -> RoundLabels:
    """Drop the answers that only others gave: a model's refusal is no point of the scale."""
    both = Column(np.concatenate([labels.blind, labels.revised]), labels.answers).compact()
    blind, revised = np.split(both.codes, 2)
    return replace(labels, blind=blind, revised=revised, answers=both.values)


def _names_of(question: str, rounds: Sequence[Round]) -> list[str]:
    """List a question's names: a lone one is the same before and after a codebook names it."""
    names = {name for round_ in rounds for name in round_.questions}
    lone = all(len(round_.questions) == 1 for round_ in rounds)
    if lone and len(names) == 2 and DEFAULT_QUESTION in names:
        return [question, *(names - {question})]
    return [question]

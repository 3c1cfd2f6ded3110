"""From a study, some rounds and the options to the coded labels that every analysis reads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_in, categories_of, renamed
from annolab.core.codebook import match_categories
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import AnnolabError, InputError
from annolab.core.joins import find_rows, joined
from annolab.core.kinds import Kind, kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import Weights
from annolab.core.study import Round, RoundLabels, Study
from annolab.core.text import quoted, suggest
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels, code_labels
from annolab.stats.masi import TickSets
from annolab.stats.pairs import Pairs, measure_pairs
from annolab.stats.weights import Distance
from annolab.study.history import QuestionHistory
from annolab.study.labels import (
    Singles,
    find_reviewers,
    only_complete,
    part_singles,
    pooled_labels,
)
from annolab.study.results import Skipped
from annolab.study.scale import Scale, distance_on
from annolab.study.scheme import lapsed_categories, scheme_for
from annolab.study.weighting import declaration, options_for, scale_of, types_in, weights_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Selection:
    """One question's labels as they are to be measured. It holds the study; results must not."""

    history: QuestionHistory
    rounds: Sequence[Round]
    options: AnalysisOptions
    labels: CodedLabels
    scale: Scale
    weights: Weights
    distance: Distance
    type: str
    answers: Sequence[Answer]  # what each of the labels' codes stands for
    round_sizes: tuple[int, ...]  # how many labels each round gave, before any narrowing
    not_asked: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # as in a `Scheme`
    changes: tuple[str, ...] = ()  # how the rounds' categories were brought together
    # False where neither weights nor a type with its order were given, so none are used.
    weights_declared: bool = True
    singles: Singles = field(default_factory=Singles)
    incomplete: int = 0  # objects that `complete_only` left out

    @property
    def study(self) -> Study:
        return self.history.study

    @property
    def question(self) -> str:
        return self.history.question

    @property
    def kind(self) -> Kind[Any]:
        return kind_of(self.type)

    @property
    def headline(self) -> str:
        """The figure to lead with."""
        return self.kind.measure.headline(self.labels)

    @property
    def checks(self) -> bool:
        """Whether objects were left out for being the rounds' checks."""
        moot = self.options.keep_gold or self.options.fresh  # none of them is fresh
        return not moot and any(round_.checks for round_ in self.rounds)

    @cached_property
    def panel(self) -> Panel:
        return self.kind.measure.panel(self.labels, self.distance)

    @cached_property
    def category_sets(self) -> TickSets:
        """The categories that each of the labels' codes uses."""
        return self.kind.measure.category_sets(self)

    @cached_property
    def pairs(self) -> Pairs:
        """Every pair of reviewers who share an object, by a chance-corrected kappa."""
        return measure_pairs(self.panel)

    @cached_property
    def n_prefilled(self) -> int:
        """How many of the labels began from a model's prediction."""
        labels = self.labels
        marked = np.zeros(labels.n_labels, dtype=bool)
        for round_ in self.rounds:
            begun = self.study.prefilled(round_.name, self.history.stored_name(round_))
            if len(begun.objects):
                keys = labels.object_ids[labels.objects], labels.reviewer_ids[labels.reviewers]
                marked |= find_rows(keys, [begun.objects, begun.reviewers]) != MISSING
        return int(marked.sum())

    @cached_property
    def reviewer_names(self) -> list[str]:
        """The name for each reviewer code."""
        everyone = self.study.reviewers()
        return [everyone[index].name for index in self.labels.reviewer_ids.tolist()]

    @cached_property
    def reviewer_ranks(self) -> Ints:
        """Each reviewer code's place in the order of the names."""
        return np.argsort(np.argsort(np.array(self.reviewer_names, dtype=object), kind="stable"))

    def reviewer_code(self, name: str) -> int:
        """Find a reviewer who has labels here."""
        (index,) = find_reviewers(self.study, [name])
        if index not in self.labels.reviewer_ids:
            raise InputError(
                f'"{name}" shares no object with another reviewer here.',
                suggest("", self.reviewer_names),
            )
        return int(np.searchsorted(self.labels.reviewer_ids, index))

    def category_code(self, name: str) -> int:
        """Find a category, however it is spelt."""
        categories = self.scale.categories
        found = match_categories([name], dict(zip(categories, categories, strict=True)))
        defined = self.history.defined_in(self.rounds[-1])
        category = found.get(name) or (defined.resolve([name]).get(name) if defined else None)
        if category not in categories:
            raise InputError(
                f'"{self.question}" has no category "{name}" here.', suggest(name, categories)
            )
        return categories.index(category)

    def unseen(self) -> Ints:
        """List the rounds' objects that are not known to have been shown before."""
        freshness = map(self.history.freshness, self.rounds)
        return np.concatenate([one.objects[one.fresh | one.unknown] for one in freshness])

    def narrowed(self, labels: CodedLabels) -> "Selection":
        """Measure some of the labels, on the same scale."""
        return replace(self, labels=labels, singles=Singles())

    def weighted(self, family: str) -> Panel:
        """Measure the same labels under other weights."""
        return Panel(self.labels, distance_on(self.scale, family, self.labels, self.question))

    @cached_property
    def revised(self) -> "Selection | None":
        """The same with changed and late labels, if these are blind and there are any."""
        if self.options.revised or not self.history.edited(self.rounds):
            return None
        try:
            options = replace(self.options, revised=True)
            again = select(self.history, self.rounds, options, any_type=True)
        except AnnolabError:
            return None  # an edit outside the scale must not take the blind figures with it
        return again if isinstance(again, Selection) else None


def select(
    history: QuestionHistory,
    rounds: Sequence[Round],
    options: AnalysisOptions,
    *,
    any_type: bool = False,
) -> Selection | Skipped:
    """Choose and code one question's labels. An object counts in the first round that has it."""
    rounds = history.asked_in(rounds)
    parts, singles = part_singles(pooled_labels(history, rounds, options), options)
    incomplete = 0
    if options.complete_only:
        parts, incomplete = only_complete(parts)
        incomplete, singles = incomplete + len(singles), Singles()
    coded = code_rounds(history, rounds, parts, options, any_type=any_type)
    if isinstance(coded, Skipped):
        return coded
    return replace(coded, singles=singles, incomplete=incomplete)


def code_rounds(
    history: QuestionHistory,
    rounds: Sequence[Round],
    parts: Sequence[RoundLabels],
    options: AnalysisOptions,
    *,
    any_type: bool = False,
    asked_in_all: bool = False,
) -> Selection | Skipped:
    """Code each round's chosen labels on one scale, one round after another.

    Most of what follows needs only a code per label and a distance between codes. Answers that
    are not one category get a code each, and are skipped unless the caller takes `any_type`.
    `asked_in_all` takes out those of a category that one of the rounds did not ask.
    """
    declared = declaration(history, rounds, options)
    kind = kind_of(declared.type)
    if not (kind.single or any_type):
        reason = f"{kind.described}, and this analysis needs one category each"
        return Skipped(question=history.question, type=kind.name, skipped=reason)
    stored = list(map(kind_of, types_in(history, rounds)))
    if not all(kind.pools_with(one) or (kind.reads_categories and one.single) for one in stored):
        reason = f"it takes {kind.name} in one round or codebook, and other answers in another"
        return Skipped(question=history.question, type=kind.name, skipped=reason)
    answers = [Column(part.blind, part.answers).compact() for part in parts]
    if kind.reads_categories and any(one.single for one in stored):
        answers = [_converted(column, kind) for column in answers]
    used = [categories_in(column.values) for column in answers]
    own = options_for(history, rounds, options)
    scheme = scheme_for(history, rounds, used, own.categories, separate=not kind.single)
    scale = scale_of(history, rounds, scheme, declared, options)
    left_out = scheme.not_asked if asked_in_all else {}
    coded = Column.concat(
        [_recategorised(*each, kind, left_out) for each in zip(answers, scheme.names, strict=True)]
    )
    if kind.single:
        codes: dict[Answer, int] = {name: code for code, name in enumerate(scale.categories)}
        on_scale = np.array([codes[name] for name in coded.values], dtype=np.int32)
        coded = Column(on_scale[coded.codes], list(codes))
    labels = code_labels(
        joined([part.objects for part in parts]),
        joined([part.reviewers for part in parts]),
        coded.codes,
        len(coded.values),
    )
    labels = labels.grouped(history.study.groups(labels.object_ids))
    chosen = weights_of(scheme, scale, declared, own)
    weights, changes = chosen or "identity", scheme.changes
    if kind.single:
        if len(rounds) > 1 and scheme.source == "inferred":
            changes += lapsed_categories(rounds, answers, scheme.names)
        distance = distance_on(scale, weights, labels, history.question)
    else:
        changes += _not_asked_notes(scheme.not_asked, rounds, left_out=asked_in_all)
        if weights != "identity":
            changes += (f"Weights do not apply where {kind.described}, so they were not used.",)
        weights = kind.measure.weights
        distance = kind.measure.distance_under(coded.values, scale.categories, options)
    return Selection(
        history=history,
        rounds=rounds,
        options=options,
        labels=labels,
        scale=scale,
        weights=weights,
        distance=distance,
        type=kind.name,
        answers=coded.values,
        round_sizes=tuple(len(part.objects) for part in parts),
        not_asked=scheme.not_asked,
        changes=changes,
        weights_declared=chosen is not None,
    )


def _converted(answers: Column[Answer], kind: Kind[Any]) -> Column[Answer]:
    if others := [str(answer) for answer in answers.values if kind.converted(answer) is None]:
        cause = f"These labels are not of type {kind.name}: {quoted(others)}."
        raise InputError(cause, "Leave out --type, or load the files again with --missing.")
    return answers.map(kind.converted)


def sets_of(answers: Sequence[Answer], categories: Sequence[str]) -> TickSets:
    """Code the categories that each answer uses."""
    codes = {name: code for code, name in enumerate(categories)}
    return TickSets(
        [{codes[name] for name in categories_of(answer)} for answer in answers], len(codes)
    )


def _recategorised(
    answers: Column[Answer], names: Mapping[str, str], kind: Kind[Any], left_out: Collection[str]
) -> Column[Answer]:
    """Rename the answers' categories, and take out the parts that have one of those `left_out`."""
    if not kind.of_categories:
        answers = answers.map(kind.as_compared)
    if changes := {old: new for old, new in names.items() if old != new}:
        answers = answers.map(lambda answer: renamed(answer, changes))
    if left_out:
        answers = answers.map(lambda a: kind.renamed(a, lambda c: None if c in left_out else c))
    return answers


def _not_asked_notes(
    not_asked: Mapping[str, tuple[int, ...]], rounds: Sequence[Round], *, left_out: bool
) -> tuple[str, ...]:
    notes = []
    for lacking in dict.fromkeys(not_asked.values()):
        names = quoted([name for name, own in not_asked.items() if own == lacking])
        effect = "left out of both" if left_out else "measured only where asked"
        where = quoted([rounds[position].name for position in lacking])
        notes.append(f"Not asked in round {where}, and so {effect}: {names}.")
    return tuple(notes)

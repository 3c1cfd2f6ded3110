"""From a study, some rounds and the options to the coded labels that every analysis reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from annolab.core.answers import Answer
from annolab.core.codebook import match_categories
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import AnnolabError, InputError
from annolab.core.joins import find_rows
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import Weights
from annolab.core.study import Round, RoundLabels, Study
from annolab.core.text import suggest
from annolab.stats.coefficients import Panel, headline
from annolab.stats.labels import CodedLabels, code_labels
from annolab.stats.weights import Distance
from annolab.study.compound import (
    COMPOUND,
    compound_distance,
    compound_notes,
    recategorised,
    spellings_in,
)
from annolab.study.history import QuestionHistory
from annolab.study.labels import Singles, find_reviewers, only_complete, part_singles, pooled_labels
from annolab.study.results import Skipped
from annolab.study.scale import Scale, distance_on
from annolab.study.scheme import lapsed_categories, scheme_for
from annolab.study.weighting import declaration, fitted, scale_of, types_in, weights_of

if TYPE_CHECKING:
    from annolab.stats.pairs import Pairs

_NOT_ANALYSED = {
    "multi": "a reviewer can tick several categories, and this analysis needs one answer each",
    "spans": "reviewers mark spans of text, and this analysis needs one answer each",
}

_HEADLINES = {"multi": "alpha_masi", "spans": "f1_exact"}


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
    def headline(self) -> str:
        """The figure to lead with."""
        return _HEADLINES.get(self.type) or headline(self.labels)

    @cached_property
    def panel(self) -> Panel:
        if self.type != "spans":
            return Panel(self.labels, self.distance)
        from annolab.stats.span_panel import SpanPanel

        return SpanPanel(self.labels, self.distance)

    @cached_property
    def pairs(self) -> "Pairs":
        """Every pair of reviewers who share an object; not for spans."""
        from annolab.stats.pairs import measure_pairs

        return measure_pairs(self.panel)

    @cached_property
    def n_prefilled(self) -> int:
        """How many of the labels began from a model's prediction."""
        labels = self.labels
        marked = np.zeros(labels.n_labels, dtype=bool)
        for round_ in self.rounds:
            begun = self.study.prefilled(round_.name, self.history.name_in(round_) or self.question)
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

    Most of what follows needs only a code per label and a distance between codes. Ticks and spans
    get a code for each distinct answer, and are skipped unless the caller takes `any_type`.
    `asked_in_all` takes out those of a category that one of the rounds did not ask.
    """
    kinds, declared = types_in(history, rounds), declaration(history, rounds, options)
    kind = declared.type
    compound = kind in COMPOUND
    if compound and not any_type:
        return Skipped(question=history.question, type=kind, skipped=_NOT_ANALYSED[kind])
    if "spans" in kinds and len(set(kinds)) > 1:
        reason = "it takes spans in one round or codebook, and categories in another"
        return Skipped(question=history.question, type=kind, skipped=reason)
    answers = [Column(part.blind, part.answers).compact() for part in parts]
    used = [spellings_in(column.values) for column in answers]
    own = fitted(history, rounds, options)
    scheme = scheme_for(history, rounds, used, own.categories, separate=compound)
    scale = scale_of(history, rounds, scheme, declared, options)
    left_out = scheme.not_asked if asked_in_all else {}
    coded = Column.concat(
        [recategorised(*each, left_out) for each in zip(answers, scheme.names, strict=True)]
    )
    if not compound:
        codes: dict[Answer, int] = {name: code for code, name in enumerate(scale.categories)}
        on_scale = np.array([codes[name] for name in coded.values], dtype=np.intp)
        coded = Column(on_scale[coded.codes], list(codes))
    labels = code_labels(
        _joined([part.objects for part in parts]),
        _joined([part.reviewers for part in parts]),
        coded.codes,
        len(coded.values),
    )
    labels = labels.grouped(history.study.groups(labels.object_ids))
    chosen = weights_of(scheme, scale, declared, own)
    weights, changes = chosen or "identity", scheme.changes
    if len(rounds) > 1 and not compound and scheme.source == "inferred":
        changes += lapsed_categories(rounds, answers, scheme.names)
    if compound:
        changes += compound_notes(kind, weights, scheme.not_asked, rounds, left_out=asked_in_all)
        weights = "masi" if kind == "multi" else "identity"
        distance = compound_distance(kind, coded.values, scale.categories)
    else:
        distance = distance_on(scale, weights, labels, history.question)
    return Selection(
        history=history,
        rounds=rounds,
        options=options,
        labels=labels,
        scale=scale,
        weights=weights,
        distance=distance,
        type=kind,
        answers=coded.values if compound else scale.categories,
        round_sizes=tuple(len(part.objects) for part in parts),
        not_asked=scheme.not_asked,
        changes=changes,
        weights_declared=chosen is not None,
    )


def _joined(arrays: Sequence[Ints]) -> Ints:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

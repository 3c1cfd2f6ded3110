"""The models' answers to a question, on the humans' scale, and the labels that count for each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

import numpy as np

from annolab.core.answers import Answer, as_compared, categories_in, categories_of, renamed
from annolab.core.codebook import match_categories
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask
from annolab.core.errors import AnnolabError, InputError
from annolab.core.joins import find_rows, pick
from annolab.core.options.weights import Weights
from annolab.core.study import Ruling, Study
from annolab.core.text import fold, number, suggest
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.judge import copied_human, repeats_mistakes, without_labels
from annolab.stats.labels import CodedLabels, code_labels
from annolab.stats.masi import MasiDistance, TickSets
from annolab.stats.weights import Distance
from annolab.study.accuracy import known_answers
from annolab.study.history import rows_of
from annolab.study.labels import find_reviewers
from annolab.study.references import OwnSkips
from annolab.study.scale import Scale, detect_order, distance_on, inferred_scale, weights_name
from annolab.study.selection import Selection, select
from annolab.study.target import undeclared_linear

OFF_SCALE = "(off the scale)"
_WRAPPING = r"""[\s*_`"'“”‘’()\[\]{}#]"""
_FORMATTED = re.compile(
    rf"{_WRAPPING}*+(?:(?:final )?(?:answer|label|category|rating|score|verdict){_WRAPPING}*+:)?"
    rf"{_WRAPPING}*+(?P<core>.{{1,100}}?)(?: ?(?:/|out of) ?(?P<top>[0-9]+))?"
    rf"(?:{_WRAPPING}|[.!])*+",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """A model beside the human labels that owe nothing to it."""

    index: int  # in the study's reviewers
    name: str
    humans: CodedLabels
    answers: Ints  # a code for each of those objects, or `MISSING`
    prefilled: int  # human labels left out because they began from a model's answer
    prefilled_by: tuple[str, ...]  # those models
    copies: str | None  # the human left out because it repeats their labels
    ruled_out: int  # objects left out because, by its own answers, the question did not apply


class ModelAnswers:
    """The models of a selection's round. Codes stand for `answers`, whose last is `OFF_SCALE`.

    `formatted` answers, such as `**Safe**`, are off the scale unless they are to be `unwrapped`.
    That is only to learn whether they decide a verdict.
    """

    def __init__(self, selection: Selection, *, unwrapped: bool = False) -> None:
        self.selection = selection
        study, round_ = selection.study, selection.rounds[-1]
        asked = round_.name, selection.history.stored_name(round_)
        is_model = np.array([reviewer.is_model for reviewer in study.reviewers()], dtype=bool)
        labels = study.labels(*asked)
        labels = rows_of(labels, is_model[labels.reviewers])
        self._prefilled = study.prefilled(*asked)
        counted = labels.revised if selection.options.revised else labels.blind
        unwanted = find_reviewers(study, selection.options.without, models=True)
        self.models: list[int] = np.setdiff1d(labels.reviewers, unwanted).tolist()
        self.changed = set(labels.reviewers[counted != labels.revised].tolist()) - set(unwanted)
        self.ruled_out = OwnSkips(selection.history, round_, revised=selection.options.revised).of
        counted = np.where(self.ruled_out(labels.reviewers, labels.objects), MISSING, counted)
        said = Column(counted, labels.answers).compact()
        known = Column.of([ruling.answer for ruling in self._rulings.values()])
        if selection.kind.reads_categories:
            said, known = (one.map(selection.kind.converted) for one in (said, known))
        spelling = _spellings(selection, [*said.values, *known.values])
        self.formatted: dict[str, str] = {}
        if selection.kind.of_categories:
            self.formatted = _formatted(selection, list(spelling.values()))
        if unwrapped:
            spelling = {name: self.formatted.get(as_, as_) for name, as_ in spelling.items()}
        said, known = (
            one.map(lambda answer: as_compared(renamed(answer, spelling))) for one in (said, known)
        )
        # As given: an answer off the scale keeps its own text.
        self.labels = replace(labels, blind=said.codes, answers=said.values)

        self.kind = kind = selection.kind
        self.scale = _widened(selection.scale, said.values) if kind.single else selection.scale
        listed: Sequence[Answer] = self.scale.categories
        if not kind.single:
            listed = list(dict.fromkeys([*selection.answers, *said.values, *known.values]))
        self.answers: list[Answer] = [*listed, OFF_SCALE]
        self._codes = {answer: code for code, answer in enumerate(listed)}
        self.humans = selection.labels.recoded(self.coded(selection.answers), len(self.answers))
        ruled = np.append(self.coded(known.values), len(listed))[known.codes]
        on_scale = ruled < len(listed)
        self._known = np.array(list(self._rulings), dtype=np.intp)[on_scale], ruled[on_scale]

    def coded(self, answers: Sequence[Answer]) -> Ints:
        """Code some answers; one that is not listed gets the code of `OFF_SCALE`."""
        return np.array(
            [self._codes.get(answer, len(self._codes)) for answer in answers], dtype=np.intp
        )

    def given(self, model: int, object_ids: Ints) -> Ints:
        """Return a model's answer on each object, as a place in `labels.answers`, or `MISSING`."""
        own = self.labels.reviewers == model
        return _looked_up(object_ids, self.labels.objects[own], self.labels.blind[own])

    def answers_of(self, model: int, object_ids: Ints) -> Ints:
        """Return a model's code for each object, or `MISSING`."""
        return np.append(self.coded(self.labels.answers), MISSING)[self.given(model, object_ids)]

    def known(self, object_ids: Ints) -> Ints:
        """Return the code of each object's ruling or gold answer, or `MISSING`."""
        return _looked_up(object_ids, *self._known)

    def refusals(self, model: int, object_ids: Ints) -> Counter[Answer]:
        """Count a model's answers on these objects that are not of the question's categories."""
        if self.is_graded and self.kind.has_categories:
            return Counter()  # a mark of another category is one more mark that no human made
        categories = set(self.scale.categories)
        off = [not categories.issuperset(categories_of(answer)) for answer in self.labels.answers]
        given = self.given(model, object_ids)
        return Counter(self.labels.answers[at] for at in given[np.array([*off, False])[given]])

    def prefilled(self, labels: CodedLabels, models: Sequence[int]) -> Mask:
        """Mark the human labels that began from an answer of one of the models."""
        begun = self._prefilled
        own = np.isin(begun.models, models)
        if not own.any():
            return np.zeros(labels.n_labels, dtype=bool)
        keys = labels.object_ids[labels.objects], labels.reviewer_ids[labels.reviewers]
        return np.asarray(find_rows(keys, [begun.objects, begun.reviewers], own) != MISSING)

    def sources(self, model: int) -> list[int]:
        """List the models whose pre-filled labels do not count for one: itself, and its twins."""
        humans, found = self.humans, []
        for source in np.unique(self._prefilled.models).tolist():
            begun = self.prefilled(humans, [source])
            offered, given = (
                self.answers_of(one, humans.object_ids)[humans.objects[begun]]
                for one in (source, model)
            )
            if begun.any() and repeats_mistakes(humans.categories[begun], offered, given):
                found.append(source)
        return found

    def model(self, index: int) -> Model:
        """Set a model beside the labels that it neither pre-filled, copied nor ruled out."""
        everyone = self.selection.study.reviewers()
        ruled_out = self.ruled_out(index, self.humans.object_ids)
        humans = self.humans.subset(~ruled_out[self.humans.objects])
        sources = self.sources(index)
        prefilled = self.prefilled(humans, sources)
        humans, answers = without_labels(
            humans, self.answers_of(index, humans.object_ids), prefilled
        )
        copies = None
        if (copied := copied_human(humans, answers)) is not None:
            copies = everyone[humans.reviewer_ids[copied]].name
            humans, answers = without_labels(humans, answers, humans.reviewers == copied)
        return Model(
            index=index,
            name=everyone[index].name,
            humans=humans,
            answers=answers,
            prefilled=int(prefilled.sum()),
            prefilled_by=tuple(everyone[source].name for source in sources),
            copies=copies,
            ruled_out=int(ruled_out.sum()),
        )

    def with_gold(self, model: Model) -> Model:
        """Add the objects that have a known answer and no human label, as if a human gave it."""
        history, rounds = self.selection.history, self.selection.rounds
        ids, codes = self._known
        wanted = ~np.isin(ids, history.objects(rounds[-1]))
        wanted &= self.answers_of(model.index, ids) != MISSING
        if not wanted.any():
            return model
        humans, nobody = model.humans, len(self.selection.study.reviewers())
        labels = code_labels(
            np.append(humans.object_ids[humans.objects], ids[wanted]),
            np.append(humans.reviewer_ids[humans.reviewers], np.full(wanted.sum(), nobody)),
            np.append(humans.categories, codes[wanted]),
            humans.n_categories,
        )
        labels = labels.grouped(self.selection.study.groups(labels.object_ids))
        return replace(
            model, humans=labels, answers=self.answers_of(model.index, labels.object_ids)
        )

    @property
    def values(self) -> Floats | None:
        """Each code's place on an ordered scale."""
        if not self.kind.single or self.scale.values is None:
            return self.kind.measure.values(self.answers)
        return np.array([*self.scale.values, nan])

    @property
    def is_graded(self) -> bool:
        """Whether answers are near or far, rather than right or wrong."""
        return not self.kind.of_categories

    def graded(self, labels: CodedLabels) -> tuple[Panel, Estimate]:
        """Measure some labels by the kind's own figure, with its default interval."""
        measure, options = self.kind.measure, replace(self.selection.options, interval="score")
        panel = measure.panel(labels, self.distance)
        return panel, measure.estimate(panel, self.selection.headline, options)

    @cached_property
    def distances(self) -> dict[str, Distance]:
        """By their weights: those in use, then linear ones if an order is only recognised."""
        selection = self.selection
        if not self.kind.single:
            measure = self.kind.measure
            distance = measure.distance_under(self.answers, self.categories, selection.options)
            return {measure.weights: distance}
        families = [selection.weights, *(["linear"] if undeclared_linear(selection) else [])]
        return {weights_name(family): padded(self.on_scale(family), 1) for family in families}

    def on_scale(self, weights: Weights) -> Distance:
        """Measure the scale's points in units of the humans' own range.

        Otherwise one wild rating, by any model, would shrink every other distance.
        """
        labels = replace(self.humans, n_categories=len(self.scale.categories))
        distance = distance_on(self.scale, weights, labels, self.selection.question)
        own = self.coded(self.selection.scale.categories)
        if distance.matrix is None or len(own) == distance.size:
            return distance
        widest = distance.matrix[np.ix_(own, own)].max(initial=0) or 1
        return Distance(distance.size, distance.matrix / widest)

    @property
    def distance(self) -> Distance:
        """The distance under the weights in use."""
        return next(iter(self.distances.values()))

    @property
    def sets(self) -> TickSets | None:
        """What each code ticks, as places in `categories`, for a multi-label question."""
        return self.distance.sets if isinstance(self.distance, MasiDistance) else None

    @cached_property
    def categories(self) -> list[str]:
        """The scale's categories, then whatever else was answered."""
        return list(dict.fromkeys([*self.scale.categories, *categories_in(self.answers)]))

    @cached_property
    def _rulings(self) -> dict[int, Ruling]:
        history, round_ = self.selection.history, self.selection.rounds[-1]
        # `known_answers` is of the objects that humans labelled; a model is marked on the rest too.
        rulings = history.rulings([round_])
        labelled = set(history.objects(round_).tolist()) if rulings else set()
        others = {
            ruling.object_id: ruling
            for ruling in sorted(rulings, key=lambda one: one.cause != "gold")
            if ruling.answer is not None and ruling.object_id not in labelled
        }
        gold, ruled = (known_answers(history, round_, gold=kind) for kind in (True, False))
        return others | gold | ruled


def with_singles(selection: Selection) -> Selection:
    """Add the objects with one human label, on which a model can still be marked.

    They stay out if one of them is off the scale that the shared objects are weighted on.
    """
    if not len(selection.singles):
        return selection
    shared = selection.labels.n_labels > 0
    options = replace(selection.options, keep_singles=True)
    try:
        found = select(selection.history, selection.rounds, options, any_type=True)
    except AnnolabError:
        if shared:
            return selection
        raise
    if isinstance(found, Selection) and (found.weights == selection.weights or not shared):
        return found
    return selection


def find_model(study: Study, name: str) -> int:
    """Return a model's index among the study's reviewers."""
    models = {one.name: at for at, one in enumerate(study.reviewers()) if one.is_model}
    for known, index in models.items():
        if fold(known) == fold(name):
            return index
    hint = "Name the reviewers that are models when loading them: annolab ingest FILE --models A,B"
    raise InputError(f'There is no model "{name}".', suggest(name, models) if models else hint)


def padded(distance: Distance, strays: int) -> Distance:
    """Add answers that are off the scale, and so as far from every category as can be."""
    matrix = distance.matrix
    if matrix is not None:
        matrix = np.pad(matrix, (0, strays), constant_values=1)
        np.fill_diagonal(matrix, 0)
    return Distance(distance.size + strays, matrix)


def _looked_up(wanted: Ints, objects: Ints, codes: Ints) -> Ints:
    return pick(codes, find_rows([wanted], [objects]))


def _spellings(selection: Selection, said: list[Answer]) -> dict[str, str]:
    """Map the models' spellings to the humans', through the codebook's aliases if there is one."""
    spelt = categories_in(said)
    defined = selection.history.defined_in(selection.rounds[-1])
    ids = {name: name for name in spelt} | (defined.resolve(spelt) if defined else {})
    known = {name: name for name in selection.scale.categories}
    found = match_categories(ids.values(), known)
    return {name: found.get(meant, meant) for name, meant in ids.items()}


def _formatted(selection: Selection, names: Sequence[str]) -> dict[str, str]:
    """Map what is only a category and its formatting to that category. "Not safe" is more."""
    categories = set(selection.scale.categories)
    highest = max((n for n in map(number, categories) if n is not None), default=None)
    cores = {
        name: found["core"]
        for name in names
        if name not in categories and (found := _FORMATTED.fullmatch(name))
        if found["top"] is None or number(found["top"]) == highest  # 4/10 is no 4 of 5
    }
    meant = _spellings(selection, list(cores.values()))
    return {name: meant[core] for name, core in cores.items() if meant[core] in categories}


def _widened(scale: Scale, said: list[Answer]) -> Scale:
    """Add to an inferred scale the points that only a model used."""
    if scale.source != "inferred" or scale.values is None:
        return scale
    extra = (one for one in said if isinstance(one, str) and one not in scale.categories)
    names = [*scale.categories, *(one for one in extra if detect_order([*scale.categories, one]))]
    if len(names) == len(scale.categories):
        return scale
    wider = inferred_scale(names, names, nominal=not scale.ordinal)
    return wider if wider.values else scale  # two extra answers may be one point, or of two scales

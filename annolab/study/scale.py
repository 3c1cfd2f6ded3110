"""A question's categories, their order, and the distance between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal

import numpy as np

from annolab.core.bundled import config
from annolab.core.codebook import Question, match_categories
from annolab.core.errors import UsageError
from annolab.core.kinds import kind_of
from annolab.core.options.weights import KRIPPENDORFF, WeightMatrix, Weights
from annolab.core.text import fold, natural_key, number, quoted
from annolab.render.result import NOT_JSON
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance, custom_distance, family_distance, rank_distance

_LEADING_NUMBER = re.compile(r"\s*[(\[]?([+\-−]?\d+(?:[.,]\d+)?)(?!\d|[.,]\d)")
_FEWEST_WORDS = 3
Source = Literal["option", "codebook", "ingest", "inferred"]
_DECLARED_BY = {
    "option": "as --categories lists them",
    "codebook": "as the codebook lists them",
    "ingest": "as declared when the labels were loaded",
}
_LONGEST_RATING_SCALE = 11


@dataclass(frozen=True, slots=True)
class Order:
    """Each category's place on a scale, and the rule that found it."""

    values: dict[str, float]
    rule: str


def detect_order(labels: Sequence[str]) -> Order | None:
    """Place labels on a scale, on which an unused point keeps its distance.

    >>> detect_order(["Excellent", "poor", "Good"]).values
    {'poor': 1.0, 'Good': 3.0, 'Excellent': 4.0}
    >>> detect_order(["cat", "dog", "eel"]) is None
    True
    """
    candidates = [
        (numbers_of(labels), "all labels are numbers"),
        (_leading_numbers(labels), "all labels start with a number"),
    ]
    if len(labels) >= _FEWEST_WORDS:
        candidates += [
            (_places(labels, scale), f"the labels are words of the {name} scale")
            for name, scale in config("scales").items()
        ]
    for values, rule in candidates:
        if values and len(set(values)) == len(labels):
            return Order({label: x for x, label in sorted(zip(values, labels, strict=True))}, rule)
    return None


def numbers_of(labels: Sequence[str]) -> list[float] | None:
    """Return the labels as numbers, if all of them are."""
    values = [float(found) for label in labels if (found := number(label)) is not None]
    return values if len(values) == len(labels) and all(abs(x) < 1e100 for x in values) else None


def _leading_numbers(labels: Sequence[str]) -> list[float] | None:
    starts = [_LEADING_NUMBER.match(label) for label in labels]
    return numbers_of([start[1] if start else "" for start in starts])


def _places(labels: Sequence[str], scale: dict[str, Any]) -> list[float] | None:
    words = [fold(re.sub(r"[_-]", " ", label)) for label in labels]
    points = [p for p in scale["points"] if p[0] not in scale["optional"] or set(p) & set(words)]
    places = {word: float(place) for place, point in enumerate(points) for word in point}
    if not places.keys() >= set(words):
        return None
    lowest = min(places[word] for word in words)
    return [places[word] - lowest + 1 for word in words]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """The categories that figures are computed over; a label's code is its position here."""

    categories: tuple[str, ...]
    source: Source
    values: tuple[float, ...] | None = None  # places on the scale; `None` without an order
    order: str | None = None  # the rule that gave the order, as a clause
    # A real scale, not only a list: weighted figures are worth showing unasked.
    ordinal: bool = field(default=False, metadata=NOT_JSON)

    @property
    def is_ordered(self) -> bool:
        """Whether every category has a place, so that weights can be computed."""
        return self.values is not None and not np.isnan(self.values).any()


def may_be_scores(scale: Scale) -> bool:
    """Say whether categories are more numbers than a rating scale has."""
    return len(scale.categories) > _LONGEST_RATING_SCALE and bool(numbers_of(scale.categories))


def declared_scale(question: Question, source: Source) -> Scale:
    """Take the categories as listed, used or not."""
    names = tuple(category.id for category in question.categories)
    given = [category.value for category in question.categories]
    if any(value is not None for value in given):
        values = [nan if value is None else value for value in given]
        ordinal = None not in given
    else:
        values = numbers_of(names) or []
        if len(set(values)) < len(names):
            values = [float(position + 1) for position in range(len(names))]
        found = detect_order(names)
        recognised = found is not None and tuple(found.values) in (names, names[::-1])
        ordinal = kind_of(question.type).ordered or (recognised and source != "codebook")
    return Scale(
        categories=names,
        source=source,
        values=tuple(values),
        order=_DECLARED_BY[source],
        ordinal=ordinal,
    )


def inferred_scale(used: Sequence[str], seen: Sequence[str], *, nominal: bool = False) -> Scale:
    """Take the categories in use. Others `seen` in the round help to recognise their order."""
    found: Order | None = detect_order(seen) or detect_order(used)
    if found is None:
        return Scale(categories=tuple(sorted(used, key=natural_key)), source="inferred")
    names = sorted(used, key=found.values.__getitem__)
    return Scale(
        categories=tuple(names),
        source="inferred",
        values=tuple(found.values[name] for name in names),
        order=found.rule,
        ordinal=not nominal,
    )


def weights_name(weights: Weights) -> str:
    """Return the family, or `custom`."""
    return weights if isinstance(weights, str) else "custom"


def distance_on(scale: Scale, weights: Weights, labels: CodedLabels, question: str) -> Distance:
    """Measure how far apart the categories are. Only Krippendorff's metric reads the labels."""
    size = len(scale.categories)
    if weights == "identity" or size < 2:
        return Distance(size)
    if isinstance(weights, WeightMatrix) and weights.categories:
        rows = _rows_of(weights.categories, scale)
        return custom_distance(np.array(weights.rows)[np.ix_(rows, rows)], size)
    if scale.values is None:
        raise UsageError(
            f'Weights need an order, and the categories of "{question}" have none: '
            f"{quoted(scale.categories)}.",
            "List them from lowest to highest with --categories A,B,C or in the codebook, "
            "or choose another question with --question.",
        )
    if isinstance(weights, WeightMatrix):
        if len(weights.rows) != size:
            raise UsageError(
                f"The weight matrix has {len(weights.rows)} rows, for {size} categories: "
                f"{quoted(scale.categories)}.",
                "Name the categories in its first row and column, or list them with --categories.",
            )
        return custom_distance(weights.rows, size)
    if weights == KRIPPENDORFF:
        return rank_distance(labels)
    if weights == "ordinal" and scale.source == "inferred":
        return _ordinal_with_gaps(scale.values)
    return family_distance(weights, size, scale.values)


def _ordinal_with_gaps(values: Sequence[float]) -> Distance:
    """Give ordinal distances, which count ranks, with a rating scale's unused points put in."""
    steps = np.array(values) - values[0]
    if steps[-1] >= _LONGEST_RATING_SCALE or (steps % 1).any():
        return family_distance("ordinal", len(values), values)
    points = steps.astype(np.intp)
    whole = family_distance("ordinal", int(points[-1]) + 1).weights()
    return custom_distance(whole[np.ix_(points, points)], len(values))


def _rows_of(names: Sequence[str], scale: Scale) -> list[int]:
    found = match_categories(scale.categories, {name: name for name in names})
    if lacking := [name for name in scale.categories if name not in found]:
        raise UsageError(
            f"The weight matrix has no row for {quoted(lacking)}.",
            "Give it a row and a column for every category, or choose a family with --weights.",
        )
    rows = {name: row for row, name in enumerate(names)}
    return [rows[found[name]] for name in scale.categories]

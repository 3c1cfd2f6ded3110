"""Whether a question's agreement is clearly above or below a target."""

from dataclasses import dataclass, field, replace
from typing import Literal

from annolab.render.result import NOT_JSON
from annolab.render.words import Bounded
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.study.estimates import estimate, headline_estimate
from annolab.study.scale import may_be_scores
from annolab.study.selection import Selection

Side = Literal["above", "below", "unclear"]

LONGEST_SCALE = 1001  # weights cost the square of this, too much to spend unasked on more

UNDECLARED_SCALE = "the labels look like a scale, and the answer depends on whether they are one"
SEPARATE_BATCHES = (
    "those who shared objects agree far less than this, which also credits the differences "
    "between their batches"
)
REMEMBERED = "the target is met only with objects that were shown before, and may be remembered"
_FAR_LESS = 0.1  # of kappa: a smaller gap can come from objects having unequal numbers of labels
_MOST_PAIRED = 100  # reviewers: in a larger crowd few pairs meet twice
UNKNOWN_ORDER = "the question is ordinal, and nothing gives the order of all its categories"


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Where an interval lies beside a target. Without a `side`, there is no verdict."""

    target: float
    side: Side | None
    withheld: str | None = None  # why, if there is an interval and still no verdict
    linear: Estimate | None = None  # the figure that contradicts the unweighted one
    within_pairs: float | None = None  # or that contradicts the panel's
    # On the fresh objects alone, where the figure is above the target with some that are not.
    fresh: Estimate | None = field(default=None, metadata=NOT_JSON)


def side_of(found: Bounded, target: float) -> Side | None:
    """Place a whole interval at or above a target, below it, or on both sides."""
    if found.ci is None:
        return None
    low, high = found.ci
    return "above" if low >= target else "below" if high < target else "unclear"


def standing(selection: Selection, found: Estimate, target: float) -> Standing:
    """Judge the headline figure, unless weights that nobody has chosen would change the answer."""
    side = side_of(found, target)
    if side is None or found.value is None:
        return Standing(target=target, side=None)
    if selection.kind.ordered and not selection.weights_declared:
        return Standing(target=target, side=None, withheld=UNKNOWN_ORDER)
    if panel := undeclared_linear(selection):
        linear = estimate(panel, selection.headline, selection.options)
        opposite = linear.value is not None and (linear.value >= target) != (found.value >= target)
        scores = side != "above" and may_be_scores(selection.scale)
        if scores or (opposite and side_of(linear, target) != side):
            return Standing(target=target, side=None, withheld=UNDECLARED_SCALE, linear=linear)
    within = None if side == "below" else _within_pairs(selection)
    if (
        found.ci
        and within is not None
        and within < min(target, found.ci[0], found.value - _FAR_LESS)
    ):
        return Standing(target=target, side=None, withheld=SEPARATE_BATCHES, within_pairs=within)
    return Standing(target=target, side=side)


def unless_remembered(selection: Selection, placed: Standing) -> Standing:
    """Withhold "above" if the figure on the fresh objects alone is under the target, or missing."""
    is_first = selection.rounds[-1].name == selection.study.rounds()[0].name
    if placed.side != "above" or selection.options.fresh or is_first:
        return placed
    labels = selection.labels.of_objects(selection.unseen())
    if labels.n_labels == selection.labels.n_labels:
        return placed
    fresh = None
    if labels.n_pairable:
        fresh = headline_estimate(selection.narrowed(labels), selection.headline)
        if fresh.value is not None and fresh.value >= placed.target:
            return replace(placed, fresh=fresh)
    return Standing(target=placed.target, side=None, withheld=REMEMBERED, fresh=fresh)


def _within_pairs(selection: Selection) -> float | None:
    """Estimate kappa with chance taken within each pair, where pairs had different objects."""
    labels = selection.labels
    complete = labels.n_labels == labels.n_objects * labels.n_reviewers
    if complete or not selection.kind.has_kappa or not 2 < labels.n_reviewers <= _MOST_PAIRED:
        return None
    return selection.pairs.pooled_kappa()


def can_weight(selection: Selection) -> bool:
    """Say whether an unweighted question is a scale with near misses to credit."""
    scale = selection.scale
    unweighted = selection.weights == "identity" and selection.kind.single
    return (
        unweighted
        and scale.ordinal
        and scale.is_ordered
        and 3 <= len(scale.categories) <= LONGEST_SCALE
    )


def undeclared_linear(selection: Selection) -> Panel | None:
    """Return the labels under linear weights, if their order is only recognised."""
    if selection.weights_declared or not can_weight(selection):
        return None
    return selection.weighted("linear")

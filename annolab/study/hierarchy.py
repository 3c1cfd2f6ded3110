"""Agreement at each level of categories such as `Barrier > Cost`."""

from dataclasses import dataclass, replace

from annolab.core.answers import Answer, renamed
from annolab.core.codebook import LEVELS
from annolab.core.columns import Column
from annolab.stats.estimates import Estimate
from annolab.stats.weights import Distance
from annolab.study.estimates import headline_estimate
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class Level:
    """The headline figure with every category cut to its first `depth` parts."""

    depth: int
    categories: int
    kappa: Estimate


def levels_of(selection: Selection, kappa: Estimate) -> tuple[Level, ...]:
    """Measure each level from the top down to the whole categories, whose figure is `kappa`.

    There are none unless some level joins categories and leaves two or more: `A > B` and `B > A`
    are no hierarchy. A path that stops early keeps its category at the deeper levels.
    """
    paths = {name: name.split(LEVELS) for name in selection.scale.categories}
    deepest, found = max(map(len, paths.values()), default=0), []
    for depth in range(1, deepest):
        names = {name: LEVELS.join(path[:depth]) for name, path in paths.items()}
        if 1 < (size := len(set(names.values()))) < len(paths):
            estimate = headline_estimate(_coarser(selection, names), selection.headline)
            found.append(Level(depth=depth, categories=size, kappa=estimate))
    return (*found, Level(depth=deepest, categories=len(paths), kappa=kappa)) if found else ()


def _coarser(selection: Selection, names: dict[str, str]) -> Selection:
    """Join categories. Weights are those of the whole categories, so none are left."""
    answers: Column[Answer] = Column.of([renamed(answer, names) for answer in selection.answers])
    labels = selection.labels.recoded(answers.codes, len(answers.values))
    categories = tuple(dict.fromkeys(names.values()))
    if selection.kind.single:
        distance = Distance(len(categories))
    else:
        distance = selection.kind.measure.distance_under(
            answers.values, categories, selection.options
        )
    return replace(selection, labels=labels, answers=answers.values, distance=distance)

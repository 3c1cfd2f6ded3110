"""How many fresh objects a round would need, after a comparison that could not tell."""

from math import ceil

from annolab.options.analysis import AnalysisOptions
from annolab.stats.comparison import MIN_OBJECTS, Comparison, ObjectSet
from annolab.stats.planning import plan_from_pilot
from annolab.stats.span_panel import SpanPanel


def objects_needed(
    comparison: Comparison, options: AnalysisOptions
) -> tuple[int, float] | tuple[None, None]:
    """Return a number of objects, and the change that so many would show.

    The pilot is the larger fresh set. Intervals Δ wide find a gain of Δ four times in five.
    """
    sets = (comparison.fresh, comparison.baseline)
    pilot = max((one for one in sets if one.kappa.ci), key=lambda one: one.pairable, default=None)
    if pilot is None:
        return None, None
    # Rounds that were big enough for the margin and still could not tell hide a smaller change.
    for change in (options.margin, options.margin * 2 / 3):
        needed = _for_width(pilot, comparison.coefficient, change, options.level)
        if needed and max(needed, MIN_OBJECTS) > min(one.pairable for one in sets):
            return max(needed, MIN_OBJECTS), change
    return None, None


def _for_width(pilot: ObjectSet, coefficient: str, width: float, level: float) -> int | None:
    if not isinstance(pilot.panel, SpanPanel):
        return plan_from_pilot(pilot.panel, coefficient, width, level=level).objects
    if pilot.pairable < MIN_OBJECTS or not (pilot.kappa.ci and pilot.kappa.se):
        return None
    # F1 has no formula, so its interval is taken to narrow with the root of the objects.
    low, high = pilot.kappa.ci
    return ceil(pilot.pairable * ((high - low) / width) ** 2)

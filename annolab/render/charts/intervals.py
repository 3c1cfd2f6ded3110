"""Estimates with their intervals: over time, or one under another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor

from markupsafe import Markup

from annolab.render import words
from annolab.render.charts.figure import across, joined, shape, tag

_HEIGHT = 170
_ROW = 26
_MOST_NAMED = 8
_NARROWEST = 32  # characters across a phone
_MOST_VALUED = 6
_SHORT_NAME = 16


@dataclass(frozen=True, slots=True)
class Axis:
    """Kappa's scale: up to 1, and down to 0 or as far as the figures go, but not past −1."""

    low: float

    @classmethod
    def around(cls, estimates: Iterable[words.Bounded | None]) -> "Axis":
        values = [
            x
            for estimate in estimates
            if estimate
            for x in (estimate.value, *(estimate.ci or ()))
            if x
        ]
        return cls(max(-1, floor(min([0, *values]) * 5) / 5))

    def share(self, value: float) -> float:
        return (max(value, self.low) - self.low) / (1 - self.low)

    def ticks(self) -> list[float]:
        step = 2 if self.low > -0.3 else 5
        return [tenths / 10 for tenths in range(10, round(self.low * 10) - 1, -step)]


def trend(
    names: Sequence[str],
    series: dict[str, Sequence[words.Bounded | None]],
    target: float,
) -> Markup:
    """Draw one or two series over rounds: the first hollow, the last solid."""
    axis = Axis.around(estimate for estimates in series.values() for estimate in estimates)

    def y(value: float) -> float:
        return _HEIGHT * (1 - axis.share(value))

    def level(value: float, classes: str) -> Markup:
        return shape("line", classes, x1=0, x2="100%", y1=y(value), y2=y(value))

    marks = [level(tick, "rule") for tick in axis.ticks()] + [level(target, "target")]
    marks += [shape("text", "tick end", words.figure(t, 1), x=-8, y=y(t) + 4) for t in axis.ticks()]
    keys = []
    for kind, (title, estimates) in zip(_kinds(len(series)), series.items(), strict=True):
        side = -1 if kind == "hollow" else 1
        shift = side * (len(series) - 1) * min(0.02, 0.18 / len(names))
        points = [
            (across((at + 0.5) / len(names) + shift), one.value, one.ci)
            for at, one in enumerate(estimates)
            if one and one.value is not None
        ]
        for (x1, first, _), (x2, second, _) in pairwise(points):
            marks.append(shape("line", f"path {kind}", x1=x1, x2=x2, y1=y(first), y2=y(second)))
        for x, value, ci in points:
            if ci:
                marks.append(shape("line", f"bar {kind}", x1=x, x2=x, y1=y(ci[0]), y2=y(ci[1])))
            marks.append(shape("circle", kind, cx=x, cy=y(value), r=5 if len(names) < 20 else 3))
            if len(names) <= _MOST_VALUED:
                classes = f"value {'end' if side < 0 else ''} {'roomy' if len(names) > 3 else ''}"
                marks.append(
                    shape("text", classes, words.figure(value), x=x, dx=9 * side, y=y(value) + 4)
                )
        keys.append(_key(shape("circle", kind, cx=12, cy=6, r=5), title))
    fit = len(names) <= _MOST_NAMED or len(names) * max(map(len, names)) <= _NARROWEST
    named = names if fit else [names[0], names[-1]]
    under = [tag("span", words.cut(name, 30)) for name in named]
    picture = shape("svg", "", joined(marks), width="100%", height=_HEIGHT, aria_hidden="true")
    plot = [picture, tag("div", under, "names" if named is names else "names ends")]
    return tag("div", [*keys, _target_key(target)], "legend") + tag("div", plot, "trend")


def forest(rows: Sequence[tuple[str, words.Bounded, bool]], target: float) -> Markup:
    """Draw named estimates one under another; a row's flag makes its point solid."""
    axis = Axis.around(estimate for _, estimate, _ in rows)

    def x(value: float) -> str:
        return across(axis.share(value))

    def upright(value: float, classes: str) -> Markup:
        return shape("line", classes, x1=x(value), x2=x(value), y1=0, y2="100%")

    def strip(marks: Iterable[Markup]) -> Markup:
        return shape("svg", "", joined(marks), width="100%", height=_ROW, aria_hidden="true")

    lines = []
    for name, estimate, solid in rows:
        kind, middle = "solid" if solid else "hollow", "50%"
        marks = [*(upright(tick, "rule") for tick in axis.ticks()), upright(target, "target")]
        if estimate.ci:
            low, high = map(x, estimate.ci)
            marks.append(shape("line", f"bar {kind}", x1=low, x2=high, y1=middle, y2=middle))
        if estimate.value is not None:
            marks.append(shape("circle", kind, cx=x(estimate.value), cy=middle, r=5))
        value = tag("span", words.figure(estimate.value), "number")
        lines += [tag("span", words.cut(name, 60)), strip(marks), value]
    ticks = (shape("text", "tick middle", words.figure(t, 1), x=x(t), y=15) for t in axis.ticks())
    lines += [tag("span"), strip(ticks), tag("span")]
    long = any(len(name) > _SHORT_NAME for name, _, _ in rows)
    return tag("div", _target_key(target), "legend") + tag(
        "div", lines, "forest" + (" long" if long else "")
    )


def _kinds(series: int) -> list[str]:
    return ["hollow", "solid"][-series:]


def _target_key(target: float) -> Markup:
    line = shape("line", "target", x1=0, x2=24, y1=6, y2=6)
    return _key(line, f"Target, {words.figure(target)}")


def _key(mark: Markup, title: str) -> Markup:
    return tag("span", [shape("svg", "", mark, width=24, height=12, aria_hidden="true"), title])

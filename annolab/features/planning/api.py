"""Figures from other figures: the calculator, and how many objects a round needs."""

from collections.abc import Iterable
from typing import Unpack

import annolab.features.planning.view  # noqa: F401  (registers the screen)
from annolab.core.errors import StoreError, UsageError
from annolab.core.options.analysis import (
    AnalysisOptions,
    PlanKeywords,
    require_between,
    require_count,
)
from annolab.core.options.reading import flag
from annolab.core.options.values import names
from annolab.core.options.weights import GivenWeights
from annolab.core.settings import load_settings
from annolab.features.planning.compute import (
    Calculation,
    PilotPlan,
    Plan,
    calculate,
    plan_assuming,
    plan_from_round,
)
from annolab.stats.planning import MAX_REVIEWERS
from annolab.workspace import Workspace

Numbers = str | Iterable[float]
WIDTH = 0.2


def calc(observed: float, rates: Numbers) -> Calculation:
    """Give Conger's and Fleiss' kappa for a yes/no question, from summary figures.

    `observed` is the share of reviewer pairs that agree, and `rates` each reviewer's share of yes.

    >>> round(calc(0.78, [0.25, 0.55, 0.40]).fleiss.value, 4)
    0.5417
    """
    require_between("--observed", observed, 0, 1)
    return calculate(float(observed), _numbers("--rates", rates))


def plan(
    *,
    kappa: float | None = None,
    panel: int | None = None,
    shares: Numbers | None = None,
    width: float = WIDTH,
    weights: GivenWeights | None = None,
    level: float | None = None,
) -> Plan:
    """Say how many objects give an interval no wider than `width`, before there are labels.

    By default it assumes a kappa of 0.7, three reviewers and two equally common categories.

    >>> plan(kappa=0.7, panel=2, shares=[0.5, 0.5], width=0.2).objects
    199
    """
    chosen = AnalysisOptions.of(load_settings(), {"weights": weights, "level": level})
    kappa = 0.7 if kappa is None else kappa
    require_between("--kappa", kappa, 0, 1)
    _check(panel, width)
    return plan_assuming(
        kappa=float(kappa),
        panel=int(panel or 3),
        shares=[0.5, 0.5] if shares is None else _numbers("--shares", shares),
        width=float(width),
        options=chosen,
    )


def project_plan(
    project: Workspace,
    round: str | None = None,
    *,
    kappa: float | None = None,
    panel: int | None = None,
    shares: Numbers | None = None,
    width: float = WIDTH,
    **options: Unpack[PlanKeywords],
) -> Plan | PilotPlan:
    """Say how many objects give an interval no wider than `width`.

    It plans from `kappa` or `shares` if one is given, and otherwise from a pilot round.
    """
    if kappa is not None or shares is not None:
        if round is not None:
            raise UsageError(
                "A pilot round brings its own kappa and shares.",
                "Name a round, or give --kappa and --shares, but not both.",
            )
        weights, level = options.pop("weights", None), options.pop("level", None)
        if unused := [key for key, value in options.items() if value]:
            raise UsageError(
                f"{flag(unused[0])} is for a round's labels, not for assumptions.",
                "Leave it out, or name a round as the pilot instead of --kappa and --shares.",
            )
        return plan(
            kappa=kappa, panel=panel, shares=shares, width=width, weights=weights, level=level
        )
    chosen = AnalysisOptions.of(project.settings, options)
    _check(panel, width)
    try:
        with project.reading() as study:
            return plan_from_round(study, round, chosen, panel=panel, width=float(width))
    except StoreError as error:
        error.add_note("To plan without labels: annolab plan --kappa 0.7 --shares 0.5,0.5")
        raise


def _check(panel: int | None, width: float) -> None:
    require_between("--width", width, 0, 2)
    if panel is not None:
        require_count("--panel", panel, 2, MAX_REVIEWERS)


def _numbers(option: str, given: Numbers) -> list[float]:
    found = []
    for text in names(given):
        try:
            found.append(float(text))
        except ValueError:
            raise UsageError(
                f'{option} has "{text}", which is not a number.',
                "Give shares from 0 to 1 with commas between them, as in 0.25,0.75.",
            ) from None
    return found

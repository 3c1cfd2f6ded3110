"""Telling scores from categories, where nothing declares the type of a column of numbers."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from math import gcd
from statistics import median

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.kinds import kind_of
from annolab.ingest.cleaning.doubts import among_scores
from annolab.ingest.cleaning.lists import Complain

SCORES = "numeric"
_FEWEST_VALUES = 8
_LONGEST_RATING_SCALE = 11  # points, as in 0 to 10
_PADDED = re.compile(r"\s*0\d")


def long_scale(uses: Mapping[str, int], question: str, complain: Complain) -> str | None:
    """Describe a question's cells if they are scores, and ask if they may be codes instead.

    A few words among them change nothing: reading the scores then points at those.
    """
    scores = {cell: x for cell in uses if (x := kind_of(SCORES).converted(cell)) is not None}
    if len(scores) < _FEWEST_VALUES:
        return None
    codes_for_missing, numbers = {doubt.value for doubt in among_scores(scores)}, Counter[Decimal]()
    for cell in scores.keys() - codes_for_missing:
        numbers[Decimal(str(scores[cell]))] += uses[cell]
    if len(numbers) < _FEWEST_VALUES or 4 * numbers.total() < 3 * sum(uses.values()):
        return None
    values = sorted(numbers)
    places = max(-int(value.as_tuple().exponent) for value in values)
    gaps = [int((high - low).scaleb(max(places, 0))) for low, high in pairwise(values)]
    step = gcd(*gaps)
    if sum(gaps) // step < _LONGEST_RATING_SCALE:
        return None
    found = f"{len(values):,} different numbers, from {values[0]:f} to {values[-1]:f}"
    if places > 0 and not _may_be_codes(uses, numbers, median(gaps) / step):
        return found
    as_scores, as_codes = (
        shlex.quote(kind if question == DEFAULT_QUESTION else f"{question}={kind}")
        for kind in (SCORES, "nominal")
    )
    cause = f"The labels are {found}, which could be scores or the codes of categories."
    raise complain(None, cause, f"Say which: --type {as_scores} or --type {as_codes}.")


def _may_be_codes(cells: Mapping[str, int], numbers: Mapping[Decimal, int], gap: float) -> bool:
    """Say whether decimals could name things, as 250.01 and 2.3 do. `gap` is in the scale's steps.

    Scores that recur fill their scale in, and run on from one whole number to the next.
    """
    if any(map(_PADDED.match, cells)):
        return True
    if min(numbers) < 1:
        return False
    if gap > 2 and 2 * sum(times > 1 for times in numbers.values()) > len(numbers):
        return True
    # An outline counts from .1 under each heading, and seldom gets as far as .9.
    parts = {cell for cell in cells if re.fullmatch(r"\d+\.\d{1,2}", cell)}
    items = {(int(whole), int(item)) for whole, item in (cell.split(".") for cell in parts)}
    counted = sum(item == 1 or (whole, item - 1) in items for whole, item in items)
    long = sum(item == 9 for _, item in items)
    return 4 * counted > 3 * len(items) and 2 * long < len({whole for whole, _ in items})

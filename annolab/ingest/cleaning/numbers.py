"""Telling scores from categories, where nothing declares the type of a column of numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from math import gcd
from statistics import median

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.options.reading import as_words
from annolab.core.text import quoted, shell_line
from annolab.ingest.cleaning.doubts import among_scores

SCORES, CODES = "numeric", "nominal"
MOST_EXAMINED = 5_000  # different cells: more decimals than this are no list of codes
_FEWEST_VALUES = 8
_LONGEST_RATING_SCALE = 11  # points, as in 0 to 10
_PADDED = re.compile(r"\s*0\d")


class ScoresOrCodes(InputError):
    """Only the owner can say what some questions' numbers are."""

    questions: Sequence[str] = ()

    def types(self, kind: str) -> list[str]:
        """Give the values of `--type` that say so."""
        return [kind if name == DEFAULT_QUESTION else f"{name}={kind}" for name in self.questions]


def scores_or_codes(found: Mapping[str, str], file: str) -> ScoresOrCodes:
    """Ask once about all these questions, each of which `long_scale` has described."""
    listed = "; ".join(f"{quoted([name])} has {numbers}" for name, numbers in found.items())
    error = ScoresOrCodes(f"These could be scores or the codes of categories: {listed}.", file=file)
    error.questions = list(found)
    scores, codes = (shell_line(as_words({"type": error.types(kind)})) for kind in (SCORES, CODES))
    error.remedy = f"For scores give {scores}; for codes, {codes}."
    return error


def long_scale(uses: Mapping[str, int]) -> tuple[str, bool] | None:
    """Describe cells that are numbers on a long scale, and say whether they may be codes.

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
    if len(uses) > MOST_EXAMINED:
        return f"over {MOST_EXAMINED:,} different numbers", places <= 0
    found = f"{len(values):,} different numbers, from {values[0]:f} to {values[-1]:f}"
    return found, places <= 0 or _may_be_codes(uses, numbers, median(gaps) / step)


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

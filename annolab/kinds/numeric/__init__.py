"""A score: one number on a long or continuous scale."""

import re
from types import MappingProxyType
from typing import Any

from annolab.core.kinds import Kind

_FORM = "Write a number, such as 72.5."
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_LARGEST = 1e30  # past this, fourth powers and their sums could overflow


class Score(float):
    """A finite number. Zero is an answer like any other."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return repr(self + 0.0).removesuffix(".0")


class NumericKind(Kind[Score]):
    """An answer is a number, and how far apart two are matters."""

    name = "numeric"
    answer_class = Score
    described = "reviewers give a score"
    measure_class = "annolab.kinds.numeric.measure:ScoreMeasure"
    view_class = "annolab.kinds.numeric.view:ScoreView"
    own_interval = "jackknife"
    reads_categories = True
    figure = "ICC"
    titles = MappingProxyType({"icc": ("ICC", "ICC")})

    def interval_method(self, asked: str) -> str:
        return "classic" if asked == "classic" else super().interval_method(asked)

    def parse(self, text: str) -> Score:
        """Read a number, with a decimal point or comma, and perhaps a percent sign.

        >>> [str(NUMERIC.parse(text)) for text in ("7,50", "−2e3", "85 %", "-0")]
        ['7.5', '-2000', '85', '0']
        """
        plain = text.replace("−", "-").removesuffix("%").strip()
        if "," in plain and _THOUSANDS.fullmatch(plain):
            either = f"{plain.replace(',', '')} or {plain.replace(',', '.')}"
            raise ValueError(f"It could be {either}: write scores without the comma.")
        try:
            value = float(plain.replace(",", "."))
        except ValueError:
            raise ValueError(_FORM) from None
        # Python also takes 1_0, and other scripts' digits.
        if abs(value) < _LARGEST and plain.isascii() and "_" not in plain:
            return Score(value + 0.0)
        raise ValueError(_FORM)

    def converted(self, answer: Any) -> Any:
        """Read a category as a score, or give `None` if it is no number."""
        try:
            return self.parse(answer) if isinstance(answer, str) else answer
        except ValueError:
            return None

    def to_json(self, answer: Score) -> Any:
        return float(answer)

    def from_json(self, value: Any) -> Score:
        return Score(value)

    def frame_rows(self, answer: Score) -> list[tuple[Any, ...]]:
        return [(float(answer),)]


NUMERIC = NumericKind()

"""Any number of categories for each object."""

import json
from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import Any

from annolab.core.answers import categories_in, categories_of
from annolab.core.kinds import Kind, as_json

Ticks = str | frozenset[str]  # one tick is a plain category, and none means "none apply"


def ticks(categories: Iterable[str]) -> Ticks:
    """Make a multi-label answer, in the form in which equal answers compare equal."""
    ticked = frozenset(categories)
    return next(iter(ticked)) if len(ticked) == 1 else ticked


class MultiLabel(Kind[Ticks]):
    """An answer is a set of ticks."""

    name = "multi"
    answer_class = frozenset
    described = "a reviewer can tick several categories"
    measure_class = "annolab.kinds.multilabel.measure:TickMeasure"
    view_class = "annolab.kinds.multilabel.view:TickView"
    has_categories = of_categories = by_category = True
    empty = frozenset[str]()
    figure = "alpha"
    titles = MappingProxyType({"alpha_masi": ("Multi-label alpha", "alpha")})

    def parts(self, answer: Ticks) -> list[str]:
        return self.categories(answer)

    def ruling(self, parts: Sequence[str], question: str) -> Ticks:
        return ticks(parts)

    def joined(self, pieces: Sequence[Ticks]) -> Ticks | None:
        """Rows that each list several ticks are rival answers, not pieces of one."""
        if any(len(categories_of(piece)) > 1 for piece in pieces):
            return None
        return ticks(categories_in(pieces))

    def categories(self, answer: Ticks) -> list[str]:
        return [answer] if isinstance(answer, str) else sorted(answer)

    def renamed(self, answer: Ticks, rename: Callable[[str], str | None]) -> Ticks:
        return ticks(filter(None, map(rename, self.categories(answer))))

    def in_words(self, answer: Ticks) -> str:
        return " + ".join(self.categories(answer)) or "(none apply)"

    def to_json(self, answer: Ticks) -> list[str]:
        return self.categories(answer)

    def from_json(self, value: Any) -> Ticks:
        return ticks(value)

    def to_cell(self, answer: Ticks) -> str:
        return as_json(self.categories(answer))

    def from_cell(self, cell: str) -> Ticks:
        try:
            if isinstance(listed := json.loads(cell), list):
                return ticks(map(str.strip, listed))
        except (ValueError, TypeError, RecursionError):
            pass
        raise ValueError('Write it as ["a", "b"].')

    def frame_rows(self, answer: Ticks) -> list[tuple[Any, ...]]:
        return [(frozenset(self.categories(answer)),)]


MULTI = MultiLabel()

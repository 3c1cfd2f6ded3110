"""One category for each object, ordered or not."""

from collections.abc import Callable, Sequence
from typing import Any

from annolab.core.answers import Answer, categories_of
from annolab.core.errors import UsageError
from annolab.core.kinds import Kind, as_json


class Category(Kind[str]):
    """An answer is the category's name."""

    answer_class = str
    described = "a reviewer gives one category"
    measure_class = "annolab.kinds.category.measure:CategoryMeasure"
    view_class = "annolab.kinds.category.view:CategoryView"
    has_categories = of_categories = single = True

    def __init__(self, name: str, *, ordered: bool) -> None:
        self.name, self.ordered = name, ordered

    def ruling(self, parts: Sequence[str], question: str) -> str:
        if len(set(parts)) != 1:
            raise UsageError(f'"{question}" takes one category.', "Give --category once.")
        return parts[0]

    def categories(self, answer: str) -> list[str]:
        return [answer]

    def renamed(self, answer: str, rename: Callable[[str], str | None]) -> str | None:
        return rename(answer)

    def to_json(self, answer: str) -> Any:
        return answer

    def from_json(self, value: Any) -> str:
        return str(value)

    def to_cell(self, answer: Answer) -> str:
        """A model may have given several."""
        return answer if isinstance(answer, str) else as_json(categories_of(answer))


NOMINAL, ORDINAL = Category("nominal", ordered=False), Category("ordinal", ordered=True)

"""What a reviewer can answer, and what can be done with an answer of any kind."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from annolab.core.kinds import kind_holding, kind_of

QuestionType = str  # a kind's name
DEFAULT_QUESTION = "label"
# One category is always a plain `str`, so a question can widen to multi-label with no rewriting.
# Every other answer has its kind's `answer_class`.
Answer = Hashable
_BARE = {list: "multi", float: "numeric", int: "numeric"}


def categories_of(answer: Answer | None) -> list[str]:
    """List the categories that an answer uses."""
    return [] if answer is None else kind_holding(answer).categories(answer)


def categories_in(answers: Iterable[Answer | None]) -> list[str]:
    """List the categories that some answers use, each once."""
    return list(dict.fromkeys(name for answer in answers for name in categories_of(answer)))


def renamed(answer: Answer, names: Mapping[str, str]) -> Answer:
    """Replace the categories that `names` lists."""
    found: Answer = kind_holding(answer).renamed(answer, lambda name: names.get(name, name))
    return found


def as_compared(answer: Answer) -> Answer:
    """Drop what an answer keeps of how it was shown."""
    found: Answer = kind_holding(answer).as_compared(answer)
    return found


def to_plain(answer: Answer) -> Any:
    """Spell an answer in JSON's types, as the store keeps it."""
    return kind_holding(answer).to_json(answer)


def from_plain(plain: Any) -> Answer:
    """Undo `to_plain`. Categories and scores are bare, and the rest under their kind's name."""
    if isinstance(plain, str):
        return plain
    name = _BARE.get(type(plain)) or next(iter(plain))
    found: Answer = kind_of(name).from_json(plain)
    return found


def in_words(answer: Answer | None) -> str:
    """Spell an answer for a person."""
    return "(blank)" if answer is None else kind_holding(answer).in_words(answer)

"""What a reviewer can answer: a category, a set of categories, or marked spans."""

from typing import Any, Literal, NamedTuple

QuestionType = Literal["nominal", "ordinal", "multi", "spans"]
DEFAULT_QUESTION = "label"


class Span(NamedTuple):
    """Characters (code points) from `start` up to, but not including, `end`."""

    start: int
    end: int
    category: str


# One tick is always a plain `str`, so a question can widen to multi-label with no rewriting.
# An empty set means "none apply". Spans are sorted; none at all means "read, nothing marked".
Answer = str | frozenset[str] | tuple[Span, ...]


def ticks(categories: frozenset[str]) -> Answer:
    """Return the one spelling of a multi-label answer."""
    return next(iter(categories)) if len(categories) == 1 else categories


def categories_of(answer: Answer) -> list[str]:
    """List the categories that an answer uses."""
    if isinstance(answer, str):
        return [answer]
    if isinstance(answer, frozenset):
        return sorted(answer)
    return [span.category for span in answer]


def renamed(answer: Answer, names: dict[str, str]) -> Answer:
    """Replace the categories that `names` lists."""
    if isinstance(answer, str):
        return names.get(answer, answer)
    if isinstance(answer, frozenset):
        return ticks(frozenset(names.get(name, name) for name in answer))
    return tuple(sorted({Span(s.start, s.end, names.get(s.category, s.category)) for s in answer}))


def to_plain(answer: Answer) -> Any:
    """Spell an answer in JSON's types."""
    if isinstance(answer, str):
        return answer
    if isinstance(answer, frozenset):
        return sorted(answer)
    return {"spans": [list(span) for span in answer]}


def from_plain(plain: Any) -> Answer:
    """Undo `to_plain`."""
    if isinstance(plain, str):
        return plain
    if isinstance(plain, list):
        return frozenset(plain)
    return tuple(Span(*span) for span in plain["spans"])


def in_words(answer: Answer | None) -> str:
    """Spell an answer for a person."""
    if answer is None:
        return "(blank)"
    if isinstance(answer, tuple):
        return ", ".join(f"{s.category} {s.start}–{s.end}" for s in answer) or "(nothing marked)"
    return " + ".join(categories_of(answer)) or "(none apply)"

"""A question's `only if`, such as `barrier = yes`: reading, writing and applying it."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from annolab.core.answers import Answer
from annolab.core.codebook import LEVELS, Codebook, Condition, Question
from annolab.core.columns import Column, Mask
from annolab.core.errors import InputError
from annolab.core.joins import combine
from annolab.core.kinds import kind_of
from annolab.core.text import fold, same_words, suggest

_SIGN = "!=|<>|≠|==?"
_FORM = 'Write it as "barrier = yes", "barrier = yes or maybe" or "a = yes and b != no".'
_OR = re.compile(r"\s+or\s+|\s*[,;|]\s*", re.IGNORECASE)
_VALUE = re.compile(rf'(?:"((?:[^"]|"")*)"|(.+?))(?:{_OR.pattern}|$)', re.IGNORECASE)


def parse_conditions(text: str, questions: Sequence[Question]) -> tuple[Condition, ...]:
    """Read conditions on some of these questions. The caller gives an error its place."""
    text, by_name = same_words(text), {fold(question.name): question for question in questions}
    names = "|".join(re.escape(same_words(question.name)) for question in questions)
    head = rf'(?:^(?:if )??| and |\s*[;&]\s*)"?({names})"?\s*({_SIGN})\s*'
    before, *parts = re.split(head, text, flags=re.IGNORECASE)
    if before or not parts:
        name, *rest = re.split(rf"\s*(?:{_SIGN})", text)
        if not rest:
            raise InputError(f'"{text}" is not a condition.', _FORM)
        remedy = suggest(name, (question.name for question in questions))
        raise InputError(f'"{name}" is not a question of this codebook.', remedy)
    return tuple(
        _condition(by_name[fold(name)], sign.startswith("="), values)
        for name, sign, values in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )


def conditions_text(conditions: Iterable[Condition]) -> str:
    """Write conditions as `parse_conditions` reads them."""
    return " and ".join(
        f"{condition.question} = {' or '.join(map(_quoted, condition.categories))}"
        for condition in conditions
    )


def applying(
    book: Codebook, question: Question, answers: Mapping[str, Column[Answer]]
) -> tuple[Mask, Mask]:
    """Mark the rows to which a question applies, and those to which it does not.

    `answers` has a column for one or more of its ancestors. A row that lacks an answer on which it
    depends is in neither mask.
    """
    keys = combine(column.codes for column in answers.values())
    _, firsts, cases = np.unique(keys, return_index=True, return_inverse=True)
    found = [
        book.applies(question, {name: column.at(row) for name, column in answers.items()})
        for row in firsts
    ]
    return (
        np.array([applies is True for applies in found], bool)[cases],
        np.array([applies is False for applies in found], bool)[cases],
    )


def _condition(parent: Question, equals: bool, text: str) -> Condition:
    if not parent.categories:
        raise InputError(f'"{parent.name}" has no categories for a condition to name.')
    if not (equals or kind_of(parent.type).single):
        cause = f'"{parent.name}" takes several categories, so "is not" could mean two things.'
        raise InputError(cause, 'List with "=" those that lead on to this question.')
    if not text:
        raise InputError(f'The condition on "{parent.name}" names no category.', _FORM)
    ids = [category.id for category in parent.categories]
    values = [quoted.replace('""', '"') or bare for quoted, bare in _VALUE.findall(text)]
    if _named(parent, text) and not all(_named(parent, value) for value in values):
        values = [text]  # one category, such as `Cost, travel`
    named: set[str] = set()
    for value in values:
        if not (found := _named(parent, value)):
            remedy = _FORM if "=" in value else suggest(value, ids)
            raise InputError(f'"{value}" is not a category of "{parent.name}".', remedy)
        named |= found
    chosen = tuple(name for name in ids if (name in named) == equals)
    if not chosen:
        raise InputError(f'No category of "{parent.name}" meets this condition.', _FORM)
    return Condition(question=parent.name, categories=chosen)


def _named(parent: Question, value: str) -> set[str]:
    """Find the category of this name and all under it in a hierarchy, or else its heirs."""
    below = {c.id for c in parent.categories if fold(c.id).startswith(fold(value) + LEVELS)}
    heirs = {
        category.id
        for category in parent.categories
        if fold(value) in map(fold, (*category.replaces, category.split_from or ""))
    }
    return (below | set(parent.resolve([value]).values())) or heirs


def _quoted(name: str) -> str:
    if _OR.search(name) or '"' in name:
        return '"' + name.replace('"', '""') + '"'
    return name

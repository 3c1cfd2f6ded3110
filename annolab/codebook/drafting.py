"""The next version's file: a codebook with a round's rulings in place as proposals."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import yaml

from annolab.codebook.conditions import conditions_text
from annolab.core.codebook import Category, Question
from annolab.core.table import Cause
from annolab.core.text import fold, natural_key

_NEW_EXAMPLES = 5  # for each category; more would bury the definition
_MOST_REMARKS = 30
_PLAIN = re.compile(r"\w([\w .,()/'-]*[\w.)])?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruled:
    """A ruling, with its categories as the version being drafted from has them."""

    name: str
    text: str | None
    categories: tuple[str, ...]
    cause: Cause | None
    clause: str | None
    reason: str | None


@dataclass(slots=True)
class Proposals:
    """What some rulings suggest for one question."""

    clauses: dict[str, str] = field(default_factory=dict)  # the whole text, by number
    origins: dict[str, list[str]] = field(default_factory=dict)  # the objects behind each
    examples: dict[str, list[Ruled]] = field(default_factory=dict)  # by category
    unwritten: list[Ruled] = field(default_factory=list)  # blame the codebook, and give no reason


def propose(question: Question, rulings: Sequence[Ruled]) -> Proposals:
    """Turn reasons into clauses and ruled objects into examples."""
    found = Proposals()
    quoted = {name for category in question.categories for name in category.examples}
    taken = {*question.clauses, *(ruling.clause for ruling in rulings if ruling.clause)}
    for ruling in sorted(rulings, key=lambda ruled: ruled.cause != "codebook"):
        is_new = bool(ruling.clause) and ruling.clause not in question.clauses
        wants_rule = is_new or ruling.cause == "codebook" or not (ruling.cause or ruling.clause)
        if wants_rule and ruling.reason:
            _add_clause(found, question, ruling, ruling.reason, taken)
        elif is_new or ruling.cause == "codebook":
            found.unwritten.append(ruling)
        if ruling.cause != "ambiguous" and ruling.name not in quoted:
            for category in ruling.categories:
                if len(examples := found.examples.setdefault(category, [])) < _NEW_EXAMPLES:
                    examples.append(ruling)
    found.unwritten = [ruling for ruling in found.unwritten if ruling.clause not in found.clauses]
    return found


def _add_clause(
    found: Proposals, question: Question, ruling: Ruled, reason: str, taken: set[str]
) -> None:
    texts = {**question.clauses, **found.clauses}
    said = (n for n, text in texts.items() if fold(reason) in fold(text))
    number = ruling.clause or next(said, None) or _next_number(list(texts), taken)
    taken.add(number)
    if fold(reason) not in fold(texts.get(number, "")):
        found.clauses[number] = f"{texts.get(number, '')} {reason}".strip()
    if number in found.clauses:
        found.origins.setdefault(number, []).append(ruling.name)


def _next_number(numbers: Sequence[str], taken: set[str]) -> str:
    """Count on from the last clause: `2.1` is followed by `2.2`."""
    last = re.fullmatch(r"(.*?)([0-9]{1,9})", numbers[-1]) if numbers else None
    stem, count = (last[1], int(last[2]) + 1) if last else ("", 1)
    while f"{stem}{count}" in taken:
        count += 1
    return f"{stem}{count}"


def draft_text(
    title: str, questions: Sequence[Question], proposals: Mapping[str, Proposals]
) -> str:
    """Write a codebook file in which a comment marks each proposal."""
    lines = [
        _comment(title),
        '# Edit or delete what is marked "proposed", then run: annolab codebook add FILE',
        "# To merge or rename categories, give the new one `replaces: [old, older]`.",
        "questions:",
    ]
    for question in questions:
        lines += _question(question, proposals.get(question.name, Proposals()))
    return "\n".join(lines) + "\n"


def _question(question: Question, proposals: Proposals) -> Iterator[str]:
    yield f"  {_scalar(question.name)}:"
    if question.definition:
        yield f"    definition: {_scalar(question.definition)}"
    if question.only_if:
        yield f"    only_if: {_scalar(conditions_text(question.only_if))}"
    if question.undecided:
        yield "    # Write nominal; or ordinal, with the categories listed from lowest to highest."
    if question.type_stated or question.undecided:
        yield f"    type: {question.type_name}"
    if question.range:
        yield f"    range: {question.range_text}"
    if isinstance(question.weights, str):
        yield f"    weights: {question.weights}"
    elif question.weights:
        yield "    weights:"
        yield from (f"      - [{', '.join(map(plain_number, row))}]" for row in question.weights)
    if question.categories:
        yield "    categories:"
    for category in question.categories:
        yield from _category(category, proposals.examples.get(category.id, []))
    proposed = sorted(proposals.clauses.items(), key=lambda clause: natural_key(clause[0]))
    clauses = {**question.clauses, **dict(proposed)}
    if clauses or proposals.unwritten:
        yield "    clauses:"
    for number, text in clauses.items():
        if origins := proposals.origins.get(number):
            what = "addition to this clause" if number in question.clauses else "clause"
            yield "      " + _comment(f"proposed {what}, from {', '.join(origins)}")
        yield f"      {double_quoted(number)}: {_scalar(text)}"
    yield from ("      " + _comment(remark) for remark in to_write(proposals))


def to_write(proposals: Proposals) -> Iterator[str]:
    """Ask for the clauses that rulings want and give no reason to make of."""
    for ruling in proposals.unwritten[:_MOST_REMARKS]:
        rule = f"clause {ruling.clause}" if ruling.clause else "a clause"
        yield f"to write: {rule} that settles {_about(ruling)}"


def _category(category: Category, proposed: Sequence[Ruled]) -> Iterator[str]:
    """Write a category, less `replaces` and `split_from`, which spoke of the version before."""
    yield f"      - id: {_scalar(category.id)}"
    definition = f" {_scalar(category.definition)}" if category.definition else ""
    yield f"        definition:{definition}"
    if category.value is not None:
        yield f"        value: {plain_number(category.value)}"
    if category.aliases:
        yield "        aliases:"
        yield from (f"          - {_scalar(alias)}" for alias in category.aliases)
    if category.examples or proposed:
        yield "        examples:"
        yield from (f"          - {_scalar(name)}" for name in category.examples)
    for ruling in proposed:
        shown = ruling.text if ruling.text != ruling.name else None
        remark = _comment(f"proposed: {shown}" if shown else "proposed")
        yield f"          - {_scalar(ruling.name)}  {remark}"


def _about(ruling: Ruled) -> str:
    return f"{ruling.name}: {ruling.text}" if ruling.text else ruling.name


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else double_quoted(text)


def double_quoted(text: str) -> str:
    """Write any text as a YAML scalar on one line."""
    return str(yaml.dump(text, default_style='"', allow_unicode=True, width=sys.maxsize)).strip()


def plain_number(value: float) -> str:
    """Write a number in full, with no exponent."""
    return f"{Decimal(repr(value)).normalize():f}"


def _comment(text: str) -> str:
    """Make a comment of one short line, whatever the text holds."""
    line = "".join(filter(str.isprintable, " ".join(text[:2_000].split())))
    return f"# {line if len(line) <= 100 else line[:99] + '…'}"

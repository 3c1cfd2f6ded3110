"""A codebook version: questions, their categories in order, and numbered clauses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from annolab.core.answers import DEFAULT_QUESTION, Answer, QuestionType, categories_of
from annolab.core.mentions import VERBATIM
from annolab.core.text import fold, numeric_key

UNDECIDED = "undecided"
LEVELS = " > "  # between the levels of a hierarchy, as in `Barrier > Cost`


@dataclass(frozen=True, slots=True, kw_only=True)
class Category:
    """An answer that a question allows."""

    id: str = field(metadata=VERBATIM)
    definition: str | None = None
    value: float | None = None  # its place on the scale, for weights
    aliases: tuple[str, ...] = field(default=(), metadata=VERBATIM)
    replaces: tuple[str, ...] = field(
        default=(), metadata=VERBATIM
    )  # ids of the previous version that merge into this one
    split_from: str | None = field(default=None, metadata=VERBATIM)
    examples: tuple[str, ...] = ()  # ids or texts of objects, which are then no longer fresh


@dataclass(frozen=True, slots=True, kw_only=True)
class Condition:
    """Another question of the codebook, and those of its categories that lead on to this one."""

    question: str
    categories: tuple[str, ...] = field(metadata=VERBATIM)


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """One thing asked of each object."""

    name: str
    definition: str | None = None
    only_if: tuple[Condition, ...] = ()  # all must hold; a codebook has no cycle of them
    type: QuestionType = field(default="nominal", metadata=VERBATIM)
    categories: tuple[Category, ...] = ()
    range: tuple[float, float] | None = None  # the lowest and the highest score allowed
    weights: str | tuple[tuple[float, ...], ...] | None = field(
        default=None, metadata=VERBATIM
    )  # a family or a matrix
    clauses: Mapping[str, str] = field(default_factory=dict)
    # A draft cannot tell a scale from codes. Until somebody says, its list gives no order.
    undecided: bool = False
    type_stated: bool = field(default=True, compare=False)  # else `type` is only the default

    @property
    def type_name(self) -> str:
        """The type as a codebook file spells it."""
        return UNDECIDED if self.undecided else self.type

    @property
    def range_text(self) -> str:
        """The range as a codebook file spells it, or nothing."""
        return " to ".join(f"{Decimal(repr(end)).normalize():f}" for end in self.range or ())

    def allows(self, answer: Answer | None) -> bool:
        """Say whether an answer is anything but a score outside the range."""
        return not (self.range and isinstance(answer, float)) or (
            self.range[0] <= answer <= self.range[1]
        )

    def off_scale(self, score: Answer | None) -> str:
        """Say that it does not allow a score."""
        return f'{score} is off the scale of "{self.name}", which runs from {self.range_text}.'

    def resolve(self, spellings: Iterable[str]) -> dict[str, str]:
        """Map each spelling that names a category, by id or alias, to its id."""
        names = {name: c.id for c in self.categories for name in (*c.aliases, c.id)}
        return match_categories(spellings, names)


@dataclass(frozen=True, slots=True, kw_only=True)
class Codebook:
    """An immutable version of a team's instructions."""

    name: str = field(
        metadata=VERBATIM
    )  # `v1`, `v2`..., or the file's name where nothing is stored
    questions: tuple[Question, ...]

    def question(self, name: str) -> Question | None:
        """Find a question. A lone question also answers to `label`."""
        if name == DEFAULT_QUESTION and len(self.questions) == 1:
            return self.questions[0]
        return next((q for q in self.questions if fold(q.name) == fold(name)), None)

    def applies(self, question: Question, answers: Mapping[str, Answer | None]) -> bool | None:
        """Say whether a question applies, given the answers to others by their names here.

        It is `None` where that depends on an answer that is lacking. A question does not apply
        where its parent does not, whatever the parent's answer.
        """
        found: bool | None = True
        for condition in question.only_if:
            parent, answer = self.parent(condition), answers.get(condition.question)
            reached = self.applies(parent, answers)
            chosen = parent.resolve(categories_of(answer)).values()
            if reached is False:
                return False
            if answer is not None and set(chosen).isdisjoint(condition.categories):
                return False
            if answer is None or reached is None:
                found = None
        return found

    def parent(self, condition: Condition) -> Question:
        """Return the question that a condition is about."""
        return next(q for q in self.questions if q.name == condition.question)

    def ancestors(self, question: Question) -> list[Question]:
        """List the questions on whose answers one depends, each after its own parents."""
        found: dict[str, Question] = {}
        for parent in map(self.parent, question.only_if):
            found |= {q.name: q for q in (*self.ancestors(parent), parent)}
        return list(found.values())


def match_categories(spellings: Iterable[str], names: Mapping[str, str]) -> dict[str, str]:
    """Map each spelling that means one of `names` to that name's category; omit the others.

    Case and spacing never matter. On a numeric scale `1.0` is `1`, and on a scale of at most
    two values so is `TRUE`.

    >>> match_categories(["TRUE", "0.0", "2"], {"0": "0", "1": "1"})
    {'TRUE': '1', '0.0': '0'}
    """
    by_key = {fold(name): category for name, category in names.items()}
    by_number: dict[Decimal | None, str] = {numeric_key(n): c for n, c in names.items()}
    by_number.pop(None, None)
    if len(set(by_number.values())) < len(set(names.values())):
        by_number = {}  # words among them, or codes such as 1.1 and 1.10
    two_valued = set(by_number) <= {0, 1}
    found = {}
    for spelling in spellings:
        key = fold(spelling)
        if key in by_key:
            found[spelling] = by_key[key]
        elif (two_valued or not key.isalpha()) and numeric_key(spelling) in by_number:
            found[spelling] = by_number[numeric_key(spelling)]
    return found

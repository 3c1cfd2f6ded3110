"""What changed from one codebook version to a later one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from annolab.codebook.conditions import conditions_text
from annolab.codebook.lineage import Lineage, Version, counterpart, follow, question_versions
from annolab.codebook.links import ids_of
from annolab.core.codebook import Category, Codebook, Question
from annolab.core.kinds import kind_of
from annolab.core.text import fold
from annolab.render.result import Result

_Difference = tuple[str, str | None, str | None, str | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One difference.

    `kind` is `question_added`, `question_removed`, `question_definition`, `only_if`, `type`,
    `range`, `weights` or `order`; for a category, `added`, `removed`, `renamed`, `merged`, `split`,
    `unclear`, `definition`, `value`, `aliases` or `examples`; or
    `clause_added`, `clause_removed` or `clause_changed`.
    """

    question: str
    kind: str
    subject: str | None = None  # a category under its earlier id if it had one, or a clause
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True, kw_only=True)
class CodebookDiff(Result):
    """What changed from the earlier version to the later."""

    earlier: str
    later: str
    changes: tuple[Change, ...]

    def rows(self) -> list[dict[str, Any]]:
        return list(map(asdict, self.changes))


def codebook_changes(versions: Sequence[Codebook], used: Collection[str] = ()) -> list[Change]:
    """Compare the first of some successive versions with the last. Rounds have `used` some."""
    first, last = versions[0], versions[-1]
    found, kept = [], set()
    for question in last.questions:
        if before := counterpart(first, question.name, last):
            kept.add(before.name)
            found += question_changes(question_versions(versions, question.name, last, used))
        else:
            ids = ", ".join(category.id for category in question.categories)
            found.append(Change(question=question.name, kind="question_added", after=ids))
    gone = [question.name for question in first.questions if question.name not in kept]
    return found + [Change(question=name, kind="question_removed") for name in gone]


def mentions(text: str, category: str) -> bool:
    """Say whether a clause names a category."""
    return bool(re.search(rf"(?<!\w){re.escape(fold(category))}(?!\w)", fold(text)))


def question_changes(versions: Sequence[Version]) -> list[Change]:
    """Compare the first of a question's successive versions with the last."""
    old, new = versions[0].question, versions[-1].question
    lineage = follow(versions)[versions[-1].name]
    differences = [*_asking(old, new), *_weights(old, new), *_categories(old, new, lineage)]
    differences += _clauses(old, new)
    return [
        Change(question=new.name, kind=kind, subject=subject, before=before, after=after)
        for kind, subject, before, after in differences
    ]


def _asking(old: Question, new: Question) -> Iterator[_Difference]:
    for kind, before, after in (
        ("question_definition", old.definition, new.definition),
        ("only_if", conditions_text(old.only_if), conditions_text(new.only_if)),
        ("type", old.type_name, new.type_name),
        ("range", old.range_text, new.range_text),
    ):
        if (before or "").split() != (after or "").split():
            yield kind, None, before or None, after or None


def _weights(old: Question, new: Question) -> Iterator[_Difference]:
    if old.weights != new.weights:
        before, after = (
            "a matrix" if isinstance(q.weights, tuple) else q.weights for q in (old, new)
        )
        yield "weights", None, before, after


def _categories(old: Question, new: Question, lineage: Lineage) -> Iterator[_Difference]:
    places = {name: place for place, name in enumerate(ids_of(new))}
    parents: dict[str, list[Category]] = {name: [] for name in places}
    for category in old.categories:
        became = sorted(lineage.heirs[category.id], key=places.__getitem__)
        for name in became:
            parents[name].append(category)
        if category.id in lineage.ambiguous:
            yield "unclear", category.id, category.id, " or ".join(became)
        elif len(became) > 1:
            yield "split", category.id, category.id, ", ".join(became)
        elif not became:
            yield "removed", category.id, category.id, None
    successors = lineage.successors()
    for category in new.categories:
        sources = [source for source in parents[category.id] if source.id not in lineage.ambiguous]
        if not parents[category.id]:
            yield "added", category.id, None, category.definition
        elif len(sources) > 1:
            yield "merged", category.id, ", ".join(source.id for source in sources), category.id
        elif sources and sources[0].id in successors:
            yield from _details(sources[0], category)
    kept = list(dict.fromkeys(places[successors[c]] for c in ids_of(old) if c in successors))
    if kind_of(new.type).ordered and kept != sorted(kept):
        yield "order", None, ", ".join(ids_of(old)), ", ".join(places)


def _details(old: Category, new: Category) -> Iterator[_Difference]:
    def facts(category: Category) -> dict[str, str | None]:
        return {
            "renamed": category.id,
            "definition": category.definition,
            "value": None if category.value is None else f"{category.value:g}",
            "aliases": ", ".join(category.aliases) or None,
            "examples": ", ".join(category.examples) or None,
        }

    for (kind, before), after in zip(facts(old).items(), facts(new).values(), strict=True):
        if (before or "").split() != (after or "").split():
            yield kind, old.id, before, after


def _clauses(old: Question, new: Question) -> Iterator[_Difference]:
    for number in {**old.clauses, **new.clauses}:
        before, after = old.clauses.get(number), new.clauses.get(number)
        if before is None or after is None:
            yield "clause_added" if before is None else "clause_removed", number, before, after
        elif before.split() != after.split():
            yield "clause_changed", number, before, after

"""Following categories, and their names, through a series of codebook versions.

Versions that rounds used are followed one after another. One that no round used may have been a
mistake, so its changes count only where the next used version is built on them.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from annolab.codebook.links import Link, declared, ids_of, links, namesakes, same_definitions
from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import Codebook, Question
from annolab.core.text import fold

Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """One question as a codebook has it, or as a round without a codebook used it."""

    name: str
    question: Question
    used: bool = True
    whole: tuple[Question, ...] = ()  # every question of the codebook


class Ambiguity(NamedTuple):
    """Version `by` changed a category of `before`, and `after` may or may not keep the change."""

    before: str
    by: str
    after: str


@dataclass(frozen=True, slots=True)
class Lineage:
    """What each category became: none, one, or after a split several.

    A category in `ambiguous` has the heirs of both readings.
    """

    heirs: Mapping[str, frozenset[str]]
    ambiguous: Mapping[str, Ambiguity] = field(default_factory=dict)

    @staticmethod
    def of(ids: Iterable[str], found: Iterable[Link]) -> "Lineage":
        heirs = dict.fromkeys(ids, frozenset[str]())
        for old, new in found:
            heirs[old] |= {new}
        return Lineage(heirs)

    def links(self) -> list[Link]:
        return [(old, new) for old, heirs in self.heirs.items() for new in heirs]

    def then(self, later: "Lineage") -> "Lineage":
        """Follow the heirs through a later lineage."""
        steps = self.links()
        onward = Lineage.of(self.heirs, ((x, z) for x, y in steps for z in later.heirs[y]))
        ambiguous = {x: later.ambiguous[y] for x, y in steps if y in later.ambiguous}
        return Lineage(onward.heirs, {**ambiguous, **self.ambiguous})

    def successors(self) -> dict[str, str]:
        """Map the categories that surely became one category to it."""
        return {
            x: y for x, y in self.links() if len(self.heirs[x]) == 1 and x not in self.ambiguous
        }

    def predecessors(self) -> dict[str, str]:
        """Map the later categories that surely come from one category to it."""
        sources = Counter(y for _, y in self.links())
        return {y: x for x, y in self.links() if sources[y] == 1 and x not in self.ambiguous}


def follow(versions: Sequence[Version]) -> dict[str, Lineage]:
    """Follow the first version's categories to itself, to each used version and to the last."""
    first, start = versions[0], 0
    ids = ids_of(first.question)
    so_far = Lineage.of(ids, zip(ids, ids, strict=True))
    found = {first.name: so_far}
    for end, version in enumerate(versions[1:], 1):
        if version.used or version is versions[-1]:
            step = _across_unused(versions[start : end + 1])
            so_far = _with_revived(so_far.then(step), step, first, versions[start], version)
            found[version.name], start = so_far, end
    return found


def connected(nodes: Iterable[Node], edges: Iterable[tuple[Node, Node]]) -> list[set[Node]]:
    """Divide a graph into its connected parts, in the order of their first nodes.

    >>> connected([1, 2, 3], [(3, 1)])
    [{1, 3}, {2}]
    """
    parts = {node: {node} for node in nodes}
    for edge in edges:
        small, large = sorted((parts.setdefault(node, {node}) for node in edge), key=len)
        if small is not large:
            large |= small
            parts |= dict.fromkeys(small, large)
    return list({id(part): part for part in parts.values()}.values())


def _step(old: Version, new: Version) -> Lineage:
    return Lineage.of(ids_of(old.question), links(old.question, new.question))


def _across_unused(versions: Sequence[Version]) -> Lineage:
    """Follow the first version to the last, when no round used those between."""
    first = versions[0]
    changing: list[tuple[Version, Lineage]] = []
    for version in versions[1:]:
        found = _step(first, version)
        if version.whole != first.whole:  # the same file again takes back whatever came between
            for unused, to_unused in changing:
                found = _Readings(first, unused, version, to_unused, found).choose()
        if any(x != y for x, y in found.links()):
            changing.append((version, found))
    return found


class _Readings:
    """Two ways from `first` to `last`: `direct`, and `through` an unused version."""

    def __init__(
        self, first: Version, unused: Version, last: Version, to_unused: Lineage, direct: Lineage
    ) -> None:
        self.first, self.unused, self.last = first.question, unused.question, last.question
        self.ambiguity = Ambiguity(first.name, unused.name, last.name)
        self.to_unused, self.onward = to_unused, _step(unused, last)
        self.direct, self.through = direct, to_unused.then(self.onward)

    def choose(self) -> Lineage:
        """Settle each change by itself, since a version can keep one and take back another."""
        heirs, ambiguous = dict(self.direct.heirs), dict(self.direct.ambiguous)
        edges = self.to_unused.links() + self.onward.links() + self.direct.links()
        for ids in connected(heirs, edges):
            old = ids & heirs.keys()
            if all(self.to_unused.heirs[x] <= {x} for x in old):
                continue
            if all(self.through.heirs[x] == heirs[x] for x in old):
                continue
            kept = self._kept(ids, old)
            if kept is None:
                heirs |= {x: heirs[x] | self.through.heirs[x] for x in old}
                ambiguous = dict.fromkeys(old, self.ambiguity) | ambiguous
            elif kept:
                heirs |= {x: self.through.heirs[x] for x in old}
                ambiguous = {x: ambiguity for x, ambiguity in ambiguous.items() if x not in old}
                ambiguous |= {
                    x: ambiguity for x, ambiguity in self.through.ambiguous.items() if x in old
                }
        return Lineage(heirs, ambiguous)

    def _kept(self, ids: set[str], old: set[str]) -> bool | None:
        """Say whether the last version is built on the change to these ids, if anything tells."""
        new, between = ids.intersection(ids_of(self.last)), ids.intersection(ids_of(self.unused))
        lines = set.union(*declared(self.last, ids))
        if {x for x, _ in lines} == old:
            return False  # it says itself where each category goes
        new_lines = lines - set.union(*declared(self.unused, ids))
        retired_again = (old - between) & (new | {x for x, _ in new_lines})
        through_fits = not retired_again and all(self.through.heirs[x] for x in old)
        direct = {(x, y) for x, y in self.direct.links() if x in old}
        direct_fits = {x for x, _ in direct} == old and {y for _, y in direct} == new
        if through_fits != direct_fits:
            return through_fits
        onward = {(x, y) for x, y in self.onward.links() if x in between}
        as_unused = len(onward & same_definitions(self.unused, self.last))
        as_first = len(direct & same_definitions(self.first, self.last))
        return None if as_unused == as_first else as_unused > as_first


def _with_revived(
    found: Lineage, step: Lineage, first: Version, previous: Version, version: Version
) -> Lineage:
    """Pick up the categories that `previous` had merged or dropped, and `version` names again."""
    sources = Counter(y for _, y in found.links())
    present = namesakes(first.question, previous.question)
    absent = [
        category
        for category in first.question.categories
        if category.id not in present and all(sources[y] > 1 for y in found.heirs[category.id])
    ]
    if not absent or previous is first:
        return found
    heirs, ambiguous = dict(found.heirs), dict(found.ambiguous)
    direct, same_ids = _step(first, version), namesakes(first.question, version.question)
    continued = {y for _, y in step.links()}
    added = {c.id: c for c in version.question.categories if c.id not in continued}
    for old in absent:
        name = same_ids.get(old.id, "")
        if name not in direct.heirs[old.id]:
            heirs[old.id] = heirs[old.id] or direct.heirs[old.id]
        elif new := added.get(name):
            texts = {fold(c.definition) for c in (old, new) if c.definition}
            if len(texts) > 1 and old.id not in new.replaces:  # reworded, or another category
                heirs[old.id] |= {name}
                ambiguous[old.id] = Ambiguity(first.name, previous.name, version.name)
            else:
                heirs[old.id] = frozenset([name])
    return Lineage(heirs, ambiguous)


def category_names(
    question: Question, home: Codebook, books: Sequence[Codebook], used: Collection[str]
) -> dict[str, str]:
    """Map every name of a category to its id in `home`: its own, and failing that any other's.

    Those are its names in the versions that rounds have `used`, where they mean it alone.
    """
    names = {name: c.id for c in question.categories for name in c.replaces}
    versions = question_versions(books, question.name, home, {*used, home.name})
    for at in (at for at, version in enumerate(versions) if version.name == home.name):
        later = follow(versions[at:])
        for start, version in enumerate(versions):
            if not version.used:
                continue
            if start < at:
                meant = follow(versions[start : at + 1])[home.name].successors()
            else:
                meant = later[version.name].predecessors()
            categories = (c for c in version.question.categories if c.id in meant)
            names |= {name: meant[c.id] for c in categories for name in (*c.aliases, c.id)}
    own = {name: c.id for c in question.categories for name in (*c.aliases, c.id)}
    taken = set(map(fold, own))
    return {name: meant for name, meant in names.items() if fold(name) not in taken} | own


def counterpart(book: Codebook, name: str, home: Codebook) -> Question | None:
    """Find a question of `home` in another version, where a lone one may be called `label`."""
    lone = len(home.questions) == 1 and [q.name for q in book.questions] == [DEFAULT_QUESTION]
    return book.questions[0] if lone else book.question(name)


def question_versions(
    books: Sequence[Codebook], name: str, home: Codebook, used: Collection[str]
) -> list[Version]:
    """Return a question of `home` as each of the codebooks that know it has it."""
    return [
        Version(name=book.name, question=question, used=book.name in used, whole=book.questions)
        for book in books
        if (question := counterpart(book, name, home))
    ]

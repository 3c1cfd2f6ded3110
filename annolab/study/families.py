"""The families of several rounds' categories: those that a rename, merge or split joins."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from annolab.codebook.lineage import Ambiguity, Version, connected, follow
from annolab.codebook.links import ids_of, match_ids
from annolab.core.codebook import Codebook, Question
from annolab.core.errors import InputError
from annolab.core.study import Study
from annolab.core.text import quoted
from annolab.study.lineage import unlisted, versions_of
from annolab.study.scale import Source


@dataclass(frozen=True, slots=True)
class CategoryList:
    """The categories that one or more of the rounds were labelled with."""

    question: Question
    source: Source
    title: str
    codebook: Codebook | None = None


_Member = tuple[str, str]  # the title of a list, and an id in it


class Families:
    """Gives each category of each round's list the number of its family.

    `ordered` has the lists by age, `target` is the one to follow, and `titles` names the families.
    """

    def __init__(self, study: Study, lists: Sequence[CategoryList]) -> None:
        self.lists = lists
        self._coded = {own.codebook.name: own for own in lists if own.codebook}
        self._versions = _versions_up_to(study, self._coded)
        leading = list(takewhile(lambda own: not own.codebook, lists))
        coded = [self._coded[v.name] for v in self._versions if v.name in self._coded]
        trailing = [own for own in lists[len(leading) :] if not own.codebook]
        self.ordered = [*leading, *coded, *trailing]
        declared = [own for own in self.ordered if own.source != "inferred"]
        self.target = (declared or self.ordered)[-1]

        self._ambiguous: dict[_Member, Ambiguity] = {}
        members = [(own.title, name) for own in self.ordered for name in ids_of(own.question)]
        parts = connected(members, self._links())
        self._numbers = {member: number for number, part in enumerate(parts) for member in part}
        self.titles = self._titles()

    def number(self, own: CategoryList, category: str) -> int:
        return self._numbers[own.title, category]

    def members(self, own: CategoryList) -> dict[int, list[str]]:
        """Group a list's ids by family."""
        found: dict[int, list[str]] = {}
        for name in ids_of(own.question):
            found.setdefault(self.number(own, name), []).append(name)
        return found

    def is_reused(self, own: CategoryList, category: str) -> bool:
        """Say whether an id stands for another category in the list that the scheme follows."""
        family = self.number(own, category)
        return self._numbers.get((self.target.title, category), family) != family

    def refuse_ambiguous(self, own: CategoryList, used: Collection[str]) -> None:
        """Ask what became of the categories that the codebooks leave open."""
        if unclear := sorted(name for name in set(used) if (own.title, name) in self._ambiguous):
            before, by, after = self._ambiguous[own.title, unclear[0]]
            raise InputError(
                f"Codebook {by} changed {quoted(unclear)} of {own.title}, and nothing says "
                f"whether {after} keeps that change or takes it back.",
                f"In the file of {after}, give each category `replaces` with its ids in {before}, "
                "even where that is its own id, and attach it to the rounds that it is for: "
                "annolab codebook add FILE --round NAME",
            )

    def _links(self) -> Iterator[tuple[_Member, _Member]]:
        for at, version in enumerate(self._versions):
            if own := self._coded.get(version.name):
                yield from self._links_onward(own, self._versions[at:])
        # Without a codebook, a name means what it meant in the last round that had it.
        latest: dict[str, _Member] = {}
        for own in self.lists:
            if not own.codebook:
                ids = ids_of(own.question)
                known = match_ids(ids, {name: name for name in latest})
                yield from (((own.title, name), latest[same]) for name, same in known.items())
                new = unlisted(name for name in ids if name not in known)
                yield from self._links_onward(own, [new, *self._versions])
            for category in own.question.categories:
                latest |= dict.fromkeys((*category.aliases, category.id), (own.title, category.id))

    def _links_onward(
        self, own: CategoryList, versions: Sequence[Version]
    ) -> Iterator[tuple[_Member, _Member]]:
        for name, lineage in follow(versions).items():
            if later := self._coded.get(name):
                self._ambiguous |= {(own.title, old): why for old, why in lineage.ambiguous.items()}
                yield from (((own.title, old), (later.title, new)) for old, new in lineage.links())

    def _titles(self) -> dict[int, str]:
        """Name each family after the newest list that has it as one category."""
        single, several = {}, {}
        for own in (*self.ordered, self.target):
            for family, ids in self.members(own).items():
                if len(ids) == 1 and not self.is_reused(own, ids[0]):
                    single[family] = ids[0], own.title
                else:
                    several[family] = " + ".join(ids), own.title
        found = several | single
        times, current = Counter(name for name, _ in found.values()), self.members(self.target)
        return {
            family: name if times[name] == 1 or current.get(family) == [name] else f"{name} of {of}"
            for family, (name, of) in found.items()
        }


def _versions_up_to(study: Study, coded: Mapping[str, CategoryList]) -> list[Version]:
    """Return the question's versions, as far as the newest that one of these lists comes from."""
    if not coded:
        return []
    last = list(coded.values())[-1]
    assert last.codebook
    versions = versions_of(study, last.question.name, last.codebook)
    # A round's codebook is missing from them if it knows the question by another name.
    names = [version.name for version in versions]
    versions += [Version(name=n, question=coded[n].question) for n in coded if n not in names]
    while versions[-1].name not in coded:
        versions.pop()
    return versions

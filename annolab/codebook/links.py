"""Which categories of one codebook version become which of the next.

`replaces` and `split_from` say it outright. Failing those, a category is known by its definition,
word for word, and then by its id or aliases.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from annolab.core.codebook import Question, match_categories
from annolab.core.text import fold

Link = tuple[str, str]  # an earlier id and a later one


def links(old: Question, new: Question) -> set[Link]:
    """Link the categories of two versions, of which `new` was written from `old`.

    >>> from annolab.core.codebook import Category
    >>> old = Question(name="q", categories=(Category(id="1"), Category(id="2")))
    >>> shifted = (Category(id="2", replaces=("1",)), Category(id="3", replaces=("2",)))
    >>> sorted(links(old, Question(name="q", categories=(Category(id="1"), *shifted))))
    [('1', '2'), ('2', '3')]
    """
    step = _Step(old, new)
    found = step.replaced | step.parts
    found |= {(x, y) for x, y in step.namesakes.items() if y not in step.reused}
    # A line that looks copied is meant after all if the category has nowhere else to go.
    placed = {x for x, _ in found}
    return found | {(x, y) for x, y in step.copied if x not in placed}


def ids_of(question: Question) -> list[str]:
    """List a question's category ids, in order."""
    return [category.id for category in question.categories]


def namesakes(old: Question, new: Question) -> dict[str, str]:
    """Map each earlier id to the later category that has it as its id or as an alias."""
    names = {name: c.id for c in new.categories for name in (*c.aliases, c.id)}
    return match_ids(ids_of(old), names)


def same_definitions(old: Question, new: Question) -> set[Link]:
    """Link the categories that have a definition in common, and share it with no other."""
    before, after = _by_definition(old), _by_definition(new)
    return {(before[text], after[text]) for text in before.keys() & after.keys()}


def declared(question: Question, ids: Collection[str]) -> tuple[set[Link], set[Link]]:
    """Link some earlier ids to the categories that name them: in `replaces`, in `split_from`."""
    whole = [(name, c.id) for c in question.categories for name in c.replaces]
    parts = [(c.split_from, c.id) for c in question.categories if c.split_from]
    if not (whole or parts):
        return set(), set()
    meant = match_ids({name for name, _ in whole + parts}, {name: name for name in ids})
    return (
        {(meant[name], heir) for name, heir in whole if name in meant},
        {(meant[name], heir) for name, heir in parts if name in meant},
    )


class _Step:
    """The evidence on one revision. In a link, `x` is the earlier id and `y` the later."""

    def __init__(self, old: Question, new: Question) -> None:
        self.namesakes = namesakes(old, new)
        twins = same_definitions(old, new)
        self.unchanged = {y for x, y in twins if self.namesakes.get(x) == y}
        moved = {(x, y) for x, y in twins if y not in self.unchanged}
        replaces, splits = declared(new, ids_of(old))
        replaced_before, split_before = declared(old, ids_of(old))

        # People edit the last version's file, and leave in it the lines that were meant for then.
        self.copied = (replaces - moved) & self._carried(replaced_before)
        self.copied |= {(x, y) for x, y in replaces if {self.namesakes.get(x), y} <= self.unchanged}
        self.replaced = replaces - self.copied
        self.replaced |= self._undeclared(moved, splits)
        new_splits = splits - self._carried(split_before)

        # The later ids that no longer stand for the category that had them.
        self.reused = {y for _, y in moved} | self._split_away(new_splits)
        self._hand_on()

        kept = set(self.namesakes.values()) - self.reused
        inherited = {(x, y) for x, c in split_before for old_id, y in self.replaced if old_id == c}
        self.parts = {
            (x, y) for x, y in splits - inherited if y not in kept or x not in self.namesakes
        }

    def _carried(self, earlier: set[Link]) -> set[Link]:
        """Return the earlier version's own lines as they would read if left in place."""
        return {(x, self.namesakes[c]) for x, c in earlier if c in self.namesakes}

    def _undeclared(self, moved: set[Link], splits: set[Link]) -> set[Link]:
        """Keep the definitions that moved to another id with no line to say so."""
        placed = {x for x, _ in self.replaced}
        explained = {y for _, y in self.replaced | splits}
        known, receiving = set(self.namesakes.values()), {y for _, y in moved}
        return {
            (x, y)
            for x, y in moved
            if x not in placed and y not in explained
            # A new id beside the old one may only have taken over a placeholder such as "TODO".
            if y in known or x not in self.namesakes or self.namesakes[x] in receiving
        }

    def _split_away(self, splits: set[Link]) -> set[str]:
        """Find the ids whose category went to two parts or more, and that name another source."""
        parts = Counter(x for x, y in splits if self.namesakes.get(x) != y)
        declaring = {y for _, y in self.replaced | splits}
        found = {self.namesakes.get(x) for x, count in parts.items() if count > 1}
        return (declaring & found) - self.unchanged

    def _hand_on(self) -> None:
        """Mark as reused each id that another category replaces, and take its lines as meant."""
        while True:
            taken = {self.namesakes[x] for x, y in self.replaced if self.namesakes.get(x, y) != y}
            self.reused |= taken - self.unchanged
            meant = {(x, y) for x, y in self.copied if y in self.reused}
            if not meant:
                return
            self.replaced |= meant
            self.copied -= meant


def _by_definition(question: Question) -> dict[str, str]:
    texts = {c.id: fold(c.definition) for c in question.categories if c.definition}
    times = Counter(texts.values())
    return {text: name for name, text in texts.items() if times[text] == 1}


def match_ids(spellings: Iterable[str], names: Mapping[str, str]) -> dict[str, str]:
    """Match as labels are matched, except that `1.10` is not `1.1` where both are in use."""
    found, exact = match_categories(spellings, names), set(map(fold, names))
    taken = {category for spelling, category in found.items() if fold(spelling) in exact}
    return {
        s: category for s, category in found.items() if fold(s) in exact or category not in taken
    }

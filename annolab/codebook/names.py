"""The names that other versions of a codebook have for one version's categories."""

from collections.abc import Collection, Sequence

from annolab.codebook.changes import question_versions
from annolab.codebook.lineage import follow
from annolab.core.codebook import Codebook, Question
from annolab.core.text import fold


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

"""Every name by which a store knows a person."""

from annolab.model.mentions import Mentions
from annolab.store.rulings import read_authors
from annolab.store.study import StoredStudy


def other_names(study: StoredStudy) -> list[str]:
    """List the names that no reviewer goes by now: former ones, and those of rulings' authors."""
    return [*study.roster.former_names(), *read_authors(study.connection)]


def mentions_in(study: StoredStudy, but: int | None = None) -> Mentions:
    """Return what finds everyone who labelled or ruled, `but` one reviewer."""
    names = [*(person.name for person in study.reviewers()), *other_names(study)]
    return Mentions.of(name for name in names if but is None or study.roster.find(name) != but)

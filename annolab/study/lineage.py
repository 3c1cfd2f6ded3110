"""Following a question's categories from one round's codebook to another's."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from annolab.codebook.changes import Change, CodebookDiff, codebook_changes, question_changes
from annolab.codebook.lineage import Version, follow, question_versions
from annolab.core.answers import Answer, as_compared, categories_of, renamed
from annolab.core.codebook import Category, Codebook, Question
from annolab.core.study import Round, Study
from annolab.study.history import QuestionHistory

_NO_CODEBOOK = Version(name="the labels", question=Question(name=""))


def used_versions(study: Study) -> list[str]:
    """Name the versions that rounds were labelled under, in the order of their first rounds."""
    return list(dict.fromkeys(round_.codebook.name for round_ in study.rounds() if round_.codebook))


def versions_of(study: Study, question: str, home: Codebook) -> list[Version]:
    """Return the versions of one of `home`'s questions, each before those written from it."""
    used = used_versions(study)
    versions = question_versions(study.codebooks(), question, home, used)
    first = versions[0]
    if not (first.used and any(c.replaces or c.split_from for c in first.question.categories)):
        return versions
    # A first version's lines speak of earlier rounds, even if those were given a codebook since.
    earlier = used[: used.index(first.name)]
    return sorted(versions, key=lambda version: version.name not in earlier)


def versions_after(study: Study, question: str, since: Codebook | None) -> Sequence[Version]:
    """Return a question as one codebook has it, and from there up to the newest version.

    The newest counts even if no round has used it yet, since the next round will.
    """
    books = study.codebooks()
    home = since if since and since.question(question) else books[-1] if books else None
    versions = versions_of(study, question, home) if home and home.question(question) else []
    while versions and not versions[-1].used and versions[-1].name != books[-1].name:
        versions.pop()
    return _from(versions, since) or [_NO_CODEBOOK, *versions]


def successors(ids: Iterable[str], versions: Sequence[Version]) -> dict[str, str]:
    """Map categories of the first version to what they became, unless split or dropped."""
    first = unlisted(ids) if versions[0] is _NO_CODEBOOK else versions[0]
    return follow([first, *versions[1:]])[versions[-1].name].successors()


def unlisted(spellings: Iterable[str]) -> Version:
    """Stand in for the codebook of a round that has none. It comes before every version."""
    categories = tuple(Category(id=name) for name in spellings)
    return Version(name=_NO_CODEBOOK.name, question=Question(name="", categories=categories))


def changes_between(study: Study, question: str, first: Round, second: Round) -> list[Change]:
    """List what changed in a question from one round's codebook to a later round's."""
    if not (first.codebook and second.codebook and second.codebook.question(question)):
        return []
    versions = _until(versions_of(study, question, second.codebook), second.codebook)
    between = _from(versions, first.codebook)
    return question_changes(between) if between else []


def revisions(study: Study, round_: Round) -> list[CodebookDiff]:
    """Compare each used version with the next, up to the one after a round's, oldest first."""
    books, used = list(study.codebooks()), used_versions(study)
    stops = [at for at, book in enumerate(books) if book.name in used or book is books[-1]]
    last = books.index(round_.codebook) if round_.codebook else len(books)
    return [
        CodebookDiff(
            earlier=books[start].name,
            later=books[end].name,
            changes=tuple(codebook_changes(books[start : end + 1], used)),
        )
        for start, end in pairwise(stops)
        if start <= last
    ]


def in_scheme(
    history: QuestionHistory, answers: Sequence[Answer | None], given_in: Round, wanted_in: Round
) -> list[Answer | None]:
    """Spell one round's answers as another's codebook does; `None` where it cannot tell."""
    kinds = set(answers)
    used = {name for answer in kinds for name in categories_of(answer or ())}
    own, wanted = history.defined_in(given_in), history.defined_in(wanted_in)
    names = {name: name for name in used} | (own.resolve(used) if own else {})
    if wanted and wanted_in.codebook and wanted_in.codebook != given_in.codebook:
        versions = versions_of(history.study, wanted.name, wanted_in.codebook)
        source = given_in.codebook if own else None
        became = _translation(versions, source, wanted_in.codebook, names.values())
        names = {spelling: became[name] for spelling, name in names.items() if name in became}
    spelt: dict[Answer | None, Answer] = {
        answer: as_compared(renamed(answer, names))
        for answer in kinds
        if answer is not None and set(categories_of(answer)) <= names.keys()
    }
    return list(map(spelt.get, answers))


def _translation(
    versions: Sequence[Version], source: Codebook | None, target: Codebook, ids: Iterable[str]
) -> dict[str, str]:
    """Map categories of one version to those of another, which may be the older of the two."""
    if source and (back := _from(_until(versions, source), target)):
        return follow(back)[source.name].predecessors()
    onward = _until(versions, target)
    return successors(set(ids), _from(onward, source) or [_NO_CODEBOOK, *onward])


def _from(versions: Sequence[Version], book: Codebook | None) -> Sequence[Version]:
    names = [version.name for version in versions]
    return versions[names.index(book.name) :] if book and book.name in names else []


def _until(versions: Sequence[Version], book: Codebook) -> Sequence[Version]:
    return _from(versions[::-1], book)[::-1]

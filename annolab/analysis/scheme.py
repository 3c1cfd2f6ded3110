"""One set of categories for the labels of one or more rounds, across codebook versions.

Merging two categories raises kappa by itself, so rounds are measured in the coarsest scheme that
fits them all: a merge is applied to the earlier round too, and a split is read at its parent.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from annolab.analysis.question_history import QuestionHistory
from annolab.analysis.scale import Source
from annolab.errors import InputError
from annolab.model.answers import Answer
from annolab.model.codebook import Category, Question, match_categories
from annolab.model.columns import Column
from annolab.model.study import Round
from annolab.model.text import quoted, suggest
from annolab.options.weights import WeightMatrix, Weights

_NEW = "New since the first round"
HARD_TO_MISS = 5  # labels: where so many are expected, chance gives none under once in 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Scheme:
    """Categories, and for each round the category that each of its spellings counts as."""

    question: Question
    source: Source
    names: Sequence[dict[str, str]]
    weights: Weights | None = None  # `None` unless a codebook chose them
    changes: tuple[str, ...] = ()  # sentences on what was mapped
    # For ticks and spans: the rounds, by position, whose own list lacked a category.
    not_asked: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Step:
    """A list of categories on the way from the first round's to the last's."""

    question: Question
    source: Source
    title: str


def scheme_for(
    history: QuestionHistory,
    rounds: Sequence[Round],
    used: Sequence[Sequence[str]],
    listed: Sequence[str],
    *,
    separate: bool = False,
) -> Scheme:
    """Find the scheme for the spellings `used` in each round; `listed` overrides the codebook.

    Ticks and spans are `separate`: each category is asked by itself, so one can come or go.
    """
    steps = [_own_step(history, r, spellings) for r, spellings in zip(rounds, used, strict=True)]
    if listed:
        return _listed_scheme(history.question, steps, used, listed)
    names = [_resolve(*each) for each in zip(steps, used, rounds, strict=True)]
    if all(step == steps[0] for step in steps):
        question, source = steps[0].question, steps[0].source
        return Scheme(question=question, source=source, names=names, weights=_weights(question))
    return _common_scheme(_chain(history, steps), steps, names, separate)


def lapsed_categories(
    rounds: Sequence[Round], answers: Sequence[Column[Answer]], names: Sequence[dict[str, str]]
) -> tuple[str, ...]:
    """Name the categories that are common and yet missing from a round.

    Without a codebook, that is the only sign of a merge or a rename between rounds.
    """
    counts = [Counter[str]() for _ in rounds]
    for own, column, meant in zip(counts, answers, names, strict=True):
        for answer, times in zip(column.values, column.counts().tolist(), strict=True):
            own[meant[str(answer)]] += times
    overall, gaps = sum(counts, Counter[str]()), []
    for round_, own in zip(rounds, counts, strict=True):
        scale = own.total() / max(overall.total() - own.total(), 1)
        if lacking := [c for c, n in overall.items() if c not in own and n * scale >= HARD_TO_MISS]:
            gaps.append(f'Round "{round_.name}" never uses {quoted(sorted(lacking))}.')
    advice = (
        "Merging or renaming categories moves kappa by itself: if that happened, say so in a "
        "codebook with `replaces`, and the rounds are measured alike."
    )
    return (*gaps[:3], advice) if gaps else ()


def _own_step(history: QuestionHistory, round_: Round, spellings: Sequence[str]) -> _Step:
    defined = history.defined_in(round_)
    if defined and defined.categories and round_.codebook:
        return _Step(defined, "codebook", f"codebook {round_.codebook.name}")
    info = history.info_in(round_)
    categories = tuple(Category(id=name) for name in info.categories or spellings)
    question = Question(
        name=history.question,
        type=info.type,
        categories=categories,
        weights=defined.weights if defined else None,
    )
    source: Source = "ingest" if info.categories else "inferred"
    return _Step(question, source, f'the categories of round "{round_.name}"')


def _resolve(step: _Step, spellings: Sequence[str], round_: Round) -> dict[str, str]:
    if step.source == "inferred":
        return {spelling: spelling for spelling in spellings}
    found = step.question.resolve(spellings)
    for spelling in spellings:
        if spelling not in found:
            raise InputError(
                f'Round "{round_.name}" has the label {quoted([spelling])}, '
                f"which is not in {step.title}.",
                "Add it to the codebook, as a category or an alias, or give --categories. "
                + suggest(spelling, _ids(step.question)),
            )
    return found


def _listed_scheme(
    name: str, steps: Sequence[_Step], used: Sequence[Sequence[str]], listed: Sequence[str]
) -> Scheme:
    last = steps[-1].question
    question = Question(name=name, type=last.type, categories=tuple(Category(id=c) for c in listed))
    names = []
    for step, spellings in zip(steps, used, strict=True):
        known = step.question.resolve(spellings) if step.source == "codebook" else {}
        found = question.resolve({*spellings, *known.values()})
        meant = {s: found.get(known.get(s, s)) or found.get(s) for s in spellings}
        if strays := [spelling for spelling, category in meant.items() if category is None]:
            raise InputError(
                f'--categories leaves out {quoted(strays)}, which "{name}" has among its labels.',
                "List every category, in order, or choose another question with --question.",
            )
        names.append({spelling: category for spelling, category in meant.items() if category})
    return Scheme(question=question, source="option", names=names, weights=_weights(last))


def _chain(history: QuestionHistory, steps: Sequence[_Step]) -> list[_Step]:
    """Put the steps in order of age, with the codebook versions that lie between them."""
    defined = [step for step in steps if step.source == "codebook"]
    if not defined:
        return list(steps)
    versions = [
        _Step(question, "codebook", f"codebook {version.name}")
        for version in history.study.codebooks()
        if (question := version.question(defined[-1].question.name))
    ]
    versions += [step for step in defined if step not in versions]
    places = [versions.index(step) for step in defined]
    before = steps[: steps.index(defined[0])]
    after = [step for step in steps[len(before) :] if step.source != "codebook"]
    return [*before, *versions[0 if before else min(places) : max(places) + 1], *after]


def _families(chain: Sequence[_Step]) -> dict[str, dict[str, int]]:
    """Number each step's categories so that those joined by a rename, merge or split are equal."""
    parents: list[int] = []

    def root(node: int) -> int:
        while parents[node] != node:
            node = parents[node]
        return node

    nodes: dict[str, dict[str, int]] = {}
    latest: dict[str, int] = {}
    previous: Collection[str] = ()
    for step in chain:
        own = nodes[step.title] = {}
        sources = {c.id: _sources(c, previous) for c in step.question.categories}
        mentioned = {name for names in sources.values() for name in names}
        known = match_categories(mentioned, {name: name for name in latest})
        for category, names in sources.items():
            node = own[category] = len(parents)
            parents.append(node)
            for name in names & known.keys():
                parents[root(latest[known[name]])] = node
        latest |= own
        previous = own
    return {title: {c: root(node) for c, node in own.items()} for title, own in nodes.items()}


def _sources(category: Category, previous: Collection[str]) -> set[str]:
    names = {category.id, *category.aliases, *category.replaces}
    # A `split_from` copied on from an older version must not merge what both rounds tell apart.
    if category.split_from and category.id not in previous:
        names.add(category.split_from)
    return names


def _common_scheme(
    chain: Sequence[_Step], steps: Sequence[_Step], names: Sequence[dict[str, str]], separate: bool
) -> Scheme:
    families = _families(list({step.title: step for step in chain}.values()))
    ordered = [step for step in chain if step in steps]
    declared = [step for step in ordered if step.source != "inferred"]
    target = (declared or ordered)[-1]
    members = {step.title: _by_family(families[step.title]) for step in ordered}
    titles = _titles([members[step.title] for step in (*ordered, target)])
    kept = dict.fromkeys(members[target.title])
    for step, found in zip(steps, names, strict=True):
        lost = [c for c in dict.fromkeys(found.values()) if families[step.title][c] not in kept]
        if lost and step.source != "inferred" and not separate:
            raise InputError(
                f"{quoted(lost)} is in {step.title} and gone from {target.title}, with nothing "
                "to say where those labels belong. Dropping a category changes kappa by itself.",
                f"Give the category that took them `replaces: [{', '.join(lost)}]`, and attach "
                "that version to the later round: annolab codebook add FILE --round NAME",
            )
    mapped = [
        {spelling: titles[families[step.title][c]] for spelling, c in found.items()}
        for step, found in zip(steps, names, strict=True)
    ]
    wanted = [titles[family] for family in kept]
    extra = sorted({name for found in mapped for name in found.values()} - set(wanted))
    # A list that already is the common scheme keeps its values and its matrix of weights.
    whole = next((s.question for s in reversed(declared) if _ids(s.question) == wanted), None)
    question = whole or replace(target.question, categories=tuple(Category(id=c) for c in wanted))
    matrix_of = whole if whole and whole.weights and not isinstance(whole.weights, str) else None
    family = isinstance(target.question.weights, str)
    changes = _changes(members[ordered[0].title], members[target.title], titles) if declared else []
    not_asked = {}
    if separate:
        changes = [change for change in changes if not change.startswith(_NEW)]
        asked = [{titles[family] for family in members[step.title]} for step in steps]
        listing = [at for at, step in enumerate(steps) if step.source != "inferred"]
        not_asked = {c: tuple(at for at in listing if c not in asked[at]) for c in wanted + extra}
    elif extra and declared:
        changes.append(f"Not in {target.title}, and kept as it was labelled: {quoted(extra)}.")
    return Scheme(
        question=question,
        source="inferred" if extra else target.source,
        names=mapped,
        weights=_weights(target.question if family else matrix_of or target.question),
        changes=tuple(changes),
        not_asked={category: rounds for category, rounds in not_asked.items() if rounds},
    )


def _by_family(families: dict[str, int]) -> dict[int, list[str]]:
    members: dict[int, list[str]] = {}
    for category, family in families.items():
        members.setdefault(family, []).append(category)
    return members


def _titles(members: Sequence[dict[int, list[str]]]) -> dict[int, str]:
    """Name each family after the newest list that has it as one category."""
    titles = {family: " + ".join(ids) for step in members for family, ids in step.items()}
    return titles | {f: ids[0] for step in members for f, ids in step.items() if len(ids) == 1}


def _changes(
    before: dict[int, list[str]], after: dict[int, list[str]], titles: dict[int, str]
) -> list[str]:
    changes = []
    for family, ids in after.items() if before is not after else ():
        if parts := [c for c in dict.fromkeys(before.get(family, []) + ids) if c != titles[family]]:
            verb = "counts" if len(parts) == 1 else "count"
            changes.append(f'{quoted(parts)} {verb} as "{titles[family]}" in every round.')
    if added := [titles[family] for family in after if family not in before]:
        changes.append(f"{_NEW}: {quoted(added)}. That can move kappa by itself.")
    return changes


def _ids(question: Question) -> list[str]:
    return [category.id for category in question.categories]


def _weights(question: Question) -> Weights | None:
    if question.weights is None or isinstance(question.weights, str):
        return question.weights
    return WeightMatrix(question.weights, tuple(_ids(question)) or None)

"""One set of categories for the labels of one or more rounds, across codebook versions.

Merging two categories raises kappa by itself, so rounds are measured in the coarsest scheme that
fits them all: a merge is applied to the earlier round too, and a split is read at its parent.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from annolab.codebook.links import ids_of
from annolab.core.answers import Answer
from annolab.core.codebook import Category, Question
from annolab.core.columns import Column
from annolab.core.errors import InputError
from annolab.core.options.weights import WeightMatrix, Weights
from annolab.core.study import Round
from annolab.core.text import quoted, suggest
from annolab.study.families import CategoryList, Families
from annolab.study.history import QuestionHistory
from annolab.study.scale import Source

_MOST_RENUMBERED = 4  # in one sentence; `codebook diff` lists all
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
    lists = [_own_list(history, r, spellings) for r, spellings in zip(rounds, used, strict=True)]
    if listed:
        return _listed_scheme(Families(history.study, lists), used, listed, history.question)
    names = [_resolve(*each) for each in zip(lists, used, rounds, strict=True)]
    if all(own == lists[0] for own in lists):
        question, source = lists[0].question, lists[0].source
        return Scheme(question=question, source=source, names=names, weights=_weights(question))
    return _common_scheme(Families(history.study, lists), names, separate)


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


def _own_list(history: QuestionHistory, round_: Round, spellings: Sequence[str]) -> CategoryList:
    defined = history.defined_in(round_)
    if defined and defined.categories and round_.codebook:
        return CategoryList(
            defined, "codebook", f"codebook {round_.codebook.name}", round_.codebook
        )
    info = history.info_in(round_)
    categories = tuple(Category(id=name) for name in info.categories or spellings)
    question = Question(
        name=history.question,
        type=info.type,
        categories=categories,
        weights=defined.weights if defined else None,
    )
    source: Source = "ingest" if info.categories else "inferred"
    return CategoryList(question, source, f'the categories of round "{round_.name}"')


def _resolve(own: CategoryList, spellings: Sequence[str], round_: Round) -> dict[str, str]:
    if own.source == "inferred":
        return {spelling: spelling for spelling in spellings}
    found = own.question.resolve(spellings)
    for spelling in spellings:
        if spelling not in found:
            raise InputError(
                f'Round "{round_.name}" has the label {quoted([spelling])}, '
                f"which is not in {own.title}.",
                "Add it to the codebook, as a category or an alias, or give --categories. "
                + suggest(spelling, ids_of(own.question)),
            )
    return found


def _listed_scheme(
    families: Families, used: Sequence[Sequence[str]], listed: Sequence[str], name: str
) -> Scheme:
    last = families.lists[-1].question
    question = Question(name=name, type=last.type, categories=tuple(Category(id=c) for c in listed))
    names = []
    for own, spellings in zip(families.lists, used, strict=True):
        known = own.question.resolve(spellings)
        families.refuse_ambiguous(own, known.values())
        choices = {spelling: [spelling] for spelling in spellings}
        for spelling, category in known.items():
            title = families.titles[families.number(own, category)]
            ids = [category, spelling] if own.codebook else [spelling]
            choices[spelling] = [title] if families.is_reused(own, category) else [*ids, title]
        found = question.resolve({choice for each in choices.values() for choice in each})
        meant = {s: [found[c] for c in each if c in found] for s, each in choices.items()}
        if strays := [choices[spelling][0] for spelling in spellings if not meant[spelling]]:
            raise InputError(
                f'--categories leaves out {quoted(strays)}, which "{name}" has among its labels.',
                "List every category, in order, or choose another question with --question.",
            )
        names.append({spelling: categories[0] for spelling, categories in meant.items()})
    return Scheme(question=question, source="option", names=names, weights=_weights(last))


def _common_scheme(families: Families, names: Sequence[dict[str, str]], separate: bool) -> Scheme:
    lists, target, titles = families.lists, families.target, families.titles
    declared = [own for own in families.ordered if own.source != "inferred"]
    kept = families.members(target)
    for own, found in zip(lists, names, strict=True):
        families.refuse_ambiguous(own, found.values())
        lost = [c for c in dict.fromkeys(found.values()) if families.number(own, c) not in kept]
        if lost and own.source != "inferred" and not separate:
            reused = any(families.is_reused(own, category) for category in lost)
            gone = "stands for another category in" if reused else "gone from"
            raise InputError(
                f"{quoted(lost)} is in {own.title} and {gone} {target.title}, with nothing "
                "to say where those labels belong. Dropping a category changes kappa by itself.",
                f"Give the category that took them `replaces: [{', '.join(lost)}]`, and attach "
                "that version to the later round: annolab codebook add FILE --round NAME",
            )
    mapped = [
        {spelling: titles[families.number(own, c)] for spelling, c in found.items()}
        for own, found in zip(lists, names, strict=True)
    ]
    wanted = [titles[family] for family in kept]
    extra = sorted({name for found in mapped for name in found.values()} - set(wanted))
    # A list that already is the common scheme keeps its values and its matrix of weights.
    common = [(family, [titles[family]]) for family in kept]
    fitting = [own.question for own in declared if list(families.members(own).items()) == common]
    whole = fitting[-1] if fitting else None
    question = whole or replace(target.question, categories=tuple(Category(id=c) for c in wanted))
    matrix_of = whole if whole and whole.weights and not isinstance(whole.weights, str) else None
    family = isinstance(target.question.weights, str)
    changes = _changes(families, mention_new=not separate) if declared else []
    not_asked = {}
    if separate:
        asked = [{titles[family] for family in families.members(own)} for own in lists]
        listing = [at for at, own in enumerate(lists) if own.source != "inferred"]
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


def _changes(families: Families, *, mention_new: bool) -> list[str]:
    first, titles = families.ordered[0], families.titles
    if first == families.target:
        return []
    before, after = families.members(first), families.members(families.target)
    changes, renumbered = [], []
    for family, ids in after.items():
        old = before.get(family, [])
        reused = [name for name in old if families.is_reused(first, name)]
        renumbered += [f"{quoted([name])} as {quoted([titles[family]])}" for name in reused]
        if parts := [c for c in dict.fromkeys(old + ids) if c not in (titles[family], *reused)]:
            verb = "counts" if len(parts) == 1 else "count"
            changes.append(f'{quoted(parts)} {verb} as "{titles[family]}" in every round.')
    if renumbered:
        more = ", and so on" if len(renumbered) > _MOST_RENUMBERED else ""
        shown = ", ".join(renumbered[:_MOST_RENUMBERED])
        changes.insert(0, f"Some ids changed meaning, so {first.title} is read with {shown}{more}.")
    added = [titles[family] for family in after if family not in before]
    if added and mention_new:
        changes.append(
            f"New since the first round: {quoted(added)}. That can move kappa by itself."
        )
    return changes


def _weights(question: Question) -> Weights | None:
    if question.weights is None or isinstance(question.weights, str):
        return question.weights
    return WeightMatrix(question.weights, tuple(ids_of(question)) or None)

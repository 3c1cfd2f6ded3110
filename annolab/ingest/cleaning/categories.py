"""Deciding which category each spelling of a label means, if any."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from annolab.core.codebook import match_categories
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, number, numeric_key, quoted, suggest, tidy
from annolab.ingest.cells import BLANKS, DOUBTFUL, MOST_CATEGORIES, plain_number, spelling_key
from annolab.ingest.cleaning.names import commonest, name_problem, storable_text
from annolab.ingest.limits import too_many_categories

_SPELLINGS_EACH = 4  # for each category allowed; more are refused before the slow matching
_THOUSANDS = re.compile(r"[1-9]\d{0,2},000")

Complain = Callable[[str | None, str, str], InputError]  # from a spelling, a cause and a remedy


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """What is known of one question's categories."""

    # The only ones allowed, by each of their names; empty where none are declared.
    declared: Mapping[str, str] = field(default_factory=dict)
    declared_by: str = ""  # as a message puts it
    familiar: Sequence[str] = ()  # spellings to prefer: stored ones, and the tool's own


def resolve_spellings(
    counts: Mapping[str, int], scale: Scale, options: ReadOptions, complain: Complain
) -> dict[str, str | None]:
    """Map each spelling, given how often it is used, to its category or to `None` for missing."""
    if len(counts) > _SPELLINGS_EACH * options.limits.categories:
        _check_count(len({fold(spelling) for spelling in counts}), scale, options, complain)
    meant = _mapped(counts, options)
    uses: Counter[str] = Counter()
    for spelling, label in meant.items():
        uses[label] += counts[spelling]

    def refuse(label: str | None, cause: str, remedy: str) -> InputError:
        return complain(next((s for s in meant if meant[s] == label), None), cause, remedy)

    for label in _missing_labels(uses, scale, options, refuse):
        del uses[label]
    if scale.declared:
        categories = _as_declared(uses, scale, refuse)
    else:
        categories = _as_used(uses, scale, options, refuse)
    return {spelling: categories.get(label) for spelling, label in meant.items()}


def resolve_for_models(
    spellings: Iterable[str], used: Iterable[str | None], scale: Scale, options: ReadOptions
) -> dict[str, str | None]:
    """Map models' spellings to the humans' categories, and keep any other answer as given."""
    meant = _mapped(spellings, options)
    names = scale.declared or {name: name for name in (*filter(None, used), *scale.familiar)}
    kept = {fold(name) for name in (*options.keep, *names)}
    absent = {"", *map(fold, options.missing)} | ((BLANKS | DOUBTFUL) - kept)
    labels = {label for label in meant.values() if fold(label) not in absent}
    key = _sameness_key(names or labels)
    by_key = commonest(dict.fromkeys(labels, 1), key) | {key(n): c for n, c in names.items()}
    found = {label: storable_text(by_key[key(label)]) for label in labels}
    found |= match_categories(labels, names)
    return {spelling: found.get(label) for spelling, label in meant.items()}


def _mapped(spellings: Iterable[str], options: ReadOptions) -> dict[str, str]:
    mapped = {fold(old): new for old, new in options.map}
    return {s: plain_number(tidy(mapped.get(fold(tidy(s)), s))) for s in spellings}


def _missing_labels(
    labels: Iterable[str], scale: Scale, options: ReadOptions, refuse: Complain
) -> list[str]:
    """Find the labels that say there is no label."""
    kept = {fold(name) for name in (*options.keep, *(scale.declared or scale.familiar))}
    absent = {"", *map(fold, options.missing)} | (BLANKS - kept)
    missing = [label for label in labels if fold(label) in absent]
    doubtful = [label for label in labels if fold(label) in DOUBTFUL - kept - absent]
    if doubtful and not scale.declared:
        others = [s for s in (*labels, *scale.familiar) if fold(s) not in DOUBTFUL | absent]
        if not others or any(number(label) is None for label in others):
            token = doubtful[0]
            given = f"={token}" if token.startswith("-") else f" {shlex.quote(token)}"
            cause = f'"{token}" could be a category, or could mean that there is no label.'
            raise refuse(token, cause, f"Say which, with --missing{given} or --keep{given}.")
    return missing + doubtful


def _sameness_key(labels: Iterable[str]) -> Callable[[str], Hashable]:
    """Choose what makes two of these labels the same."""
    labels = set(labels)
    two_valued = {numeric_key(label) for label in labels} <= {0, 1}
    # 1.10 is the tenth code of an outline if 1.9 is there too and 1.20 is not.
    outline = any(
        label.endswith(".10") and f"{label[:-2]}9" in labels and f"{label[:-2]}90" not in labels
        for label in labels
    )

    def key(label: str) -> Hashable:
        value = numeric_key(label) if two_valued else None if outline else number(label)
        return spelling_key(label) if value is None else value

    return key


def _as_declared(uses: Mapping[str, int], scale: Scale, refuse: Complain) -> dict[str, str]:
    found = match_categories(uses, scale.declared)
    key = _sameness_key(scale.declared)
    for label in uses:
        if label in found:
            continue
        same = {category for name, category in scale.declared.items() if key(name) == key(label)}
        if len(same) != 1:
            nearest = suggest(label, scale.declared.values())
            remedy = f"{nearest} Mend it, or give --map OLD=NEW or --missing."
            raise refuse(label, f"{quoted([label])} is not in {scale.declared_by}.", remedy)
        found[label] = same.pop()
    return found


def _as_used(
    uses: Mapping[str, int], scale: Scale, options: ReadOptions, refuse: Complain
) -> dict[str, str]:
    key = _sameness_key([*uses, *scale.familiar])
    spelling = commonest(uses, key) | {key(name): name for name in reversed(scale.familiar)}
    exact = set(scale.familiar)
    found = {label: label if label in exact else spelling[key(label)] for label in uses}
    totals: Counter[str] = Counter()
    for label, category in found.items():
        totals[category] += uses[label]
    once = [category for category, total in totals.items() if total == 1 and category not in exact]
    if len(totals) > MOST_CATEGORIES and 2 * len(once) > len(totals):
        cause = (
            f"There are {len(totals):,} different labels, most used once ({quoted(once, 3)}): "
            "this looks like free text or an id."
        )
        remedy = (
            "Choose another column with --label-column, set it aside with --type QUESTION=note, "
            "split lists with --multi, or declare the categories."
        )
        raise refuse(None, cause, remedy)
    _check_count(len(totals), scale, options, refuse)
    for label in uses:
        if problem := name_problem(label, "label", options):
            raise refuse(label, *problem)
        if _THOUSANDS.fullmatch(label) and label[:-4] in uses:
            cause = f'"{label}" could be {label[:-4]} or {label.replace(",", "")}.'
            raise refuse(label, cause, f"Say which, with --map {label}=NUMBER.")
    return found


def _check_count(count: int, scale: Scale, options: ReadOptions, refuse: Complain) -> None:
    if count > options.limits.categories and not scale.declared:
        raise refuse(None, *too_many_categories(options.limits))

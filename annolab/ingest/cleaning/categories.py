"""Deciding which category each spelling of a label means, if any."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from annolab.core.codebook import match_categories
from annolab.core.errors import InputError, UnclearLayout
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, number, numeric_key, quoted, suggest, tidy
from annolab.ingest.cells import (
    BLANKS,
    DOUBTFUL,
    MOST_CATEGORIES,
    NO_ANSWER,
    plain_number,
    spelling_key,
)
from annolab.ingest.cleaning.doubts import Doubt, among_numbers, marks, near_spellings
from annolab.ingest.cleaning.lists import Complain
from annolab.ingest.cleaning.names import commonest, name_problem, storable_text
from annolab.ingest.limits import too_many_categories

_SPELLINGS_EACH = 4  # for each category allowed; more are refused before the slow matching
_FAMILIAR_USES = 10  # what a stored category counts for, as the one that a slip may have meant
_MOST_NAMED = 8
_THOUSANDS = re.compile(r"[1-9]\d{0,2},000")
_WHOLE = re.compile(r"(-?\d+)(\.0+|,0)")
_OUTLINE_CODE = re.compile(r"[1-9]\d*(\.([1-9]|[12]\d|30))*")  # 1.10 may be one, but not 1.50


@dataclass(frozen=True, slots=True, kw_only=True)
class Scale:
    """What is known of one question's categories."""

    # The only ones allowed, by each of their names; empty where none are declared.
    declared: Mapping[str, str] = field(default_factory=dict)
    declared_by: str = ""  # as a message puts it
    familiar: Sequence[str] = ()  # spellings to prefer: stored ones, and the tool's own
    of_numbers: bool | None = None  # whether 1.10 is the number 1.1; `None` if nothing says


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

    for label in _missing_labels(uses, scale, options):
        del uses[label]
    if scale.declared:
        categories = _as_declared(uses, scale, refuse)
    else:
        categories = _as_used(uses, scale, options, refuse)
    return {spelling: categories.get(label) for spelling, label in meant.items()}


def is_known(spelling: str, scale: Scale, options: ReadOptions) -> bool:
    """Say whether a spelling means a declared category, or no label."""
    try:
        resolve_spellings({spelling: 1}, scale, options, lambda *_: InputError(""))
    except InputError:
        return False
    return True


def joined_spellings(meaning: Mapping[str, str | None], options: ReadOptions) -> str:
    """Say which spellings were read as another without being asked for, but for spaces."""
    joined: dict[str, dict[str, None]] = {}
    for spelling, label in _mapped(meaning, options).items():
        category = meaning[spelling]
        if category and label == tidy(spelling) and label.split() != category.split():
            joined.setdefault(category, {})[label] = None
    said = [f"{quoted(labels, 4)} as {quoted([name])}" for name, labels in joined.items()]
    rest = f", and those of {len(said) - _MOST_NAMED:,} more" if said[_MOST_NAMED:] else ""
    return "; ".join(said[:_MOST_NAMED]) + rest


def find_doubts(
    totals: Mapping[str, int], scale: Scale, options: ReadOptions, *, typed: bool
) -> list[Doubt]:
    """List the categories that nobody vouched for and that are out of place, given their uses.

    Only `typed` labels can hold slips: a tool offers fixed choices.
    """
    if scale.declared:
        return []
    vouched = (*options.keep, *scale.familiar, *(new for _, new in options.map), options.absent)
    kept = {spelling_key(_plain(name)) for name in vouched if name}
    uses = {name: max(totals.get(name, 0), _FAMILIAR_USES) for name in scale.familiar}
    uses = {**totals, **uses}
    found = list(marks(uses))
    if typed:
        found += [*_look_alikes(uses, scale), *among_numbers(uses), *near_spellings(uses)]
    firsts = {doubt.value: doubt for doubt in reversed(found)}
    return [
        firsts[name] for name in totals if name in firsts and spelling_key(_plain(name)) not in kept
    ]


def _look_alikes(labels: Iterable[str], scale: Scale) -> Iterator[Doubt]:
    """Find 1.10 beside 1.1, unless 1.9 shows it to be the next code of an outline."""
    labels = set(labels)
    for label in labels if scale.of_numbers is None else ():
        short = label[:-1]
        if re.fullmatch(r"\d+\.\d0", label) and short in labels and f"{label[:-2]}9" not in labels:
            yield Doubt(label, f"could be a code of its own, or the number {short}", label, short)


def resolve_for_models(
    spellings: Iterable[str], used: Iterable[str | None], scale: Scale, options: ReadOptions
) -> dict[str, str | None]:
    """Map models' spellings to the humans' categories, and keep any other answer as given."""
    meant = _mapped(spellings, options)
    names = scale.declared or {name: name for name in (*filter(None, used), *scale.familiar)}
    kept = {fold(name) for name in (*options.keep, *names)}
    absent = {""} | ((BLANKS | DOUBTFUL) - kept)
    labels = {label for label in meant.values() if fold(label) not in absent}
    key = _sameness_key(names or labels, scale)
    by_key = commonest(dict.fromkeys(labels, 1), key) | {key(n): c for n, c in names.items()}
    found = {label: storable_text(by_key[key(label)]) for label in labels}
    found |= match_categories(labels, names)
    return {spelling: found.get(label) for spelling, label in meant.items()}


def _plain(text: str) -> str:
    """Write `99.0` as `99`, as a column with blanks is often saved as decimals."""
    whole = _WHOLE.fullmatch(text := tidy(text))
    return whole[1] if whole else text


def cell_reader(options: ReadOptions) -> Callable[[str], str | None]:
    """Make what applies `--map` and `--missing` to a cell that is not to be a category."""
    mapped = {fold(old): new for old, new in options.map}
    absent = {"", *map(fold, options.missing), *BLANKS, *DOUBTFUL} - set(map(fold, options.keep))

    def read(cell: str) -> str | None:
        if not (mapped or options.missing) and cell[-1:].isdigit() and cell.isascii():
            return cell.strip()  # scores may be all different, and need nothing more
        text = tidy(mapped.get(fold(tidy(cell)), cell) if mapped else cell)
        return None if fold(text) in absent else text

    return read


def _mapped(spellings: Iterable[str], options: ReadOptions) -> dict[str, str]:
    """Apply `--map` and `--missing`; a missing label becomes blank."""
    absent = {fold(_plain(label)) for label in options.missing}
    mapped = {fold(_plain(old)): new for old, new in options.map}
    meant = {s: plain_number(tidy(mapped.get(fold(_plain(s)), s))) for s in spellings}
    return {s: "" if fold(_plain(label)) in absent else label for s, label in meant.items()}


def _missing_labels(labels: Iterable[str], scale: Scale, options: ReadOptions) -> list[str]:
    """Find the labels that can only say that there is no label."""
    kept = {fold(name) for name in (*options.keep, *(scale.declared or scale.familiar))}
    others = [s for s in (*labels, *scale.familiar) if s and fold(s) not in NO_ANSWER]
    of_numbers = others and all(number(label) is not None for label in others)
    absent = (NO_ANSWER if scale.declared or of_numbers else BLANKS) - kept
    return [label for label in labels if not label or fold(label) in absent]


def _sameness_key(labels: Iterable[str], scale: Scale) -> Callable[[str], Hashable]:
    """Choose what makes two of these labels the same."""
    labels = set(labels)
    two_valued = {numeric_key(label) for label in labels} <= {0, 1}
    # Numbers that may be the codes of an outline are the same only as they are written.
    decimals = [x for x in labels if re.fullmatch(r"-?\d*[.,]\d+", x)]
    outline = any(
        label.endswith(".10") and f"{label[:-2]}9" in labels and f"{label[:-2]}90" not in labels
        for label in labels
    ) or (not scale.of_numbers and all(map(_OUTLINE_CODE.fullmatch, decimals)))

    def key(label: str) -> Hashable:
        if outline and re.fullmatch(r"\d+\.\d0", label) and _OUTLINE_CODE.fullmatch(label):
            return label
        value = numeric_key(label.removesuffix(".")) if two_valued else number(label)
        return spelling_key(label) if value is None else value

    return key


def _as_declared(uses: Mapping[str, int], scale: Scale, refuse: Complain) -> dict[str, str]:
    found = match_categories(uses, scale.declared)
    key = _sameness_key(scale.declared, scale)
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
    key = _sameness_key([*uses, *scale.familiar], scale)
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
        raise UnclearLayout.of(refuse(None, cause, remedy))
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

"""Values that are out of place among a question's others, and the one message that asks of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from annolab.core.errors import InputError
from annolab.core.text import fold, number, quoted
from annolab.ingest.cells import DOUBTFUL
from annolab.ingest.raw import RawTable

_RARE = 5  # a slip is at least so many times rarer than the category that was meant
_MOST_WORDS = 3  # more of them among numbers make a mixed set of codes
_MOST_POINTS = 11  # of a scale, as from 0 to 10
_LONGEST = 60  # characters of a category that typos are looked for in
_MOST_LISTED = 30
_SENTINEL = re.compile(r"-?(9+|9+[78]|([678])\2+)")  # as statistics packages mark a missing value
_NUMBERED_CODE = re.compile(r"[<>≤≥]?\d+[a-z+]?|\d+( ?[-–.,;|] ?\d+)+", re.IGNORECASE)
_TRUTH = dict.fromkeys(("yes", "y", "true"), 1) | dict.fromkeys(("no", "n", "false"), 0)
_UNQUOTABLE = re.compile(r'["$`\\!\n]|%.*%')  # within double quotes, in bash or in cmd.exe


class DoubtfulValues(InputError):
    """The layout is clear, and only some values are not."""

    values: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Doubt:
    """A value, why it is doubted, and what it probably means: `None` is no label."""

    value: str
    reason: str
    meant: str | None
    rival: str | None = None  # the other reading, where the suggestion is to keep the value

    def outcome(self) -> str:
        """Say what accepting the suggestion does."""
        return "missing" if self.meant is None else quoted([self.meant])

    def options(self, scope: str) -> str:
        """Spell the suggestion and its alternative, if any shell would pass them on unchanged."""
        value, other = scope + self.value, self.rival or self.meant
        if _UNQUOTABLE.search(f"{value}{other}") or (other and "=" in value):
            return ""
        choices = [f'--map "{value}={other}"' if other else f'--missing "{value}"']
        choices.insert(0 if self.rival else 1, f'--keep "{value}"')
        return ", or ".join(choices)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A doubted value in its table."""

    doubt: Doubt
    question: str | None  # only where there are several
    count: int
    row: int  # the first


def marks(totals: Mapping[str, int]) -> Iterator[Doubt]:
    """Find the signs that people write for no label, such as `NA`."""
    for label in totals:
        if fold(label) in DOUBTFUL:
            yield Doubt(label, "could be a category, or could mean that there is no label", None)


def among_numbers(totals: Mapping[str, int]) -> Iterator[Doubt]:
    """Find words among numbers, and numbers far off their scale."""
    numbers = {label: value for label in totals if (value := number(label)) is not None}
    words = [label for label in totals if label not in numbers]
    if len(numbers) < 2:
        return
    by_value: dict[Decimal | int | None, str] = {value: label for label, value in numbers.items()}
    is_few = 2 * sum(totals[word] for word in words) < sum(totals.values())
    for word in words:
        if by_value.keys() == {0, 1} and fold(word) in _TRUTH:
            yield Doubt(word, "is a word among 0 and 1", by_value[_TRUTH[fold(word)]])
        elif is_few and len(words) <= _MOST_WORDS and not _NUMBERED_CODE.fullmatch(word):
            yield Doubt(word, "is not a number", by_value.get(number(word.strip("?!*()`' "))))
    off = _off_the_scale(numbers, totals)
    rest = sorted(numbers.keys() - off, key=numbers.__getitem__)
    for label in off:
        yield Doubt(label, f"is far off the scale of {rest[0]} to {rest[-1]}", None)


def among_scores(scores: Mapping[str, float]) -> Iterator[Doubt]:
    """Find codes for a missing value, such as 999 or a lone −1, among cells read as scores."""
    whole = ((cell, f"{value:.0f}") for cell, value in scores.items() if value.is_integer())
    codes = [cell for cell, digits in whole if _SENTINEL.fullmatch(digits) or digits == "-1"]
    usual = [value for cell, value in scores.items() if cell not in codes] if codes else []
    if len(usual) < _MOST_WORDS:
        return
    low, high = min(usual), max(usual)
    far = 2 * (high - low)
    for cell in codes:
        value = scores[cell]
        is_lone_negative = value < 0 <= low and len(usual) > _MOST_POINTS
        if is_lone_negative or (abs(value) >= 97 and not low - far < value < high + far):
            yield Doubt(cell, f"is far off the scale of {low:g} to {high:g}", None)


def _off_the_scale(numbers: Mapping[str, Decimal], totals: Mapping[str, int]) -> list[str]:
    ranked = sorted(numbers, key=numbers.__getitem__)
    usual = [label for label in ranked if not _SENTINEL.fullmatch(label)]
    if len(usual) < 2:
        return []
    low, high = numbers[usual[0]], numbers[usual[-1]]
    far = max(high - low, Decimal(3))
    off = [label for label in ranked if not low - far < numbers[label] < high + far]
    rest = [label for label in ranked if label not in off]
    # A lone number beside a short run of whole ones, as 44 or -1 beside 0 to 5.
    for stray, others in ((rest[-1], rest[:-1]), (rest[0], rest[1:])):
        low, high, value = numbers[others[0]], numbers[others[-1]], numbers[stray]
        is_run = 1 < len(others) == high - low + 1 <= _MOST_POINTS
        is_rare = _RARE * totals[stray] <= max(totals[label] for label in others)
        is_far = max(low - value, value - high) > 2 * (high - low)
        is_lopsided = value < 0 <= low and high > 1  # a scale that goes below 0 does so evenly
        if is_run and ((is_far and is_rare and len(others) > 2) or is_lopsided):
            off.append(stray)
    return off


def near_spellings(totals: Mapping[str, int]) -> Iterator[Doubt]:
    """Find rare misspellings and abbreviations of common categories."""
    labels = [label for label in totals if len(label) <= _LONGEST and number(label) is None]
    common: dict[str, list[str]] = {}
    for label in sorted(labels, key=lambda label: -totals[label]):
        for key in _shortenings(label):
            common.setdefault(key, []).append(label)
    initials = {label: _expansion(label, labels) for label in labels if len(label) == 1}
    for label in labels:
        if label in initials:
            # Unless every letter stands for a word, letters are the names of categories.
            meant = initials[label] if all(initials.values()) else None
            if meant and (len(initials) > 1 or _RARE * totals[label] <= totals[meant]):
                yield Doubt(label, f"may be short for {quoted([meant])}", meant)
            continue
        near = (other for key in _shortenings(label) for other in common[key][:_RARE])
        likely = [x for x in near if _RARE * totals[label] <= totals[x] and _is_slip(label, x)]
        if likely:
            meant = max(likely, key=lambda other: (totals[other], other))
            yield Doubt(label, f"is nearly {quoted([meant])}", meant)


def _expansion(initial: str, labels: Sequence[str]) -> str | None:
    found = [x for x in labels if x[1:2].isalpha() and fold(x[0]) == fold(initial)]
    return min(found, key=len) if found and initial.isalpha() and initial.isascii() else None


def _words(label: str) -> list[str]:
    return re.split(r"(?<=[^\W_])[ _-]+(?=[^\W\d_])", fold(label))


def _shortenings(label: str) -> set[str]:
    """List keys, one of which two labels share if they differ by a character or in spacing."""
    text = "".join(_words(label))
    return {text, *(text[:i] + text[i + 1 :] for i in range(len(text)))}


def _is_slip(label: str, meant: str) -> bool:
    """Tell a typo from a neighbouring code, such as `type B`, `level2`, `NNS` or `atypical`."""
    ours, theirs = _words(label), _words(meant)
    if "".join(ours) == "".join(theirs):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    typed, word = differing[0]
    if not (typed + word).isalpha() or f"a{word}" == typed or f"a{typed}" == word:
        return False
    if len(word) > 4:
        return typed[0] == word[0] or len(word) > 6
    is_code = (label.isupper() and meant.isupper()) or set(word) <= set("ivx")
    is_other_word = len(typed) == len(word) and sorted(typed) != sorted(word)
    return len(word) > 2 and typed[0] == word[0] and not is_code and not is_other_word


def ask(sightings: Sequence[Sighting], raw: RawTable) -> DoubtfulValues:
    """List the doubted values, each with one of its cells and the options that settle it."""
    files = {place.name for place in raw.places.values}
    counted = f"{len(sightings):,} values need" if len(sightings) > 1 else "1 value needs"
    lines = [f"{counted} your decision."]
    for seen in sightings[:_MOST_LISTED]:
        (file, line), place = raw.locate(seen.row), raw.places.at(seen.row)
        column = place.column if place else None
        parts = [len(files) > 1 and file, line and f"line {line}", column and quoted([column])]
        cell = ", ".join(part for part in parts if part) or f"row {raw.positions[seen.row]}"
        doubt, scope = seen.doubt, f"{seen.question}:" if seen.question else ""
        where = f"{seen.count:,} labels, as at {cell}" if seen.count > 1 else cell
        lines.append(f"  {quoted([doubt.value])} {doubt.reason} ({where}).")
        lines.append(f"      {doubt.options(scope) or f'Suggested: {doubt.outcome()}'}")
    if len(sightings) > _MOST_LISTED:
        lines.append(f"  … and {len(sightings) - _MOST_LISTED:,} more.")
    remedy = "Add the options that are right. For the first of each, give --accept-suggestions."
    cause = "\n".join([*lines, ""])
    error = DoubtfulValues(cause, remedy, file=files.pop() if len(files) == 1 else None)
    error.values = tuple(dict.fromkeys(seen.doubt.value for seen in sightings))
    return error

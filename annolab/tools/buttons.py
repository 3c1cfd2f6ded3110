"""Finding the radio groups of Amazon's forms, which send each button under a name of its own.

A button and a lone checkbox both arrive as `{NAME: {VALUE: true}}`. Only all the forms together
show which buttons exclude each other.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.text import quoted
from annolab.tools.fields import matches
from annolab.tools.files import Record
from annolab.tools.submissions import Submissions

_Ticks = dict[str, set[int]]  # for each button, the forms on which it is ticked
_ANSWERED = 0.8  # a radio group can be left open, but seldom is; checkboxes often are
# How the names of one group's buttons are alike, and what the question is then called.
_NAMINGS = ((r"(.+)[_.-][^_.-]+", r"\1"), (r".*?(\d+)", rf"{DEFAULT_QUESTION}_\1"))
_JOINED = (
    'The buttons {} are never ticked together, and are read as the one question "{}". '
    "If they are questions of their own, name them with --label-column."
)


def join_buttons(forms: Sequence[Record], work: Submissions) -> None:
    """Change each radio group into one field, and each other lone box into true or false."""
    values = _lone_values(forms)
    ticks: _Ticks = {name: set() for name in values}
    for number, form in enumerate(forms):
        for name in values.keys() & form.keys():
            form[name] = form[name][values[name]] if form[name] else None
            if form[name]:
                ticks[name].add(number)
    free = {name: rows for name, rows in ticks.items() if not matches(name, work.questions.named)}
    taken = {name for form in forms for name in form}
    for question, names in _groups(free, len(forms)):
        if question in taken:
            question = "/".join(names)
        taken.add(question)
        work.remarks[_JOINED.format(quoted(names), question)] = 1
        by_value = len({values[name] for name in names}) == len(names)  # the default is "on"
        for form in forms:
            chosen = [name for name in names if form.pop(name, None)]
            form[question] = [values[name] if by_value else name for name in chosen] or None


def _lone_values(forms: Sequence[Record]) -> dict[str, str]:
    """Find the fields that always hold one and the same box, and give its value."""
    keys: dict[str, set[str | None]] = defaultdict(set)
    for form in forms:
        for name, value in form.items():
            if isinstance(value, dict):
                keys[name].update(k if isinstance(v, bool) else None for k, v in value.items())
            elif value:
                keys[name].add(None)
    return {name: key for name, found in keys.items() if len(found) == 1 and (key := found.pop())}


def _groups(ticks: _Ticks, size: int) -> Iterator[tuple[str, list[str]]]:
    """Yield each question with its buttons: first those named alike, then any that fit."""
    for pattern, template in _NAMINGS:
        alike = defaultdict(list)
        for name in ticks:
            if match := re.fullmatch(pattern, name):
                alike[match.expand(template)].append(name)
        for question, names in alike.items():
            if _is_group(names, ticks, size):
                yield question, names
                ticks = {name: rows for name, rows in ticks.items() if name not in names}
    if _is_group(list(ticks), ticks, size):
        yield DEFAULT_QUESTION, sorted(ticks)
        return
    # Among several groups, only buttons that share out every answered form are surely one.
    answered = set().union(*ticks.values())
    left = sorted(filter(ticks.get, ticks), key=lambda name: (-len(ticks[name]), name))
    while left:
        names, covered = [], set[int]()
        for name in left:
            if covered.isdisjoint(ticks[name]):
                names.append(name)
                covered |= ticks[name]
        if covered == answered and _is_group(names, ticks, size):
            yield "/".join(sorted(names)), sorted(names)
            left = [name for name in left if name not in names]
        else:
            del left[0]


def _is_group(names: list[str], ticks: _Ticks, size: int) -> bool:
    answered = len(set().union(*(ticks[name] for name in names)))
    exclusive = answered == sum(len(ticks[name]) for name in names)
    return len(names) > 1 and exclusive and answered >= _ANSWERED * size

"""Rule 1: refusing numeric ids that start again in a new round, where no text can show it."""

from collections.abc import Callable, Iterable
from math import sqrt

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.joins import combine, distinct
from annolab.core.table import Labels, LabelTable

_FEWEST_OBJECTS = 10  # fewer say too little either way
RoundAnswers = tuple[str, Ints, Ints]  # a round, and each human label's object and answer


def check_restarts(
    table: LabelTable,
    labels: Labels,
    humans: Mask,
    stored: Callable[[str], Iterable[RoundAnswers]] | None = None,
) -> None:
    """Ask if the answers to the same numbers in two rounds are those of unrelated objects.

    `labels` are the table's, with its objects numbered as those of the rounds `stored` are.
    """
    objects = table.objects
    alone = stored is None and len(labels.rounds.values) == 1
    if alone or objects.texts.values or not all(map(str.isdecimal, objects.names)):
        return
    seen: dict[str, dict[str, tuple[Ints, Ints]]] = {}
    last: dict[str, Ints] = {}  # by question: the place in `seen` of each object's latest round
    size = int(labels.objects.max()) + 1

    def note(question: str, round_name: str, owners: Ints, answers: Ints) -> None:
        rounds = seen[question]
        rounds[round_name] = owners, answers
        last[question][owners[owners < size]] = len(rounds) - 1

    for (name, question), part in labels.take(humans & labels.answered()).parts():
        if question not in seen:
            seen[question], last[question] = {}, np.full(size, MISSING)
            for given in stored(question) if stored else ():
                note(question, *given)
        rounds = seen[question]
        # Objects that the round holds already were settled when they were first loaded.
        new = ~np.isin(part.objects, rounds[name][0] if name in rounds else [])
        places = last[question][part.objects[new]]
        if (places != MISSING).any():
            earlier = list(rounds)[int(np.bincount(places[places != MISSING]).argmax())]
            if _unrelated(*rounds[earlier], part.objects[new], part.answers.codes[new]):
                raise InputError(
                    f'The ids of round "{name}" are numbers that round "{earlier}" also has, and '
                    "the answers to the same number do not agree between the two as they do within "
                    "each: they seem to be other objects.",
                    "If ids start again in each round, give --ids-per-round. "
                    "If these are the same objects, labelled again, give --repeat.",
                )
        if name not in rounds:
            note(question, name, part.objects, part.answers.codes)


def _unrelated(old: Ints, old_answers: Ints, new: Ints, new_answers: Ints) -> bool:
    """Say whether kappa between two rounds is far under the geometric mean of those within."""
    shared = np.intersect1d(distinct(old), distinct(new))
    if len(shared) < _FEWEST_OBJECTS:
        return False
    sides = [
        (np.searchsorted(shared, owners[rows]), answers[rows])
        for owners, answers in ((old, old_answers), (new, new_answers))
        for rows in [np.isin(owners, shared)]
    ]
    within = [_kappas(*side, *side, own=1) for side in sides]
    lows = [max(0, k.mean() - _error(k)) for k in within if len(k) >= _FEWEST_OBJECTS]
    between = _kappas(*sides[0], *sides[1], own=0)
    if not lows or not len(between):
        return False
    expected = sqrt(lows[0] * lows[-1])
    return bool(expected > 0 and between.mean() < min(expected / 2, expected - 2 * _error(between)))


def _kappas(owners: Ints, answers: Ints, others: Ints, other_answers: Ints, *, own: int) -> Floats:
    """Give each object's agreement beyond chance between two lists of labels.

    `own` is 1 where the lists are the same, and a label is not to be paired with itself.
    """
    keys = combine([np.append(owners, others), np.append(answers, other_answers)])
    mine, theirs = np.split(np.unique(keys, return_inverse=True)[1], [len(owners)])
    alike = np.bincount(owners, np.bincount(theirs, minlength=mine.max() + 1)[mine] - own)
    pairs = np.bincount(owners) * (np.bincount(others) - own)
    shares = np.bincount(other_answers, minlength=answers.max() + 1) / len(others)
    chance = shares[answers].mean()
    if chance == 1:
        return np.empty(0)
    kappas: Floats = (alike[pairs > 0] / pairs[pairs > 0] - chance) / (1 - chance)
    return kappas


def _error(values: Floats) -> float:
    return float(values.std(ddof=1)) / sqrt(len(values))

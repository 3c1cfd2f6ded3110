"""Refusing to pool columns or files that answer different questions."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from annolab.core.answers import categories_of
from annolab.core.columns import MISSING
from annolab.core.errors import InputError
from annolab.core.known import Known
from annolab.core.table import QuestionInfo
from annolab.core.text import quoted
from annolab.ingest.cleaning.questions import entry_of
from annolab.ingest.grouping import groups
from annolab.ingest.raw import Place, RawTable

_FEWEST_TO_JUDGE = 3  # labels, before a column or a file can be said to have its own scale


def check_one_scale(raw: RawTable, questions: Mapping[str, QuestionInfo], known: Known) -> None:
    """Stop if a question's columns or files fall into groups that share no category."""
    if len(raw.places.values) < 2 or raw.rounds is None:
        return
    is_human = raw.is_human()
    numbers, firsts = groups(
        raw.questions.codes, raw.places.codes, raw.answers.codes, is_human.astype(np.int8)
    )
    firsts_counts = zip(firsts.tolist(), np.bincount(numbers).tolist(), strict=True)
    uses: dict[str, dict[Place, Counter[str]]] = {}
    for row, count in firsts_counts:
        if raw.answers.codes[row] != MISSING and is_human[row]:
            places = uses.setdefault(str(raw.questions.at(row)), {})
            used = places.setdefault(raw.places.values[raw.places.codes[row]], Counter())
            used.update(dict.fromkeys(categories_of(raw.answers.at(row)), int(count)))
    for question, places in uses.items():
        entries = (entry_of(question, name, known) for name in raw.rounds.values)
        if questions[question].categories or any(e and e.categories for e in entries):
            continue
        offered = {*raw.categories.get(question, ()), *known.categories.get(question, ())}
        _check_connected(places, offered)


def _check_connected(places: Mapping[Place, Counter[str]], offered: set[str]) -> None:
    clusters: list[tuple[set[str], list[Place]]] = [(offered, [])]
    for place, used in places.items():
        if used.total() >= _FEWEST_TO_JUDGE:
            joined = [cluster for cluster in clusters if not cluster[0].isdisjoint(used)]
            clusters = [cluster for cluster in clusters if cluster[0].isdisjoint(used)]
            members = [member for _, others in joined for member in others]
            clusters.append((set(used).union(*(names for names, _ in joined)), [*members, place]))
    clusters = [cluster for cluster in clusters if cluster[1]]
    # Two reviewers who each give one answer throughout merely disagree.
    if len(clusters) < 2 or all(len(names) == 1 for names, _ in clusters):
        return
    (one, (here, *_)), (other, (there, *_)) = clusters[:2]
    same_file = here.name == there.name
    first, second = (f'column "{p.column}"' if same_file else p.name for p in (here, there))
    cause = (
        f"These look like different questions, as they share no category: {first} has "
        f"{quoted(sorted(one), 4)}, and {second} has {quoted(sorted(other), 4)}."
    )
    apart = "--wide '{question}_{reviewer}'" if same_file else "--name-pattern '{question}'"
    remedy = (
        f"Read them separately, or name the questions as in {apart}. If they are one question, "
        "join spellings with --map OLD=NEW, or declare --categories."
    )
    raise InputError(cause, remedy, file=here.name if same_file else None)

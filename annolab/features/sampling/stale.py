"""The objects whose labels a later codebook may have overtaken."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from annolab.codebook.changes import Change, mentions, question_changes
from annolab.codebook.lineage import Lineage, follow
from annolab.codebook.links import ids_of
from annolab.core.answers import categories_of
from annolab.core.columns import Column, Ints, recode
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.text import natural_key
from annolab.render.result import NOT_JSON, json_key
from annolab.study.history import QuestionHistory
from annolab.study.lineage import in_scheme, versions_after
from annolab.study.questions import histories

_FATES = {
    "split": "was split",
    "removed": "was removed",
    "definition": "was redefined",
    "unclear": "may have another id now",
}
_CLAUSES = {"clause_added": "new", "clause_changed": "reworded", "clause_removed": "removed"}


@dataclass(frozen=True, slots=True, kw_only=True)
class StaleObject:
    """An object, the last round that labelled it, and what has changed since."""

    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)
    round_name: str = field(metadata=json_key("round"))
    question: str
    reasons: tuple[str, ...]


def stale_objects(study: Study, rounds: Sequence[Round], question: str | None) -> list[StaleObject]:
    """List these rounds' objects that have not been labelled again since a change touched them.

    A changed category touches every object that was given it. A changed clause or a new category
    is about hard cases, so it touches only split objects. Renames and merges touch none.
    """
    found = []
    for history in histories(study, rounds, AnalysisOptions(question=question)):
        asked = history.asked_in(study.rounds())
        for position, round_ in enumerate(asked):
            touched = list(touched_objects(history, round_)) if round_ in rounds else []
            if not touched:
                continue
            history.index_rounds()
            again = history.objects(round_)[history.seen_in(round_, asked[position + 1 :])]
            reasons: dict[int, list[str]] = {}
            for reason, objects in touched:
                for object_id in np.setdiff1d(objects, again).tolist():
                    reasons.setdefault(object_id, []).append(reason)
            names = study.names(np.array(list(reasons), np.int32))
            listed = [
                StaleObject(
                    name=name,
                    object_id=object_id,
                    round_name=round_.name,
                    question=history.question,
                    reasons=tuple(dict.fromkeys(why)),
                )
                for name, (object_id, why) in zip(names, reasons.items(), strict=True)
            ]
            found += sorted(listed, key=lambda one: natural_key(one.name))
    return found


def touched_objects(history: QuestionHistory, round_: Round) -> Iterator[tuple[str, Ints]]:
    """Yield each change since a round's codebook, with the round's objects that it touches."""
    old = history.defined_in(round_)
    versions = versions_after(history.study, old.name, round_.codebook) if old else []
    changes = question_changes(versions) if versions else []
    if not changes:
        return
    lineage = follow(versions)[versions[-1].name]
    labels = history.labels(round_)
    spelt = Column.of(in_scheme(history, labels.answers, round_, round_))
    ticked = [set(categories_of(answer)) for answer in spelt.values]
    rulings = history.rulings([round_])

    def given(category: str) -> Ints:
        # Each lookup ends with an entry for `MISSING`, which is −1.
        has = np.array([category in names for names in ticked] + [False])[spelt.codes]
        has = np.append(has, False)
        ruled = [r.object_id for r in rulings if category in categories_of(r.answer or ())]
        held = labels.objects[has[labels.blind] | has[labels.revised]]
        return distinct(np.append(held, np.array(ruled, np.int32)))

    @cache
    def split() -> Ints:
        answers = recode(labels.blind, spelt.codes)
        objects, answers = labels.objects[answers >= 0], answers[answers >= 0]
        any_one = np.zeros(int(labels.objects.max(initial=0)) + 1, answers.dtype)
        any_one[objects] = answers
        return distinct(objects[any_one[objects] != answers])

    for change in changes:
        if change.kind in _FATES and change.subject:
            yield f"{change.subject} {_FATES[change.kind]}", given(change.subject)
        elif change.kind == "range" and change.before and change.after:
            yield f"scored from {change.before}", distinct(labels.objects)
        elif change.kind == "added":
            yield f"split before {change.subject} was added", split()
        elif change.kind in _CLAUSES:
            clause = f"{_CLAUSES[change.kind]} clause {change.subject}"
            cited = [r.object_id for r in rulings if r.clause == change.subject]
            yield f"ruled under {clause}", np.array(cited, np.int32)
            named = _named(change, lineage, ids_of(versions[-1].question))
            for category in named:
                yield f"{clause} names {category}", np.intersect1d(given(category), split())
            if not named:
                yield f"split before {clause}", split()


def _named(change: Change, lineage: Lineage, ids_now: Sequence[str]) -> list[str]:
    """List the round's categories that a clause named, or names by the ids that they have now."""
    before, after = change.before or "", change.after or ""
    return [
        name
        for name, heirs in lineage.heirs.items()
        if mentions(before, name)
        or any(mentions(after, now) for now in (heirs if name in ids_now else (name, *heirs)))
    ]

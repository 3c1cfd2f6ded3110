"""What a paper says of a study besides its figures: its rounds, its overlap and its splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.features.rounds.compute import RoundRow, rounds
from annolab.stats.diagnostics import split_scores
from annolab.study.onboarding import team_rounds
from annolab.study.questions import histories
from annolab.study.rulings import Causes, discussed, tally
from annolab.study.selection import Selection
from annolab.study.skip_logic import ruled_out


@dataclass(frozen=True, slots=True, kw_only=True)
class Account:
    """The counts are of the rounds that are measured, over all their questions."""

    rounds: tuple[RoundRow, ...]  # all but the onboarding ones, if there are several
    other_rulings: int  # in those of them that are not measured
    objects: int
    shared: int  # objects with two answers to some question
    seen: int  # those of them that were not fresh for one
    split: int  # questions of objects on which the reviewers differ
    settled: int  # those of them that a ruling answers, or shows not to apply
    causes: Causes  # of all the rulings on them


def account(study: Study, selections: Sequence[Selection], options: AnalysisOptions) -> Account:
    """Describe the study around the questions that were measured."""
    objects, shared, seen, rulings, split, settled = [], [], [], [], 0, 0
    for selection in selections:
        ids = selection.labels.object_ids
        objects += [ids, selection.singles.objects]
        shared.append(ids[selection.labels.per_object > 1])
        seen.append(np.setdiff1d(shared[-1], selection.unseen()))
        differing = ids[split_scores(selection.panel) > 0]
        last = {r.object_id: r for r in discussed(selection.history.rulings(selection.rounds))}
        rulings += [last[one] for one in np.intersect1d(differing, list(last)).tolist()]
        answered = np.isin(differing, [one for one, r in last.items() if r.answer is not None])
        settled += int(
            (answered | ruled_out(selection.history, selection.rounds[-1], differing)).sum()
        )
        split += len(differing)
    measured = {round_.name for selection in selections for round_ in selection.rounds}
    others = [round_ for round_ in team_rounds(study) if round_.name not in measured]
    rows: tuple[RoundRow, ...] = ()
    other_rulings = 0
    if others or len(measured) > 1:
        listed = measured | {round_.name for round_ in others}
        whole = replace(options, fresh=False, complete_only=False)
        rows = tuple(row for row in rounds(study, whole).rounds if row.name in listed)
        asked = histories(study, study.rounds(), options)
        other_rulings = sum(len(discussed(history.rulings(others))) for history in asked)
    return Account(
        rounds=rows if len(rows) > 1 else (),
        other_rulings=other_rulings,
        objects=len(distinct(np.concatenate(objects))),
        shared=len(distinct(np.concatenate(shared))),
        seen=len(distinct(np.concatenate(seen))),
        split=split,
        settled=settled,
        causes=tally(rulings),
    )

"""Reviewers: their names, and their feedback."""

from dataclasses import dataclass

import numpy as np

from annolab.analysis.feedback import Feedback, feedback
from annolab.analysis.questions import histories
from annolab.api.base import ProjectBase
from annolab.api.lifecycle import checked_name
from annolab.errors import InputError
from annolab.loop.names import mentions_in
from annolab.model.columns import MISSING
from annolab.model.joins import find_rows
from annolab.model.result import Result
from annolab.model.text import suggest, tidy
from annolab.options.analysis import AnalysisOptions
from annolab.store.study import StoredStudy


@dataclass(frozen=True, kw_only=True)
class ReviewerRenamed(Result):
    """Later ingests read the former name as the present one."""

    former_name: str
    reviewer: str
    merged: bool
    shared: int = 0  # answers that both names gave to one question of one object in one round
    differing: int = 0


class People(ProjectBase):
    """None of these changes a label; a rename or a merge changes only the name that it goes by."""

    def feedback(
        self,
        reviewer: str,
        *,
        round: str | None = None,  # noqa: A002
        question: str | None = None,
        top: int | None = None,
    ) -> Feedback:
        """Set a person's labels beside the rulings that they missed, in one round or in all.

        A ruling counts for its object in later rounds too, so a newcomer can be marked on it.
        """
        with self._study() as study:
            person = find_reviewer(study, reviewer)
            if study.reviewers()[person].is_model:
                raise InputError(f'"{reviewer}" is a model.', "Feedback is for humans.")
            latest = study.catalogue.find_round(round)
            rounds = list(study.rounds()) if round is None else [latest]
            found = histories(study, rounds, AnalysisOptions(question=question))
            asked = [(one, round_) for round_ in rounds for one in found if one.name_in(round_)]
            return feedback(study, person, asked, mentions_in(study, but=person), top)

    def reviewer_rename(self, old: str, new: str) -> ReviewerRenamed:
        """Call a reviewer by a name that nobody else has or had."""
        name = checked_name(new, self.settings.limits.id_bytes)
        with self._changing() as study:
            person = find_reviewer(study, old)
            former = study.reviewers()[person].name
            if (other := study.roster.find(name)) not in (None, person):
                raise InputError(
                    f'"{name}" already names the reviewer "{study.reviewers()[other].name}".',
                    "If they are one person: annolab reviewer merge OLD NEW",
                )
            study.roster.add_aliases([(former, name)])
            return ReviewerRenamed(former_name=former, reviewer=name, merged=False)

    def reviewer_merge(self, old: str, new: str, *, force: bool = False) -> ReviewerRenamed:
        """Give `old`'s labels to `new`, for good. Where they differ, only `force` goes on."""
        with self._changing() as study:
            one, other = find_reviewer(study, old), find_reviewer(study, new)
            former, kept = study.reviewers()[one], study.reviewers()[other]
            if one == other:
                raise InputError(f'"{old}" and "{new}" are one reviewer already.')
            if former.is_model != kept.is_model:
                raise InputError("A model and a human cannot be one reviewer.")
            shared, differing = _overlap(study, one, other)
            if differing and not force:
                raise InputError(
                    f'"{former.name}" and "{kept.name}" gave different answers on {differing:,} '
                    f"of the {shared:,} objects that both labelled, so they may be two people.",
                    "If they are one, give --force: the label ingested first is then the blind "
                    "one. A merge cannot be undone.",
                )
            study.roster.add_aliases([(former.name, kept.name)])
            return ReviewerRenamed(
                former_name=former.name,
                reviewer=kept.name,
                merged=True,
                shared=shared,
                differing=differing,
            )


def find_reviewer(study: StoredStudy, name: str) -> int:
    """Return a reviewer's place in the study, from a present or a former name."""
    person = study.roster.find(tidy(str(name)))
    if person is None:
        known = (one.name for one in study.reviewers())
        raise InputError(f'There is no reviewer "{name}".', suggest(str(name), known))
    return person


def _overlap(study: StoredStudy, one: int, other: int) -> tuple[int, int]:
    shared = differing = 0
    for round_ in study.rounds():
        for question in round_.questions:
            labels = study.labels(round_.name, question)
            answers = np.where(labels.blind == MISSING, labels.revised, labels.blind)
            own = np.flatnonzero(labels.reviewers == one)
            met = find_rows([labels.objects[own]], [labels.objects], labels.reviewers == other)
            shared += int((met != MISSING).sum())
            differing += int(((met != MISSING) & (answers[own] != answers[met])).sum())
    return shared, differing

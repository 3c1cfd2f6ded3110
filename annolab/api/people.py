"""Reviewers: their names, and their feedback."""

from dataclasses import dataclass

from annolab.analysis.feedback import Feedback, feedback
from annolab.analysis.questions import histories
from annolab.api.base import ProjectBase
from annolab.api.lifecycle import checked_name
from annolab.errors import InputError
from annolab.intake.merging import check_merge
from annolab.intake.shifts import Shift, measure, shifts_since
from annolab.loop.names import mentions_in
from annolab.model.result import Result
from annolab.model.text import quoted, suggest, tidy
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
    shifts: tuple[Shift, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ReviewerUnmerged(Result):
    """Each label is again under the name that its file had."""

    reviewer: str
    other: str  # whose name it was read as
    shifts: tuple[Shift, ...]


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
        """Give `old`'s labels to `new`. Where they differ, only `force` goes on."""
        with self._changing() as study:
            one, other = find_reviewer(study, old), find_reviewer(study, new)
            former, kept = study.reviewers()[one].name, study.reviewers()[other].name
            if one == other:
                raise InputError(f'"{old}" and "{new}" are one reviewer already.')
            remedy = (
                "If they are one, give --force: the label ingested first is then the blind one."
            )
            shared, differing = check_merge(study, one, other, remedy, force=force)
            before = measure(study)
            study.roster.add_aliases([(former, kept)])
            return ReviewerRenamed(
                former_name=former,
                reviewer=kept,
                merged=True,
                shared=shared,
                differing=differing,
                shifts=shifts_since(before, study),
            )

    def reviewer_unmerge(self, name: str) -> ReviewerUnmerged:
        """Reverse the merge or the `--alias` by which `name` became another's."""
        with self._changing() as study:
            other = study.reviewers()[find_reviewer(study, name)].name
            before = measure(study)
            if not (former := study.roster.withdraw_aliases(tidy(str(name)))):
                merged = [
                    n for n in study.roster.former_names() if study.roster.present_name(n) == other
                ]
                raise InputError(
                    f'"{other}" was not merged into anybody.',
                    f"Name the one that was merged away: {quoted(merged)}." if merged else "",
                )
            return ReviewerUnmerged(
                reviewer=former, other=other, shifts=shifts_since(before, study)
            )


def find_reviewer(study: StoredStudy, name: str) -> int:
    """Return a reviewer's place in the study, from a present or a former name."""
    person = study.roster.find(tidy(str(name)))
    if person is None:
        known = (one.name for one in study.reviewers())
        raise InputError(f'There is no reviewer "{name}".', suggest(str(name), known))
    return person

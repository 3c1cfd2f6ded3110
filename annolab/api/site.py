"""What the pages ask of a project, beyond its commands."""

from dataclasses import dataclass
from typing import Any

from annolab.analysis.findings import Findings, findings
from annolab.api.analyses import Analyses
from annolab.api.base import ProjectBase
from annolab.api.rulings import Rulings
from annolab.loop.names import mentions_in, other_names
from annolab.model.mentions import Mentions
from annolab.model.study import find_round
from annolab.model.text import natural_key


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueChoices:
    """What a round's queue can be narrowed to."""

    rounds: tuple[str, ...]
    round_name: str
    questions: tuple[str, ...]
    reviewers: tuple[str, ...]


class Site(Analyses, Rulings):
    """It shares a project's settings and connections, and is closed with it."""

    def __init__(self, project: ProjectBase) -> None:
        vars(self).update(vars(project))

    def findings(
        self,
        round_name: str | None = None,
        *,
        top: int | None = None,
        anonymise: bool = False,
        **options: Any,
    ) -> Findings:
        """Gather the results that a report shows, from one snapshot of the store."""
        named, chosen = self._round_and_options(round_name, options)
        with self._study() as study:
            others = other_names(study)
            return findings(study, named, chosen, top=top, anonymise=anonymise, other_names=others)

    def mentions(self) -> Mentions:
        """Return what finds the names of everyone who labelled or ruled."""
        with self._study() as study:
            return mentions_in(study)

    def queue_choices(self, round_name: str | None = None) -> QueueChoices:
        """List the rounds, one round's questions and the reviewers, without reading any label."""
        with self._study() as study:
            chosen = find_round(study.rounds(), round_name)
            humans = (person.name for person in study.reviewers() if not person.is_model)
            return QueueChoices(
                rounds=tuple(one.name for one in study.rounds()),
                round_name=chosen.name,
                questions=tuple(chosen.questions),
                reviewers=tuple(sorted(humans, key=natural_key)),
            )

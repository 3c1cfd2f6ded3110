"""Where a project stands."""

from dataclasses import dataclass

from annolab.analysis.queue import queue
from annolab.analysis.snapshot import Snapshot
from annolab.analysis.status import RoundStatus, round_status
from annolab.api.base import ProjectBase
from annolab.api.people import find_reviewer
from annolab.loop.discussions import WithoutGold
from annolab.model.result import Result
from annolab.options.analysis import AnalysisOptions


@dataclass(frozen=True, kw_only=True)
class Overview(Result):
    """The rounds, and how far the latest has come."""

    store: str
    rounds: tuple[str, ...]
    codebook: str | None  # the newest
    latest: RoundStatus | None
    split: int  # in the latest round; an object counts once for each question
    queued: int  # those of them without a ruling


class Overviews(ProjectBase):
    """What has been done, and what is waiting."""

    def exists(self) -> bool:
        """Say whether there is a store yet."""
        return self._database.exists()

    def overview(self) -> Overview:
        """Say where things stand."""
        with self._study() as stored:
            study = Snapshot(WithoutGold(stored.connection))
            rounds, versions = study.rounds(), study.codebooks()
            found = queue(study, None, AnalysisOptions(), top=1, texts=False) if rounds else None
            queues = found.answered() if found else []
            return Overview(
                store=self._database.name,
                rounds=tuple(one.name for one in rounds),
                codebook=versions[-1].name if versions else None,
                latest=round_status(study, rounds[-1]) if rounds else None,
                split=sum(one.split for one in queues),
                queued=sum(one.queued for one in queues),
            )

    def round_status(
        self,
        round_name: str | None = None,
        *,
        round: str | None = None,  # noqa: A002
        reviewer: str | None = None,
    ) -> RoundStatus:
        """Say who still owes labels; for one `reviewer`, list every object owed."""
        with self._study() as stored:
            study = WithoutGold(stored.connection)
            person = None if reviewer is None else find_reviewer(study, reviewer)
            chosen = study.catalogue.find_round(round_name if round is None else round)
            return round_status(study, chosen, person)

"""The two-reviewer report of a stored round."""

from typing import Any

from annolab.analysis.anonymity import AnonymousStudy
from annolab.analysis.pair import PairReport, pair
from annolab.analysis.snapshot import Snapshot
from annolab.api.base import ProjectBase
from annolab.loop.names import other_names
from annolab.output.writing import FilePath
from annolab.output.written import require_report


class Pair(ProjectBase):
    def pair(
        self,
        round_name: str | None,
        first: str,
        second: str,
        *,
        report: FilePath | None = None,
        anonymise: bool = False,
        **options: Any,
    ) -> PairReport:
        """Compare two reviewers, human or model, on the objects both labelled.

        A round of `None` is the latest. `report` is the path of an HTML file to write too.
        """
        require_report(report, anonymise)
        named, chosen = self._round_and_options(round_name, options)
        with self._measuring() as stored:
            study = Snapshot(stored)
            result = shown = pair(study, named, str(first), str(second), chosen)
            if anonymise:
                anonymous = AnonymousStudy(study, other_names(stored))
                a, b = anonymous.aliases([str(first), str(second)], models=True)
                shown = pair(
                    anonymous, anonymous.round_name(named), a, b, anonymous.options(chosen)
                )
        if report:
            from annolab.report.page import write_pair_report

            write_pair_report(report, shown, self._database.access)
        return result

"""A project's analyses. Each takes its command's options as keywords: see `AnalysisOptions`.

Each imports its analysis when called: loading them all would add a tenth to a command's time.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from annolab.api.base import ProjectBase
from annolab.options.analysis import AnalysisOptions

if TYPE_CHECKING:
    from annolab.analysis.agreement import AgreementReport
    from annolab.analysis.categories import CategoriesReport
    from annolab.analysis.compare import ComparisonReport
    from annolab.analysis.gate import GateReport
    from annolab.analysis.pairs import PairsReport
    from annolab.analysis.queue import QueueReport
    from annolab.analysis.reviewers import ReviewersReport
    from annolab.analysis.rounds import RoundsReport


class Analyses(ProjectBase):
    """A round left out means the latest. Lists are whole unless `top` cuts them."""

    def rounds(self, **options: Any) -> "RoundsReport":
        """List the rounds, each with its size, its kappa and its share of fresh objects."""
        from annolab.analysis.rounds import rounds

        chosen = AnalysisOptions.of(self.settings, options)
        with self._measuring() as study:
            return rounds(study, chosen)

    def agreement(
        self,
        *round_names: str | Sequence[str],
        by: str | None = None,
        explain: bool = False,
        methods: bool = False,
        **options: Any,
    ) -> "AgreementReport":
        """Measure the panel's agreement in a round, or in several pooled."""
        from annolab.analysis.agreement import agreement

        named = [*round_names, options.pop("round", None)]
        listed = [n for one in named for n in (one if isinstance(one, list | tuple) else [one])]
        pooled = [str(name) for name in listed if name is not None]
        chosen = AnalysisOptions.of(self.settings, options)
        with self._measuring() as study:
            return agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)

    def pairs(
        self,
        round_name: str | None = None,
        *,
        below: float | None = None,
        top: int | None = None,
        **options: Any,
    ) -> "PairsReport":
        """List the pairs of reviewers, lowest kappa first, with their flags."""
        from annolab.analysis.pairs import pairs

        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return pairs(study, round_name, chosen, below=below, top=top)

    def queue(
        self,
        round_name: str | None = None,
        *,
        top: int | None = None,
        ruled: bool = False,
        pair: str | Sequence[str] | None = None,
        reviewer: str | None = None,
        between: str | Sequence[str] | None = None,
        texts: bool = True,
        **options: Any,
    ) -> "QueueReport":
        """List the split objects, most split first. `texts=False` saves fetching their texts."""
        from annolab.analysis.queue import QueueFilter, queue

        only = QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
        round_name, chosen = self._round_and_options(round_name, options)
        with self._study() as study:
            return queue(study, round_name, chosen, only=only, top=top, texts=texts)

    def reviewers(
        self, round_name: str | None = None, *, top: int | None = None, **options: Any
    ) -> "ReviewersReport":
        """Describe each reviewer, and flag those who stand apart."""
        from annolab.analysis.reviewers import reviewers

        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return reviewers(study, round_name, chosen, top=top)

    def categories(
        self, round_name: str | None = None, *, top: int | None = None, **options: Any
    ) -> "CategoriesReport":
        """Measure agreement on each category, and rank the boundaries that get confused."""
        from annolab.analysis.categories import categories

        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return categories(study, round_name, chosen, top=top)

    def compare(
        self,
        earlier: str | None = None,
        later: str | None = None,
        *,
        all_reviewers: bool = False,
        **options: Any,
    ) -> "ComparisonReport":
        """Say whether agreement rose on fresh objects, or only on repeated ones."""
        from annolab.analysis.compare import compare

        chosen = AnalysisOptions.of(self.settings, options)
        with self._measuring() as study:
            return compare(study, _text(earlier), _text(later), chosen, all_reviewers=all_reviewers)

    def gate(
        self,
        round_name: str | None = None,
        *,
        min: float | None = None,  # noqa: A002
        model: str | None = None,
        min_recall: Mapping[str, float] | Sequence[str] | None = None,
        all_objects: bool = False,
        **options: Any,
    ) -> "GateReport":
        """Say whether every question's interval, on fresh objects, is at or above `min`.

        With `model`, that is its kappa with the humans, and `min_recall` gives categories a least
        recall. The result is true only for a pass, so it can be asserted.
        """
        from annolab.analysis.gate import gate

        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return gate(
                study,
                round_name,
                chosen,
                minimum=min,
                all_objects=all_objects,
                model=_text(model),
                min_recall=min_recall,
            )


def _text(name: object) -> str | None:
    return None if name is None else str(name)

"""Analyses of pandas frames, with no store.

A frame has the columns `object`, `reviewer` and `label`, or any layout that a file may have.
Keywords are the command's options: those of the analysis, and those for reading.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annolab.analysis.agreement import AgreementReport
from annolab.analysis.agreement import agreement as _agreement
from annolab.analysis.compare import ComparisonReport
from annolab.analysis.compare import compare as _compare
from annolab.analysis.pairs import PairsReport
from annolab.analysis.pairs import pairs as _pairs
from annolab.analysis.queue import QueueFilter, QueueReport
from annolab.analysis.queue import queue as _queue
from annolab.api.sources import split_options
from annolab.errors import UsageError
from annolab.ingest import Parsed, clean, parse_frame
from annolab.ingest.raw import RawTable
from annolab.model.columns import Column
from annolab.model.memory import MemoryStudy
from annolab.options.analysis import AnalysisOptions
from annolab.options.reading import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


def agreement(
    frame: "pd.DataFrame",
    *round_names: str,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
    **options: Any,
) -> AgreementReport:
    """Measure the panel's agreement. Of several rounds, the last counts unless some are named.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"object": [1, 1, 2, 2, 3, 3], "reviewer": ["ann", "bo"] * 3})
    >>> round(agreement(frame.assign(label=list("aabbab"))).kappa.value, 2)
    0.4
    """
    study, round_name, chosen = frame_study(frame, options)
    pooled = [str(name) for name in (*round_names, round_name) if name is not None]
    found = _agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)
    return replace(found, stored=False)


def pairs(
    frame: "pd.DataFrame", *, below: float | None = None, top: int | None = None, **options: Any
) -> PairsReport:
    """List the pairs of reviewers, lowest kappa first, with their flags."""
    return replace(_pairs(*frame_study(frame, options), below=below, top=top), stored=False)


def queue(
    frame: "pd.DataFrame",
    *,
    top: int | None = None,
    ruled: bool = False,
    pair: str | Sequence[str] | None = None,
    reviewer: str | None = None,
    between: str | Sequence[str] | None = None,
    **options: Any,
) -> QueueReport:
    """List the split objects, most split first."""
    only = QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
    return replace(_queue(*frame_study(frame, options), only=only, top=top), stored=False)


def compare(
    earlier: "pd.DataFrame", later: "pd.DataFrame", *, all_reviewers: bool = False, **options: Any
) -> ComparisonReport:
    """Say whether agreement rose on the objects that only `later` has, or only on the others."""
    reading, chosen = split_options(options)
    tables = [_as_round(earlier, "earlier", reading), _as_round(later, "later", reading)]
    study = MemoryStudy(clean(Parsed(RawTable.concat(tables)), reading))
    found = _compare(study, "earlier", "later", chosen, all_reviewers=all_reviewers)
    return replace(found, stored=False)


def frame_study(
    frame: "pd.DataFrame", options: dict[str, Any]
) -> tuple[MemoryStudy, str | None, AnalysisOptions]:
    """Read a frame, and return it with the round and the options that the keywords choose."""
    name = options.pop("round", None)
    reading, chosen = split_options(options)
    study = MemoryStudy(clean(parse_frame(frame, reading), reading))
    return study, None if name is None else str(name), chosen


def _as_round(frame: "pd.DataFrame", name: str, reading: ReadOptions) -> RawTable:
    raw = parse_frame(frame, reading, f"the {name} frame").raw
    if raw.rounds is not None and len(raw.rounds.compact().values) > 1:
        raise UsageError(
            f"The {name} frame holds several rounds.",
            'Give one round in each, as in frame[frame["round"] == "1"].',
        )
    return replace(raw, rounds=Column.constant(name, len(raw)))

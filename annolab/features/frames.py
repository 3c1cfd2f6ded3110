"""Analyses of pandas frames, with no store.

A frame has the columns `object`, `reviewer` and `label`, or any layout that a file may have.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from annolab.core.access import UNRESTRICTED
from annolab.core.columns import Column
from annolab.core.errors import UsageError
from annolab.core.options.analysis import (
    AgreementKeywords,
    AnalysisKeywords,
    AnalysisOptions,
    CompareKeywords,
    PairsKeywords,
)
from annolab.core.options.judge import EPSILON, KAPPA_MARGIN, JudgeOptions, ScoreName
from annolab.core.options.reading import ReadingKeywords, ReadOptions
from annolab.core.options.values import Names
from annolab.core.settings import split_options
from annolab.features.agreement.compute import AgreementReport
from annolab.features.agreement.compute import agreement as _agreement
from annolab.features.agreement.paper import write_paper
from annolab.features.compare import view as _compare_view  # noqa: F401
from annolab.features.compare.compute import ComparisonReport
from annolab.features.compare.compute import compare as _compare
from annolab.features.judge import view as _judge_view  # noqa: F401
from annolab.features.judge.compute import JudgeReport
from annolab.features.judge.compute import judge as _judge
from annolab.features.pairs import view as _pairs_view  # noqa: F401
from annolab.features.pairs.compute import PairsReport
from annolab.features.pairs.compute import pairs as _pairs
from annolab.features.queue import view as _queue_view  # noqa: F401
from annolab.features.queue.compute import QueueFilter, QueueReport
from annolab.features.queue.compute import queue as _queue
from annolab.ingest.cleaning import clean
from annolab.ingest.parsed import Parsed
from annolab.ingest.parsing import parse_frame
from annolab.ingest.raw import RawTable
from annolab.render.files import FilePath
from annolab.study.memory import MemoryStudy

if TYPE_CHECKING:
    import pandas as pd


class FrameKeywords(AnalysisKeywords, ReadingKeywords):
    """The keywords for reading a frame and for analysing its labels."""


class FramePairsKeywords(PairsKeywords, FrameKeywords): ...


class FrameAgreementKeywords(AgreementKeywords, FrameKeywords): ...


class FrameCompareKeywords(CompareKeywords, FrameKeywords): ...


def agreement(
    frame: "pd.DataFrame",
    *rounds: str,
    round: str | None = None,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
    output: FilePath | None = None,
    **options: Unpack[FrameAgreementKeywords],
) -> AgreementReport:
    """Measure the panel's agreement. Of several rounds, the last counts unless some are named.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"object": [1, 1, 2, 2, 3, 3], "reviewer": ["ann", "bo"] * 3})
    >>> round(agreement(frame.assign(label=list("aabbab"))).kappa.value, 2)
    0.4
    """
    study, chosen = _study(frame, options)
    pooled = [str(name) for name in (*rounds, round) if name is not None]
    methods = methods or output is not None
    found = _agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)
    found = replace(found, stored=False)
    return found if output is None else write_paper(found, output, UNRESTRICTED)


def pairs(
    frame: "pd.DataFrame",
    *,
    round: str | None = None,
    below: float | None = None,
    top: int | None = None,
    **options: Unpack[FramePairsKeywords],
) -> PairsReport:
    """List the pairs of reviewers, lowest kappa first, with their flags."""
    study, chosen = _study(frame, options)
    return replace(_pairs(study, round, chosen, below=below, top=top), stored=False)


def queue(
    frame: "pd.DataFrame",
    *,
    round: str | None = None,
    top: int | None = None,
    ruled: bool = False,
    pair: Names | None = None,
    between: Names | None = None,
    against: str | None = None,
    **options: Unpack[FrameKeywords],
) -> QueueReport:
    """List the split objects, most split first. `reviewer` narrows the queue, as in a project."""
    reviewer = options.pop("reviewer", None)
    only = QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
    study, chosen = _study(frame, options)
    return replace(_queue(study, round, chosen, only=only, top=top, against=against), stored=False)


def compare(
    earlier: "pd.DataFrame",
    later: "pd.DataFrame",
    *,
    all_reviewers: bool = False,
    **options: Unpack[FrameCompareKeywords],
) -> ComparisonReport:
    """Say whether agreement rose on the objects that only `later` has, or only on the others."""
    reading, chosen = split_options(options)
    tables = [_as_round(earlier, "earlier", reading), _as_round(later, "later", reading)]
    study = MemoryStudy(clean(Parsed(RawTable.concat(tables)), reading))
    found = _compare(study, "earlier", "later", chosen, all_reviewers=all_reviewers)
    return replace(found, stored=False)


def judge(
    frame: "pd.DataFrame",
    *,
    round: str | None = None,
    epsilon: float = EPSILON,
    kappa_margin: float = KAPPA_MARGIN,
    score: ScoreName = "accuracy",
    against: str | None = None,
    top: int | None = None,
    **options: Unpack[FrameKeywords],
) -> JudgeReport:
    """Say whether the reviewers that `models` names can stand in for the others.

    The frame holds the humans' labels and the models'. The result is true only if every model
    passes on every question, so it can be asserted.
    """
    test = JudgeOptions(epsilon=epsilon, kappa_margin=kappa_margin, score=score, against=against)
    study, chosen = _study(frame, options)
    if not any(reviewer.is_model for reviewer in study.reviewers()):
        raise UsageError("Nothing says which reviewers are models.", 'Give models=["A", "B"].')
    return replace(_judge(study, round, chosen, test, top=top), stored=False)


def _study(
    frame: "pd.DataFrame", options: Mapping[str, Any]
) -> tuple[MemoryStudy, AnalysisOptions]:
    """Read a frame, and return it with the options for analysing it."""
    reading, chosen = split_options(options)
    return MemoryStudy(clean(parse_frame(frame, reading), reading)), chosen


def _as_round(frame: "pd.DataFrame", name: str, reading: ReadOptions) -> RawTable:
    raw = parse_frame(frame, reading, f"the {name} frame").raw
    if raw.rounds is not None and len(raw.rounds.compact().values) > 1:
        raise UsageError(
            f"The {name} frame holds several rounds.",
            'Give one round in each, as in frame[frame["round"] == "1"].',
        )
    return replace(raw, rounds=Column.constant(name, len(raw)))

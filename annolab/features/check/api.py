"""Analysing files as they are, with no store."""

import os
from dataclasses import replace
from typing import Any

import annolab.features.check.view  # noqa: F401  (registers the screen)
from annolab.core.access import UNRESTRICTED
from annolab.core.known import Known
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.recording import IntakeOptions
from annolab.core.settings import READING, split_options
from annolab.features.check.compute import CheckReport
from annolab.features.check.compute import check as check_study
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse_sources
from annolab.ingest.record.duplicate_reviewers import check_table
from annolab.ingest.record.receipt import Receipt, count_text_matches, receipt_of
from annolab.ingest.record.restarted_ids import check_restarts
from annolab.render.files import require_report
from annolab.study.memory import MemoryStudy


def check(
    *sources: Any,
    top: int | None = None,
    report: str | os.PathLike[str] | None = None,
    anonymise: bool = False,
    **options: Any,
) -> CheckReport:
    """Give the agreement, pairs and queue of the last round in some files or a frame.

    The keywords are the command's options; `codebook` is the path of a codebook file, and
    `report` that of an HTML file to write too.
    """
    require_report(report, anonymise)
    study, receipt, chosen = _study_of(sources, options)
    if report:
        from annolab.features.report.api import write_report
        from annolab.features.report.compute import findings

        write_report(
            report,
            lambda: findings(study, None, chosen, anonymise=anonymise, receipt=receipt),
            UNRESTRICTED,
        )
    return replace(check_study(study, chosen, top=top), receipt=receipt)


def _study_of(
    sources: Any, options: dict[str, Any]
) -> tuple[MemoryStudy, Receipt, AnalysisOptions]:
    """Read files into a study, and return it with its receipt and the options for analysing it."""
    path: str | os.PathLike[str] | None = options.pop("codebook", None)
    vouched = IntakeOptions.take({"new_reviewer": options.pop("new_reviewer", None)}).new_reviewer
    repeat = options.pop("repeat", False)
    only_round = options.pop("round", None) or None
    # The command line passes its unset options too, which must not hide what is declared.
    given = {key: value for key, value in options.items() if key not in READING or value}
    reading, chosen = split_options(given, only_round)
    codebook = None
    if path:
        from annolab.codebook.parsing import read_codebook

        codebook = read_codebook(path)[0]
    parsed = parse_sources(sources, reading)
    table = clean(parsed, reading, Known(codebook=codebook))
    check_table(table, vouched)
    if not (repeat or parsed.raw.setup):
        check_restarts(table, table.labels, table.human_rows())
    study = MemoryStudy(table, codebook)
    return (
        study,
        replace(receipt_of(table), matched_by_text=count_text_matches(study, table)),
        chosen,
    )

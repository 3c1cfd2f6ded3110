"""Analysing files as they are, with no store."""

import os
from dataclasses import replace
from typing import Any

from annolab.access import UNRESTRICTED
from annolab.analysis.check import CheckReport
from annolab.analysis.check import check as check_study
from annolab.api.sources import READING, parse_sources, split_options
from annolab.ingest import clean
from annolab.intake.doubles import check_table
from annolab.intake.receipt import Receipt, count_text_matches, receipt_of
from annolab.intake.restarts import check_restarts
from annolab.model.known import Known
from annolab.model.memory import MemoryStudy
from annolab.options.analysis import AnalysisOptions
from annolab.options.intake import IntakeOptions
from annolab.output.written import require_report
from annolab.preload import expect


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
    expect("scipy.special")
    study, receipt, chosen = _study_of(sources, options)
    if report:
        from annolab.analysis.findings import findings
        from annolab.report.page import write_report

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

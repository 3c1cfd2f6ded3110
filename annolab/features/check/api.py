"""Analysing files as they are, with no store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import annolab.features.check.view  # noqa: F401  (registers the screen)
from annolab.core.access import UNRESTRICTED
from annolab.core.codebook import Codebook
from annolab.core.known import Known
from annolab.core.options.analysis import AgreementKeywords
from annolab.core.options.reading import ReadingKeywords, ReadOptions
from annolab.core.options.values import Several, as_list
from annolab.core.settings import READING, split_options
from annolab.features.check.compute import CheckReport
from annolab.features.check.compute import check as check_study
from annolab.features.check.unnamed import UnnamedReport, check_unnamed
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse_sources
from annolab.ingest.record.duplicate_reviewers import check_table
from annolab.ingest.record.receipt import Receipt, contrary_in, count_text_matches, receipt_of
from annolab.ingest.record.restarted_ids import check_restarts
from annolab.render.files import FilePath, require_report
from annolab.study.memory import MemoryStudy

if TYPE_CHECKING:
    import pandas as pd


class CheckKeywords(AgreementKeywords, ReadingKeywords):
    """The keywords for reading labels and for measuring their agreement."""


def check(
    *sources: "FilePath | Iterable[FilePath] | pd.DataFrame",
    round: str | None = None,
    codebook: FilePath | None = None,
    report: FilePath | None = None,
    anonymise: bool = False,
    top: int | None = None,
    new_reviewer: Several | None = None,
    repeat: bool = False,
    **options: Unpack[CheckKeywords],
) -> CheckReport | UnnamedReport:
    """Give the agreement, pairs and queue of the last round in some files or a frame.

    `codebook` is the path of a codebook file, and `report` that of an HTML file to write too.
    """
    require_report(report, anonymise)
    # The command line passes its unset options too, which must not hide what is declared.
    given = {key: value for key, value in options.items() if key not in READING or value}
    reading, chosen = split_options(given, round or None)
    book = None
    if codebook:
        # These load YAML.
        from annolab.codebook.parsing import codebook_from
        from annolab.ingest.codebook_file import read_codebook

        book = codebook_from(read_codebook(codebook).root)
    reading = replace(reading, codebook=book, needs_names=bool(report))
    study, receipt, unnamed = _read(sources, reading, book, as_list(new_reviewer), repeat)
    if unnamed:
        return check_unnamed(study, chosen, receipt)
    if report:
        # The report is a feature of its own, which loads every view and the store.
        from annolab.features.report.api import write_report
        from annolab.features.report.compute import findings

        write_report(
            report,
            lambda: findings(study, None, chosen, anonymise=anonymise, receipt=receipt),
            UNRESTRICTED,
        )
    return replace(check_study(study, chosen, top=top), receipt=receipt)


def _read(
    sources: Sequence[Any],
    reading: ReadOptions,
    codebook: Codebook | None,
    new_reviewers: list[Any],
    repeat: bool,
) -> tuple[MemoryStudy, Receipt, bool]:
    """Read labels into a study, with an ingest's checks; also say whether they are unnamed."""
    parsed = parse_sources(sources, reading)
    table = clean(parsed, reading, Known(codebook=codebook))
    unnamed = table.reading.unnamed
    check_table(table, tuple(table.labels.reviewers.values if unnamed else map(str, new_reviewers)))
    if not (repeat or parsed.raw.setup):
        check_restarts(table, table.labels, table.human_rows())
    table = replace(table, locate=lambda row: (None, None))  # lets go of the rows as they were read
    study = MemoryStudy(table, codebook, parsed.raw.setup)
    matched, contrary = count_text_matches(study, table), contrary_in(study, table)
    return study, replace(receipt_of(table), matched_by_text=matched, contrary=contrary), unnamed

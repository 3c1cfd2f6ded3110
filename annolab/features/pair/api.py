"""The two-reviewer report of a stored round."""

from dataclasses import replace
from typing import Unpack

import annolab.features.pair.view  # noqa: F401  (registers the screen)
from annolab.core.access import Access
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.pair import compute
from annolab.features.pair.compute import PairReport
from annolab.render import words
from annolab.render.files import FilePath, require_report, require_suffix, write_text
from annolab.render.html import SUFFIXES, document, for_readers, illustrated, render
from annolab.study.anonymity import AnonymousStudy
from annolab.study.snapshot import Snapshot
from annolab.workspace import Workspace, other_names


def pair(
    project: Workspace,
    round: str | None,
    first: str,
    second: str,
    *,
    report: FilePath | None = None,
    anonymise: bool = False,
    **options: Unpack[AnalysisKeywords],
) -> PairReport:
    """Compare two reviewers, human or model, on the objects both labelled.

    A round of `None` is the latest. `report` is the path of an HTML file to write too.
    """
    require_report(report, anonymise)
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as stored:
        study = Snapshot(stored)
        result = shown = compute.pair(study, round, str(first), str(second), chosen)
        if anonymise:
            anonymous = AnonymousStudy(study, other_names(stored))
            a, b = anonymous.aliases([str(first), str(second)], models=True)
            shown = compute.pair(
                anonymous, anonymous.round_name(round), a, b, anonymous.options(chosen)
            )
    if report:
        write_pair_report(report, shown, project.database.access)
    return result


def write_pair_report(output: FilePath, result: PairReport, access: Access) -> None:
    """Write the two-reviewer report."""
    require_suffix(output, *SUFFIXES)
    with words.on_page():
        where = words.cut(words.round_name(result.round_name), 60)
        title = f"Agreement of {words.listed(result.reviewers)} in {where}"
    body = render(for_readers(illustrated(replace(result, stored=False))))
    write_text(output, document(title, body, headed=True), access)

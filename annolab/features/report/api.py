"""Writing the report."""

from collections.abc import Callable
from functools import partial
from typing import Unpack

from annolab.core.access import Access
from annolab.core.options.analysis import AgreementKeywords, AnalysisOptions
from annolab.features.monitor.api import restarts
from annolab.features.report.compute import Findings, findings
from annolab.features.report.view import findings_html
from annolab.render.files import FilePath, Written, require_suffix, write_text
from annolab.render.html import SUFFIXES, document
from annolab.study import layout
from annolab.workspace import Workspace, other_names


def report(
    project: Workspace,
    output: FilePath,
    round: str | None = None,
    *,
    top: int | None = None,
    brief: bool = False,
    anonymise: bool = False,
    **options: Unpack[AgreementKeywords],
) -> Written:
    """Write a round's report as one HTML file, with its `top` most split objects.

    A `brief` one is the first page alone.
    """
    gather = partial(round_findings, project, round, top=top, anonymise=anonymise, **options)
    return write_report(output, gather, project.database.access, brief=brief)


def round_findings(
    project: Workspace,
    round: str | None = None,
    *,
    top: int | None = None,
    anonymise: bool = False,
    **options: Unpack[AgreementKeywords],
) -> Findings:
    """Gather the results that a report shows, from one snapshot of the store."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        others, since = other_names(study), restarts(project, study)
        return findings(
            study, round, chosen, top=top, anonymise=anonymise, other_names=others, restarts=since
        )


def write_report(
    output: FilePath, gather: Callable[[], Findings], access: Access, *, brief: bool = False
) -> Written:
    """Check the file's name, then gather a round's overview and write it."""
    require_suffix(output, *SUFFIXES)
    found = gather()
    name = found.agreement.round_name
    title = layout.dotted("Agreement report", name)
    write_text(output, document(title, findings_html(found, brief=brief, folded=True)), access)
    return Written(file=str(output), kind="report", round_name=name, anonymised=found.anonymised)

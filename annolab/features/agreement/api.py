"""`agreement` on a store."""

from dataclasses import replace
from typing import Unpack

from annolab.core.errors import InputError
from annolab.core.options.analysis import AgreementKeywords, AnalysisOptions
from annolab.core.options.values import Several, as_list
from annolab.features.agreement import compute
from annolab.features.agreement.view import paper_blocks
from annolab.render.files import FilePath, write_text
from annolab.render.manuscript import manuscript, require_manuscript
from annolab.workspace import Workspace, keep_sources


def agreement(
    project: Workspace,
    *rounds: Several,
    round: Several | None = None,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
    output: FilePath | None = None,
    **options: Unpack[AgreementKeywords],
) -> compute.AgreementReport:
    """Measure the panel's agreement in a round, or in several pooled.

    `output` is an HTML or LaTeX file for the paragraph and the table of `methods`.
    """
    if output is not None:
        require_manuscript(output)
        methods = True
    pooled = [str(name) for given in (*rounds, round) for name in as_list(given)]
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        report = compute.agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)
        if output is None:
            return report
        keep_sources(study, output)
    if report.methods is None:
        cause = f'No object in "{report.round_name}" has two labels, so there is nothing to report.'
        raise InputError(cause, "Name a round in which reviewers shared objects.")
    write_text(output, manuscript(paper_blocks(report), output), project.database.access)
    return replace(report, file=str(output))

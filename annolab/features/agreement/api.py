"""`agreement` on a store."""

from typing import Unpack

from annolab.core.options.analysis import AgreementKeywords, AnalysisOptions
from annolab.core.options.values import Several, as_list
from annolab.features.agreement import compute
from annolab.features.agreement.paper import write_paper
from annolab.render.files import FilePath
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
    methods = methods or output is not None
    pooled = [str(name) for given in (*rounds, round) for name in as_list(given)]
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        report = compute.agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)
        if output is None:
            return report
        keep_sources(study, output)
    return write_paper(report, output, project.database.access)

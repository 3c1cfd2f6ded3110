"""`agreement` on a store."""

from typing import Unpack

import annolab.features.agreement.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AgreementKeywords, AnalysisOptions
from annolab.core.options.values import Several, as_list
from annolab.features.agreement import compute
from annolab.workspace import Workspace


def agreement(
    project: Workspace,
    *rounds: Several,
    round: Several | None = None,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
    **options: Unpack[AgreementKeywords],
) -> compute.AgreementReport:
    """Measure the panel's agreement in a round, or in several pooled."""
    pooled = [str(name) for given in (*rounds, round) for name in as_list(given)]
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)

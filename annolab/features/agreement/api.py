"""`agreement` on a store."""

from collections.abc import Sequence
from typing import Any

import annolab.features.agreement.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.agreement import compute
from annolab.workspace import Workspace


def agreement(
    project: Workspace,
    *round_names: str | Sequence[str],
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
    **options: Any,
) -> compute.AgreementReport:
    """Measure the panel's agreement in a round, or in several pooled."""
    named = [*round_names, options.pop("round", None)]
    listed = [n for one in named for n in (one if isinstance(one, list | tuple) else [one])]
    pooled = [str(name) for name in listed if name is not None]
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.agreement(study, pooled, chosen, by=by, explain=explain, methods=methods)

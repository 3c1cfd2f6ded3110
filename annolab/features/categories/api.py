"""`categories` on a store."""

from typing import Unpack

import annolab.features.categories.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.categories import compute
from annolab.workspace import Workspace


def categories(
    project: Workspace,
    round: str | None = None,
    *,
    top: int | None = None,
    **options: Unpack[AnalysisKeywords],
) -> compute.CategoriesReport:
    """Measure agreement on each category, and rank the boundaries that get confused."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.categories(study, round, chosen, top=top)

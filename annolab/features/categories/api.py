"""`categories` on a store."""

from typing import Any

import annolab.features.categories.view  # noqa: F401  (registers the screen)
from annolab.features.categories import compute
from annolab.workspace import Workspace


def categories(
    project: Workspace, round_name: str | None = None, *, top: int | None = None, **options: Any
) -> compute.CategoriesReport:
    """Measure agreement on each category, and rank the boundaries that get confused."""
    round_name, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        return compute.categories(study, round_name, chosen, top=top)

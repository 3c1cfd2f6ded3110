"""`pairs` on a store."""

from typing import Any

import annolab.features.pairs.view  # noqa: F401  (registers the screen)
from annolab.features.pairs import compute
from annolab.workspace import Workspace


def pairs(
    project: Workspace,
    round_name: str | None = None,
    *,
    below: float | None = None,
    top: int | None = None,
    **options: Any,
) -> compute.PairsReport:
    """List the pairs of reviewers, lowest kappa first, with their flags."""
    round_name, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        return compute.pairs(study, round_name, chosen, below=below, top=top)

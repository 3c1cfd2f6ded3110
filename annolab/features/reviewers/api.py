"""`reviewers` on a store."""

from typing import Any

import annolab.features.reviewers.view  # noqa: F401  (registers the screen)
from annolab.features.reviewers import compute
from annolab.workspace import Workspace


def reviewers(
    project: Workspace, round_name: str | None = None, *, top: int | None = None, **options: Any
) -> compute.ReviewersReport:
    """Describe each reviewer, and flag those who stand apart."""
    round_name, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        return compute.reviewers(study, round_name, chosen, top=top)

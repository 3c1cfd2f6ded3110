"""`queue` on a store."""

from collections.abc import Sequence
from typing import Any

import annolab.features.queue.view  # noqa: F401  (registers the screen)
from annolab.features.queue import compute
from annolab.workspace import Workspace


def queue(
    project: Workspace,
    round_name: str | None = None,
    *,
    top: int | None = None,
    ruled: bool = False,
    pair: str | Sequence[str] | None = None,
    reviewer: str | None = None,
    between: str | Sequence[str] | None = None,
    texts: bool = True,
    **options: Any,
) -> compute.QueueReport:
    """List the split objects, most split first. `texts=False` saves fetching their texts."""
    only = compute.QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
    round_name, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        return compute.queue(study, round_name, chosen, only=only, top=top, texts=texts)

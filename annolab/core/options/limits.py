"""The sizes past which input is refused."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Each can be set under `[limits]` in `annolab.toml`."""

    labels: int = 50_000_000  # in a round
    categories: int = 5_000  # of a question
    reviewers: int = 100_000
    id_bytes: int = 1_000
    cell_bytes: int = 10_000_000
    json_depth: int = 100
    # An archive is refused only when it passes both.
    archive_ratio: int = 100
    archive_bytes: int = 1_000_000_000

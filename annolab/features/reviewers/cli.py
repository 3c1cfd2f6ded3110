"""The `reviewers` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, how_many, top_options
from annolab.cli.shared import project, round_argument, show, working


@click.command()
@round_argument
@top_options
@common_options
def reviewers(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """Show who stands apart, and each reviewer's habits.

    \b
    Example:
      annolab reviewers week-1
    """
    from annolab.features.reviewers import api

    with working("Measuring the reviewers"):
        result = api.reviewers(project(), round_name, top=how_many(top, everything), **options)
    show(result)

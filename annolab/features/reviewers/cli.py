"""The `reviewers` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, top_options
from annolab.cli.shared import round_argument, run


@click.command()
@round_argument
@top_options()
@common_options
def reviewers(**options: Any) -> None:
    """Show who stands apart, and each reviewer's habits.

    \b
    Example:
      annolab reviewers week-1
    """
    from annolab.features.reviewers import api

    run("Measuring the reviewers", api.reviewers, **options)

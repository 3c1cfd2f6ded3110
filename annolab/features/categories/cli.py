"""The `categories` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, top_options
from annolab.cli.shared import round_argument, run


@click.command()
@round_argument
@top_options()
@common_options
def categories(**options: Any) -> None:
    """Show agreement by category, and which get confused.

    \b
    Example:
      annolab categories week-1
    """
    from annolab.features.categories import api

    run("Measuring the categories", api.categories, **options)

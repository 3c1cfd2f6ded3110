"""The `categories` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, how_many, top_options
from annolab.cli.shared import project, round_argument, show, working


@click.command()
@round_argument
@top_options
@common_options
def categories(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """Show agreement by category, and which get confused.

    \b
    Example:
      annolab categories week-1
    """
    from annolab.features.categories import api

    with working("Measuring the categories"):
        result = api.categories(project(), round_name, top=how_many(top, everything), **options)
    show(result)

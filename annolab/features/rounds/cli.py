"""The `rounds` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options
from annolab.cli.shared import run


@click.command()
@common_options
def rounds(**options: Any) -> None:
    """List the rounds: size, kappa and share of fresh objects.

    \b
    Example:
      annolab rounds
    """
    from annolab.features.rounds import api

    run("Measuring the rounds", api.rounds, **options)

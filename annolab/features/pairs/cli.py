"""The `pairs` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, target_option, top_options
from annolab.cli.shared import round_argument, run


@click.command()
@round_argument
@click.option("--below", type=float, metavar="K", help="Only pairs whose kappa is under K.")
@target_option
@top_options()
@common_options
def pairs(**options: Any) -> None:
    """List the pairs of reviewers, lowest kappa first.

    Flags: "outlier" disagrees more than colleagues do on the same objects; "below target" is
    clearly under the team's target; "lowest" is a place to look, and may be chance.

    \b
    Example:
      annolab pairs week-1 --below 0.5
    """
    from annolab.features.pairs import api

    run("Measuring the pairs", api.pairs, **options)

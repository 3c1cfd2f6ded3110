"""The `pairs` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, how_many, target_option, top_options
from annolab.cli.shared import project, round_argument, show, working


@click.command()
@round_argument
@click.option("--below", type=float, metavar="K", help="Only pairs whose kappa is under K.")
@target_option
@top_options
@common_options
def pairs(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """List the pairs of reviewers, lowest kappa first.

    Flags: "outlier" disagrees more than colleagues do on the same objects; "below target" is
    clearly under the team's target; "lowest" is a place to look, and may be chance.

    \b
    Example:
      annolab pairs week-1 --below 0.5
    """
    from annolab.features.pairs import api

    with working("Measuring the pairs"):
        result = api.pairs(project(), round_name, top=how_many(top, everything), **options)
    show(result)

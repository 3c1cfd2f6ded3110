"""The commands that work from figures: the calculator and the plan."""

from typing import Any

import click

from annolab.cli.analysis_options import level_option, scale_options, selection_options
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    round_argument,
    run,
    show,
    unused_db_option,
)


@click.command()
@click.option(
    "--observed", type=float, required=True, metavar="P", help="The share of pairs that agree."
)
@click.option("--rates", required=True, metavar="A,B,C", help="Each reviewer's share of yes.")
@unused_db_option
@json_option
@csv_option
def calc(observed: float, rates: str) -> None:
    """Compute Conger's and Fleiss' kappa from summary figures.

    For a yes/no question; it needs no labels and no store.

    \b
    Example:
      annolab calc --observed 0.78 --rates 0.25,0.55,0.40
    """
    from annolab.features.planning import api

    show(api.calc(observed, rates))


@click.command()
@round_argument
@click.option(
    "--width",
    type=float,
    default=0.2,
    show_default=True,
    metavar="W",
    help="How wide the whole interval may be.",
)
@click.option("--panel", type=int, metavar="R", help="Reviewers on each object.")
@click.option("--kappa", type=float, metavar="K", help="The kappa you expect.")
@click.option("--shares", metavar="P,Q", help="Each category's expected share of the labels.")
@selection_options
@scale_options
@level_option
@db_option
@json_option
@csv_option
def plan(**options: Any) -> None:
    """Say how many objects a round needs, by size of team.

    With --kappa or --shares it plans from those assumptions, which default to 0.7 and 0.5,0.5
    with three reviewers. Otherwise ROUND, by default the latest, is the pilot.

    \b
    Examples:
      annolab plan --kappa 0.7 --panel 3 --shares 0.8,0.2 --width 0.2
      annolab plan week-1 --width 0.15
    """
    from annolab.features.planning import api

    run("Planning", api.project_plan, **options)

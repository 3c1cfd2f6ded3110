"""The gate, for a pipeline to act on."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options
from annolab.cli.completion import REVIEWERS
from annolab.cli.shared import round_argument, run


@click.command()
@round_argument
@click.option("--min", type=float, metavar="K", help="The kappa to clear.")
@click.option(
    "--model",
    metavar="NAME",
    shell_complete=REVIEWERS,
    help="Test this model's kappa with the humans, not theirs with each other.",
)
@click.option(
    "--min-recall",
    metavar="CATEGORY=R",
    multiple=True,
    help="The share of a category that the model must find. May be repeated.",
)
@click.option("--all-objects", is_flag=True, help="Count repeated objects too.")
@click.option(
    "--reviewer",
    metavar="NAME",
    shell_complete=REVIEWERS,
    help="Test this person, on gold and ruled objects.",
)
@click.option("--accuracy", type=float, metavar="A", help="The share that they must get right.")
@click.option("--within", type=float, metavar="D", help="How far their scores may be off.")
@common_options
def gate(**options: Any) -> None:
    """Pass or fail a round, a model or a newcomer against a minimum.

    On the round's fresh objects, exits with 0 if every question's interval is at or above K,
    3 if one is below, and 4 if that is undecided.

    \b
    Examples:
      annolab gate week-3 --min 0.6
      annolab gate week-3 --model large --min 0.6 --min-recall absent=0.8
      annolab gate --reviewer dana --accuracy 0.8
    """
    from annolab.features.gate import api

    result = run("Measuring agreement", api.gate, **options)
    click.get_current_context().exit(result.exit_code)

"""The test of models against the humans."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, top_options
from annolab.cli.completion import REVIEWERS
from annolab.cli.shared import round_argument, run
from annolab.core.options.judge import EPSILON, KAPPA_MARGIN, SCORES

_DEPARTURES_ON_SCREEN = 5


@click.command()
@round_argument
@click.option(
    "--epsilon",
    type=float,
    default=EPSILON,
    show_default=True,
    help="The share of objects by which a human's wins may exceed the model's.",
)
@click.option(
    "--kappa-margin",
    type=float,
    metavar="D",
    default=KAPPA_MARGIN,
    show_default=True,
    help="How far the model's kappa, or its recall of a category, may be under the humans' own.",
)
@click.option(
    "--score",
    type=click.Choice(SCORES),
    default=SCORES[0],
    show_default=True,
    help="accuracy counts matches with the other humans; rmse, how far off a rating is.",
)
@click.option(
    "--against",
    metavar="MODEL",
    shell_complete=REVIEWERS,
    help="The model to compare the others with.  [default: the first loaded]",
)
@top_options(_DEPARTURES_ON_SCREEN)
@common_options
def judge(**options: Any) -> None:
    """Say whether a model can stand in for the humans.

    A model passes if it agrees with the humans about as well as they do with each other. With
    one human there is no verdict, and still kappa, recall and precision. Load a model's labels
    into the humans' round, with --models. --top and --all are for the objects on which a model
    differs from humans who all agree.

    \b
    Examples:
      annolab judge week-3
      annolab judge week-3 --score rmse --epsilon 0.1
      annolab judge week-3 --against small
    """
    from annolab.features.judge import api

    run("Testing the models", api.judge, **options)

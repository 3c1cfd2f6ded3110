"""The export of one answer for each object."""

from typing import Any

import click

from annolab.cli.analysis_options import (
    selection_options,
)
from annolab.cli.shared import (
    db_option,
    json_option,
    output_option,
    project,
    round_argument,
    show,
    working,
)
from annolab.options.judge import MAX_ITERATIONS, METHODS


@click.command()
@round_argument
@output_option("FILE.csv", "The file to write.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="Count every vote alike, or weigh reviewers by their estimated mistakes.",
)
@click.option(
    "--iterations",
    type=int,
    metavar="N",
    default=MAX_ITERATIONS,
    show_default=True,
    help="The most that Dawid–Skene may take to converge.",
)
@selection_options
@db_option
@json_option
def consensus(round_name: str | None, output: str, **options: Any) -> None:
    """Write one answer for each object as CSV.

    The answer is the object's ruling, from this round or an earlier one, else the majority's. A
    tie has no label, except on an ordinal question where somebody gave the median. Every row says
    where it came from. ROUND defaults to the latest.

    \b
    Examples:
      annolab export consensus -o consensus.csv
      annolab export consensus week-2 -o week-2.csv --method dawid-skene
    """
    with working("Settling the objects"):
        result = project().export_consensus(output, round_name, **options)
    show(result)

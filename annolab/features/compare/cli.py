"""The `compare` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options
from annolab.cli.completion import ROUNDS
from annolab.cli.shared import run


@click.command()
@click.argument("earlier", required=False, shell_complete=ROUNDS)
@click.argument("later", required=False, shell_complete=ROUNDS)
@click.option("--all-reviewers", is_flag=True, help="Count everyone, not only who is in both.")
@click.option(
    "--margin", type=float, metavar="D", help="A smaller change counts as none.  [default: 0.15]"
)
@common_options
def compare(**options: Any) -> None:
    """Say whether agreement rose on fresh objects.

    LATER defaults to the latest round, and EARLIER to the last one before it with ten fresh
    objects.

    \b
    Example:
      annolab compare week-1 week-2
    """
    from annolab.features.compare import api

    run("Comparing the rounds", api.compare, **options)

"""The `agreement` command."""

from typing import Any

import click

from annolab.cli.analysis_options import coefficients_option, common_options, target_option
from annolab.cli.completion import ROUNDS
from annolab.cli.shared import output_option, run


@click.command()
@click.argument("rounds", metavar="[ROUND]...", nargs=-1, shell_complete=ROUNDS)
@click.option("--round", metavar="NAME", shell_complete=ROUNDS, help="The same as ROUND.")
@click.option("--explain", is_flag=True, help="Show the arithmetic, step by step.")
@click.option("--by", metavar="FIELD", help="Split by a field of the objects, or by group.")
@click.option("--methods", is_flag=True, help="Write a paragraph and a table for a paper.")
@output_option(
    "FILE", "Write those to FILE.html, for a word processor, or FILE.tex.", required=False
)
@coefficients_option
@target_option
@common_options
def agreement(rounds: tuple[str, ...], **options: Any) -> None:
    """Measure how well the team agrees.

    ROUND defaults to the latest. Several rounds are pooled, and an object counts in the first
    that has it.

    \b
    Examples:
      annolab agreement week-1 --explain
      annolab agreement week-1 week-2 --weights linear --methods
      annolab agreement --methods -o methods.tex
    """
    from annolab.features.agreement import api

    run("Measuring agreement", api.agreement, *rounds, **options)

"""The `report` command."""

from typing import Any

import click

from annolab.cli.analysis_options import (
    analysis_options,
    anonymise_option,
    coefficients_option,
    target_option,
)
from annolab.cli.shared import db_option, json_option, output_option, round_argument, run


@click.command()
@round_argument
@output_option("FILE.html", "The file to write.")
@click.option("--brief", is_flag=True, help="Write the first page alone.")
@anonymise_option
@click.option("--top", type=int, metavar="N", help="Split objects to list.  [default: 10]")
@coefficients_option
@target_option
@analysis_options
@db_option
@json_option
def report(**options: Any) -> None:
    """Write a report to send round: one HTML file.

    It works offline and prints to PDF. ROUND defaults to the latest.

    \b
    Examples:
      annolab report -o report.html
      annolab report week-2 -o week-2.html --brief --anonymise
    """
    from annolab.features.report import api

    run("Writing the report", api.report, **options)

"""The `queue` command."""

from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from annolab.cli.analysis_options import common_options, queue_options, top_options
from annolab.cli.shared import output_option, project, round_argument, shared_value, show, working


@click.command()
@round_argument
@top_options()
@queue_options
@click.option("--against", metavar="MODEL", help="List unchecked labels that this model disputes.")
@output_option("FILE.xlsx", "Write a sheet for a meeting, which ingest takes back.", required=False)
@click.option("--hide-names", "--anonymise", is_flag=True, help="Name nobody in the sheet.")
@common_options
def queue(**options: Any) -> None:
    """List the objects to discuss, most split first.

    ROUND defaults to the latest. Objects with a ruling are left out.

    \b
    Examples:
      annolab queue week-1 --between implied,absent --top 10
      annolab queue week-1 -o splits.xlsx
    """
    from annolab.features.queue import api

    unasked = click.get_current_context().get_parameter_source("top") is ParameterSource.DEFAULT
    screenful = unasked and not shared_value("all")
    if screenful and options["output"]:
        options["top"] = None  # only a screen's list is cut unasked
    with working("Ranking the objects"):
        report = api.queue(project(), texts=not shared_value("json"), **options)
    show(replace(report, top=None) if screenful else report)

"""The command that loads labels from a running labelling tool."""

from typing import Any

import click

from annolab.cli.loading import all_or_nothing, intake_options
from annolab.cli.reading import ReadingCommand, reading_options
from annolab.cli.shared import db_option, json_option, project, show, working

_ONLY_FOR_FILES = {
    *("question_column", "start_column", "end_column", "ruling_column", "gold_column"),
    *("wide", "multi", "one_hot", "sheet", "name_pattern", "format", "encoding"),
}


@click.group()
@db_option
def pull() -> None:
    """Load labels from a labelling tool's server.

    \b
    Example:
      annolab pull label-studio --url http://localhost:8080 --project 3 --round week-1
    """


@pull.command("label-studio", cls=ReadingCommand)
@click.option("--url", required=True, help="The address at which you open Label Studio.")
@click.option("--project", "number", type=int, required=True, help="The N in /projects/N.")
@click.option("--timeout", default=60.0, metavar="SECONDS", help="For each request.  [default: 60]")
@click.option("--allow-http", is_flag=True, help="Send the token unencrypted to another machine.")
@intake_options
@reading_options
@db_option
@json_option
def label_studio(url: str, number: int, **options: Any) -> None:
    """Load a Label Studio project into a round.

    The token, personal or legacy, is read from LABEL_STUDIO_API_KEY and never stored. Options
    that name a column take a field of the tasks' data, such as data.item_id.

    \b
    Example:
      annolab pull label-studio --url http://localhost:8080 --project 3 --round week-1
    """
    with all_or_nothing(), working("Reading the project"):
        receipt = project().pull_label_studio(url, number, **options)
    show(receipt)


label_studio.params = [p for p in label_studio.params if p.name not in _ONLY_FOR_FILES]

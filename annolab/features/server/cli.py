"""The commands that keep in step with a labelling tool's server."""

from typing import Any

import click

from annolab.cli.reading_options import ReadingCommand, reading_options
from annolab.cli.shared import db_option, json_option, project, round_argument, run, show
from annolab.features.loading.cli import intake_options, server_options, without_file_options
from annolab.render.literal import literal


@click.group()
@db_option
def push() -> None:
    """Send a round and rulings to a labelling tool.

    \b
    Example:
      annolab push label-studio
    """


@push.command("label-studio")
@round_argument
@server_options(required=False)
@click.option("--create", metavar="TITLE", help="Make the project from the codebook, if need be.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@db_option
@json_option
def label_studio(**options: Any) -> None:
    """Send a round, the codebook and the rulings to Label Studio.

    ROUND is one that annolab next drew; by default the latest. Only what the project lacks is
    sent, so it is safe to run again. The token is read from LABEL_STUDIO_API_KEY.

    \b
    Examples:
      annolab push label-studio --url http://localhost:8080 --create Reviews
      annolab push label-studio week-2 --dry-run
    """
    from annolab.features.server import push as api

    def announce(plan: api.Pushed) -> None:
        if plan.changes:
            click.echo(literal(f"About to {api.described(plan)}."), err=True)

    show(api.push(project(), "label-studio", announce, **options))


@without_file_options
@click.command(cls=ReadingCommand)
@server_options(required=False)
@click.option("--full", is_flag=True, help="Read every task, changed or not.")
@intake_options
@reading_options
@db_option
@json_option
def sync(**options: Any) -> None:
    """Load what has changed in a labelling tool.

    The address and the project are under [server] in annolab.toml, and the token is in
    LABEL_STUDIO_API_KEY. Tasks that were pushed go to their own rounds, and others to --round.

    \b
    Examples:
      annolab sync
      annolab sync --url http://localhost:8080 --project 3 --round production
    """
    from annolab.features.server import sync as api

    run("Reading the project", api.sync, **options)

"""The `monitor` command."""

from typing import Any

import click

from annolab.cli.analysis_options import (
    categories_option,
    interval_options,
    iou_option,
    panel_options,
    top_options,
    type_option,
    weights_option,
)
from annolab.cli.completion import REVIEWERS, ROUNDS
from annolab.cli.shared import csv_option, db_option, json_option, run


@click.command()
@click.argument("rounds", metavar="[ROUND]...", nargs=-1, shell_complete=ROUNDS)
@click.option(
    "--every",
    type=click.Choice(["day", "week", "month"]),
    default="week",
    help="The trend's periods. Alarms always go by weeks.  [default: week]",
)
@click.option(
    "--since",
    metavar="REVIEWER=DATE",
    multiple=True,
    help="Judge them only from this day, as after retraining. A date alone is for all.",
)
@click.option(
    "--recheck",
    metavar="REVIEWER",
    shell_complete=REVIEWERS,
    help="List their labels since the alarm, the most doubtful first.",
)
@top_options()
@panel_options
@iou_option
@type_option
@weights_option
@categories_option
@interval_options
@db_option
@json_option
@csv_option
def monitor(rounds: tuple[str, ...], **options: Any) -> None:
    """Show agreement week by week, and who got worse.

    It reads the last 52 weeks of all rounds, or of those named, and exits with 3 on an alarm,
    or with 4 if no recent label can be compared with anything.

    \b
    Examples:
      annolab monitor
      annolab monitor --recheck ana --csv
      annolab monitor --since ana=2026-08-03
    """
    from annolab.features.monitor import api

    result = run("Looking for drift", api.monitor, *rounds, **options)
    click.get_current_context().exit(result.exit_code)

"""The two-reviewer report."""

from typing import Any

import click

from annolab.cli.analysis_options import analysis_options, announce, report_options
from annolab.cli.completion import stored
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    project,
    round_option,
    show,
    with_round,
    working,
)


@click.command()
@click.argument(
    "names", metavar="[ROUND] A B", nargs=-1, shell_complete=stored("rounds", "reviewers")
)
@round_option
@report_options
@analysis_options
@db_option
@json_option
@csv_option
def pair(names: tuple[str, ...], **options: Any) -> None:
    """Show where two reviewers differ.

    It gives their confusion matrix and Cohen's kappa, on the objects that both labelled.
    Either may be a model. ROUND defaults to the latest.

    \b
    Example:
      annolab pair week-1 ana ben
    """
    from annolab.features.pair import api

    names = with_round(names)
    if len(names) not in (2, 3):
        raise click.UsageError("Name a round and two reviewers, as in: annolab pair week-1 ana ben")
    round_name, (a, b) = names[0] if len(names) == 3 else None, names[-2:]
    with working("Comparing the two"):
        result = api.pair(project(), round_name, a, b, **options)
    show(result)
    announce(options["report"])

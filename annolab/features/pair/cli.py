"""The two-reviewer report."""

from typing import Any

import click

from annolab.cli.analysis_options import announce, common_options, report_options
from annolab.cli.completion import stored
from annolab.cli.shared import round_option, run, with_round


@click.command()
@click.argument(
    "names", metavar="[ROUND] A B", nargs=-1, shell_complete=stored("rounds", "reviewers")
)
@round_option
@report_options
@common_options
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
    round_name = names[0] if len(names) == 3 else None
    run("Comparing the two", api.pair, round_name, *names[-2:], **options)
    announce(options["report"])

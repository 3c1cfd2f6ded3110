"""The commands that follow one object or one person through the rounds."""

from typing import Any

import click

from annolab.cli.analysis_options import how_many, question_option, top_options
from annolab.cli.completion import REVIEWERS, ROUNDS
from annolab.cli.shared import csv_option, db_option, json_option, project, show, working


@click.command()
@click.argument("object_id", metavar="OBJECT")
@question_option
@db_option
@json_option
@csv_option
def history(object_id: str, question: str | None) -> None:
    """Show every label and ruling on an object.

    \b
    Example:
      annolab history essay-17
    """
    show(project().history(object_id, question=question))


@click.command()
@click.argument("reviewer", shell_complete=REVIEWERS)
@click.option(
    "--round", metavar="NAME", shell_complete=ROUNDS, help="Only this round.  [default: all]"
)
@question_option
@top_options
@db_option
@json_option
@csv_option
def feedback(reviewer: str, top: int | None, everything: bool, **options: Any) -> None:
    """Show one person the rulings that they missed.

    It names nobody else, so it can be sent to them as it is.

    \b
    Example:
      annolab feedback ana --round week-2
    """
    with working("Marking the labels"):
        result = project().feedback(reviewer, top=how_many(top, everything), **options)
    show(result)

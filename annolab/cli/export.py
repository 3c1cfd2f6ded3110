"""The commands that write data out."""

from typing import Any

import click

from annolab.cli.analysis_options import question_option
from annolab.cli.completion import ROUNDS
from annolab.cli.consensus import consensus
from annolab.cli.pages import workbook
from annolab.cli.shared import (
    F,
    db_option,
    json_option,
    output_option,
    project,
    show,
    stack,
    working,
)


def _table_options(command: F) -> F:
    text = "The same as ROUND; repeat it for several.  [default: all rounds]"
    rounds = click.option(
        "--round", metavar="NAME", multiple=True, shell_complete=ROUNDS, help=text
    )
    named = click.argument("named", metavar="[ROUND]...", nargs=-1, shell_complete=ROUNDS)
    output = output_option("FILE.csv", "The file to write.")
    return stack(named, output, rounds, question_option, db_option, json_option)(command)


@click.group()
@db_option
def export() -> None:
    """Write labels, rulings and more to a file.

    \b
    Example:
      annolab export labels -o labels.csv
    """


@export.command()
@_table_options
def labels(named: tuple[str, ...], output: str, **options: Any) -> None:
    """Write every label, with where it came from, as CSV.

    Ingesting the file into an empty store gives the same figures.

    \b
    Example:
      annolab export labels -o labels.csv
    """
    options["round"] += named
    with working("Writing the labels"):
        result = project().export_labels(output, **options)
    show(result)


@export.command()
@click.option("--replaced", is_flag=True, help="Include rulings that later ones replaced.")
@_table_options
def rulings(named: tuple[str, ...], output: str, **options: Any) -> None:
    """Write the rulings and gold answers as CSV.

    \b
    Example:
      annolab export rulings --round week-1 -o rulings.csv
    """
    options["round"] += named
    with working("Writing the rulings"):
        result = project().export_rulings(output, **options)
    show(result)


export.add_command(workbook)
export.add_command(consensus)

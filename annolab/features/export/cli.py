"""The commands that write data out."""

from typing import Any

import click

from annolab.cli.analysis_options import question_option, scale_options, selection_options
from annolab.cli.completion import ROUNDS
from annolab.cli.shared import F, db_option, json_option, output_option, round_argument, run, stack
from annolab.core.options.judge import MAX_ITERATIONS, METHODS


@click.group()
@db_option
def export() -> None:
    """Write labels, rulings and more to a file.

    \b
    Example:
      annolab export labels -o labels.csv
    """


@export.command()
@output_option("FILE", "The file to write: .csv, .xlsx, .jsonl, .parquet, or .json for COCO.")
@question_option
@db_option
@json_option
def dataset(**options: Any) -> None:
    """Write the final data set: a row for each object.

    It covers all rounds, with a column for each question. An answer is the object's ruling, else
    its gold answer, else the consensus of its latest round, in the newest codebook's categories.

    \b
    Examples:
      annolab export dataset -o dataset.xlsx
      annolab export dataset -o coco.json
    """
    from annolab.features.export.dataset import api

    run("Settling the objects", api.export_dataset, **options)


@export.command()
@round_argument
@output_option("FILE.csv", "The file to write.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="Count every vote alike, or weigh reviewers by their estimated mistakes.",
)
@click.option(
    "--iterations",
    type=int,
    metavar="N",
    default=MAX_ITERATIONS,
    show_default=True,
    help="The most steps that dawid-skene may take.",
)
@selection_options
@db_option
@json_option
def consensus(**options: Any) -> None:
    """Write one answer for each object as CSV, or regions as COCO.

    The answer is the object's ruling, from this round or an earlier one, else the majority's. A
    tie has no label, except on an ordinal question where somebody gave the median. Every row says
    where it came from. ROUND defaults to the latest.

    \b
    Examples:
      annolab export consensus -o consensus.csv
      annolab export consensus week-2 -o week-2.csv --method dawid-skene
      annolab export consensus -o boxes.json
    """
    from annolab.features.export.consensus import api

    run("Settling the objects", api.export_consensus, **options)


def _table_options(command: F) -> F:
    text = "The same as ROUND; repeat it for several.  [default: all rounds]"
    rounds = click.option(
        "--round", metavar="NAME", multiple=True, shell_complete=ROUNDS, help=text
    )
    named = click.argument("named", metavar="[ROUND]...", nargs=-1, shell_complete=ROUNDS)
    output = output_option("FILE.csv", "The file to write.")
    return stack(named, output, rounds, question_option, db_option, json_option)(command)


@export.command()
@_table_options
def labels(named: tuple[str, ...], round: tuple[str, ...], **options: Any) -> None:
    """Write every label, with where it came from, as CSV.

    Ingesting the file into an empty store gives the same figures.

    \b
    Example:
      annolab export labels -o labels.csv
    """
    from annolab.features.export import api

    run("Writing the labels", api.export_labels, round=round + named, **options)


@export.command()
@click.option("--replaced", is_flag=True, help="Include rulings that later ones replaced.")
@_table_options
def rulings(named: tuple[str, ...], round: tuple[str, ...], **options: Any) -> None:
    """Write the rulings and gold answers as CSV.

    \b
    Example:
      annolab export rulings --round week-1 -o rulings.csv
    """
    from annolab.features.export import api

    run("Writing the rulings", api.export_rulings, round=round + named, **options)


@export.command()
@round_argument
@output_option("FILE.xlsx", "The file to write.")
@selection_options
@scale_options
@db_option
@json_option
def workbook(**options: Any) -> None:
    """Write a workbook whose formulas lead to the kappa.

    ROUND defaults to the latest.

    \b
    Example:
      annolab export workbook week-1 -o audit.xlsx
    """
    from annolab.features.export.workbook import api

    run("Writing the workbook", api.export_workbook, **options)

"""The commands that keep codebook versions."""

from typing import Any

import click

from annolab.cli.completion import FILE, ROUNDS
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    output_option,
    project,
    round_argument,
    show,
)


@click.group()
@db_option
def codebook() -> None:
    """Keep versions of the team's codebook.

    \b
    Example:
      annolab codebook add codebook.yaml
    """


@codebook.command()
@click.argument("file", type=FILE)
@click.option(
    "--round",
    metavar="NAME",
    multiple=True,
    shell_complete=ROUNDS,
    help="Attach it to this round.",
)
@db_option
@json_option
def add(file: str, round: tuple[str, ...]) -> None:
    """Store a file as the version that new rounds take.

    It is YAML, or a CSV or workbook with the columns question, category, definition, example and
    only if.

    \b
    Examples:
      annolab codebook add codebook.xlsx
      annolab codebook add codebook.yaml --round week-1
    """
    from annolab.features.codebooks.versions import codebook_add

    show(codebook_add(project(), file, round=round))


@codebook.command()
@click.argument("version")
@db_option
@json_option
def withdraw(version: str) -> None:
    """Take back a version that was added by mistake.

    A round that has it takes the last earlier version that allows its labels, or none.

    \b
    Example:
      annolab codebook withdraw v2
    """
    from annolab.features.codebooks.versions import codebook_withdraw

    show(codebook_withdraw(project(), version))


@codebook.command("show")
@click.argument("version", required=False)
@click.option("--source", is_flag=True, help="Print it as YAML, as it was added.")
@output_option(
    "FILE", "Write .xlsx, .csv or .yaml to edit, or .html for reviewers.", required=False
)
@db_option
@json_option
def show_version(version: str | None, source: bool, output: str | None) -> None:
    """Show a version; by default the newest.

    \b
    Examples:
      annolab codebook show v2
      annolab codebook show -o codebook.html
    """
    from annolab.features.codebooks.versions import codebook_show

    result = codebook_show(project(), version, output=output)
    if source:
        click.echo(result.source, nl=False)
    else:
        show(result)


@codebook.command()
@db_option
@json_option
@csv_option
def log() -> None:
    """List the versions, their rounds and what changed.

    \b
    Example:
      annolab codebook log
    """
    from annolab.features.codebooks.revisions import codebook_log

    show(codebook_log(project()))


@codebook.command()
@click.argument("earlier", type=FILE, metavar="[A]", required=False)
@click.argument("later", type=FILE, metavar="[B]", required=False)
@db_option
@json_option
@csv_option
def diff(earlier: str | None, later: str | None) -> None:
    """Show what changed between two versions.

    They default to the last two. B may be a file that has not been added yet.

    \b
    Examples:
      annolab codebook diff v1 v2
      annolab codebook diff codebook-v3.yaml
    """
    from annolab.features.codebooks.revisions import codebook_diff

    show(codebook_diff(project(), earlier, later))


@codebook.command()
@round_argument
@output_option("FILE", "A .yaml, .xlsx or .csv file.  [default: codebook-vN.yaml]", required=False)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@db_option
@json_option
def draft(**options: Any) -> None:
    """Write the next version's file from a round's rulings.

    Their reasons become proposed clauses, and their objects proposed examples. Nothing is stored
    until you add the file.

    \b
    Example:
      annolab codebook draft week-1 -o codebook-v2.yaml
    """
    from annolab.features.codebooks.revisions import codebook_draft

    show(codebook_draft(project(), **options))

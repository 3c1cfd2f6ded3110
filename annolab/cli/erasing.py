"""The command that erases a name or a text."""

from typing import Any

import click

from annolab.cli.completion import REVIEWERS, ROUNDS
from annolab.cli.shared import db_option, json_option, project, show, working


@click.command()
@click.option(
    "--reviewer", metavar="NAME", shell_complete=REVIEWERS, help="Give this person a pseudonym."
)
@click.option("--object", metavar="ID", help="Remove this object's text and fields.")
@click.option(
    "--round", metavar="NAME", shell_complete=ROUNDS, help="The object's, if ids start again."
)
@click.option("--keep", metavar="WORD", multiple=True, help="A word that only looks like the name.")
@click.option("--yes", is_flag=True, help="Erase it, which cannot be taken back.")
@db_option
@json_option
def erase(**options: Any) -> None:
    """Remove a person's name or an object's content for good.

    No figure changes. Without --yes, shows what would be erased and exits with 1.

    \b
    Examples:
      annolab erase --reviewer "Ana Silva"
      annolab erase --object essay-17 --yes
    """
    with working("Searching the store"):
        result = project().erase(**options)
    show(result)
    if not result.done:
        click.get_current_context().exit(1)

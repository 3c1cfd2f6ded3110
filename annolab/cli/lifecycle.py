"""The commands that look after rounds and reviewers."""

from typing import Any

import click

from annolab.cli.completion import REVIEWERS, ROUNDS
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    project,
    round_argument,
    show,
    working,
)


@click.group("round")
@db_option
def round_group() -> None:
    """See who owes labels; close, move or rename a round.

    \b
    Example:
      annolab round status week-2
    """


@round_group.command()
@round_argument
@click.option(
    "--reviewer",
    metavar="NAME",
    shell_complete=REVIEWERS,
    help="List every object that this person owes.",
)
@db_option
@json_option
@csv_option
def status(round_name: str | None, reviewer: str | None) -> None:
    """Show who still owes labels; by default in the latest round.

    \b
    Example:
      annolab round status week-2 --reviewer ana
    """
    with working("Counting labels"):
        result = project().round_status(round_name, reviewer=reviewer)
    show(result)


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@db_option
@json_option
def close(name: str) -> None:
    """End blind labelling: first labels made from now on are late.

    \b
    Example:
      annolab round close week-2
    """
    show(project().round_close(name))


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@db_option
@json_option
def reopen(name: str) -> None:
    """Take blind labels again.

    \b
    Example:
      annolab round reopen week-2
    """
    show(project().round_reopen(name))


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@click.option(
    "--before", metavar="ROUND", shell_complete=ROUNDS, help="Put it just before this round."
)
@click.option(
    "--after", metavar="ROUND", shell_complete=ROUNDS, help="Put it just after this round."
)
@click.option("--to", type=int, metavar="N", help="Put it in this place; 1 is the first.")
@db_option
@json_option
def move(name: str, **place: Any) -> None:
    """Correct the order of the rounds.

    \b
    Example:
      annolab round move pilot --before week-1
    """
    show(project().round_move(name, **place))


@round_group.command("rename")
@click.argument("name", shell_complete=ROUNDS)
@click.argument("new_name")
@db_option
@json_option
def rename_round(name: str, new_name: str) -> None:
    """Give a round another name; the old one still finds it.

    \b
    Example:
      annolab round rename test pilot
    """
    show(project().round_rename(name, new_name))


@click.group()
@db_option
def reviewer() -> None:
    """Rename a reviewer, or merge and unmerge two names.

    \b
    Example:
      annolab reviewer merge ben@example.com ben
    """


@reviewer.command("rename")
@click.argument("old", shell_complete=REVIEWERS)
@click.argument("new")
@db_option
@json_option
def rename_reviewer(old: str, new: str) -> None:
    """Give a reviewer another name, in later files too.

    \b
    Example:
      annolab reviewer rename 7 ana
    """
    show(project().reviewer_rename(old, new))


@reviewer.command()
@click.argument("old", shell_complete=REVIEWERS)
@click.argument("new")
@click.option("--force", is_flag=True, help="Merge them even if they gave different answers.")
@db_option
@json_option
def merge(old: str, new: str, force: bool) -> None:
    """Count OLD's labels as NEW's, in later files too.

    To reverse it, unmerge OLD.

    \b
    Example:
      annolab reviewer merge ben@example.com ben
    """
    with working("Comparing their labels"):
        result = project().reviewer_merge(old, new, force=force)
    show(result)


@reviewer.command()
@click.argument("old")
@db_option
@json_option
def unmerge(old: str) -> None:
    """Give OLD their own labels again.

    It reverses a merge, or an --alias.

    \b
    Example:
      annolab reviewer unmerge ben@example.com
    """
    with working("Parting their labels"):
        result = project().reviewer_unmerge(old)
    show(result)

"""The commands that analyse stored rounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from annolab.cli.analysis_options import (
    analysis_options,
    coefficients_option,
    how_many,
    queue_options,
    target_option,
    top_options,
)
from annolab.cli.completion import ROUNDS
from annolab.cli.shared import (
    F,
    csv_option,
    db_option,
    json_option,
    round_argument,
    shared_value,
    show,
    stack,
    workflow,
    working,
)

if TYPE_CHECKING:
    from annolab.api.analyses import Analyses


@contextmanager
def _analysing(message: str) -> Iterator["Analyses"]:
    from annolab.api.analyses import Analyses

    with working(message):
        yield workflow(Analyses)


def _common_options(command: F) -> F:
    return stack(analysis_options, db_option, json_option, csv_option)(command)


@click.command()
@_common_options
def rounds(**options: Any) -> None:
    """List the rounds: size, kappa and share of fresh objects.

    \b
    Example:
      annolab rounds
    """
    with _analysing("Measuring the rounds") as analyses:
        result = analyses.rounds(**options)
    show(result)


@click.command()
@click.argument("round_names", metavar="[ROUND]...", nargs=-1, shell_complete=ROUNDS)
@click.option("--round", metavar="NAME", shell_complete=ROUNDS, help="The same as ROUND.")
@click.option("--explain", is_flag=True, help="Show the arithmetic, step by step.")
@click.option("--by", metavar="FIELD", help="Split by a field of the objects, or by group.")
@click.option("--methods", is_flag=True, help="Write a paragraph and a table for a paper.")
@coefficients_option
@target_option
@_common_options
def agreement(round_names: tuple[str, ...], **options: Any) -> None:
    """Measure the panel's agreement.

    ROUND defaults to the latest. Several rounds are pooled, and an object counts in the first
    that has it.

    \b
    Examples:
      annolab agreement week-1 --explain
      annolab agreement week-1 week-2 --weights linear --methods
    """
    with _analysing("Measuring agreement") as analyses:
        result = analyses.agreement(*round_names, **options)
    show(result)


@click.command()
@round_argument
@click.option("--below", type=float, metavar="K", help="Only pairs whose kappa is under K.")
@target_option
@top_options
@_common_options
def pairs(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """List the pairs of reviewers, lowest kappa first.

    Flags: "outlier" disagrees more than colleagues do on the same objects; "below target" is
    clearly under the team's target; "lowest" is a place to look, and may be chance.

    \b
    Example:
      annolab pairs week-1 --below 0.5
    """
    with _analysing("Measuring the pairs") as analyses:
        result = analyses.pairs(round_name, top=how_many(top, everything), **options)
    show(result)


@click.command()
@round_argument
@top_options
@queue_options
@_common_options
def queue(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """List the objects to discuss, most split first.

    ROUND defaults to the latest. Objects with a ruling are left out.

    \b
    Example:
      annolab queue week-1 --between implied,absent --top 10
    """
    with _analysing("Ranking the objects") as analyses:
        most, texts = how_many(top, everything), not shared_value("json")
        result = analyses.queue(round_name, top=most, texts=texts, **options)
    show(result)


@click.command()
@round_argument
@top_options
@_common_options
def reviewers(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """Show who stands apart, and each reviewer's habits.

    \b
    Example:
      annolab reviewers week-1
    """
    with _analysing("Measuring the reviewers") as analyses:
        result = analyses.reviewers(round_name, top=how_many(top, everything), **options)
    show(result)


@click.command()
@round_argument
@top_options
@_common_options
def categories(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """Show agreement by category, and which get confused.

    \b
    Example:
      annolab categories week-1
    """
    with _analysing("Measuring the categories") as analyses:
        result = analyses.categories(round_name, top=how_many(top, everything), **options)
    show(result)


@click.command()
@click.argument("earlier", required=False, shell_complete=ROUNDS)
@click.argument("later", required=False, shell_complete=ROUNDS)
@click.option("--all-reviewers", is_flag=True, help="Compare the panels, not only who is in both.")
@click.option(
    "--margin", type=float, metavar="D", help="A smaller change counts as none.  [default: 0.15]"
)
@_common_options
def compare(earlier: str | None, later: str | None, **options: Any) -> None:
    """Say whether agreement rose on fresh objects.

    LATER defaults to the latest round, and EARLIER to the last one before it with ten fresh
    objects.

    \b
    Example:
      annolab compare week-1 week-2
    """
    with _analysing("Comparing the rounds") as analyses:
        result = analyses.compare(earlier, later, **options)
    show(result)

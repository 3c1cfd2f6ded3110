"""The options that analysis commands share. Each arrives as its Python keyword."""

import sys
from collections.abc import Callable
from typing import Any

import click

from annolab.cli.completion import FILE, QUESTIONS, REVIEWERS
from annolab.cli.shared import (
    F,
    csv_option,
    db_option,
    json_option,
    shared_option,
    shared_value,
    stack,
)
from annolab.core.errors import UsageError
from annolab.core.options.analysis import INTERVALS, ON_SCREEN
from annolab.core.options.values import names
from annolab.core.options.weights import FAMILIES

anonymise_option = click.option(
    "--anonymise", "--anonymize", "anonymise", is_flag=True, help="Name nobody in the report."
)


def _listed(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> Any:
    return tuple(name for text in given for name in names(text)) or None


def list_option(name: str, metavar: str, text: str) -> Callable[[F], F]:
    """Add an option that takes names with commas, and may be repeated."""
    return click.option(name, metavar=metavar, multiple=True, callback=_listed, help=text)


def question_option(command: F) -> F:
    """Add `--question`."""
    text = "Only this question."
    return click.option("--question", metavar="NAME", shell_complete=QUESTIONS, help=text)(command)


def panel_options(command: F) -> F:
    """Add `--question`, `--reviewers` and `--without`."""
    return stack(
        question_option,
        list_option("--reviewers", "A,B", "Only these reviewers."),
        list_option("--without", "A,B", "Leave these reviewers out."),
    )(command)


def iou_option(command: F) -> F:
    """Add `--iou`."""
    text = "The overlap at which two regions or spans match.  [default: regions 0.5, spans any]"
    option = click.option("--iou", "--min-overlap", "iou", type=float, metavar="SHARE", help=text)
    return option(command)


def selection_options(command: F) -> F:
    """Add the options that choose which labels count."""
    flags = {
        "--complete-only": "Only objects that everyone labelled.",
        "--fresh": "Only objects that no earlier round or codebook showed.",
        "--revised": "Count labels as last changed, and late ones, not as first given.",
    }
    return stack(
        panel_options,
        *(click.option(name, is_flag=True, help=text) for name, text in flags.items()),
        iou_option,
    )(command)


def weights_option(command: F) -> F:
    """Add `--weights`."""
    text = f"Credit near misses: {', '.join(FAMILIES)}, or a CSV file holding a matrix."
    families = click.Choice(FAMILIES).shell_complete
    return click.option("--weights", metavar="FAMILY", shell_complete=families, help=text)(command)


def type_option(command: F) -> F:
    """Add `--type`, to a command that does not read files."""
    text = "Declare a question nominal, ordinal or numeric; a type alone is for all."
    return click.option("--type", metavar="QUESTION=TYPE", multiple=True, help=text)(command)


def keep_options(command: F) -> F:
    """Add the options that count objects which are otherwise left out."""
    flags = {
        "--keep-singles": "Count objects with one label towards chance, as R's irrCAC does.",
        "--keep-gold": "Count the objects that were mixed into a round as gold.",
    }
    return stack(*(click.option(name, is_flag=True, help=text) for name, text in flags.items()))(
        command
    )


def scale_options(command: F) -> F:
    """Add the options that say how the chosen labels are measured."""
    return stack(keep_options, type_option, weights_option, categories_option)(command)


def coefficients_option(command: F) -> F:
    """Add `--all-coefficients`."""
    text = "Show all six coefficients, not only the headline."
    return click.option("--all-coefficients", is_flag=True, help=text)(command)


def categories_option(command: F) -> F:
    """Add `--categories`."""
    return list_option("--categories", "A,B,C", "Declare the categories, in order.")(command)


def level_option(command: F) -> F:
    """Add `--level`."""
    text = "The intervals' confidence.  [default: 0.95]"
    return click.option("--level", type=float, metavar="P", help=text)(command)


def interval_options(command: F) -> F:
    """Add `--level`, `--interval`, `--seed` and `--samples`."""
    return stack(
        level_option,
        click.option(
            "--interval",
            type=click.Choice(INTERVALS),
            metavar="METHOD",
            help="score (annolab's default), classic as other software prints, or bootstrap.",
        ),
        click.option("--seed", type=int, metavar="S", help="For the bootstrap.  [default: 0]"),
        click.option(
            "--samples", type=int, metavar="N", help="For the bootstrap.  [default: 2000]"
        ),
    )(command)


def target_option(command: F) -> F:
    """Add `--target`."""
    text = "The kappa the team aims for.  [default: annolab.toml's, or 0.60]"
    return click.option("--target", type=float, metavar="K", help=text)(command)


def analysis_options(command: F) -> F:
    """Add the options that every analysis with intervals takes."""
    return stack(selection_options, scale_options, interval_options)(command)


def queue_options(command: F) -> F:
    """Add the options that narrow the queue."""
    return stack(
        click.option("--ruled", is_flag=True, help="Include objects that have a ruling."),
        list_option("--pair", "A,B", "Only objects on which these two disagree."),
        click.option(
            "--reviewer",
            metavar="A",
            shell_complete=REVIEWERS,
            help="Only objects where A is not with a majority.",
        ),
        list_option("--between", "CAT,CAT", "Only objects that were given both categories."),
    )(command)


def top_options(on_screen: int = ON_SCREEN) -> Callable[[F], F]:
    """Add `--top` and `--all`, as the keyword `top`. Unasked, only a screen's list is cut."""

    def length(context: click.Context, parameter: click.Parameter, top: int | None) -> int | None:
        if top is not None and shared_value("all"):
            raise UsageError("--top and --all cannot be combined.", "Choose one.")
        if shared_value("all"):
            return sys.maxsize
        if top is not None or shared_value("json") or shared_value("csv"):
            return top
        return on_screen

    return stack(
        click.option(
            "--top", type=int, metavar="N", callback=length, help="List only the first N."
        ),
        shared_option("--all", is_flag=True, help="List them all, however many."),
    )


def common_options(command: F) -> F:
    """Add the options of an analysis with intervals, `--db`, `--json` and `--csv`."""
    return stack(analysis_options, db_option, json_option, csv_option)(command)


def report_options(command: F) -> F:
    """Add `--report` and `--anonymise` to a command that prints a screen."""
    also = click.option(
        "--report", type=FILE, metavar="FILE.html", help="Also write a page to send round."
    )
    return stack(also, anonymise_option)(command)


def announce(report: str | None) -> None:
    """Say where the report is, on standard error so that JSON stays alone."""
    if report:
        click.echo(f"\nWrote the report to {click.format_filename(report)}.", err=True)

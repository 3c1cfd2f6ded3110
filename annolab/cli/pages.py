"""The commands that make pages."""

from typing import Any

import click

from annolab.cli.analysis_options import (
    analysis_options,
    coefficients_option,
    scale_options,
    selection_options,
    target_option,
)
from annolab.cli.completion import FILE
from annolab.cli.shared import (
    F,
    db_option,
    json_option,
    output_option,
    project,
    round_argument,
    show,
    stack,
    working,
)

_anonymise = click.option(
    "--anonymise", "--anonymize", "anonymise", is_flag=True, help="Name nobody in the report."
)


def report_options(command: F) -> F:
    """Add `--report` and `--anonymise` to a command that prints a screen."""
    also = click.option(
        "--report", type=FILE, metavar="FILE.html", help="Also write a page to send round."
    )
    return stack(also, _anonymise)(command)


def announce(report: str | None) -> None:
    """Say where the report is, on standard error so that JSON stays alone."""
    if report:
        click.echo(f"\nWrote the report to {click.format_filename(report)}.", err=True)


@click.command()
@round_argument
@output_option("FILE.html", "The file to write.")
@_anonymise
@click.option("--top", type=int, metavar="N", help="Split objects to list.  [default: 10]")
@coefficients_option
@target_option
@analysis_options
@db_option
@json_option
def report(round_name: str | None, output: str, **options: Any) -> None:
    """Write a report to send round: one HTML file.

    It works offline and prints to PDF. ROUND defaults to the latest.

    \b
    Examples:
      annolab report -o report.html
      annolab report week-2 -o week-2.html --anonymise
    """
    with working("Writing the report"):
        result = project().report(output, round_name, **options)
    show(result)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 takes any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--media", type=FILE, metavar="FOLDER", help="Show images, audio and video from this folder."
)
@click.option("--no-token", is_flag=True, help="Let anyone on this machine in, with no token.")
@db_option
def serve(port: int, host: str, media: str | None, no_token: bool) -> None:
    """Open the overview and the queue in a browser, for a meeting.

    It prints a link, and runs until Ctrl-C. The port defaults to 8765.

    \b
    Example:
      annolab serve --media images/
    """
    project().serve(port=port, host=host, media=media, token=not no_token)


@click.command()
@round_argument
@output_option("FILE.xlsx", "The file to write.")
@selection_options
@scale_options
@db_option
@json_option
def workbook(round_name: str | None, output: str, **options: Any) -> None:
    """Write a workbook whose formulas lead to the kappa.

    ROUND defaults to the latest.

    \b
    Example:
      annolab export workbook week-1 -o audit.xlsx
    """
    with working("Writing the workbook"):
        result = project().export_workbook(output, round_name, **options)
    show(result)

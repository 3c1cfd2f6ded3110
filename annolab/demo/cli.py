"""The command that shows the whole loop on simulated labels."""

import click

from annolab.cli.completion import FILE
from annolab.cli.shared import json_option, show, unused_db_option, working


@click.command()
@click.option(
    "--folder", type=FILE, default="annolab-demo", show_default=True, help="Where to build it."
)
@click.option("--study", is_flag=True, help="Write only the spreadsheet guide's codebook and pool.")
@click.option(
    "--fill",
    type=FILE,
    multiple=True,
    metavar="PATH",
    help="Have simulated coders fill in that guide's sheets.",
)
@unused_db_option
@json_option
def demo(folder: str, study: bool, fill: tuple[str, ...]) -> None:
    """Walk through three simulated rounds.

    The demo keeps its files and its store in its own folder, and can be run again.

    \b
    Example:
      annolab demo
    """
    from annolab.demo.run import run_demo

    with working("Simulating"):
        result = run_demo(folder, study=study, fill=fill)
    show(result)

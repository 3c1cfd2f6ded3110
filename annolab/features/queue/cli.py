"""The `queue` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, queue_options, top_options
from annolab.cli.shared import round_argument, run, shared_value


@click.command()
@round_argument
@top_options()
@queue_options
@common_options
def queue(**options: Any) -> None:
    """List the objects to discuss, most split first.

    ROUND defaults to the latest. Objects with a ruling are left out.

    \b
    Example:
      annolab queue week-1 --between implied,absent --top 10
    """
    from annolab.features.queue import api

    run("Ranking the objects", api.queue, texts=not shared_value("json"), **options)

"""The `queue` command."""

from typing import Any

import click

from annolab.cli.analysis_options import common_options, how_many, queue_options, top_options
from annolab.cli.shared import project, round_argument, shared_value, show, working


@click.command()
@round_argument
@top_options
@queue_options
@common_options
def queue(round_name: str | None, top: int | None, everything: bool, **options: Any) -> None:
    """List the objects to discuss, most split first.

    ROUND defaults to the latest. Objects with a ruling are left out.

    \b
    Example:
      annolab queue week-1 --between implied,absent --top 10
    """
    from annolab.features.queue import api

    with working("Ranking the objects"):
        most, texts = how_many(top, everything), not shared_value("json")
        result = api.queue(project(), round_name, top=most, texts=texts, **options)
    show(result)

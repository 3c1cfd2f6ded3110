"""The command that analyses files without storing them."""

from typing import Any

import click

from annolab.cli.analysis_options import (
    announce,
    categories_option,
    coefficients_option,
    interval_options,
    keep_options,
    report_options,
    selection_options,
    target_option,
    top_options,
    weights_option,
)
from annolab.cli.completion import FILE
from annolab.cli.reading_options import (
    ReadingCommand,
    new_reviewer_option,
    reading_options,
    reading_words,
    repeat_option,
)
from annolab.cli.shared import json_option, show, unused_db_option, working

_ON_SCREEN = 5
_MOST_FILES = 5


@click.command(cls=ReadingCommand)
@click.argument("files", type=FILE, metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--codebook", type=FILE, metavar="FILE", help="Check the labels against this codebook."
)
@click.option("--round", metavar="NAME", help="Only this one of the files' rounds.")
@report_options
@top_options(_ON_SCREEN)
@target_option
@coefficients_option
@selection_options
@keep_options
@weights_option
@categories_option
@interval_options
@reading_options
@new_reviewer_option
@repeat_option
@unused_db_option
@json_option
def check(files: tuple[str, ...], **options: Any) -> None:
    """Show agreement, low pairs and split objects from files.

    No store is read or written. With several rounds, all are listed and the last is analysed.

    \b
    Examples:
      annolab check labels.csv
      annolab check sheet.xlsx --wide "Rater*" --codebook codebook.yaml
    """
    from annolab.features.check import api
    from annolab.features.check.unnamed import UnnamedReport

    with working("Checking the labels"):
        result = api.check(files, **options)
    if isinstance(result, UnnamedReport):  # a store needs names
        show(result)
    elif options["codebook"]:  # an ingest without it would not read the labels in the same way
        show(result, then=["codebook", "add", options["codebook"]])
    else:
        show(result, then=_ingest_words(files, options, named_rounds=bool(result.rounds)))
    announce(options["report"])


def _ingest_words(
    files: tuple[str, ...], options: dict[str, Any], *, named_rounds: bool
) -> list[str]:
    """Return the command that stores the labels as they were just read."""
    from annolab.study.layout import comma_list  # loads NumPy, which the help does not need

    words = ["ingest", *(files if len(files) <= _MOST_FILES else ["FILE..."]), *reading_words()]
    if options["categories"]:
        words += ["--categories", comma_list(options["categories"])]
    return words if named_rounds else [*words, "--round", options["round"] or "NAME"]

"""The one question about a table's layout: asked at a terminal, and printed in a pipe."""

import json
import shutil
import sys
import textwrap
from collections.abc import Mapping
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import click

from annolab.cli.shared import shared_value
from annolab.core.errors import AnnolabError, UnclearLayout
from annolab.core.options.reading import HEADERS, as_words
from annolab.core.settings import SETTINGS_FILE, is_url, load_settings
from annolab.core.text import shell_line
from annolab.render.blocks import Table
from annolab.render.literal import literal

ARGUMENTS = "annolab.arguments"  # the key of a command's own words in the context's `meta`
_MOST_COLUMNS = 30


def settle(error: UnclearLayout, context: click.Context) -> list[str] | None:
    """Return the arguments of the reading that the user chooses, or else note all on the error."""
    given = context.meta[ARGUMENTS]
    choices = [_with(given, reading["keywords"]) for reading in error.readings]
    lines = _columns(error.columns)
    start = ["annolab", *context.command_path.split()[-1:]]
    width = shutil.get_terminal_size().columns
    for number, (reading, words) in enumerate(zip(error.readings, choices, strict=True), 1):
        summary = f"{number}. {reading['summary']}"
        lines += [
            "",
            *textwrap.wrap(summary, width, initial_indent="  ", subsequent_indent=" " * 5),
        ]
        lines.append(f"     {shell_line([*start, *('URL' if is_url(w) else w for w in words)])}")
    if values := next((r["values"] for r in error.readings if r["values"]), None):
        lines += ["", values.rstrip()]
    if choices and error.remedy:
        lines += [
            "",
            *textwrap.wrap(f"If none is right: {error.remedy}", width, break_on_hyphens=False),
        ]
        error.remedy = error.remedy if shared_value("json") else ""
    at_terminal = sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
    if not (choices and at_terminal) or shared_value("json"):
        error.__notes__ = [*lines, *([""] if lines else []), *getattr(error, "__notes__", ())]
        return None
    click.echo(literal("\n".join([error.message, *lines, ""])), err=True)
    keys = [str(number) for number in range(1, len(choices) + 1)]
    click.echo(f"Press {', '.join(keys)} to choose, or any other key to stop. ", nl=False, err=True)
    click.echo(key if (key := click.getchar()) in keys else "", err=True)
    if key not in keys:
        raise AnnolabError("No reading was chosen, and nothing was read.")
    _offer_to_remember(error, error.readings[int(key) - 1]["keywords"])
    return choices[int(key) - 1]


def _with(given: list[str], keywords: Mapping[str, Any]) -> list[str]:
    """Add a reading's options to a command, but for those that it has already."""
    pairs = set(pairwise(given))
    words = []
    for name, values in keywords.items():
        for value in values if isinstance(values, list) else [values]:
            if tuple(option := as_words({name: value})) not in pairs:
                words += option
    end = given.index("--") if "--" in given else len(given)
    return [*given[:end], *words, *given[end:]]


def _columns(columns: tuple[tuple[str, str], ...]) -> list[str]:
    from annolab.render.terminal import Screen  # loads rich

    if not columns:
        return []
    rows = [[str(n), name[:60], values] for n, (name, values) in enumerate(columns, 1)]
    if len(rows) > _MOST_COLUMNS:
        rows[_MOST_COLUMNS - 3 : -2] = [["…", "", ""]]
    table = Table(["#", "column", "values"], rows, "rlw")
    width, encoding = shutil.get_terminal_size().columns, sys.stderr.encoding or "utf-8"
    return ["", *Screen(width, encoding=encoding, boxed=False).lines([table])]


def _offer_to_remember(error: UnclearLayout, keywords: Mapping[str, Any]) -> None:
    """Save the whole layout as a profile that files with the same headers then use."""
    if not error.headers:
        return
    click.echo("Remember this for files with these headers? [y/N] ", nl=False, err=True)
    agreed = click.getchar().lower().startswith("y")
    click.echo("y" if agreed else "n", err=True)
    if not agreed:
        return
    names = (f"layout-{number}" for number in count(1))
    name = next(name for name in names if name not in load_settings().profiles)
    # The next files may have other typos, which nobody has seen yet.
    chosen = {key: value for key, value in keywords.items() if key != "accept_suggestions"}
    profile = {HEADERS: error.headers, **error.given, **chosen}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in profile.items()]
    try:
        with Path(SETTINGS_FILE).open("a", encoding="utf-8") as stream:
            stream.write("\n".join(["", f"[profiles.{name}]", *lines, ""]))
    except OSError as failure:
        raise AnnolabError(
            f"It cannot be written: {failure.strerror}.", file=SETTINGS_FILE
        ) from None
    click.echo(f"Saved as [profiles.{name}] in {SETTINGS_FILE}.", err=True)

"""Write commands.md from the commands' own help: `python docs/commands_page.py`."""

import inspect
import re
from collections import Counter
from pathlib import Path

import click

from annolab.cli import analysis_options as shared
from annolab.cli.group import SECTIONS, commands
from annolab.cli.reading_options import reading_options
from annolab.features.loading.cli import intake_options

OPENING = """\
# Commands

<!-- Written by docs/commands_page.py. Change the command's help, and run that. -->

This is what `annolab COMMAND --help` says. Options that many commands take are explained once,
under [Shared options](#shared-options). [Output](output.md) has the JSON keys and exit codes."""
GROUPS = {
    "Selection options": shared.selection_options,
    "Scale options": shared.scale_options,
    "Interval options": shared.interval_options,
    "Queue options": shared.queue_options,
    "Reading options": reading_options,
    "Loading options": intake_options,
}
OTHER = "Other shared options"


def walk(group=commands, words=()):
    """Yield each command with its full name, in the order of the help."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from walk(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def _text(text):
    """Set options as code, and keep Markdown from reading anything else."""
    text = re.sub(r"[*|<]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"`\g<0>`", text)


def _rows(command):
    """Map each option's row of a table to its name."""
    context, rows = click.Context(command), {}
    for option in command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(context)):
            spelt = record[0].replace("|", "\\|")
            rows[f"| `{spelt}` | {_text(record[1])} |"] = max(option.opts[:2], key=len)
    return rows


def _table(rows):
    return ["\n".join(["| Option | Meaning |", "|---|---|", *rows])] if rows else []


def _command(name, command, groups, common):
    about, *examples = re.split(r"\x08\nExamples?:\n", inspect.cleandoc(command.help))
    usage = " ".join(["annolab", name, *command.collect_usage_pieces(click.Context(command))[1:]])
    rows, takes = _rows(command), []
    for title, group in groups.items():
        lacks = [f"`{option}`" for option in group.values() if option not in rows.values()]
        if 2 * len(lacks) < len(group):
            link = f"[{title.lower()}](#{title.lower().replace(' ', '-')})"
            takes.append(f"{link} (but not {', '.join(lacks)})" if lacks else link)
            rows = {row: option for row, option in rows.items() if row not in group}
    takes += [f"`{option}`" for row, option in rows.items() if row in common]
    lines = "\n".join(line.strip() for block in examples for line in block.splitlines())
    return [
        f"### {name}",
        f"`{usage}`: {_text(about)}",
        f"```console\n{lines}\n```",
        *_table([row for row in rows if row not in common]),
        *([f"Shared: {', '.join(takes)}."] if takes else []),
    ]


def page():
    """Return the whole page."""
    groups = {title: _rows(click.command()(add(lambda: None))) for title, add in GROUPS.items()}
    grouped = {row for rows in groups.values() for row in rows}
    uses = Counter(row for _, command in walk() for row in _rows(command))
    other = [row for row, times in uses.items() if times > 3 and row not in grouped]
    parts, titles = [OPENING], dict(SECTIONS)
    for name, command in walk():
        if title := titles.pop(name.split()[0], None):
            parts.append(f"## {title}")
        parts += _command(name, command, groups, {*grouped, *other})
    parts.append("## Shared options")
    for title, rows in (groups | {OTHER: other}).items():
        parts += [f"### {title}", *_table(rows)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(page(), encoding="utf-8", newline="\n")

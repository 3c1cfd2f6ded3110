"""The options of every command that reads labels."""

from collections.abc import Callable
from typing import Any

import click

from annolab.cli.question import ARGUMENTS, settle
from annolab.cli.shared import F, stack
from annolab.core.errors import UnclearLayout
from annolab.core.options.reading import CHOICES, TYPES


class _ReadingOption(click.Option):
    """An option that the help lists under a heading of its own."""

    def __init__(self, *names: Any, section: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class ReadingCommand(click.Command):
    """A command with so many options that its help needs sections. It asks about a layout."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UnclearLayout as error:
            if not (arguments := settle(error, ctx)):
                raise
        with self.make_context(ctx.info_name, arguments, ctx.parent) as again:
            return self.invoke(again)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {
            title: [] for title in ("Options", *_SECTIONS)
        }
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                sections[getattr(option, "section", "Options")].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def reading_words() -> list[str]:
    """Return the reading options that this command was given, as words of a command line."""
    context = click.get_current_context()
    words: list[str] = []
    for option in context.command.params:
        given = context.params.get(option.name or "")
        if isinstance(option, _ReadingOption) and given:
            for value in given if option.multiple else [given]:
                words += option.opts[:1] if option.is_flag else [option.opts[0], value]
    return words


_Setting = tuple[str, dict[str, Any]]


def _one(name: str, metavar: str, text: str) -> _Setting:
    return name, {"metavar": metavar, "help": text}


def _many(name: str, metavar: str, text: str) -> _Setting:
    return name, {"metavar": metavar, "multiple": True, "help": text}


def _flag(name: str, text: str) -> _Setting:
    return name, {"is_flag": True, "help": text}


def _choice(name: str, text: str) -> _Setting:
    return name, {"type": click.Choice(CHOICES[name[2:].replace("-", "_")]), "help": text}


_SECTIONS = {
    "Where the labels are, if the headers do not say": [
        _many("--object-column", "COLUMN", "The object's id; repeat for an id in parts."),
        _one("--reviewer-column", "COLUMN", "Who gave the label."),
        _many("--label-column", "COLUMN", "The label; repeat for several questions."),
        _one("--question-column", "COLUMN", "Which question a row answers."),
        _one("--round-column", "COLUMN", "Which round a row belongs to."),
        _many(
            "--wide",
            "COLUMNS",
            'A column per reviewer: names, "rater*" or "{question}_{reviewer}". '
            '"{object}" reads a column per object.',
        ),
        _one("--reviewer", "NAME", "The one person whose labels these are."),
        _many("--sheet", "NAME", "The sheets of a workbook to read: a name, or one with *."),
        _one("--name-pattern", "PATTERN", 'What file or sheet names say: "{round}_{reviewer}".'),
        _one("--multi", "SEPARATOR", "What separates several labels in one cell."),
        _many("--one-hot", "FIRST..LAST", "A 0/1 column per category."),
        _one("--start-column", "COLUMN", "Where a span starts, from 0, or a segment of time."),
        _one("--end-column", "COLUMN", "The first character after a span, or a segment's end."),
        _one("--option-column", "COLUMN", "The option that a row ranks; its label is the rank."),
        _one("--left-column", "COLUMN", "The option that an A/B choice showed on the left."),
        _one("--right-column", "COLUMN", "The option that it showed on the right."),
    ],
    "Tables of other shapes": [
        _one("--header", "ROW", "The number of the header's row, or none."),
        _one("--skip-rows", "ROWS", "Rows that hold no labels: 2,3 or 40-42."),
        _many("--explode", "COLUMNS", "Give each member of these lists a row."),
        _many("--split", "COLUMN=PATTERN", 'What a cell holds: "id={object}--{reviewer}".'),
        _flag("--collect", "The columns of labels together hold one set."),
        _many("--by-category", "COLUMNS", "A column per category, counting or listing people."),
        _one("--count-column", "COLUMN", "How many objects, or ratings, a row stands for."),
        _flag("--cross-table", "Two reviewers' categories, down the side and along the top."),
        _flag("--unnamed-reviewers", "Nothing says who gave which label."),
    ],
    "Other columns": [
        _many("--text-column", "COLUMN", "The object's text."),
        _many("--note-column", "COLUMN", "The reviewer's note."),
        _one("--time-column", "COLUMN", "When the label was given."),
        _one("--group-column", "COLUMN", "The document or person that an object is part of."),
        _many("--ruling-column", "COLUMN", "What the discussion decided."),
        _many("--gold-column", "COLUMN", "The known answer."),
    ],
    "Choosing and renaming": [
        _many("--where", "COLUMN=VALUE", "Read only the rows that match; != for the others."),
        _one("--since", "TIME", "Read only labels made at or after this time."),
        _one("--until", "TIME", "Read only labels made before this time."),
        _many("--alias", "OLD=NEW", "Another name for a reviewer."),
        _many(
            "--map", "OLD=NEW", 'Read one label as another. OLD may be blank, or "QUESTION:OLD".'
        ),
        _many("--type", "QUESTION=TYPE", f"One of {', '.join(TYPES)}."),
        _one("--models", "A,B", "The reviewers that are models."),
    ],
    "Where a file is ambiguous": [
        _many("--keep", "TOKEN", "Read a token such as NA as a category."),
        _many("--missing", "TOKEN", "Read a token such as NA as no label."),
        _flag("--accept-suggestions", "Read doubtful values as suggested."),
        _one("--absent", "LABEL", "The answer of a reviewer who has no row for an object."),
        _choice("--empty", "An empty answer is missing (the default), or none apply."),
        _choice("--unranked", "Options that a ranking leaves out are tied last."),
        _choice("--on-conflict", "Which of a reviewer's two answers counts."),
        _flag("--ids-per-round", "Ids start again in each round."),
        _flag("--allow-outside", "Regions may reach outside their image."),
        _choice("--shape", "Read each outline or mask as the box round it."),
        _one("--time-format", "FORMAT", 'How times are written: "%d/%m/%Y %H:%M".'),
        _one("--timezone", "ZONE", "The zone of times that name none: Europe/Berlin, +09:00."),
        _one("--format", "NAME", "A tool's name, or table, if the file is not recognised."),
        _one("--encoding", "NAME", "The text encoding, if it is not UTF-8."),
    ],
    "Saved options": [_one("--profile", "NAME", "Reading options saved in annolab.toml.")],
}


def new_reviewer_option(command: F) -> F:
    """Add `--new-reviewer`, which the help lists among the reading options."""
    return click.option(
        "--new-reviewer",
        cls=_ReadingOption,
        section="Choosing and renaming",
        metavar="NAME",
        multiple=True,
        help="This reviewer is a person of their own, however like another they look.",
    )(command)


def repeat_option(command: F) -> F:
    """Add `--repeat` to a command that reads files and stores nothing."""
    return click.option(
        "--repeat",
        cls=_ReadingOption,
        section="Where a file is ambiguous",
        is_flag=True,
        help="The same number in two rounds is the same object.",
    )(command)


def reading_options(command: F) -> F:
    """Add the options that say how to read files, apart from `--round` and `--categories`."""
    options: list[Callable[[F], F]] = [
        click.option(name, cls=_ReadingOption, section=title, **settings)
        for title, listed in _SECTIONS.items()
        for name, settings in listed
    ]
    return stack(*options)(command)

"""The commands that record rulings, and follow an object or a person."""

import sys
from typing import Any

import click

from annolab.cli.analysis_options import (
    question_option,
    queue_options,
    scale_options,
    selection_options,
    top_options,
)
from annolab.cli.completion import REVIEWERS, ROUNDS
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    project,
    round_argument,
    round_option,
    run,
    show,
    with_round,
    working,
)
from annolab.core.errors import UsageError


@click.command()
@click.argument("names", metavar="ROUND OBJECT", nargs=-1, shell_complete=ROUNDS)
@round_option
@click.option(
    "--category",
    metavar="NAME",
    multiple=True,
    help="The right answer. Repeat it for several ticks, for spans as CATEGORY:START-END, or for "
    "boxes as CATEGORY:LEFT,TOP,RIGHT,BOTTOM.",
)
@click.option("--none-apply", is_flag=True, help="The right answer is no tick, span or box.")
@click.option(
    "--cause",
    type=click.Choice(["codebook", "slip", "ambiguous", "gold"]),
    metavar="CAUSE",
    help="Why they split: codebook (it needs changing), slip or ambiguous (the object is). "
    "gold marks a known answer.",
)
@click.option("--clause", metavar="NUMBER", help="The clause that settles it, or a new number.")
@click.option("--reason", metavar="TEXT", help="Why; a draft codebook proposes it as a clause.")
@click.option("--by", metavar="NAME", help="Who ruled.")
@click.option(
    "--withdraw", is_flag=True, help="Take the ruling back; with --cause gold, the gold answer."
)
@question_option
@db_option
@json_option
def decide(
    names: tuple[str, ...], category: tuple[str, ...], none_apply: bool, **options: Any
) -> None:
    """Record a ruling on one object, or withdraw it.

    Give a category, a cause or both. No label is altered, and a later ruling replaces this one.

    \b
    Examples:
      annolab decide week-1 essay-17 --category implied --cause slip
      annolab decide week-1 essay-4 --cause codebook --reason "A quote is no reason."
      annolab decide week-1 essay-17 --withdraw
    """
    from annolab.features.meeting import rulings

    # The round has no default, since a repeated object is in several.
    if len(names := with_round(names)) != 2:
        raise click.UsageError("Name a round and an object, as in: annolab decide week-1 essay-17")
    if category and none_apply:
        raise UsageError("--category and --none-apply cannot be combined.", "Choose one.")
    answer = category if category or none_apply else None
    show(rulings.decide(project(), *names, category=answer, **options))


@click.command()
@round_argument
@click.option("--by", metavar="NAME", help="Who rules.")
@click.option("--hide-names", "--anonymise", is_flag=True, help="Do not show who gave a label.")
@click.option("--top", type=int, metavar="N", help="Only the N most split.")
@queue_options
@selection_options
@scale_options
@db_option
def review(by: str | None, hide_names: bool, **options: Any) -> None:
    """Walk the queue, and rule on each object with a key.

    A digit rules for a category and moves on. Before it, c, l or a gives the cause (codebook,
    slip, ambiguous), r a reason and n a clause. s skips, b goes back, h hides names and q quits.
    An object's split questions come in turn, and o skips the rest of them. Each ruling is
    saved at once.

    \b
    Example:
      annolab review week-1 --top 15 --hide-names
    """
    from annolab.features.meeting.review import Meeting
    from annolab.features.queue.api import queue as split_objects

    opened = project()
    with working("Ranking the objects"):
        report = split_objects(opened, texts=False, **options)
    if not any(len(question.queue) for question in report.answered()):
        show(report)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        Meeting(opened, report, by=by, hide_names=hide_names).run()
    else:
        raise UsageError("review needs a terminal.", "In a script, use annolab queue and decide.")


@click.command()
@click.argument("object_id", metavar="OBJECT")
@question_option
@db_option
@json_option
@csv_option
def history(object_id: str, question: str | None) -> None:
    """Show every label and ruling on an object.

    \b
    Example:
      annolab history essay-17
    """
    from annolab.features.meeting import rulings

    show(rulings.history(project(), object_id, question=question))


@click.command()
@click.argument("reviewer", shell_complete=REVIEWERS)
@click.option(
    "--round", metavar="NAME", shell_complete=ROUNDS, help="Only this round.  [default: all]"
)
@question_option
@top_options()
@db_option
@json_option
@csv_option
def feedback(**options: Any) -> None:
    """Show one person the rulings that they missed.

    It names nobody else, so it can be sent to them as it is.

    \b
    Example:
      annolab feedback ana --round week-2
    """
    from annolab.features.meeting import feedback

    run("Marking the labels", feedback.feedback, **options)

"""The command that draws the next round."""

from typing import Any

import click
from click.core import ParameterSource

from annolab.cli.analysis_options import top_options
from annolab.cli.completion import FILE, ROUNDS
from annolab.cli.shared import csv_option, db_option, json_option, output_option, run, shared_value
from annolab.core.errors import UsageError


class _Count(click.ParamType):  # type: ignore[type-arg]  # not generic in Click 8.2
    """A whole number, or `all`."""

    name, choices = "count", ("all",)

    def convert(self, value: Any, param: Any, ctx: Any) -> int | str:
        return str(value) if value in self.choices else click.INT.convert(value, param, ctx)


@click.command("next")
@click.argument("pool", type=FILE, required=False)
@click.option("--fresh", type=_Count(), default=0, metavar="N|all", help="Unseen objects to draw.")
@click.option("--repeat", type=int, default=0, metavar="M", help="Objects to label again.")
@click.option("--seed", type=int, default=0, metavar="S", help="For the draw.  [default: 0]")
@click.option(
    "--round",
    metavar="NAME",
    shell_complete=ROUNDS,
    help="Repeat from this round.  [default: the latest]",
)
@output_option(
    "PATH", "The file of tasks, or with --reviewers a new folder for workbooks.", required=False
)
@click.option("--reviewers", metavar="A,B", help="Hand the round out, as workbooks or to push.")
@click.option("--name", metavar="ROUND", help="The name of the round to hand out.")
@click.option(
    "--overlap",
    metavar="SHARE",
    help="Give only this share, such as 15%, to several reviewers.  [default: all to everyone]",
)
@click.option("--per-object", type=int, metavar="K", help="How many those are.  [default: 2]")
@click.option("--gold", type=int, default=0, metavar="N", help="Objects with known answers to add.")
@click.option(
    "--format",
    type=click.Choice(["csv", "mturk", "label-studio", "prodigy", "doccano"]),
    help="By default csv for .csv, label-studio for .json and prodigy for .jsonl. "
    "mturk is csv without the byte-order mark that Excel needs.",
)
@click.option("--object-column", metavar="NAME", multiple=True, help="The pool's id.")
@click.option("--text-column", metavar="NAME", multiple=True, help="The pool's text.")
@click.option("--group-column", metavar="NAME", help="The pool's groups.")
@click.option("--sheet", metavar="NAME", help="The pool's sheet, in a workbook.")
@click.option("--encoding", metavar="NAME", help="The pool's encoding.  [default: utf-8]")
@click.option("--stale", is_flag=True, help="List, or hand out, what a codebook change affects.")
@click.option(
    "--second-opinions", type=int, metavar="N", help="Draw the most doubtful unchecked labels."
)
@click.option("--question", metavar="NAME", help="With either of those, only this question.")
@top_options()
@db_option
@json_option
@csv_option
def next_round(
    pool: str | None,
    output: str | None,
    stale: bool,
    second_opinions: int | None,
    question: str | None,
    top: int | None,
    **options: Any,
) -> None:
    """Draw the next round, and hand it out.

    POOL is a table of candidates, with an id or a text for each. Those that were handed out,
    labelled, ruled on or quoted in a codebook are passed over. Nothing in the files says which
    tasks are repeats, shared or gold.

    \b
    Examples:
      annolab next pool.csv --fresh 40 --name pilot --reviewers Ana,Ben -o pilot
      annolab next pool.csv --fresh 60 --repeat 15 --seed 2 -o week-2.csv
      annolab next pool.csv --fresh 60 -o tasks.json --format label-studio
      annolab next --stale -o relabel.csv
      annolab next --stale --name recode --reviewers Ana,Ben -o recode
    """
    from annolab.features.sampling import api

    has_top = click.get_current_context().get_parameter_source("top") != ParameterSource.DEFAULT
    if second_opinions is not None:
        from annolab.features.sampling.second_opinions import second_opinions as draw

        own = {key: options.pop(key) for key in ("round", "format")}
        if not output or any([pool, stale, has_top, shared_value("all"), *options.values()]):
            remedy = "Give -o FILE, and nothing else but --round, --question or --format."
            raise UsageError("--second-opinions writes a file of tasks by itself.", remedy)
        run("Ranking the lone labels", draw, second_opinions, output, question=question, **own)
        return
    if stale and not options["reviewers"]:
        if options["fresh"] or options["repeat"]:
            raise UsageError("--stale draws nothing.", "Leave out --fresh and --repeat.")
        if any(options[key] for key in ("name", "overlap", "per_object", "gold")):
            raise UsageError("--stale hands nothing out without --reviewers.", "Say to whom.")
        chosen = {"round": options["round"], "format": options["format"], "question": question}
        run("Tracing the changes", api.stale, output, top=top, spare=pool, **chosen)
        return
    if question or has_top or shared_value("all"):
        raise UsageError(
            "--question, --top and --all go with --stale, when it only lists.", "Leave them out."
        )
    run("Drawing the tasks", api.next_round, pool, output, stale=stale, **options)

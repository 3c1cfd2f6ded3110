"""What the shell offers for an argument: files, and the store's own names."""

from collections.abc import Callable

import click

from annolab.errors import AnnolabError

# Checks nothing, since the readers' own errors say more. Without it, Tab would offer no files.
FILE = click.Path(readable=False)


def stored(*kinds: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Offer the store's `rounds`, `reviewers` or `questions`, or nothing if there is no store."""

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        from annolab.api.base import ProjectBase
        from annolab.api.site import Site

        try:
            with ProjectBase(context.meta.get("annolab.db")) as opened:
                choices = Site(opened).queue_choices()
        except AnnolabError:
            return []
        return [name for kind in kinds for name in getattr(choices, kind) if name.startswith(typed)]

    return complete


ROUNDS, REVIEWERS, QUESTIONS = map(stored, ("rounds", "reviewers", "questions"))

"""What the shell offers for an argument: files, and the store's own names."""

import os
import shlex
import threading
from collections.abc import Callable
from contextlib import suppress

import click

from annolab.core.errors import AnnolabError

# Checks nothing, since the readers' own errors say more. Without it, Tab would offer no files.
FILE = click.Path(readable=False)
_PATIENCE_SECONDS = 2  # the shell is frozen meanwhile


def stored(*kinds: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Offer the store's `rounds`, `reviewers` or `questions`."""

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        names = _names(context.meta.get("annolab.db"), kinds)
        # bash puts an offer on the command line as it is; the other shells quote it themselves.
        quote = shlex.quote if os.getenv("_ANNOLAB_COMPLETE") == "bash_complete" else str
        return [quote(name) for name in names if name.startswith(typed)]

    return complete


def _names(store: str | None, kinds: tuple[str, ...]) -> list[str]:
    """List the store's names, or none if it is missing, locked, slow or in need of an upgrade."""
    from annolab.workspace import Workspace, queue_choices  # loads SQLAlchemy

    names: list[str] = []

    def read() -> None:
        with suppress(AnnolabError), Workspace(store) as opened:
            if opened.database.is_current():
                choices = queue_choices(opened)
                names.extend(name for kind in kinds for name in getattr(choices, kind))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(_PATIENCE_SECONDS)
    return names


ROUNDS, REVIEWERS, QUESTIONS = map(stored, ("rounds", "reviewers", "questions"))

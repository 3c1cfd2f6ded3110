"""A project: a store, with a method for each command."""

import os

from annolab.api.analyses import Analyses
from annolab.api.base import ProjectBase
from annolab.api.codebooks import Codebooks
from annolab.api.consensus import Consensuses
from annolab.api.drawing import Drawing
from annolab.api.erasing import Erasing
from annolab.api.exports import Exports
from annolab.api.judge import Judging
from annolab.api.lifecycle import Lifecycle
from annolab.api.loading import Loading
from annolab.api.overview import Overviews
from annolab.api.pages import Pages
from annolab.api.pair import Pair
from annolab.api.people import People
from annolab.api.planning import Planning
from annolab.api.pull import Pulling
from annolab.api.revisions import Revisions
from annolab.api.rulings import Rulings
from annolab.api.starting import Starting
from annolab.api.upkeep import Upkeep


class Project(
    Starting,
    Pulling,
    Loading,
    Codebooks,
    Judging,
    Consensuses,
    Analyses,
    Rulings,
    Revisions,
    Drawing,
    Lifecycle,
    People,
    Overviews,
    Exports,
    Upkeep,
    Erasing,
    Pair,
    Planning,
    Pages,
    ProjectBase,
):
    """A team's labels, codebooks and rulings. Methods take their command's options as keywords."""


def open(url: str | os.PathLike[str] | None = None) -> Project:  # noqa: A001
    """Open the store at a path or a `postgresql://` URL; by default, the command line's store."""
    return Project(url)

"""What spans and regions share: an answer is a list of marks, matched one to one."""

from collections.abc import Hashable
from typing import TypeVar

from annolab.core.kinds import Kind

A = TypeVar("A", bound=Hashable)

UNLABELLED = "unlabelled"  # the category of a mark that was given none
NOTHING = "(nothing marked)"
OVERLAPPING = ("Overlapping F1", "overlapping F1")


class MarkKind(Kind[A]):
    """An answer is all of a reviewer's marks on one object."""

    has_categories = True
    chance_corrected = False
    checks_content = True
    figure = "F1"
    noun = "span"
    strict = "exact"  # what a match by the stricter rule is called

    @property
    def plural(self) -> str:
        """What results call the count of marks."""
        return f"{self.noun}s"

    @property
    def figures(self) -> list[str]:
        """The two figures. The first leads."""
        return list(self.titles)

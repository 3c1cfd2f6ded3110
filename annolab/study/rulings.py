"""The rulings that stand, and why they say the reviewers split: whether to rewrite or retrain."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime

from annolab.core.answers import Answer
from annolab.core.mentions import VERBATIM
from annolab.core.study import Ruling


@dataclass(frozen=True, slots=True, kw_only=True)
class Causes:
    """How many of the rulings that stand name each cause."""

    codebook: int = 0
    slip: int = 0
    ambiguous: int = 0
    unstated: int = 0

    @property
    def total(self) -> int:
        return self.codebook + self.slip + self.ambiguous + self.unstated

    def __add__(self, other: "Causes") -> "Causes":
        return Causes(**{name: n + getattr(other, name) for name, n in asdict(self).items()})


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """The ruling that stands on an object."""

    category: Answer | None = field(metadata=VERBATIM)
    cause: str | None = field(metadata=VERBATIM)
    clause: str | None
    reason: str | None
    by: str | None
    at: datetime | None


def discussed(rulings: Iterable[Ruling]) -> list[Ruling]:
    """Keep each object's last ruling on each question in each round. Gold is no discussion."""
    last = {(r.round_name, r.question, r.object_id): r for r in rulings if r.cause != "gold"}
    return list(last.values())


def tally(rulings: Iterable[Ruling]) -> Causes:
    """Count the causes of the rulings that stand."""
    return Causes(**Counter(str(ruling.cause or "unstated") for ruling in discussed(rulings)))

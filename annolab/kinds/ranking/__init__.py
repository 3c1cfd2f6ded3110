"""An order of an object's options, with ties. An A/B preference is a ranking of two."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, cast

from annolab.core.errors import UsageError
from annolab.core.kinds import Kind, as_json
from annolab.core.text import fold, quoted, suggest, tidy

_NAME = r""""(?:[^"\\]|\\.)*"|[^"<>=\[\]]+"""
_OPTION = re.compile(rf"\s*({_NAME})\s*([>=]|$)", re.DOTALL)
_LEFT = re.compile(rf" \[left: ({_NAME})\]$", re.DOTALL)
_PLAIN = re.compile(r'[^"<>=\[\]]+')
_FORM = "Write the best first and each option once, with = for a tie: B > A = C."


@dataclass(frozen=True, slots=True)
class Ranking:
    """Options in tiers, the best first. Build it with `ranking`."""

    tiers: tuple[tuple[str, ...], ...]
    shown_left: str | None = None  # of two options side by side; no figure but `left_share` uses it

    def __str__(self) -> str:
        return " > ".join(" = ".join(map(_quoted, tier)) for tier in self.tiers)

    @property
    def options(self) -> list[str]:
        return [option for tier in self.tiers for option in tier]

    def to_dict(self) -> dict[str, Any]:
        """Write it in JSON's types."""
        found = {"ranking": [list(tier) for tier in self.tiers]}
        return found if self.shown_left is None else {**found, "shown_left": self.shown_left}


def ranking(tiers: Iterable[Iterable[str]], shown_left: str | None = None) -> Ranking:
    """Make a ranking, with each tier sorted. Raise `ValueError` for a blank or repeated name."""
    tidied = (tuple(sorted(map(tidy, tier))) for tier in tiers)
    found = Ranking(tuple(filter(None, tidied)), shown_left)
    options = found.options
    if not (options and all(options)) or len(set(map(fold, options))) < len(options):
        raise ValueError(_FORM)
    return found


def _quoted(option: str) -> str:
    return option if _PLAIN.fullmatch(option) else as_json(option)


def _unquoted(name: str) -> str:
    try:
        return str(json.loads(name, strict=False)) if name.startswith('"') else name
    except ValueError:
        raise ValueError(_FORM) from None


def read_order(text: str) -> Ranking:
    """Read `B > A = C`, which may name one option only. Quotation marks protect a name.

    >>> read_order('b>"x = y"= a').tiers
    (('b',), ('a', 'x = y'))
    """
    left = _LEFT.search(text)
    text, at, sign = text[: left.start()] if left else text, 0, ">"
    tiers: list[list[str]] = []
    while sign:
        if not (found := _OPTION.match(text, at)):
            raise ValueError(_FORM)
        if sign == ">":
            tiers.append([])
        tiers[-1].append(_unquoted(found[1]))
        at, sign = found.end(), found[2]
    return ranking(tiers, left and _unquoted(left[1]))


class RankingKind(Kind[Ranking]):
    """An answer orders the options that its reviewer was shown."""

    name = "ranking"
    answer_class = Ranking
    described = "reviewers rank options"
    measure_class = "annolab.kinds.ranking.measure:RankMeasure"
    view_class = "annolab.kinds.ranking.view:RankView"
    own_interval = "bootstrap"
    figure = "tau"
    titles = MappingProxyType({"tau": ("Kendall's tau", "tau")})

    def parse(self, text: str) -> Ranking:
        if len((found := read_order(text)).options) < 2:
            raise ValueError(_FORM)
        return found

    def ruling_among(self, parts: Sequence[str], question: str, given: Sequence[Any]) -> Ranking:
        ruled = cast(Ranking, self.ruling(parts, question))
        shown = {fold(name): name for x in given if isinstance(x, Ranking) for name in x.options}
        if shown and (unknown := [name for name in ruled.options if fold(name) not in shown]):
            cause = f"Nobody ranked {quoted(unknown[:1])} on this object."
            raise UsageError(cause, suggest(unknown[0], shown.values()))
        return ranking([shown.get(fold(name), name) for name in tier] for tier in ruled.tiers)

    def as_compared(self, answer: Ranking) -> Ranking:
        return Ranking(answer.tiers)

    def to_json(self, answer: Ranking) -> Any:
        return answer.to_dict()

    def from_json(self, value: Any) -> Ranking:
        return Ranking(tuple(map(tuple, value[self.name])), value.get("shown_left"))

    def to_cell(self, answer: Ranking) -> str:
        left = answer.shown_left
        return str(answer) if left is None else f"{answer} [left: {_quoted(left)}]"

    def from_cell(self, cell: str) -> Ranking:
        return read_order(cell)


RANKING = RankingKind()

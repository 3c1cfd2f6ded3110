"""How a gate can end."""

from collections.abc import Collection
from typing import Literal

from annolab.study.target import Side

Outcome = Literal["pass", "fail", "undecided"]
OUTCOMES: dict[Side | None, Outcome] = {
    "above": "pass",
    "below": "fail",
    "unclear": "undecided",
    None: "undecided",
}
_EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}
LEADS = {"pass": "Passed", "fail": "Failed", "undecided": "Undecided"}


class Gated:
    """A result that is true only for a pass."""

    verdict: Outcome

    @property
    def exit_code(self) -> int:
        """0 for a pass, 3 for a failure and 4 when undecided."""
        return _EXIT_CODES[self.verdict]

    def __bool__(self) -> bool:
        return self.verdict == "pass"


def all_of(outcomes: Collection[str]) -> Outcome:
    """Fail if one fails, and pass only if all do."""
    return "fail" if "fail" in outcomes else "pass" if set(outcomes) == {"pass"} else "undecided"

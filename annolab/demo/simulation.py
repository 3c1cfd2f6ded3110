"""Five simulated reviewers sort support messages over three rounds.

After the first round they remember how the discussed messages were ruled, and learn nothing else.
After the second, new clauses teach them the hard boundaries.
"""

import csv
import io
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

from annolab.core.bundled import bundled, config

REVIEWERS = ("sim-a", "sim-b", "sim-c", "sim-d", "sim-e")
FRESH_A_ROUND = 240
REPEATS = 20
SEED = 7
_SLIPS = 0.05
_LEANINGS = (0.25, 0.3, 0.35, 0.4, 0.9)  # how often each picks a hard message's rival category
_LEANING_ONCE_TAUGHT = 0.05
_RECALL = 0.95


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """A made-up message, and the truth about it."""

    name: str
    text: str
    category: str
    rival: str | None
    clause: str | None
    rule: str | None


class Simulation:
    """The simulated study. It draws only on `random()`, whose sequence Python keeps stable."""

    def __init__(self) -> None:
        self._chance = random.Random(SEED).random
        self.codebook = (bundled("config") / "demo_codebook.yaml").read_text(encoding="utf-8")
        parts = config("demo")
        self._categories = list(dict.fromkeys(kind["category"] for kind in parts["kinds"]))
        drafts = [
            (text.format(thing) + closing, kind)
            for kind in parts["kinds"]
            for text, thing, closing in product(kind["texts"], parts["things"], parts["closings"])
        ]
        drafts.sort(key=lambda draft: self._chance())
        messages = (
            Message(
                name=f"msg-{number:04}",
                text=text,
                **{key: kind.get(key) for key in ("category", "rival", "clause", "rule")},
            )
            for number, (text, kind) in enumerate(drafts[: 4 * FRESH_A_ROUND], 1)
        )
        self.messages = {message.name: message for message in messages}

    def fresh(self, round_number: int) -> list[Message]:
        """Return the messages that a round, counted from 1, is the first to see."""
        start = (round_number - 1) * FRESH_A_ROUND
        return list(self.messages.values())[start : start + FRESH_A_ROUND]

    def labels(
        self, messages: Sequence[Message], discussed: Collection[str], *, taught: bool
    ) -> str:
        """Simulate a round, as the text of a CSV file."""
        rows = [
            (m.name, reviewer, self._label(m, leaning, m.name in discussed, taught), m.text)
            for m in messages
            for reviewer, leaning in zip(REVIEWERS, _LEANINGS, strict=True)
        ]
        return _as_csv([("object", "reviewer", "label", "text"), *rows])

    def pool(self) -> str:
        """Return every message, labelled or not, as the text of a CSV file."""
        return _as_csv([("object", "text"), *((m.name, m.text) for m in self.messages.values())])

    def _label(self, message: Message, leaning: float, discussed: bool, taught: bool) -> str:
        if discussed and self._chance() < _RECALL:
            return message.category
        if self._chance() < _SLIPS:
            return str(self._categories[int(self._chance() * len(self._categories))])
        if message.rival and self._chance() < (_LEANING_ONCE_TAUGHT if taught else leaning):
            return message.rival
        return message.category


def _as_csv(rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()

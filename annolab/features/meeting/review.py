"""Walking the queue at the terminal, an object at a time."""

import os
import shutil
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any

import click

from annolab.cli.shared import show_blocks
from annolab.core.answers import Answer, categories_of
from annolab.core.errors import InputError, RulingConflict, UsageError
from annolab.core.options.values import names
from annolab.features.meeting import rulings
from annolab.features.meeting.card import Card
from annolab.features.meeting.review_view import (
    CAUSE_KEYS,
    Pending,
    Place,
    card_screen,
    closing,
    offered,
    saved,
)
from annolab.features.meeting.subject import find_subject
from annolab.features.queue.compute import QueueReport
from annolab.render import terminal
from annolab.render.blocks import Block, Paragraph
from annolab.study.rulings import Causes, Decision
from annolab.study.skip_logic import ruled_out
from annolab.workspace import Workspace

ENTER = "\n"
_MEANINGS = {"\r": ENTER, "\x1b[C": "s", "\x1b[D": "b", "\x04": "q", "": "q"}
_MEANINGS |= {"\xe0M": "s", "\xe0K": "b", "\x00M": "s", "\x00K": "b"}  # Windows's arrows


@contextmanager
def single_keys() -> Iterator[None]:
    """Let keys through at once and unechoed, from before the prompt is drawn."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)  # the default would drop keys pressed meanwhile
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def read_key() -> str:
    """Wait for a key, inside `single_keys`. The arrows stand for back and skip."""
    if sys.platform == "win32":
        key = click.getchar()
    else:
        pressed = os.read(sys.stdin.fileno(), 1)
        if pressed == b"\x1b":
            pressed += _rest_of_escape()
        key = pressed.decode(errors="replace")
    return _MEANINGS.get(key, key).lower()


def _rest_of_escape() -> bytes:
    """Take the rest of an escape sequence, whose digits are no rulings."""
    import select

    return os.read(sys.stdin.fileno(), 32) if select.select([sys.stdin], [], [], 0.05)[0] else b""


class Meeting:
    """Every ruling is stored before the next object is shown."""

    def __init__(
        self, project: Workspace, report: QueueReport, *, by: str | None, hide_names: bool
    ) -> None:
        self._project, self._report, self._by, self._hide = project, report, by, hide_names
        self._objects = report.objects
        # A position is one question of one object; this is where each object's first one is.
        self._starts = [0, *accumulate(report.sizes())]
        self._size = self._starts[-1]
        self._position = 0
        self._pending = Pending()
        self._said: list[Block] = []
        self._ruled: dict[int, Decision] = {}  # by position

    def run(self) -> None:
        """Go on until the queue ends or somebody quits."""
        with suppress(KeyboardInterrupt, EOFError):
            while self._position < self._size and self._discuss(self._card()):
                self._pending = Pending()
        made = Causes(**Counter(str(one.cause or "unstated") for one in self._ruled.values()))
        click.echo()
        show_blocks([*self._said, *closing(self._report, made, self._size)])

    def _place(self) -> Place:
        number = bisect_right(self._starts, self._position) - 1
        start, one = self._starts[number], self._objects[number]
        made = {
            at - start: self._ruled[at]
            for at in range(start, self._starts[number + 1])
            if at in self._ruled
        }
        return Place(one, number, len(self._objects), self._position - start, made)

    def _subject(self) -> tuple[str, str]:
        """Return the object's id and its question, which a card may show with names hidden."""
        place = self._place()
        return place.split.name, list(place.split.questions)[place.question]

    def _card(self) -> Card:
        name, question = self._subject()
        return rulings.card(
            self._project, self._report.round_name, name, question=question, hide_names=self._hide
        )

    def _discuss(self, card: Card) -> bool:
        """Take keys until one leaves this object; say whether the meeting goes on."""
        start = self._position
        while self._position == start:
            with single_keys():
                click.clear()
                blocks, boxed = self._screen(card)
                terminal.show(blocks, boxed=boxed)
                self._said = []
                key = read_key()
            if key == "q":
                return False
            try:
                self._handle_key(key, card)
            except (InputError, UsageError) as error:
                self._said = [Paragraph(error.cause, "warning")]
                card = self._card() if isinstance(error, RulingConflict) else card
            card = self._card() if key == "h" else card
        return True

    def _screen(self, card: Card) -> tuple[list[Block], bool]:
        """Return the blocks that fit the terminal's height, and whether their tables have boxes.

        The boxes go first, then earlier rulings, oldest first, so that the object stays in sight.
        """
        state = self._pending, self._place(), self._said, self._hide
        size, most = shutil.get_terminal_size(), len(card.precedents)
        for kept, boxed in [(most, True), *((kept, False) for kept in range(most, -1, -1))]:
            blocks = card_screen(replace(card, precedents=card.precedents[:kept]), *state)
            if len(terminal.Screen(size.columns, boxed=boxed).lines(blocks)) < size.lines:
                return blocks, boxed
        return card_screen(card, *state, reference_first=True), False

    def _handle_key(self, key: str, card: Card) -> None:
        pending, answers = self._pending, offered(card)
        if key in answers:
            self._choose(card, answers[key])
        elif key in CAUSE_KEYS:
            cause = CAUSE_KEYS[key]
            self._pending = replace(pending, cause=None if pending.cause == cause else cause)
        elif key == "r":
            self._pending = replace(pending, reason=input("Reason: ").strip())
        elif key == "n":
            self._pending = replace(pending, clause=input("Clause number: ").strip())
        elif key == "/" and (typed := input(card.kind.view.prompt).strip()):
            self._save(card, [typed] if card.kind.empty is None else names(typed))
        elif key == ENTER:
            if not (pending.ticks or pending.cause):
                raise UsageError("Choose a category, or a cause to rule without one.")
            self._save(card, sorted(pending.ticks) or None)
        elif key == "h":
            self._hide = not self._hide
        elif key in ("s", " "):
            self._position += 1
        elif key == "o":
            self._position = self._starts[self._place().number + 1]
        elif key == "b":
            self._position = max(self._position - 1, 0)

    def _choose(self, card: Card, answer: Answer) -> None:
        if card.kind.by_category and answer:
            chosen = self._pending.ticks ^ set(categories_of(answer))
            self._pending = replace(self._pending, ticks=frozenset(chosen))
        else:
            self._save(card, card.kind.parts(answer))

    def _save(self, card: Card, category: Sequence[Any] | None) -> None:
        pending, (name, question) = self._pending, self._subject()
        result = rulings.decide(
            self._project,
            self._report.round_name,
            name,
            question=question,
            category=category,
            cause=pending.cause,
            clause=pending.clause,
            reason=pending.reason,
            by=self._by,
            revision=card.revision,
        )
        self._ruled[self._position] = result.ruling
        self._said = saved(card, result)
        end = self._starts[self._place().number + 1]
        self._position += 1
        while self._position < end and self._is_ruled_out():
            self._position += 1

    def _is_ruled_out(self) -> bool:
        """Say whether a ruling on another question means that this one does not apply."""
        name, question = self._subject()
        with self._project.reading() as study:
            subject = find_subject(study, self._report.round_name, name, question)
            return bool(ruled_out(subject.history, subject.round_, subject.ids).all())

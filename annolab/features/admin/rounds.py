"""Closing, ordering and naming rounds."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from annolab.core import clock
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import require_count
from annolab.core.text import fold, tidy
from annolab.ingest.record.shifts import Shift, measure, shifts_since
from annolab.ingest.record.view import shift_blocks
from annolab.render.blocks import Block, Next, Paragraph, view
from annolab.render.result import Result, json_key
from annolab.store.study import StoredStudy
from annolab.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class RoundChanged(Result):
    """A round as it now is. `changed` is false if it was so already."""

    action: str
    changed: bool
    round_name: str = field(metadata=json_key("round"))
    former_name: str
    closed_at: datetime | None
    order: tuple[str, ...]
    shifts: tuple[Shift, ...] = ()  # a move changes what is fresh


def round_close(project: Workspace, round: str | None = None) -> RoundChanged:
    """End a round's blind labelling: a first label made from now on is late."""
    with project.writing() as study:
        round_ = study.catalogue.find_round(round)
        if not round_.closed_at:
            study.catalogue.update_round(round_.name, closed_at=clock.now())
        return _changed(study, "close", round_.name, changed=not round_.closed_at)


def round_reopen(project: Workspace, round: str | None = None) -> RoundChanged:
    """Take blind labels again. Those already stored as late stay late."""
    with project.writing() as study:
        round_ = study.catalogue.find_round(round)
        study.catalogue.update_round(round_.name, closed_at=None)
        return _changed(study, "reopen", round_.name, changed=bool(round_.closed_at))


def round_move(
    project: Workspace,
    round: str,
    *,
    before: str | None = None,
    after: str | None = None,
    to: int | None = None,
) -> RoundChanged:
    """Put a round before or after another, or in place `to`, counting from 1."""
    if [before, after, to].count(None) != 2:
        raise UsageError("Say where the round goes.", "Give one of --before, --after and --to.")
    with project.writing() as study:
        name = study.catalogue.find_round(round).name
        was = [round_.name for round_ in study.rounds()]
        order = [other for other in was if other != name]
        if to is not None:
            require_count("--to", to, 1, len(was))
            order.insert(to - 1, name)
        else:
            other = study.catalogue.find_round(after if before is None else before).name
            if other == name:
                raise UsageError("A round cannot be moved past itself.", "Name another.")
            order.insert(order.index(other) + (before is None), name)
        before_move = measure(study, [a for a, b in zip(was, order, strict=True) if a != b])
        study.catalogue.move_round(name, order)
        moved = _changed(study, "move", name, changed=order != was)
        return replace(moved, shifts=shifts_since(before_move, study))


def round_rename(project: Workspace, round: str, new_name: str) -> RoundChanged:
    """Rename a round, keeping its labels, rulings and place. The old name still finds it."""
    new = checked_name(new_name, project.settings.limits.id_bytes)
    with project.writing() as study:
        old = study.catalogue.find_begun(round).name
        others = (round_.name for round_ in study.catalogue.begun if round_.name != old)
        if fold(new) in map(fold, others):
            raise InputError(f'There is a round "{new}" already.', "Choose another name.")
        study.catalogue.rename_round(old, new)
        return _changed(study, "rename", new, changed=new != old, former=old)


def checked_name(name: str, most_bytes: int) -> str:
    """Tidy a new name, and refuse one that ingest would refuse."""
    new = tidy(str(name))
    if not new or "\0" in new or len(new.encode(errors="replace")) > most_bytes:
        raise UsageError(f"A name needs from 1 to {most_bytes:,} bytes of text.", "Choose another.")
    return new


def _changed(
    study: StoredStudy, action: str, name: str, *, changed: bool, former: str | None = None
) -> RoundChanged:
    return RoundChanged(
        action=action,
        changed=changed,
        round_name=name,
        former_name=former or name,
        closed_at=study.catalogue.find_begun(name).closed_at,
        order=tuple(round_.name for round_ in study.rounds()),
    )


@view.register
def _(result: RoundChanged) -> list[Block]:
    name = result.round_name
    done, already, meaning = {
        "close": (
            f"Closed {name}.",
            f"{name} is closed already.",
            "A first label made from now on is late: it is kept, and moves only revised figures.",
        ),
        "reopen": (
            f"Reopened {name}.",
            f"{name} is open already.",
            "New labels count as usual, unless their object has a ruling. Late ones stay late.",
        ),
        "move": (
            f"Moved {name}.",
            f"{name} is there already.",
            f"The order, which decides what is fresh, is: {', '.join(result.order)}.",
        ),
        "rename": (
            f"Renamed {result.former_name} to {name}.",
            f"{name} has that name already.",
            f"Files and commands may still call it {result.former_name}.",
        ),
    }[result.action]
    then = Next("review", name) if result.action == "close" else Next("rounds")
    lead = Paragraph(done if result.changed else already, "answer")
    return [lead, Paragraph(meaning), *shift_blocks(result.shifts), then]

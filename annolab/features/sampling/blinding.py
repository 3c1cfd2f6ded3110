"""Keeping reviewers from telling fresh objects from repeats and gold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from annolab.core.errors import InputError
from annolab.core.table import Content
from annolab.core.text import quoted
from annolab.features.sampling.tasks import Task
from annolab.ingest.pool import Pool
from annolab.ingest.proposals.fields import is_content


class Drawn(NamedTuple):
    """The objects of a round to hand out: the fresh ones, then the repeats, then the gold."""

    tasks: Sequence[Task]  # as the store is to have them
    shown: Sequence[Task]  # less whatever would tell them apart
    fresh: int
    gold: int
    text_header: str | None
    left_out: tuple[str, ...]  # columns
    named: Mapping[str, object]  # the options that named the pool's columns


def mixed(new: list[Task], repeats: list[Task], gold: list[Task], pool: Pool | None) -> Drawn:
    """Make fresh objects, repeats and gold look `alike`."""
    # A stored object's fields were other columns beside its labels, and may hold decisions.
    fields = {f for task in (*repeats, *gold) if task.content.text for f in task.content.fields}
    judged = {name for name in fields if not is_content(name)}
    again = [task.without(judged) for task in (*repeats, *gold)]
    again, apart = alike(again[: len(repeats)], again[len(repeats) :])
    shown, revealing = alike(new, again)
    return Drawn(
        tasks=[*new, *repeats, *gold],
        shown=shown,
        fresh=len(new),
        gold=len(gold),
        text_header=pool.text_header if pool else None,
        left_out=tuple(dict.fromkeys([*(pool.left_out if pool else ()), *apart, *revealing])),
        named=pool.named if pool else {},
    )


def alike(new: Sequence[Task], repeats: Sequence[Task]) -> tuple[list[Task], list[str]]:
    """Drop the fields that would tell one kind of task from the other, and name them."""
    if not (new and repeats):
        return [*new, *repeats], []
    _require_texts(new, repeats)
    held = [[_field_names(task.content) for task in kind] for kind in (new, repeats)]
    revealing = set().union(*held[0]) ^ set().union(*held[1])
    # Where every fresh task has a field, a blank marks a repeat.
    revealing |= set.intersection(*held[0]) - set.intersection(*held[1])
    revealing |= {name for name in set.intersection(*held[0]) if _divides(name, new, repeats)}
    # Stored texts may have lost the spaces around them.
    trim = all(text == text.strip() for task in repeats if (text := task.content.text))

    def plain(content: Content) -> Content:
        return Content(
            text=content.text.strip() if trim and content.text else content.text,
            group=None if "group" in revealing else content.group,
            fields={name: cell for name, cell in content.fields.items() if name not in revealing},
        )

    return [replace(t, content=plain(t.content)) for t in (*new, *repeats)], sorted(revealing)


def _divides(name: str, new: Sequence[Task], repeats: Sequence[Task]) -> bool:
    """Say whether a field's values recur, but never in both kinds of task, as a batch's name."""
    fresh, again = ({task.content.fields.get(name) for task in kind} for kind in (new, repeats))
    return 2 * len(fresh) <= len(new) and fresh.isdisjoint(again)


def _field_names(content: Content) -> set[str]:
    return {*content.fields, "group"} if content.group else set(content.fields)


def _require_texts(new: Sequence[Task], repeats: Sequence[Task]) -> None:
    bare = [task.name for task in repeats if not task.content.text]
    texts = sum(bool(task.content.text) for task in new)
    if bare and (texts == len(new) or (texts and len(bare) == len(repeats))):
        raise InputError(
            f"The store has no text for some objects to repeat, such as {quoted(bare, 1)}.",
            "Use a pool that lists the objects already labelled too; they are not drawn as fresh.",
        )
    if len(bare) < len(repeats) and not texts:
        raise InputError(
            "The objects to repeat have texts, and the pool has none, which would give them away.",
            "Name the pool's text with --text-column.",
        )

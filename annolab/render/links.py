"""Links from a figure to its objects, on pages that have a queue to lead to."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from markupsafe import Markup

from annolab.render import words
from annolab.render.blocks import Block, Table
from annolab.render.templates import inline

_NAME = 60  # as the tables cut them
Addresses = Callable[[str, Sequence[str], Sequence[str]], str]
_addresses: ContextVar[Addresses | None] = ContextVar("addresses", default=None)


@contextmanager
def linking(addresses: Addresses) -> Iterator[None]:
    """Have the views that are made meanwhile link their figures."""
    token = _addresses.set(addresses)
    try:
        yield
    finally:
        _addresses.reset(token)


def link(question: str, reviewers: Sequence[str] = (), categories: Sequence[str] = ()) -> str:
    """Return the address of the objects that split some reviewers or categories, or "".

    Two categories with two reviewers, or with a model, are a cell of their confusion matrix.
    """
    addresses = _addresses.get()
    return addresses(question, reviewers, categories) if addresses else ""


def anchor(text: str, address: str) -> str:
    """Make a table's cell or a chart's name lead to an address, if there is one."""
    return Markup('<a href="{}">{}</a>').format(address, inline(text)) if address else text


def link_rows(blocks: Iterable[Block], addresses: Mapping[str, str]) -> list[Block]:
    """Link the tables' rows that begin with one of these names."""
    known = {words.cut(name, _NAME): address for name, address in addresses.items() if address}

    def linked(table: Table) -> Table:
        rows = [[anchor(name, known.get(name, "")), *rest] for name, *rest in table.rows]
        return replace(table, rows=rows)

    return [linked(one) if known and isinstance(one, Table) else one for one in blocks]

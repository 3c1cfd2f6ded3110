"""Links from a figure to its objects, on pages that have a queue to lead to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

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

    Two of each are a cell of their confusion matrix.
    """
    addresses = _addresses.get()
    return addresses(question, reviewers, categories) if addresses else ""

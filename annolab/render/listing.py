"""A long list kept as arrays, whose entries become Python objects only when they are read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

from annolab.core.options.analysis import require_count

T = TypeVar("T")
_AT_A_TIME = 20_000


class Listing(Sequence[T]):
    """`entries` makes those at a run of positions."""

    def __init__(self, size: int, entries: Callable[[slice], list[T]]) -> None:
        self._size, self._entries = size, entries

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, position: int) -> T: ...
    @overload
    def __getitem__(self, position: slice) -> list[T]: ...
    def __getitem__(self, position: int | slice) -> T | list[T]:
        if isinstance(position, slice):
            return self._entries(position)
        start = range(len(self))[position]
        return self._entries(slice(start, start + 1))[0]

    def __iter__(self) -> Iterator[T]:
        for start in range(0, len(self), _AT_A_TIME):
            yield from self._entries(slice(start, start + _AT_A_TIME))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it as a plain list."""
        return list, (list(self),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"


def check_top(top: int | None) -> None:
    """Refuse a length that no list can have."""
    if top is not None:
        require_count("--top", top, 0)

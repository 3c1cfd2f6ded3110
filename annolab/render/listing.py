"""A long list kept as arrays, whose entries become Python objects only when they are read."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, overload

from annolab.core.options.analysis import require_count
from annolab.render.result import encode, plain

T = TypeVar("T")
_AT_A_TIME = 20_000


class Listing(Sequence[T]):
    """Subclasses say how to spell a run of entries, and may have a quicker way to its JSON."""

    @abstractmethod
    def entries(self, part: slice) -> list[T]:
        """Make the entries at these positions."""

    def records(self, part: slice) -> list[dict[str, Any]]:
        """Spell the entries at these positions in JSON's types."""
        return list(map(plain, self.entries(part)))

    def json(self, part: slice) -> str:
        """Return the JSON of `records`, without the brackets around it."""
        return encode(self.records(part))[1:-1]

    def parts(self) -> Iterator[slice]:
        """Cover the list in runs that are quick to make and small to hold."""
        return (slice(start, start + _AT_A_TIME) for start in range(0, len(self), _AT_A_TIME))

    def to_dict(self) -> list[dict[str, Any]]:
        """Return the whole list as the JSON has it."""
        return [record for part in self.parts() for record in self.records(part)]

    @overload
    def __getitem__(self, position: int) -> T: ...
    @overload
    def __getitem__(self, position: slice) -> list[T]: ...
    def __getitem__(self, position: int | slice) -> T | list[T]:
        if isinstance(position, slice):
            return self.entries(position)
        start = range(len(self))[position]
        return self.entries(slice(start, start + 1))[0]

    def __iter__(self) -> Iterator[T]:
        return (entry for part in self.parts() for entry in self.entries(part))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"


def check_top(top: int | None) -> None:
    """Refuse a length that no list can have."""
    if top is not None:
        require_count("--top", top, 0)

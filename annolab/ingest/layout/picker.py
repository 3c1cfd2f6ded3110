"""Handing out a sheet's columns, so that each takes one role."""

from collections import Counter
from collections.abc import Iterable, Sequence

from annolab.core.errors import InputError, UnclearLayout
from annolab.core.text import quoted, suggest
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import synonyms
from annolab.ingest.patterns import exactly, header_key, matching


class Picker:
    """Columns are known by their index. Options name them by header or by number."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.taken: set[int] = set()
        self._uses = Counter(sheet.header)

    def free(self) -> list[int]:
        """List the columns that hold something and have no role yet."""
        return [i for i, c in enumerate(self.sheet.columns) if c.values and i not in self.taken]

    def title(self, index: int) -> str:
        """Name a column so that no other has its name."""
        name = self.sheet.header[index]
        return name if name and self._uses[name] == 1 else f"column {index + 1}"

    def take(self, columns: Iterable[int]) -> list[int]:
        """Give columns a role."""
        columns = list(dict.fromkeys(columns))
        self.taken.update(columns)
        return columns

    def alone(self, columns: Sequence[int]) -> Sequence[int]:
        """Refuse columns that were found by a header which another has too."""
        for name in {self.sheet.header[i] for i in columns} - {""}:
            if self._uses[name] > 1:
                remedy = "Give each its own name, or name them by their numbers."
                raise self.stop(f'Several columns are called "{name}".', remedy)
        return columns

    def exactly(self, pattern: str) -> list[int]:
        """Find the columns that a pattern names outright."""
        header = self.sheet.header
        return list(self.alone(exactly(pattern, header))) or exactly(pattern, header, numbered=True)

    def find(self, pattern: str) -> list[int]:
        """Find the columns that a pattern stands for; a glob passes over those already taken."""
        found = self.exactly(pattern)
        return found or [
            i for i in matching(pattern, self.sheet.header, numbered=True) if i not in self.taken
        ]

    def named(self, patterns: Sequence[str], option: str, *, lenient: bool = False) -> list[int]:
        """Take the columns that an option names. A `lenient` one may find them in another file."""
        found = []
        for pattern in patterns:
            if not (matches := self.find(pattern)) and not lenient:
                raise no_such_column(self.sheet, pattern, option)
            found += matches
        return self.take(found)

    def one(self, pattern: str | None, option: str) -> int | None:
        """Take the single column that an option names."""
        found = self.named([pattern] if pattern else [], option)
        if len(found) > 1:
            cause = f"{option} fits several columns: {self.titles(found)}."
            raise self.sheet.place.error(cause, "Name one.")
        return found[0] if found else None

    def called(self, role: str, table: str = "roles") -> list[int]:
        """List the free columns whose header means a role, best first."""
        rank = {key: i for i, key in enumerate(synonyms(role, table))}
        keys = {i: header_key(h) for i, h in enumerate(self.sheet.header) if i not in self.taken}
        found = [i for i, key in keys.items() if key in rank]
        return sorted(found, key=lambda i: rank[keys[i]])

    def first(self, columns: Iterable[int]) -> int | None:
        """Take the first of these columns that holds anything."""
        for i in columns:
            if self.sheet.columns[i].values:
                return self.take(self.alone([i]))[0]
        return None

    def titles(self, columns: Iterable[int] | None = None) -> str:
        """List columns in a message; by default, all of them."""
        every = range(len(self.sheet.header))
        return quoted(map(self.title, every if columns is None else columns), 12)

    def stop(self, cause: str, remedy: str) -> UnclearLayout:
        """Make an error about the layout of the whole sheet."""
        return self.sheet.place.unclear(cause, remedy)


def no_such_column(sheet: Sheet, pattern: str, option: str) -> InputError:
    """Make the error for an option that names nothing."""
    cause = f'There is no column "{pattern}" for {option}.'
    return sheet.place.error(cause, suggest(pattern, filter(None, sheet.header)))

"""Handing out a sheet's columns, so that each takes one role."""

from collections.abc import Iterable, Sequence

from annolab.core.errors import InputError
from annolab.core.text import quoted, suggest
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import synonyms
from annolab.ingest.patterns import exactly, header_key, matching


class Picker:
    """Columns are known by their index."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.taken: set[int] = set()

    def free(self) -> list[int]:
        """List the columns that hold something and have no role yet."""
        return [i for i, c in enumerate(self.sheet.columns) if c.values and i not in self.taken]

    def take(self, columns: Iterable[int]) -> list[int]:
        """Give columns a role. Two under one header cannot be told apart."""
        columns = list(dict.fromkeys(columns))
        for name in {self.sheet.header[i] for i in columns} - {""}:
            if self.sheet.header.count(name) > 1:
                raise self.stop(f'Several columns are called "{name}".', "Give each its own name.")
        self.taken.update(columns)
        return columns

    def named(self, patterns: Sequence[str], option: str, *, lenient: bool = False) -> list[int]:
        """Take the columns that an option names; a glob passes over those already taken."""
        header, found = self.sheet.header, []
        for pattern in patterns:
            matches = exactly(pattern, header)
            matches = matches or [i for i in matching(pattern, header) if i not in self.taken]
            if not matches and not lenient:
                raise no_such_column(self.sheet, pattern, option)
            found += matches
        if patterns and not found:
            raise no_such_column(self.sheet, patterns[0], option)
        return self.take(found)

    def one(self, pattern: str | None, option: str) -> int | None:
        """Take the single column that an option names."""
        found = self.named([pattern] if pattern else [], option)
        if len(found) > 1:
            raise self.stop(f"{option} fits several columns: {self.titles(found)}.", "Name one.")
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
                return self.take([i])[0]
        return None

    def titles(self, columns: Iterable[int] | None = None) -> str:
        """List columns in a message; by default, all of them."""
        every = range(len(self.sheet.header))
        return quoted(map(self.sheet.title, every if columns is None else columns), 12)

    def stop(self, cause: str, remedy: str) -> InputError:
        """Make an error about the whole sheet."""
        return self.sheet.place.error(cause, remedy)


def no_such_column(sheet: Sheet, pattern: str, option: str) -> InputError:
    """Make the error for an option that names nothing."""
    cause = f'There is no column "{pattern}" for {option}.'
    return sheet.place.error(cause, suggest(pattern, filter(None, sheet.header)))

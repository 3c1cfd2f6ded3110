"""Where a store is: a SQLite file or a Postgres database."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from annolab.core.errors import StoreError
from annolab.core.settings import is_url

_FORM = "Give a file's path, or a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE."
_SECRETS = ("password", "sslpassword")
_POSTGRES = ("postgres", "postgresql", "postgresql+psycopg")


@dataclass(frozen=True, slots=True)
class Address:
    """`name` is safe to print: it never holds a password."""

    url: URL = field(repr=False)
    name: str
    path: Path | None = None

    @property
    def has_password(self) -> bool:
        return bool(self.url.password) or any(key in self.url.query for key in _SECRETS)

    def shareable(self) -> str:
        """Spell the whole address but for its secrets, for a file that a team may share."""
        if self.path:
            return self.name
        url = self.url.difference_update_query(_SECRETS)
        return url._replace(drivername="postgresql", password=None).render_as_string()


IN_MEMORY = Address(URL.create("sqlite"), "memory")


def parse_address(text: str) -> Address:
    """Read a path or a URL. No error repeats the text, which may hold a password."""
    text = text.removeprefix("sqlite:///")
    if not is_url(text):
        path = Path(os.path.expanduser(text)).absolute()
        return Address(URL.create("sqlite", database=str(path)), text, path)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StoreError("The store's URL cannot be read.", _FORM) from None
    if url.drivername not in _POSTGRES:
        raise StoreError(f"A store cannot be kept in {url.drivername}.", _FORM)
    if "@" in f"{url.host}{url.database}":
        raise StoreError("The store's URL has a stray @.", "In a password, write @ as %40.")
    name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
    return Address(url.set(drivername="postgresql+psycopg"), name)

"""Finding `config/` and `migrations/`, inside the wheel or beside the package in a checkout."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def bundled(folder: str) -> Path:
    """Return one of the folders that travel with the package."""
    package = Path(__file__).parents[1]
    packed = package / "_bundled" / folder
    return packed if packed.is_dir() else package.parent / folder


@cache
def config(name: str) -> dict[str, Any]:
    """Read `config/NAME.toml`."""
    return tomllib.loads((bundled("config") / f"{name}.toml").read_text(encoding="utf-8"))

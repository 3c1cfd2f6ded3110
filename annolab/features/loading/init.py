"""Starting a project."""

import json
from dataclasses import dataclass
from pathlib import Path

from annolab.core.bundled import bundled
from annolab.core.errors import InputError
from annolab.core.settings import SETTINGS_FILE
from annolab.render.blocks import INGEST_NEXT, Block, Paragraph, view
from annolab.render.result import Result
from annolab.workspace import Workspace

STARTER_CODEBOOK = "codebook.yaml"


@dataclass(frozen=True, kw_only=True)
class Started(Result):
    """What `init` made, and what it found already there."""

    store: str
    created: tuple[str, ...]
    kept: tuple[str, ...]
    needs_password: bool  # the URL's was left out of the settings


def init(project: Workspace) -> Started:
    """Create the store, and `annolab.toml` and a starter codebook in the current folder."""
    address = project.database.address
    is_new = {address.name: not project.database.exists()}
    with project.writing(create=True):
        pass
    settings = (
        "# The store: a path, or a postgresql:// URL without its password.\n"
        f"db = {json.dumps(address.shareable(), ensure_ascii=False)}\n\n"
        + _starter("settings.toml")
    )
    is_new[SETTINGS_FILE] = _write_new(SETTINGS_FILE, settings)
    is_new[STARTER_CODEBOOK] = _write_new(STARTER_CODEBOOK, _starter("codebook.yaml"))
    return Started(
        store=address.name,
        created=tuple(name for name, new in is_new.items() if new),
        kept=tuple(name for name, new in is_new.items() if not new),
        needs_password=address.has_password and is_new[SETTINGS_FILE],
    )


def _starter(name: str) -> str:
    return (bundled("config") / f"starter_{name}").read_text(encoding="utf-8")


def _write_new(name: str, text: str) -> bool:
    try:
        with Path(name).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(
            f"{error.strerror}.", "Use a folder that you may write to.", file=name
        ) from None
    return True


@view.register
def _(result: Started) -> list[Block]:
    said = [f"Created {', '.join(result.created)}."] if result.created else []
    if result.kept:
        said.append(f"Already there, and left alone: {', '.join(result.kept)}.")
    blocks: list[Block] = [Paragraph(" ".join(said), "answer")]
    if result.needs_password:
        text = "The password is not in annolab.toml. Put it in PGPASSWORD or in ~/.pgpass."
        blocks.append(Paragraph(text, "warning"))
    advice = (
        "A codebook is optional. To use one, edit codebook.yaml and run "
        "annolab codebook add codebook.yaml."
    )
    return [*blocks, Paragraph(advice), INGEST_NEXT]

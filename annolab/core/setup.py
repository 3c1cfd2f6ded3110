"""What an export of labels says beyond its rows, so that a store can be built from it again."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from annolab.core.kinds import is_kind
from annolab.core.table import QuestionInfo, Unmeasured

# The export's last column. Its first row holds the setup, and its header marks the format.
SETUP_COLUMN = "annolab_setup"
FIELD_PREFIX = "data."
# How far an id holds, as the column `id_scope` has it; blank means in every round.
ID_SCOPES = ("round", "row")


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundSetup:
    """One round."""

    questions: Mapping[str, QuestionInfo]
    codebook: int | None  # 1 for v1
    closed_at: int | None
    unmeasured: tuple[Unmeasured, ...] = ()
    checks: tuple[str, ...] = ()  # the objects' names


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """The rounds in order, the codebooks' files, and each question's categories in use."""

    rounds: Mapping[str, RoundSetup]
    codebooks: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]

    def to_json(self) -> str:
        """Spell it for one cell."""
        return json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def from_json(text: str) -> "Setup":
        """Undo `to_json`; raises `ValueError` for anything else."""
        try:
            found = json.loads(text)
            books = _texts(found["codebooks"])
            return Setup(
                rounds={name: _round(one, len(books)) for name, one in found["rounds"].items()},
                codebooks=books,
                categories={name: _texts(used) for name, used in found["categories"].items()},
            )
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(text[:60]) from error


def _round(found: Any, versions: int) -> RoundSetup:
    infos = found["questions"]
    known = all(is_kind(str(info["type"])) for info in infos.values())
    book, closed_at = (
        None if found[k] is None else int(found[k]) for k in ("codebook", "closed_at")
    )
    if not known or not 0 <= (book or 0) <= versions or not 0 <= (closed_at or 0) < 2**57:
        raise ValueError(found)
    questions = {
        name: QuestionInfo(
            type=info["type"],
            type_declared=bool(info["type_declared"]),
            categories=_texts(info["categories"] or ()) or None,
        )
        for name, info in infos.items()
    }
    unmeasured = tuple(
        Unmeasured(str(one["question"]), str(one["what"]), int(one["count"]))
        for one in found.get("unmeasured", ())
    )
    return RoundSetup(
        questions=questions,
        codebook=book,
        closed_at=closed_at,
        unmeasured=unmeasured,
        checks=_texts(found.get("checks", ())),
    )


def _texts(members: Any) -> tuple[str, ...]:
    return tuple(map(str, members))

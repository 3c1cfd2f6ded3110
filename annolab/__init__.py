"""Agreement between annotators, and whether calibration carries over to fresh objects."""

from importlib import import_module
from typing import TYPE_CHECKING

from annolab.core.errors import AnnolabError, InputError, RulingConflict, StoreError, UsageError
from annolab.core.public import public

if TYPE_CHECKING:
    from annolab.demo.run import run_demo
    from annolab.features.check.api import check
    from annolab.features.frames import agreement, compare, judge, pairs, queue
    from annolab.features.loading.read import read
    from annolab.features.planning.api import calc, plan
    from annolab.project import Project, open

# Each public name and its module, which is loaded on first use: a command needs only its own.
_API = {
    "run_demo": "demo.run",
    "check": "features.check.api",
    "Project": "project",
    "open": "project",
    "agreement": "features.frames",
    "compare": "features.frames",
    "pairs": "features.frames",
    "queue": "features.frames",
    "judge": "features.frames",
    "read": "features.loading.read",
    "calc": "features.planning.api",
    "plan": "features.planning.api",
}

__all__ = [
    "AnnolabError",
    "InputError",
    "Project",
    "RulingConflict",
    "StoreError",
    "UsageError",
    "agreement",
    "calc",
    "check",
    "compare",
    "judge",
    "open",
    "pairs",
    "plan",
    "queue",
    "read",
    "run_demo",
]

if not TYPE_CHECKING:  # so that a type checker catches a mistyped name

    def __getattr__(name):
        if name not in _API:
            raise AttributeError(f"module 'annolab' has no attribute {name!r}")
        found = getattr(import_module(f"annolab.{_API[name]}"), name)
        globals()[name] = found if isinstance(found, type) else public(found, name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)

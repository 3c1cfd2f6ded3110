"""Agreement between annotators, and whether calibration carries over to fresh objects."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from annolab.core.errors import AnnolabError, InputError, StoreError, UsageError

if TYPE_CHECKING:
    from annolab.demo.run import run_demo as run_demo
    from annolab.features.check.api import check as check
    from annolab.features.frames import agreement as agreement
    from annolab.features.frames import compare as compare
    from annolab.features.frames import judge as judge
    from annolab.features.frames import pairs as pairs
    from annolab.features.frames import queue as queue
    from annolab.features.loading.read import read as read
    from annolab.features.planning.api import calc as calc
    from annolab.features.planning.api import plan as plan
    from annolab.project import Project as Project
    from annolab.project import open as open

# Each public name and its module, loaded on first use to keep start-up quick.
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

__all__ = ["AnnolabError", "InputError", "StoreError", "UsageError"]
__all__ += list(_API)


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"module 'annolab' has no attribute {name!r}")
    return getattr(import_module(f"annolab.{_API[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)

"""The timing sweep names every command."""

from benchmarks.sweep.steps import STEPS
from tests.test_manual import walk

TIMED_BY_PROBES = {"review", "serve", "pull label-studio", "push label-studio", "sync"}


def test_every_command_is_timed():
    names = [name for name, _ in walk()]
    timed = {name for name in names for step in STEPS if f"{step.words} ".startswith(f"{name} ")}
    assert set(names) - timed == TIMED_BY_PROBES

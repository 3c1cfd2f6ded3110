"""A case, one trial of it, and the table of trials."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from benchmarks.bench import Failure

HEADERS = ["Work", "annolab", "Beside", "Its time", "Ratio", "Target", "Result", "Agree"]


@dataclass(frozen=True)
class Side:
    """Commands, as `bench` spells them. The times of several add up."""

    title: str
    commands: tuple[str, ...]


def side(title, *commands):
    return Side(title, commands)


@dataclass(frozen=True)
class Case:
    title: str
    command: str
    other: Side | None
    agree: Callable[["Trial"], bool] | None
    faster: float | None = None  # at least so many times as fast as the other
    within: float | None = None  # at most so many times its time
    seconds: float | None = None
    gigabytes: float | None = None
    also: Callable[["Trial"], tuple[str, bool]] | None = None  # a further target, with its figure
    postgres: str = "default"  # which run has it on Postgres too, if it has a store; or "never"
    full: bool = False  # too slow or too big for the default run
    once: bool = False

    def databases(self, full):
        if self.full and not full:
            return []
        stored = "db:" in self.command and self.postgres in ("default", "full" if full else "")
        return ["sqlite", "postgres"] if stored else ["sqlite"]


class Trial:
    """The two sides take turns, so that a busy moment does not fall on one alone."""

    def __init__(self, case, bench, database, repeats):
        self.case, self.bench, self.database = case, bench, database
        self.own, self.others = [], []
        for _ in range(repeats):
            self.own.append(self.run(case.command))
            self.others.append(list(map(self.run, case.other.commands if case.other else ())))

    def run(self, command):
        return self.bench.run(command, self.database)

    @property
    def screen(self):
        """What annolab's side printed when it was timed, with its lines unwrapped."""
        return " ".join(self.own[-1].output.split())

    @cached_property
    def ours(self):
        """What annolab's side says, as JSON."""
        return self._json(self.case.command, self.own[-1])

    @cached_property
    def theirs(self):
        return self._json(self.case.other.commands[-1], self.others[-1][-1])

    def _json(self, command, timed):
        """Screens are what is timed, so their figures take another run."""
        is_screen = command.startswith("annolab") and "--json" not in command
        top = " --top 20" if command.startswith("annolab check") else ""
        return (self.run(f"{command} --json{top}") if is_screen else timed).json

    def cells(self):
        case = self.case
        seconds, memory = median(run.seconds for run in self.own), max(r.memory for r in self.own)
        beside, ratio, targets = ["", ""], "", []
        if case.other:
            other = median(sum(run.seconds for run in runs) for runs in self.others)
            most = max(run.memory for runs in self.others for run in runs)
            beside = [case.other.title, _cost(other, most)]
            ratio = f"{seconds / other:.2f}× its time"
            if not case.within and not case.other.commands[0].startswith("annolab"):
                ratio = f"{other / seconds:.2f}× as fast"
        if case.faster:
            targets.append((f"{case.faster:g}× as fast", other / seconds >= case.faster))
        if case.within:
            targets.append((f"{case.within:g}× its time", seconds / other <= case.within))
        if case.seconds:
            targets.append((f"{case.seconds:g} s", seconds <= case.seconds))
        if case.gigabytes:
            targets.append((f"{case.gigabytes:g} GB", memory <= case.gigabytes * 1e9))
        if case.also:
            targets.append(case.also(self))
        return [
            _cost(seconds, memory),
            *beside,
            ratio,
            "; ".join(target for target, _ in targets),
            "; ".join("met" if met else "**missed**" for _, met in targets),
            "" if not case.agree else "yes" if case.agree(self) else "**no**",
        ]


def _cost(seconds, memory):
    time = f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"
    return f"{time}, {memory / 1e6:,.0f} MB"


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def row(case, bench, database, repeats):
    """Try a case, and return its cells with what went wrong, if anything did."""
    title = case.title
    if "db:" in case.command:
        title += ", Postgres" if database == "postgres" else ", SQLite"
    title += " †" * case.once
    try:
        cells = Trial(case, bench, database, repeats).cells()
    except Failure as failure:
        return [title, *[""] * 5, "**failed**", ""], f"{title}: {failure}"
    return [title, *cells], f"{title}: the results differ." if cells[-1] == "**no**" else None

"""Running commands as whole processes, with the files and stores that they name.

In a command, `annolab` is the installed wheel's, and a word that ends in `.py` is a script here.
`@panel.csv` is a workload's file, `db:panel` a store that holds it as the round `main`, and
`db:new` an empty store. `db:panel/x` is a store of its own, for a command that changes it.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from benchmarks import workloads
from benchmarks.environment import BIN, HERE, WORK
from tests.postgres import find_binaries, running


class Failure(Exception):
    """A case that could not be run."""


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int
    output: str

    @cached_property
    def json(self):
        return json.loads(self.output)


class Bench(ExitStack):
    """Files are kept for the next run; stores last only as long as this one."""

    def __init__(self, scale):
        super().__init__()
        recipe = hashlib.sha256(Path(workloads.__file__).read_bytes()).hexdigest()[:8]
        self._scale, self._files = scale, WORK / "files" / f"{recipe}-{scale:g}"
        self._files.mkdir(parents=True, exist_ok=True)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir=WORK)))
        self._stores, self._numbers = {}, count()

    def run(self, command, database="sqlite"):
        """Time a command. A script that prints `seconds` has timed a part of itself."""
        with ExitStack() as afterwards:
            words = [self._word(word, database, afterwards) for word in command.split()]
            script = words[0].endswith(".py")
            words[:1] = [BIN / "python", HERE / words[0]] if script else [BIN / words[0]]
            report = self.folder / "timing"
            done = subprocess.run(
                [sys.executable, "-S", HERE / "timer.py", report, *words],
                cwd=self.folder,
                env={key: value for key, value in os.environ.items() if key != "ANNOLAB_DB"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        alarmed = done.returncode == 3 and "monitor" in words
        if done.returncode and not alarmed:
            raise Failure(f"`{command}` ended with {done.returncode}: {done.stderr[-600:]}")
        seconds, memory = report.read_text().split()
        timed = json.loads(done.stdout) if script else {}
        return Run(timed.get("seconds", float(seconds)), int(memory), done.stdout)

    def store(self, name, database):
        if (name, database) not in self._stores:
            file, address = f"{name.partition('/')[0]}.csv", self.new_store(database)
            with self.file(file).open() as lines:
                named = "" if "round" in next(lines) else "--round main"
            self._stores[name, database] = address
            try:
                self.run(f"annolab ingest @{file} {named} --db db:{name}", database)
            except Failure:
                del self._stores[name, database]
                raise
        return self._stores[name, database]

    def size(self, name, database):
        """Return the bytes that a store takes."""
        address = self.store(name, database)
        if database == "sqlite":
            return Path(address).stat().st_size
        return self._ask(address, "SELECT pg_database_size(current_database())").fetchone()[0]

    def _word(self, word, database, afterwards):
        if word == "db:new":
            address = self.new_store(database)
            afterwards.callback(self.drop, address)
            return address
        if word.startswith("db:"):
            return self.store(word[3:], database)
        return str(self.file(word[1:])) if word.startswith("@") else word

    def file(self, name):
        path = self._files / name
        if not path.exists():
            workloads.write(path, self._scale)
        return path

    def new_store(self, database):
        if database == "sqlite":
            return str(self.folder / f"store{next(self._numbers)}.db")
        return self._postgres.new_database()

    def drop(self, *addresses):
        """Free the disk, and spare later cases the server's housekeeping."""
        for address in addresses:
            if address.startswith("postgresql://"):
                name = address.rpartition("/")[2]
                self._ask(self._postgres.url("postgres"), f"DROP DATABASE {name}")
            else:
                Path(address).unlink(missing_ok=True)

    @staticmethod
    def _ask(address, statement):
        import psycopg

        with psycopg.connect(address, autocommit=True) as connection:
            return connection.execute(statement)

    @cached_property
    def _postgres(self):
        binaries = find_binaries()
        if binaries is None:
            raise Failure("Postgres is not installed; --database sqlite leaves it out.")
        return self.enter_context(running(binaries, durable=True))

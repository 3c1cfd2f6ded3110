"""A throwaway Postgres on loopback, from the system's binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "throwaway-secret"
_QUICK = "-F -c autovacuum=off -c full_page_writes=off -c wal_level=minimal -c max_wal_senders=0"


def find_binaries():
    """Return the folder that holds `initdb`, or None."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


class Server:
    def __init__(self, binaries, folder, durable):
        self._binaries, self._data, self._count = binaries, folder / "data", 0
        # Postgres refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._settings = f"-p {self.port} -h 127.0.0.1 -k '' {'' if durable else _QUICK}"
        secret = folder / "password"
        secret.write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
            shutil.chown(secret, self._user)
        login = ["-U", "annolab", "-A", "md5", f"--pwfile={secret}"]
        self._run("initdb", *login, "-E", "UTF8", "--no-locale", "--no-sync")

    def _run(self, program, *words):
        command = [self._binaries / program, "-D", self._data, *words]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-o", self._settings, "-l", self._data / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, database):
        return f"postgresql://annolab:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """Create an empty database, and return its URL."""
        import psycopg

        self._count += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE store{self._count}")
        return self.url(f"store{self._count}")


@contextmanager
def running(binaries, durable=False):
    """Start a server, and remove every trace of it afterwards."""
    with tempfile.TemporaryDirectory(prefix="annolab-postgres-") as folder:
        server = Server(binaries, Path(folder), durable)
        server.start()
        try:
            yield server
        finally:
            server.stop()

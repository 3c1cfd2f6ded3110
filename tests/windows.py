"""Run commands, one to an argument, under those of Windows's rules that Linux can imitate."""

import os
import re
import shlex
import sys
import types
import warnings
from pathlib import Path

_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
_POSIX_CALLS = ("chown", "fchmod", "fchown", "fork", "getuid", "geteuid", "getgid", "listxattr")
_POSIX_MODULES = ("fcntl", "grp", "pwd", "resource", "termios", "tty")


def _keep_the_rules(event, arguments):
    """Refuse to move or remove an open file, and to make one under a forbidden name."""
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        held = [path.resolve() for path in Path("/proc/self/fd").iterdir()]
        for name in arguments[: 2 if event == "os.rename" else 1]:
            if any(path.is_relative_to(Path(name).resolve()) for path in held):
                raise PermissionError(13, "Access is denied", name)
    made = arguments[0] if event == "os.mkdir" else arguments[1] if event == "os.rename" else None
    if event == "open" and arguments[2] & os.O_CREAT:
        made = arguments[0]
    if isinstance(made, str | Path) and _FORBIDDEN.search(Path(made).name):
        raise OSError(22, "Invalid argument", made)


def run(commands):
    import click.core

    click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
    for name in _POSIX_CALLS:
        delattr(os, name)
    sys.modules.update(dict.fromkeys(_POSIX_MODULES))
    sys.addaudithook(_keep_the_rules)
    warnings.filterwarnings("error", category=EncodingWarning, module="annolab")

    from annolab.cli import main

    for command in commands:
        sys.stdout.reconfigure(encoding="cp1252", newline="\r\n")
        sys.argv[1:] = shlex.split(command)
        try:
            main()
        except SystemExit as ending:
            if ending.code:
                raise


if __name__ == "__main__":
    run(sys.argv[1:])

"""Time `review` at a terminal, from a key that skips an object until the next one is drawn."""

import json
import os
import pty
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

annolab, store, question = Path(sys.executable).with_name("annolab"), *sys.argv[1:]
command = [annolab, "review", "main", "--question", question, "--db", store]
screen, terminal = pty.openpty()


def next_object():
    drawn = b""
    while b"[q]" not in drawn:
        drawn += os.read(screen, 65536)
    return re.search(rb"\bo\d+\b", drawn)[0].decode()


with subprocess.Popen(command, stdin=terminal, stdout=terminal) as meeting:
    os.close(terminal)
    try:
        times, shown = [], [next_object()]
        for _ in range(19):
            start = time.perf_counter()
            os.write(screen, b"s")
            shown.append(next_object())
            times.append(time.perf_counter() - start)
    finally:
        meeting.terminate()
print(json.dumps({"objects": shown, "seconds": median(times)}))

"""Time `sync` or a full `pull`, with 1% of 100,000 annotations new: sync.py sync|pull

The server is simulated, on this machine, and takes far less time over a task than a real one.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests/tools"))
from loopback import PERSONAL, Studio, serving

CONFIG = '<View><Text name="text" value="$text"/><Choices name="label" toName="text"/></View>'
PEOPLE = [{"id": n, "email": f"simulated{n}@example.com"} for n in range(1, 6)]
size = 100_000 // len(PEOPLE)
generator, tasks = random.Random(0), []
studio = Studio({"label_config": CONFIG}, PEOPLE, tasks, page_size=size)


def label(count):
    stamp = studio.now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    for number in range(len(tasks) + 1, len(tasks) + count + 1):
        task = {"id": number, "data": {"text": f"Simulated text {number}."}, "updated_at": stamp}
        task["annotations"] = [
            {
                "id": number * len(PEOPLE) + person["id"],
                "completed_by": person["id"],
                "created_at": stamp,
                "updated_at": stamp,
                "lead_time": generator.random() * 30,
                "result": [{"from_name": "label", "value": {"choices": [generator.choice("abc")]}}],
            }
            for person in PEOPLE
        ]
        tasks.append(task)
    studio.wait()


def timed(store, *command):
    source = ["--url", studio.url, "--project", "1", "--round", "main", "--json", "--db", store]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    said = subprocess.check_output(
        [sys.executable, "-m", "annolab", *command, *source],
        env=os.environ | {"LABEL_STUDIO_API_KEY": PERSONAL},
    )
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = sum(after[:2]) - sum(before[:2])
    return {"added": json.loads(said)["added"], "seconds": seconds, "cpu": cpu}


with serving(studio), tempfile.TemporaryDirectory() as folder:
    label(size - size // 100)
    timed(store := f"{folder}/store.db", "sync")
    label(size // 100)
    command = {"sync": ["sync"], "pull": ["pull", "label-studio"]}[sys.argv[1]]
    print(json.dumps(timed(store, *command)))

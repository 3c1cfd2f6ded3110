"""Time `pull` from a simulated Label Studio on this machine: pull.py EXPORT.json STORE"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests/tools"))
from loopback import PERSONAL, Studio, serving

CONFIG = '<View><Text name="text" value="$text"/><Choices name="label" toName="text"/></View>'
tasks = json.loads(Path(sys.argv[1]).read_bytes())
people = {one["completed_by"]["id"]: one["completed_by"] for one in tasks[0]["annotations"]}
studio = Studio({"label_config": CONFIG}, list(people.values()), tasks, page_size=len(tasks))
with serving(studio):
    annolab = Path(sys.executable).with_name("annolab")
    source = ["label-studio", "--url", studio.url, "--project", "1", "--round", "main"]
    start = time.perf_counter()
    receipt = subprocess.check_output(
        [annolab, "pull", *source, "--json", "--db", sys.argv[2]],
        env=os.environ | {"LABEL_STUDIO_API_KEY": PERSONAL},
    )
    seconds = time.perf_counter() - start
print(json.dumps(json.loads(receipt) | {"seconds": seconds}))

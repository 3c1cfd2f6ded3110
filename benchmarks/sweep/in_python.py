"""Take the steps in one Python session, as a notebook would: in_python.py STORE NAMES.json"""

import json
import sys
import time
from pathlib import Path

from steps import STEPS

import annolab

names, times = json.loads(Path(sys.argv[2]).read_text()), {}
with annolab.open(sys.argv[1]) as project:
    for step in STEPS:
        step.prepare(Path(), names)
        start = time.perf_counter()
        try:
            step.call(project, names)
        except annolab.AnnolabError:
            if step.may_refuse:
                continue
            raise
        times[step.title] = time.perf_counter() - start
print(json.dumps({"steps": times}))

"""Time the server's pages, and the requests with which the queue fetches its next object."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import httpx

from annolab.workspace import Workspace

annolab, store, question = Path(sys.executable).with_name("annolab"), *sys.argv[1:3]
listing = [annolab, "queue", "main", "--question", question, "--top", "20", "--json", "--db", store]
names = [e["object"] for e in json.loads(subprocess.check_output(listing))["questions"][0]["queue"]]
with Workspace(store) as project, project.reading() as study:
    queue = [study.find([name])[name][-1] for name in names]
    place = {"round": study.catalogue.round_id("main")}


def timed(send, path, **details):
    start = time.perf_counter()
    answer = send(link.join(path), **details).raise_for_status()
    return time.perf_counter() - start, answer.text


command = [annolab, "serve", "--port", "0", "--db", store]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        link = httpx.URL(next(line.strip() for line in server.stdout if "http://127.0.0.1" in line))
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=300) as browser:
            timed(browser.get, "/queue", params=link.params)
            pages = {
                "queue": timed(browser.get, "/list", params=place)[0],
                "overview": timed(browser.get, "/", params=place)[0],
            }
            cards = [timed(browser.get, f"/card/{o}", params=place) for o in queue]
            pages["next object"] = median(seconds for seconds, _ in cards)
            asked = re.search(r'data-question="(\d+)" data-seen="(\d+)"', cards[-1][1])
            ruling = {"question": int(asked[1]), "object_id": queue[-1], "seen": int(asked[2])}
            sent = {"rulings": [ruling | {"changes": {"cause": "ambiguous"}}]}
            origin = {"Origin": f"http://{link.netloc.decode()}"}
            if "--rule" in sys.argv:
                pages["a ruling"] = timed(browser.post, "/rulings", json=sent, headers=origin)[0]
    finally:
        server.send_signal(signal.SIGTERM)
shown = [re.search(r"\bo\d+\b", page)[0] for _, page in cards]
print(json.dumps({"objects": shown, "seconds": pages["next object"], "pages": pages}))

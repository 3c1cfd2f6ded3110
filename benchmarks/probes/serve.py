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

annolab, store, question = Path(sys.executable).with_name("annolab"), *sys.argv[1:3]
listing = [annolab, "queue", "main", "--question", question, "--top", "20", "--json", "--db", store]
queue = [e["object"] for e in json.loads(subprocess.check_output(listing))["questions"][0]["queue"]]
place = {"round": "main", "question": question}


def timed(send, path, **details):
    start = time.perf_counter()
    answer = send(link.join(path), **details).raise_for_status()
    return time.perf_counter() - start, answer.text


command = [annolab, "serve", "--port", "0", "--db", store]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        link = httpx.URL(next(line.strip() for line in server.stdout if "http://127.0.0.1" in line))
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=300) as browser:
            entry = {"token": link.params["token"], **place}
            pages = {
                "queue": timed(browser.get, "/queue", params=entry)[0],
                "overview": timed(browser.get, "/", params=place)[0],
            }
            cards = [timed(browser.get, "/card", params=place | {"object": o}) for o in queue]
            pages["next object"] = median(seconds for seconds, _ in cards)
            revision = int(re.search(r'data-revision="(\d+)"', cards[-1][1])[1])
            ruling = place | {"object": queue[-1], "cause": "ambiguous", "revision": revision}
            origin = {"Origin": f"http://{link.netloc.decode()}"}
            if "--rule" in sys.argv:
                pages["a ruling"] = timed(browser.post, "/rulings", json=ruling, headers=origin)[0]
    finally:
        server.send_signal(signal.SIGTERM)
shown = [re.search(r"\bo\d+\b", page)[0] for _, page in cards]
print(json.dumps({"objects": shown, "seconds": pages["next object"], "pages": pages}))

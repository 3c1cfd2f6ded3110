"""Write the frozen stores of the second format. Their labels are simulated.

    python -m tests.store.frozen.write_0002

Each is the first format's store, upgraded, with rounds that fill every table the format adds.
Once the format is released they must not be written again.
"""

import json
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import annolab
from tests.coders import fill
from tests.postgres import find_binaries, running
from tests.store.test_frozen import FROZEN, thaw
from tests.tools.support import annotation, picked, result, task

POINT = result("box", "keypointlabels", x=1, y=2, width=3, keypointlabels=["cat"])


def export(deleted):
    """User 1 began from a model's answer and set a point; user 7 deletes an annotation."""
    tasks = []
    for number, answer in ((101, "A"), (102, "B")):
        label = picked(answer, question="label")
        begun = annotation(number, 1, label | {"origin": "prediction"}, POINT)
        begun["parent_prediction"] = number
        others = [annotation(number + 10 * user, user, label) for user in (7, 8)]
        if deleted and number == 101:
            others[0] = annotation(999, 9, label, created_at="2031-01-01T00:00:00Z")
        prediction = {"id": number, "model_version": "weak", "result": [label]}
        tasks.append(task(number, begun, *others, predictions=[prediction]))
    Path("tasks.json").write_text(json.dumps(tasks))
    return "tasks.json"


def write(store):
    thaw(FROZEN / "annolab_0001", store)
    with annolab.open(store) as project:
        Path("pool.csv").write_text("id,text\ns1,A simulated post\ns2,Another\ns3,A third\n")
        project.next("pool.csv", "out", fresh=3, name="sheets", reviewers="one")
        cells = {"s1": {"label": "A"}, "s2": {"label": "(skip)"}}
        fill("out/sheets-one.xlsx", lambda row: cells.get(row["id"]))
        project.ingest("out")
        shutil.rmtree("out")
        for deleted in (False, True):
            project.ingest(export(deleted), round="week")
        project.round_rename("week", "tool")
        project.decide("tool", "101", question="label", category="B", cause="slip")
        project.decide("tool", "101", question="label", withdraw=True)
        project.next(None, "next.csv", repeat=2, round="tool")
        project.erase(reviewer="8", yes=True)
        project.erase(object="102", yes=True)


def dump(url):
    command = [find_binaries() / "pg_dump", "--inserts", "--no-owner", url]
    lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
    # Comments, psql's commands and a setting that only the newest servers know.
    unwanted = ("\n", "--", "\\", "SET transaction_timeout")
    return "".join(line for line in lines if not line.startswith(unwanted))


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder), running(find_binaries()) as server:
        write("store.db")
        with closing(sqlite3.connect("store.db")) as connection:
            connection.execute("VACUUM")
        shutil.copy("store.db", FROZEN / "annolab_0002.sqlite")
        write(url := server.new_database())
        (FROZEN / "annolab_0002.postgres.sql").write_text(dump(url))

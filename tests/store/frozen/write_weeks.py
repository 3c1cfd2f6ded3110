"""Write the store that `test_upgrade.py` opens. Its labels are simulated.

    python write_weeks.py STORE

It was run with version 0.2.0 on each database, and the Postgres one dumped with
`pg_dump --inserts --no-owner`. Later versions must not write it again.
"""

import sys
from pathlib import Path

import annolab

RATERS = {"ana": "AAAAAABB", "ben": "AABBBBBB", "cy": "AAAABBBB"}


def sheet(name, ids, text, raters=RATERS, agreed=""):
    rows = [
        [one, text.format(at), *(labels[at] for labels in raters.values()), agreed[at : at + 1]]
        for at, one in enumerate(ids)
    ]
    lines = [",".join(row).replace("-", "") for row in [["id", "text", *raters, "agreed"], *rows]]
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def load(project, round_name, ids, text, raters=RATERS, agreed="", **options):
    name = sheet(f"{round_name}.csv", ids, text, raters, agreed)
    options |= {"ruling_column": "agreed"} if agreed else {}
    return project.ingest(name, round=round_name, wide=list(raters), **options).batch


def write(project):
    first, second, third = ([f"{letter}{n}" for n in range(8)] for letter in "abc")
    # A sheet with rulings is loaded, undone, and loaded again.
    project.undo(load(project, "one", first, "short {}", agreed="--A-"))
    load(project, "one", first, "short {}", agreed="--A-", blind=True)
    # Another project's sheet is loaded into the same round, and undone.
    project.undo(load(project, "one", [f"x{n}" for n in range(8)], "secret {}", agreed="BBBB"))
    project.decide("one", "a3", category="B", cause="slip", by="lead")
    # The same short texts under new ids, with one reviewer under a second name, who is merged.
    load(project, "two", second, "short {}", {"ana": RATERS["ana"], "benny": RATERS["ben"]})
    project.reviewer_merge("benny", "ben")
    load(project, "two", second, "short {}", {"3": RATERS["cy"]}, alias="3=cy")
    # A sheet is loaded twice, and the first batch undone; then a change of text is undone.
    batch = load(project, "three", third, "other {}", agreed="---A")
    load(project, "three", third, "other {}", agreed="---A")
    project.undo(batch)
    project.undo(load(project, "three", third, "mistaken {}", update_text=True))
    project.round_rename("one", "pilot")


if __name__ == "__main__":
    with annolab.open(sys.argv[1]) as opened:
        write(opened)

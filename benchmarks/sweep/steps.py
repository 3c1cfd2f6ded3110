"""A study's life, step by step: each as a command's words and as the same call in Python.

`study.py` writes the files that they name. `n` holds the study's own names for an `object`, two
reviewers `a` and `b` who labelled it, a `question` and a `category`, and a `tenth` of its objects.
"""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

import annolab


class Step(NamedTuple):
    title: str
    words: str
    call: Callable
    may_refuse: bool = False
    prepare: Callable = lambda folder, names: None  # what people do before it, untimed


def _step(title, more, call):
    return Step(title, f"{title} {more}", call)


def _fill_in(folder, names):
    """Answer every row of the sheets that were handed out, and save them as CSV."""
    (folder / "returned").mkdir(exist_ok=True)
    for sheet in (folder / "sheets").glob("*.xlsx"):
        rows = pd.read_excel(sheet, dtype=str, engine="calamine")
        rows[names["question"]] = names["category"]
        rows.to_csv(folder / "returned" / f"{sheet.stem}.csv", index=False)
        sheet.unlink()


STEPS = [
    _step("demo", "", lambda p, n: annolab.run_demo()),
    _step("calc", "--observed 0.7 --rates 0.4,0.5", lambda p, n: annolab.calc(0.7, [0.4, 0.5])),
    _step("check", "main.csv", lambda p, n: annolab.check("main.csv", top=10)),
    _step("init", "", lambda p, n: p.init()),
    _step("codebook add", "v1.yaml", lambda p, n: p.codebook_add("v1.yaml")),
    Step("ingest, a tenth", "ingest pilot.csv", lambda p, n: p.ingest("pilot.csv")),
    _step("ingest", "main.csv", lambda p, n: p.ingest("main.csv")),
    Step("ingest again", "ingest main.csv", lambda p, n: p.ingest("main.csv")),
    _step("undo", "3", lambda p, n: p.undo(3)),
    _step("batches", "", lambda p, n: p.batches()),
    _step("rounds", "", lambda p, n: p.rounds()),
    _step("agreement", "main", lambda p, n: p.agreement("main")),
    _step("pairs", "main", lambda p, n: p.pairs("main", top=20)),
    _step("pairs --json", "main", lambda p, n: p.pairs("main").to_dict()),
    _step("pair", "main {a} {b}", lambda p, n: p.pair("main", n["a"], n["b"])),
    _step("reviewers", "main", lambda p, n: p.reviewers("main", top=20)),
    _step("categories", "main", lambda p, n: p.categories("main", top=20)),
    _step("queue", "main", lambda p, n: p.queue("main", top=20)),
    _step("queue --all", "main", lambda p, n: p.queue("main")),
    Step(
        "queue -o, a tenth",
        "queue main --top {tenth} -o splits.xlsx",
        lambda p, n: p.queue("main", top=n["tenth"], output="splits.xlsx"),
    ),
    _step("compare", "pilot main", lambda p, n: p.compare("pilot", "main")),
    _step("gate", "main --min 0.1", lambda p, n: p.gate("main", min=0.1)),
    _step("plan", "main", lambda p, n: p.plan("main")),
    _step("report", "main -o report.html", lambda p, n: p.report("report.html", "main")),
    Step(
        "ingest a model and gold",
        "ingest model.csv --models model --gold-column gold",
        lambda p, n: p.ingest("model.csv", models="model", gold_column="gold"),
    ),
    _step("monitor", "", lambda p, n: p.monitor(top=20)),
    _step("judge", "main", lambda p, n: p.judge("main", top=20)),
    _step(
        "decide",
        "main {object} --question {question} --category {category} --cause codebook",
        lambda p, n: p.decide(
            "main", n["object"], question=n["question"], category=n["category"], cause="codebook"
        ),
    ),
    _step("history", "{object}", lambda p, n: p.history(n["object"])),
    _step("feedback", "{a}", lambda p, n: p.feedback(n["a"], top=20)),
    Step("annolab", "", lambda p, n: p.overview()),
    _step("round status", "main", lambda p, n: p.round_status("main")),
    _step(
        "codebook draft", "main -o draft.yaml", lambda p, n: p.codebook_draft("main", "draft.yaml")
    ),
    Step("codebook add, revised", "codebook add v2.yaml", lambda p, n: p.codebook_add("v2.yaml")),
    _step("codebook show", "", lambda p, n: p.codebook_show()),
    _step("codebook log", "", lambda p, n: p.codebook_log()),
    _step("codebook diff", "v1 v2", lambda p, n: p.codebook_diff("v1", "v2")),
    _step("next --stale", "-o stale.csv", lambda p, n: p.stale("stale.csv", top=20)),
    _step(
        "next",
        "pool.csv --fresh 50 --repeat 10 -o next.csv",
        lambda p, n: p.next("pool.csv", "next.csv", fresh=50, repeat=10),
    ),
    _step("export labels", "-o labels.csv", lambda p, n: p.export_labels("labels.csv")),
    _step("export rulings", "-o rulings.csv", lambda p, n: p.export_rulings("rulings.csv")),
    _step(
        "export consensus",
        "main -o consensus.csv",
        lambda p, n: p.export_consensus("consensus.csv", "main"),
    ),
    _step("export dataset", "-o dataset.csv", lambda p, n: p.export_dataset("dataset.csv")),
    Step(
        "export workbook",
        "export workbook main --question {question} -o audit.xlsx",
        lambda p, n: p.export_workbook("audit.xlsx", "main", question=n["question"]),
        may_refuse=True,  # past its limit on objects
    ),
    Step(
        "next --reviewers, a tenth",
        "next pool.csv --fresh {tenth} --name shared --reviewers {a},{b} --overlap 15% -o sheets",
        lambda p, n: p.next(
            "pool.csv",
            "sheets",
            fresh=n["tenth"],
            name="shared",
            reviewers=[n["a"], n["b"]],
            overlap="15%",
        ),
    ),
    Step(
        "ingest the sheets", "ingest returned", lambda p, n: p.ingest("returned"), prepare=_fill_in
    ),
    Step("round status, handed out", "round status shared", lambda p, n: p.round_status("shared")),
    _step("round close", "main", lambda p, n: p.round_close("main")),
    _step("round reopen", "main", lambda p, n: p.round_reopen("main")),
    _step("round move", "pilot --to 2", lambda p, n: p.round_move("pilot", to=2)),
    _step("round rename", "pilot trial", lambda p, n: p.round_rename("pilot", "trial")),
    _step("reviewer rename", "{a} renamed", lambda p, n: p.reviewer_rename(n["a"], "renamed")),
    _step(
        "reviewer merge",
        "{b} renamed --force",
        lambda p, n: p.reviewer_merge(n["b"], "renamed", force=True),
    ),
    _step("reviewer unmerge", "{b}", lambda p, n: p.reviewer_unmerge(n["b"])),
    _step("codebook withdraw", "v2", lambda p, n: p.codebook_withdraw("v2")),
    _step("erase", "--reviewer {b} --yes", lambda p, n: p.erase(reviewer=n["b"], yes=True)),
    _step("db upgrade", "", lambda p, n: p.db_upgrade()),
    _step("db backup", "", lambda p, n: p.db_backup()),
    _step("db copy", "{copy}", lambda p, n: p.db_copy(n["copy"])),
]
# `review` and `serve` wait for a person, so probes time them, on the store as this step leaves it.
MEETING_AFTER = "judge"

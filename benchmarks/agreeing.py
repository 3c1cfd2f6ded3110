"""Whether annolab's result in a trial is the other side's, or an independent script's."""

import re
from math import isclose

import pandas as pd


def question(result):
    return result["questions"][0]


def _close(first, second):
    return isclose(first, second, abs_tol=1e-8)


def _coefficient(result, name):
    return question(result)["coefficients"][name]["value"]


def coefficient(name, reference=None):
    """A coefficient equals the peer's, or a reference script's where there is no peer."""

    def agree(trial):
        expected = trial.run(reference).json if reference else trial.theirs
        return _close(_coefficient(trial.ours, name), expected[name])

    return agree


def icc(trial):
    return _close(question(trial.ours)["icc"]["value"], trial.theirs["icc"])


def same(key):
    return lambda trial: trial.ours[key] == trial.theirs[key]


def same_count(trial):
    """Both sides measured as many labels."""
    return question(trial.ours)["labels"] == question(trial.theirs)["labels"]


def same_kappa(trial):
    return _close(*(_coefficient(result, "conger") for result in (trial.ours, trial.theirs)))


def headline(trial):
    """The kappa that a command states is the one that `agreement` gives."""
    return _close(question(trial.ours)["kappa"]["value"], _coefficient(trial.theirs, "conger"))


def pilot(trial):
    return _close(question(trial.ours)["kappa"], _coefficient(trial.theirs, "conger"))


def compared(trial):
    """By construction, the second round repeats a fifth of the first."""
    sets = question(trial.ours)["sets"]
    return sets["fresh"]["objects"] == 4 * sets["repeated_after"]["objects"] > 0


def ruling(trial):
    return trial.ours["ruling"]["category"] == trial.theirs["ruling"]["category"] == "billing"


def trail(trial):
    ours, theirs = (
        [(label["reviewer"], label["label"]) for one in found["rounds"] for label in one["labels"]]
        for found in (trial.ours, trial.theirs)
    )
    return len(ours) == 5 and ours == theirs


def in_process(trial):
    return _close(trial.ours["conger"], trial.theirs["conger"])


def rows_in(name, counted):
    """A count in the result is the number of rows in a workload."""
    return lambda trial: counted(trial.ours) == trial.run(f"peers/rows.py @{name}.csv").json["rows"]


def shows_rows(name, each=1, page=None):
    """The timed screen, or a page, counts a workload's rows, or one for `each` so many."""

    def agree(trial):
        count = trial.run(f"peers/rows.py @{name}.csv").json["rows"] // each
        text = (trial.bench.folder / page).read_text() if page else trial.screen
        return bool(re.search(rf"(?<![\d,]){count:,}(?![\d,])", text))

    return agree


def added(trial):
    return trial.ours["added"] == trial.theirs["rows"]


def unchanged(trial):
    return (trial.ours["added"], trial.ours["unchanged"]) == (0, trial.theirs["added"])


def pairs(trial):
    found = {" ".join(p["reviewers"]): p["kappa"]["value"] for p in question(trial.ours)["pairs"]}
    expected = trial.theirs["kappas"]
    return found.keys() == expected.keys() and all(
        _close(kappa, expected[pair]) for pair, kappa in found.items() if kappa is not None
    )


def pair(trial):
    expected = trial.run("peers/pairs.py @panel.csv r0 r1").json["kappas"]["r0 r1"]
    return _close(question(trial.ours)["kappa"]["value"], expected)


def masi(trial):
    return _close(question(trial.ours)["alpha_masi"]["value"], trial.theirs["alpha"])


def f1(name, reference):
    """One of the F1s equals a reference script's."""
    return lambda trial: _close(
        question(trial.ours)[name]["value"], trial.run(reference).json["f1"]
    )


def consensus(file):
    """crowd-kit breaks ties, and may choose a category that nobody gave; the rest must be equal."""

    def agree(trial):
        ours, theirs = (
            pd.read_csv(trial.bench.folder / name, index_col="object")["label"].sort_index()
            for name in ("ours.csv", "theirs.csv")
        )
        labels = pd.read_csv(trial.bench.file(file))
        given = labels["object"][labels["label"] == labels["object"].map(theirs)]
        compared = ours.notna() & ours.index.isin(given)
        equally_long = question(trial.ours)["iterations"] == trial.theirs["iterations"]
        return equally_long and compared.mean() > 0.5 and ours[compared].equals(theirs[compared])

    return agree


def dataset(trial):
    """pandas breaks ties; the rest must be equal."""
    ours, theirs = (
        pd.read_csv(trial.bench.folder / name, index_col="object").sort_index()
        for name in ("ours.csv", "theirs.csv")
    )
    ours = ours[theirs.columns]
    return ours.notna().to_numpy().mean() > 0.5 and ours.equals(theirs.where(ours.notna()))


def report(trial):
    kappa = _coefficient(trial.run("annolab agreement --db db:panel --json").json, "conger")
    return f"{kappa:.2f}" in (trial.bench.folder / "report.html").read_text()


def shown(trial):
    """The objects that were shown are the first of the queue."""
    queue = [entry["object"] for entry in question(trial.theirs)["queue"]]
    return len(trial.ours["objects"]) > 1 and trial.ours["objects"][: len(queue)] == queue

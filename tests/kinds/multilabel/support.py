"""Simulated multi-label answers."""

import numpy as np
import pandas as pd


def simulated_ticks(objects, *, seed=0, categories="abcd", rate=0.3, slips=0.12):
    """Each of three reviewers gets each tick wrong with chance `slips`."""
    rng, names, rows = np.random.default_rng(seed), np.array(list(categories)), []
    for number in objects:
        truth = np.random.default_rng(number).random(len(names)) < rate
        for reviewer in ("ann", "bo", "cy"):
            ticked = names[truth ^ (rng.random(len(names)) < slips)]
            rows.append((f"o{number}", reviewer, frozenset(ticked.tolist())))
    return pd.DataFrame(rows, columns=["object", "reviewer", "label"])


def ingest(run, frame, name):
    frame.assign(label=frame["label"].map(lambda x: ";".join(sorted(x)))).to_csv(
        f"{name}.csv", index=False
    )
    run("ingest", f"{name}.csv", "--round", name, "--multi", ";", "--empty", "none")

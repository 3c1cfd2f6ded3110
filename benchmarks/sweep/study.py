"""The files of a simulated study around one workload."""

import json

import pandas as pd

from benchmarks import workloads


def write(workload, folder, scale):
    """Write the files that the steps name, and return the names that they use.

    The workload is the round `main`. A tenth of its objects were in an earlier round, and another
    tenth have a model's label and a known answer. Half of the pool has been labelled.
    """
    labels = workloads.make(workload, scale)
    labels = labels.assign(round=labels.get("round", "main"))
    labels.to_csv(folder / "main.csv", index=False)
    main = labels[labels["round"] == "main"]
    tenth = pd.factorize(main["object"])[0] % 10
    pilot = main[tenth == 0]
    shifted = pilot["label"].shift(1).fillna(pilot["label"])
    pilot = pilot.assign(round="pilot", label=shifted)
    pilot.to_csv(folder / "pilot.csv", index=False)
    one_each = main[tenth == 1].drop_duplicates([c for c in ("object", "question") if c in main])
    model = one_each.assign(reviewer="model", gold=one_each["label"])
    model.to_csv(folder / "model.csv", index=False)
    seen = labels.drop_duplicates("object").filter(["object", "text"]).astype(str)
    pd.concat([seen, "new " + seen]).to_csv(folder / "pool.csv", index=False)
    questions = list(main["question"].unique()) if "question" in main else ["label"]
    _write_codebooks(folder, questions, sorted(labels["label"].unique()))
    first, second = main.iloc[0], main.iloc[1]
    return {
        "object": first["object"],
        "a": first["reviewer"],
        "b": second["reviewer"],
        "tenth": int(pilot["object"].nunique()),
        "question": questions[0],
        "category": first["label"],
    }


def _write_codebooks(folder, questions, categories):
    """The second version rewords one definition. JSON is YAML too."""
    for name, definition in (("v1.yaml", "As first worded."), ("v2.yaml", "As revised.")):
        listed = [{"id": categories[0], "definition": definition}, *categories[1:]]
        codebook = {"questions": {question: {"categories": listed} for question in questions}}
        (folder / name).write_text(json.dumps(codebook))

"""Each object's commonest label on each question, by pandas, with a column for each question.

`mode` asks for each group's mode, and `counts` does the same without a loop over the groups.
"""

import json
import sys

import pandas as pd

source, way, output = sys.argv[1:]
labels, keys = pd.read_csv(source), ["object", "question"]
if way == "mode":
    modes = labels.groupby(keys)["label"].agg(lambda given: given.mode().iat[0]).reset_index()
else:
    modes = labels.value_counts([*keys, "label"]).reset_index().drop_duplicates(keys)
wide = modes.pivot(index="object", columns="question", values="label")
wide.to_csv(output)
print(json.dumps({"objects": len(wide)}))

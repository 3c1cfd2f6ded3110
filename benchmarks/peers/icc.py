"""ICC(A,1), by pandas and pingouin."""

import json
import sys

import pandas as pd
import pingouin

labels = pd.read_csv(sys.argv[1])
found = pingouin.intraclass_corr(labels, targets="object", raters="reviewer", ratings="label")
print(json.dumps({"icc": found["ICC"].iloc[1]}))

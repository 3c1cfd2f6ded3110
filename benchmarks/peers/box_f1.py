"""F1 at an IoU of 0.5 between the COCO files in a folder, by pycocotools and SciPy."""

import json
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from pycocotools.mask import iou
from scipy.optimize import linear_sum_assignment

images = defaultdict(list)
for path in Path(sys.argv[1]).glob("*.json"):
    dataset, marks = json.loads(path.read_text()), defaultdict(list)
    names = {category["id"]: category["name"] for category in dataset["categories"]}
    for annotation in dataset["annotations"]:
        marks[annotation["image_id"]].append(annotation)
    for image in dataset["images"]:
        own = marks[image["id"]]
        categories = np.array([names[annotation["category_id"]] for annotation in own])
        images[image["file_name"]].append((np.array([a["bbox"] for a in own], float), categories))
matched = marked = 0
for answers in images.values():
    for (first, ours), (second, theirs) in combinations(answers, 2):
        fits = (iou(first, second, [0] * len(second)) >= 0.5) & (ours[:, None] == theirs)
        matched += int(fits[linear_sum_assignment(fits, maximize=True)].sum())
        marked += len(first) + len(second)
print(json.dumps({"f1": 2 * matched / marked}))

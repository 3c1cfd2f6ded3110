"""Seeded files of simulated labels. Each reviewer gives the true answer or, at times, a guess."""

import json
from functools import partial

import numpy as np
import pandas as pd

_WORDS = ["billing", "delivery", "quality", "returns", "service", "account", "price", "other"]
_SENTENCE = "This simulated message stands in for something that a customer wrote. "
_TIME = "2026-03-01T10:00:00.000000Z"
_FEWEST = 60  # objects, however far a workload is scaled down


def _names(prefix, numbers):
    distinct, codes = np.unique(numbers, return_inverse=True)
    return pd.Categorical.from_codes(codes, [f"{prefix}{number}" for number in distinct])


def labels(objects, each=5, reviewers=5, categories=5, *, first=0, seed=0, skew=1):
    """Give each object `each` different reviewers; with `skew`, a few do most of the work."""
    rng = np.random.default_rng(seed)
    steps = rng.integers(1, reviewers // each + 1, (objects, each))
    steps = 1 + (steps - 1) // skew
    steps[:, 0] = reviewers * rng.random(objects) ** skew
    who = steps.cumsum(axis=1) % reviewers
    sees = rng.random(who.shape) < np.linspace(0.6, 0.85, reviewers)[who]
    truth, guess = rng.integers(0, categories, (objects, 1)), rng.integers(0, categories, who.shape)
    names = [*_WORDS, *(f"topic{number}" for number in range(categories))][:categories]
    columns = {
        "object": _names("o", np.repeat(np.arange(first, first + objects), each)),
        "reviewer": _names("r", who.ravel()),
        "label": pd.Categorical.from_codes(np.where(sees, truth, guess).ravel(), names),
    }
    return pd.DataFrame(columns)


def _two_rounds(objects):
    """The second round repeats a fifth of the first."""
    half = objects // 2
    later = labels(half, first=half - half // 5, seed=1)
    return pd.concat([labels(half).assign(round="before"), later.assign(round="after")])


def _fifty_rounds(objects):
    size = objects // 49 + 1
    rounds = [labels(size, first=200 + n * size, seed=n + 1).assign(round=n + 1) for n in range(49)]
    return pd.concat([*rounds, labels(200).assign(round="main")])


def _with_field(objects):
    frame = labels(objects)
    return frame.assign(shop=_names("shop", frame["object"].cat.codes % 10))


def _long_texts(objects):
    frame = labels(objects)
    return frame.assign(text=frame["object"].map(lambda name: f"{name}: {_SENTENCE * 14}"))


def _long_ids(objects):
    frame = labels(objects)
    return frame.assign(object=frame["object"].map(lambda name: f"{'folder/' * 20}{name}.png"))


def _questions(objects, number):
    each = max(objects // number, 2)
    return pd.concat([labels(each, seed=n).assign(question=f"q{n}") for n in range(number)])


def _questions_twice(objects):
    return pd.concat(
        [_two_rounds(max(objects // 100, 10)).assign(question=f"q{n}") for n in range(100)]
    )


def _one_for_all(objects, reviewers=2000):
    everyone = labels(1, reviewers, reviewers, first=objects)
    return pd.concat([labels(objects, 5, reviewers), everyone])


def _week(objects, number):
    """A round of texts, which repeats a fifth of the one before."""
    frame = labels(objects, first=number * (objects - objects // 5), seed=number)
    texts = frame["object"].map(lambda name: f"{name}: {_SENTENCE}")
    return frame.assign(round=f"week-{number}", text=texts)


def _weeks(objects, number):
    return pd.concat([_week(objects, week) for week in range(number)])


def _sheet(_, objects, reviewers):
    return labels(objects, reviewers, reviewers, categories=3)


def _production(objects):
    """A year of 60 reviewers' timed labels; a tenth of the objects have two."""
    lone, rng = objects - objects // 10, np.random.default_rng(1)
    frame = pd.concat([labels(lone, 1, 60), labels(objects // 10, 2, 60, first=lone)])
    days = pd.factorize(frame["object"])[0] % 364
    times = np.datetime64("2026-01-05T09:00:00") + days * np.timedelta64(1, "D")
    return frame.assign(time=times, duration=rng.gamma(4, 5, len(frame)).round(1))


def _scores(objects):
    """Five reviewers give scores of about 0 to 100, to one decimal place."""
    rng = np.random.default_rng(0)
    scores = np.repeat(rng.normal(50, 15, objects), 5) + rng.normal(0, 7, 5 * objects)
    return labels(objects).assign(label=scores.round(1))


def _ticks(objects):
    """Three reviewers, eight boxes, and at least one tick in every answer."""
    rng = np.random.default_rng(0)
    ticked = np.repeat(rng.random((objects, 8)) < 0.2, 3, axis=0)
    ticked ^= rng.random(ticked.shape) < 0.06
    ticked[:, -1] |= ~ticked.any(axis=1)
    return labels(objects, 3, 3).assign(label=[";".join(np.array(_WORDS)[row]) for row in ticked])


def _spans(objects):
    """Five reviewers each mark four spans of a text; some stop a little early or late."""
    frame, rng = labels(4 * objects), np.random.default_rng(1)
    document, place = np.divmod(frame["object"].cat.codes.to_numpy(), 4)
    start = 30 * place + rng.integers(0, 10, objects)[document]
    end = start + 10 + rng.choice([0, 0, 0, -3, 4], len(frame))
    names = _names("o", document)
    texts = names.map(lambda name: f"{name}: {_SENTENCE * 2}")
    return frame.assign(object=names, start=start, end=end, text=texts)


def _boxes(objects):
    """Three reviewers each draw a box round eight things, with unsteady hands."""
    frame, rng = labels(8 * objects, 3, 3), np.random.default_rng(1)
    thing = frame["object"].cat.codes.to_numpy()
    true = np.hstack(
        [rng.uniform(30, 700, (8 * objects, 2)), rng.uniform(60, 200, (8 * objects, 2))]
    )
    drawn = (true[thing] + rng.normal(0, 7, (len(frame), 4))).clip(1).round(2)
    return frame.assign(object=thing // 8, bbox=drawn.tolist())


def _tangled(_, marks):
    """Three reviewers each put so many marks on one object, and every two of them overlap."""
    rng, size = np.random.default_rng(1), 3 * marks
    start, end = np.tile(np.arange(marks), 3), rng.integers(8000, 9000, size)
    reviewers = np.repeat(["r0", "r1", "r2"], marks)
    frame = pd.DataFrame({"object": 0, "reviewer": reviewers, "label": "a", "start": start})
    return frame.assign(end=end)


def _tangled_boxes(_, marks):
    frame = _tangled(_, marks)
    return frame.assign(bbox=[[a / 10, 1, (b - a) / 10, 900] for a, b in frame.to_numpy()[:, 3:]])


def _write_coco(frame, path):
    path.mkdir(exist_ok=True)
    for reviewer, own in frame.groupby("reviewer", observed=True):
        codes, names = pd.factorize(own["label"])
        marks = enumerate(zip(own["object"], codes.tolist(), own["bbox"], strict=True))
        size = {"width": 1000, "height": 1000}
        dataset = {
            "images": [{"id": n, "file_name": f"{n}.jpg", **size} for n in set(own["object"])],
            "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
            "annotations": [
                {"id": n, "image_id": image, "category_id": code, "bbox": box, "iscrowd": 0}
                for n, (image, code, box) in marks
            ],
        }
        (path / f"{reviewer}.json").write_text(json.dumps(dataset))


def _write_wide(frame, path):
    sheet = frame.pivot(index="object", columns="reviewer", values="label")
    sheet.rename(columns=lambda name: f"rater{name[1:]}").to_csv(path, sep="\t")


def _annotation(number, task, reviewer, label):
    choice = {"id": f"c{number:09}", "type": "choices", "value": {"choices": [label]}}
    return {
        "id": number,
        "completed_by": {"id": int(reviewer[1:]) + 1, "email": f"{reviewer}@example.org"},
        "result": [choice | {"origin": "manual", "from_name": "label", "to_name": "text"}],
        "was_cancelled": False,
        "ground_truth": False,
        "created_at": _TIME,
        "updated_at": _TIME,
        "lead_time": 2.5 + number % 40,
        "prediction": {},
        "result_count": 1,
        "unique_id": f"00000000-0000-4000-8000-{number:012}",
        "task": task,
        "project": 1,
    }


def _write_label_studio(frame, path):
    who, said = (frame[name].to_numpy().reshape(-1, 5) for name in ("reviewer", "label"))
    with path.open("w") as file:
        for task, answers in enumerate(zip(who, said, strict=True), 1):
            given = enumerate(zip(*answers, strict=True), 5 * task)
            record = {
                "id": task,
                "annotations": [_annotation(number, task, *one) for number, one in given],
                "drafts": [],
                "predictions": [],
                "data": {"text": f"{task}: {_SENTENCE}"},
                "created_at": _TIME,
                "project": 1,
            }
            file.write(("," if task > 1 else "[") + json.dumps(record))
        file.write("]")


# Each workload's objects at full scale, and what makes its labels.
WORKLOADS = {
    "small": (200, labels),
    "panel": (200_000, labels),
    "pool": (333_000, partial(labels, each=3, reviewers=60)),
    "crowd": (200_000, partial(labels, reviewers=2000)),
    "sample": (10_000, labels),
    "export": (20_000, labels),
    "gigabyte": (400_000, labels),
    "shops": (200_000, _with_field),
    "two-rounds": (200_000, _two_rounds),
    "fifty-rounds": (200_000, _fifty_rounds),
    "ten-million": (2_000_000, labels),
    "ten-million-two-rounds": (2_000_000, _two_rounds),
    "production": (909_100, _production),
    "scores": (200_000, _scores),
    "ticks": (20_000, _ticks),
    "spans": (5_000, _spans),
    "boxes": (10_000, _boxes),
    **{f"tangled-spans-{n}": (1, partial(_tangled, marks=n)) for n in (100, 1000)},
    **{f"tangled-boxes-{n}": (1, partial(_tangled_boxes, marks=n)) for n in (100, 1000)},
    "long-texts": (200_000, _long_texts),
    "long-ids": (200_000, _long_ids),
    "200-categories": (200_000, partial(labels, categories=200)),
    "20-questions": (200_000, partial(_questions, number=20)),
    "100-questions": (200_000, partial(_questions, number=100)),
    "100-questions-twice": (200_000, _questions_twice),
    "uneven-work": (200_000, partial(labels, reviewers=200, skew=8)),
    "one-for-all": (200_000, _one_for_all),
    "attention-check": (20_000, partial(_one_for_all, reviewers=10_000)),
    **{f"{n}-rounds": (400, partial(_weeks, number=n)) for n in (50, 500)},
    "one-more-round": (400, partial(_week, number=500)),
    **{
        f"wide-{rows}-by-{columns}": (1, partial(_sheet, objects=rows, reviewers=columns))
        for rows in (50, 500)
        for columns in (200, 2000)
    },
}
SHAPES = [
    "long-texts",
    "long-ids",
    "200-categories",
    "20-questions",
    "fifty-rounds",
    "uneven-work",
    "one-for-all",
]
_WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".tsv": _write_wide,  # a column for each reviewer
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    ".jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    ".parquet": lambda frame, path: frame.astype(str).to_parquet(path),
    ".json": _write_label_studio,
    ".coco": _write_coco,  # a folder
}


def make(name, scale):
    """Return a workload's labels."""
    objects, labels_of = WORKLOADS[name]
    return labels_of(objects if name == "small" else max(_FEWEST, round(objects * scale)))


def write(path, scale):
    """Write the workload that a file's name gives, in the format of its suffix."""
    partial_file = path.with_stem("partial")
    _WRITERS[path.suffix](make(path.stem, scale), partial_file)
    partial_file.replace(path)

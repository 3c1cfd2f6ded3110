"""Reading an export all the way, and writing small ones with simulated labels."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse


def load(*paths, limits=None, **keywords):
    options = replace(ReadOptions.of({"round": "one", **keywords}), limits=limits or Limits())
    return clean(parse(paths, options), options)


def refusal(*paths, **keywords):
    with pytest.raises(InputError) as caught:
        load(*paths, **keywords)
    return str(caught.value)


def rows(table):
    """Yield (row, object, reviewer, question, answer) for each label that stands."""
    labels = table.labels
    for row in range(len(labels)):
        answer = labels.answers.at(row)
        if answer is not None and not (labels.superseded is not None and labels.superseded[row]):
            name = table.objects.names[labels.objects[row]]
            yield row, name, labels.reviewers.at(row), labels.questions.at(row), answer


def answers(table, question=None):
    """Map (object, reviewer) to the answer, on one question or on the only one."""
    assert question or len(table.questions) == 1, list(table.questions)
    return {(o, r): a for _, o, r, q, a in rows(table) if question in (None, q)}


def notes(table):
    found = table.labels.notes
    return {(o, r): found.at(row) for row, o, r, _, _ in rows(table) if found and found.at(row)}


def remarks(table):
    return " ".join(table.reading.remarks)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(table, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(table)
    return text.getvalue()


def as_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return data.getvalue()


def result(question, kind, **value):
    return {"from_name": question, "to_name": "text", "type": kind, "value": value}


def picked(*choices, question="tone"):
    return result(question, "choices", choices=list(choices))


def marked(start, end, words, label="Thing"):
    return result("marks", "labels", start=start, end=end, text=words, labels=[label])


def annotation(number, user, *results, **more):
    time = f"2026-03-01T10:{number % 60:02}:00Z"
    fixed = {"id": number, "completed_by": user, "result": list(results), "was_cancelled": False}
    return fixed | {"created_at": time, "updated_at": time, "lead_time": 2.5} | more


def task(number, *annotations, text=None, data=None, **more):
    data = data or {"text": text or f"Simulated message number {number}."}
    fixed = {"id": number, "annotations": list(annotations), "drafts": [], "predictions": []}
    return fixed | {"data": data} | more

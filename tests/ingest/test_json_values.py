"""Decoding in chunks gives the standard library's values, and the right lines."""

import json
import random
import re

import pytest

from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.ingest.files import json_values

RECORDS = [{"id": n, 'a"b': [1.5, None, {"c": "],\n{" * n}]} for n in range(7)]
FORMS = {
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "glued lines": "".join(map(json.dumps, RECORDS)),
    "indented records": "\n\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "array": json.dumps(RECORDS, indent=1),
    "two arrays": f"{json.dumps(RECORDS[:3])}\n\ufeff{json.dumps(RECORDS[3:])}\n",
}


def decoded(text, seed=0):
    chance = random.Random(seed)
    cuts = [found.end() for found in re.finditer('"', text) if chance.random() < 0.3]
    chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    batches = json_values.json_batches(chunks, "x.json", Limits())
    return [pair for batch in batches for pair in zip(batch.lines, batch.values, strict=True)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_values_and_lines_do_not_depend_on_chunks_or_batches(form, line_end, monkeypatch):
    monkeypatch.setattr(json_values, "_BATCH", 2)
    text = FORMS[form]
    lines = [1 + text.count("\n", 0, found.start()) for found in re.finditer(r'\{\s*"id"', text)]
    for seed in range(20):
        found = decoded(text.replace("\n", line_end), seed)
        assert found == list(zip(lines, RECORDS, strict=True))


def test_an_array_cut_short_anywhere_is_refused():
    text = json.dumps(RECORDS[:3])
    for end in range(1, len(text)):
        with pytest.raises(InputError, match="not valid JSON"):
            decoded(text[:end], seed=end)


def test_damage_is_reported_on_its_line_without_reading_on():
    def chunks():
        yield '[{"a": 1},\n{"a": 2},\n{"a": oops, "'
        raise AssertionError("read past the damage")

    with pytest.raises(InputError, match=r"x\.json, line 3: "):
        list(json_values.json_batches(chunks(), "x.json", Limits()))


@pytest.mark.parametrize(
    "text", ["[,{}]", "[{},,{}]", "[{} {}]", "[{},]", "{},{}", "[{}],", "[{}]]", "[,]", "[{}, [ "]
)
def test_commas_and_brackets_are_as_strict_as_the_standard(text):
    with pytest.raises(InputError, match="not valid JSON"):
        decoded(text.replace("{}", '{"a": 1}'))

"""What holds for every format: recognition, other ways of saving, damage and limits."""

import io
import json
import random
import subprocess
import sys
import zipfile

import pytest

from annolab.core.answers import categories_of
from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.tools import READERS
from annolab.tools.files import records
from tests.tools import exports
from tests.tools.exports import EXPORTS, TONES
from tests.tools.support import answers, as_lines, as_zip, load, refusal, write

each_export = pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.__name__)
JSON_EXPORTS = [exports.label_studio, exports.prodigy, exports.argilla, exports.labelbox]
ODD_VALUES = [None, True, -1, 1.5, 10**15, "", "x", [], [None], [[1]], {}, {"x": 1}, [{"x": 1}]]


def save(files):
    for name, content in files.items():
        write(name, content)
    return next(iter(files)).split("/")[0]


def tones(table):
    found = {}
    for (_, who), answer in answers(table).items():
        found.setdefault(who, []).extend(categories_of(answer))
    return found


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


@each_export
def test_each_tool_is_recognised_and_gives_the_study(export):
    table = load(save(export()))
    assert table.reading.format == EXPORTS[export]
    assert tones(table) == TONES
    assert len(table.objects.names) == 3


@each_export
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same(export, encoding):
    files = {
        name: text
        if isinstance(text, bytes)
        else text.replace("\r\n", "\n").replace("\n", "\r\n").encode(encoding)
        for name, text in export().items()
    }
    named = encoding == "utf-16" and export is not exports.doccano_zip
    assert tones(load(save(files), encoding=encoding if named else None)) == TONES


@pytest.mark.parametrize(
    "export", [exports.label_studio, exports.potato, exports.cvat, exports.brat]
)
def test_a_zipped_export_gives_the_same(export):
    assert tones(load(write("all.zip", as_zip(export())))) == TONES


def test_zipped_brat_files_keep_their_texts():
    zipped, loose = load(write("all.zip", as_zip(exports.brat()))), load(save(exports.brat()))
    assert zipped.objects.texts.to_list() == loose.objects.texts.to_list()
    assert len(zipped.objects.texts.values) == 3


@each_export
def test_a_damaged_zip_gives_labels_or_an_error_that_names_it(export):
    chance, files = random.Random(export.__name__), export()
    whole = files.get("export.zip") or as_zip(files)
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):  # the headers lie at both ends
            at = chance.choice([chance.randrange(len(data)), -chance.randint(1, 120), 6, 8, 26])
            data[at] = chance.choice([0, 1, 8, 12, 14, 255, chance.randrange(256)])
        survives({"export.zip": bytes(data[: chance.choice([None] * 5 + [-9])])}, EXPORTS[export])


@each_export
def test_damaged_bytes_give_labels_or_an_error_that_names_the_file(export):
    chance, files = random.Random(export.__name__), export()
    zipped = export is exports.doccano_zip
    if zipped:
        with zipfile.ZipFile(io.BytesIO(files["export.zip"])) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(60):
        name = chance.choice(list(files))
        data = bytearray(as_bytes(files[name]))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            new = chance.choice(
                [b"", b'"', b"]", b"{", b"\n", b"\\", b"\xff", b"9" * 5000, b"<", b"\t"]
            )
            data[at : at + chance.randint(0, 8)] = new
            data = data or bytearray(b" ")
        damaged = files | {name: bytes(data)}
        survives({"export.zip": as_zip(damaged)} if zipped else damaged, EXPORTS[export])


@pytest.mark.parametrize(
    "export",
    [
        *JSON_EXPORTS,
        exports.label_studio_min,
        exports.doccano,
        exports.potato,
        exports.potato_2,
        exports.argilla_1,
        exports.sagemaker,
        exports.langfuse,
        exports.mlflow,
    ],
)
def test_a_value_of_the_wrong_type_gives_labels_or_an_error_that_names_the_file(export):
    chance, files = random.Random(export.__name__), export()
    name, text = next(iter(files.items()))
    for _ in range(120):
        whole = name.endswith(".json")
        value = json.loads(text) if whole else list(map(json.loads, text.splitlines()))
        holder, key = chance.choice(list(places_in(value)))
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice(ODD_VALUES)
        survives(files | {name: json.dumps(value) if whole else as_lines(value)}, EXPORTS[export])


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def survives(files, tool):
    try:
        table = load(save(files), format=tool)
    except InputError as error:
        assert "export" in (error.file or ""), str(error)
    else:
        assert all(type(name) is str for name in table.labels.reviewers.values)
        assert all(type(c) is str for a in table.labels.answers.values for c in categories_of(a))


@pytest.mark.parametrize("export", [export for export in EXPORTS if export is not exports.brat])
def test_a_file_cut_inside_a_record_is_refused(export):
    files = export()
    name, content = next(iter(files.items()))
    data = as_bytes(content).rstrip()
    for cut in (2, 3, 5):
        assert name in refusal(save(files | {name: data[:-cut]}), format=EXPORTS[export])


@pytest.mark.parametrize("tool", [reader.name for reader in READERS])
@pytest.mark.parametrize(
    "content", ["object,reviewer,label\n1,ana,x\n", '[{"a": 1}]', "", "<a/>", b"\x89PNG\0\xff"]
)
def test_the_wrong_format_is_refused(tool, content):
    assert "labels.dat" in refusal(write("labels.dat", content), format=tool)


@pytest.mark.parametrize("export", JSON_EXPORTS)
@pytest.mark.parametrize(
    ("value", "limit"),
    [("[" * 200_000 + "]" * 200_000, "json_depth"), ('"' + 'a\\"' * 600_000 + '"', "cell_bytes")],
    ids=["deep", "large"],
)
def test_json_past_a_limit_is_refused(export, value, limit):
    ((name, text),) = export().items()
    write(name, text.replace('"Thanks, all is well."', value))
    message = refusal(name, limits=Limits(cell_bytes=1_000_000))
    assert name in message
    assert limit in message


def test_streaming_gives_what_the_standard_library_does_wherever_a_chunk_ends():
    chance = random.Random(4)
    for size in range(60, 140):
        texts = ["".join(chance.choices('\\"[]{}é🚀\n u', k=4)) for _ in range(30)]
        wanted = [{"a": [{"b": text}], text: 1.5} for text in texts]
        options = ReadOptions(limits=Limits(cell_bytes=size, json_depth=4))
        for text in (json.dumps(wanted), as_lines(wanted), json.dumps(wanted, ensure_ascii=False)):
            assert [r for _, r in records(Source.of("x", text.encode()), options)] == wanted


def test_a_row_without_a_reviewer_among_others_is_named():
    ((name, text),) = exports.mturk().items()
    message = refusal(write(name, f"{text}Total,,,,6\r\n"))
    assert message.startswith("export.csv, line 10: Nothing says who gave this label")


def test_a_damaged_line_is_named():
    ((name, text),) = exports.prodigy().items()
    lines = text.splitlines()
    lines[3] = lines[3][:-1]
    assert refusal(write(name, "\n".join(lines))).startswith("export.jsonl, line 4: ")


@pytest.mark.parametrize(
    "text",
    [
        "id,text,label,Comments\n1,Late,cross,\n",
        "id,annotator,annotation_id,label,created_at\n1,ana,1,x,2026-01-01\n",
        "HITId,WorkerId,label\n1,ana,x\n",
        '[{"task": 1, "completed_by": "ana", "result": "pass"}]',
        '[{"id": 1, "from_name": "Ana", "to_name": "Ben", "rater": "cai", "label": "spam"}]',
        "instance_id,user_id,label\n1,ana,x\n",
        'text,reviewer,label\n"{""_input_hash"": 1}",ana,x\n',
        '[{"id": 1, "text": "Late", "label": ["a"], "annotator": "ana", "Comments": []}]',
        '{"id": 1, "text": "\\"_input_hash\\": 5", "label": ["a", "b"]}\n',
        '{"id": 1, "text": "Late", "tokens": ["Late"], "rater": "ana", "label": "x"}\n',
    ],
)
def test_an_ordinary_table_is_no_tools_export(text):
    source = Source.of("labels.csv", text.encode())
    assert [reader.name for reader in READERS if reader.recognises(source)] == []


def test_a_plain_table_loads_no_tools_reader():
    write("plain.csv", "object,reviewer,label\n1,ana,x\n1,ben,x\n")
    script = (
        "import sys; from annolab.ingest.parsing import parse; "
        "from annolab.core.options.reading import ReadOptions; "
        "parse('plain.csv', ReadOptions()); "
        "print(*[m for m in sys.modules if '.tools.' in m or m == 'httpx'])"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert loaded.stdout.split() == ["annolab.tools.detection"]


@pytest.mark.parametrize("export", [exports.label_studio_csv, exports.mturk, exports.toloka])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_a_header_in_another_case_gives_the_same(export, case):
    ((name, text),) = export().items()
    header, body = text.split("\n", 1)
    table = load(write(name, f"{case(header)}\n{body}"))
    assert (table.reading.format, tones(table)) == (EXPORTS[export], TONES)

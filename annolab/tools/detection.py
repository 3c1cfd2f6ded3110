"""Recognising each tool's files from their first bytes, by keys and headers that only it writes."""

import re
from collections.abc import Iterable
from functools import lru_cache

from annolab.ingest.files.sources import HEAD_BYTES, Source

ARGILLA_SIDE_FILES = {(".argilla", "settings.json"), (".argilla", "dataset.json")}
POTATO_SIDE_FILES = {"annotation_order.txt", "assigned_user_data.json", "task_assignment.json"}
RAYYAN_LOG, RAYYAN_MARK = "customizations_log.csv", "RAYYAN-INCLUSION:"
_SAGEMAKER_FOLDERS = {"annotation-tool", "consolidated-annotation", "activelearning"}
_LANGFUSE_COLUMNS = {"traceid", "name", "source", "datatype", "value"}
_BRAT_SIDE_FILES = {"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}
_REVIEWER_COLUMNS = {"reviewer", "annotator", "rater", "coder", "worker", "user", "labeller"}
_LABEL_STUDIO_COLUMNS = {"annotationid", "annotator", "leadtime", "createdat", "updatedat"}
_TOLOKA_PREFIXES = (r"(?i)INPUT:\S", r"(?i)OUTPUT:\S")
_NESTED_USER = re.compile(r':\s*\[?\s*\{\s*"(user_id|status|value)"')
YOLO_NAMES = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names")
_YOLO_LINE = re.compile(
    r"\s*[0-9]+( +(-?[0-9.]+(e-?[0-9]+)?|nan|inf)){4,} *(\r|\n|$)", re.IGNORECASE
)
_IMAGE_LIST = re.compile(r"[^,;\t\n]+\.(jpe?g|png|bmp|tiff?|webp)\s*(\n|$)", re.IGNORECASE)
_HEADER_LINES = 8  # someone may have typed a title above the header


def is_json(source: Source) -> bool:
    """Say whether to read a tool's file as JSON, and not as a table."""
    return _opens_as_json(source) or source.suffix in (".json", ".jsonl", ".ndjson")


def label_studio(source: Source) -> bool:
    keys = _keys(source)
    return (
        {"result", "from_name", "to_name", "value"} <= keys
        or {"completed_by", "result", "was_cancelled"} <= keys
        or {"annotations", "completed_by", "result"} <= keys
        or {"inner_id", "total_annotations"} <= keys
        or {"data", "annotations", "predictions"} <= keys
        or any(_plain(names) >= _LABEL_STUDIO_COLUMNS for names in (keys, *_headers(source)))
    )


def prodigy(source: Source) -> bool:
    keys, head = _keys(source), _head(source)
    # The hashes come last, which in a long first line is after all its tokens or a whole picture.
    is_long = len(source.head) > HEAD_BYTES // 2 and head.startswith("{") and "\n" not in head
    opens_as_task = {"text", "tokens", "ws"} <= keys or bool(re.match(r'\{"image": ?"data:', head))
    return "_input_hash" in keys or (is_long and opens_as_task)


def argilla(source: Source) -> bool:
    keys = _keys(source)
    return (
        source.parts[-2:] in ARGILLA_SIDE_FILES
        or "_server_id" in keys
        or {"fields", "responses", "suggestions"} <= keys
        or any(key.endswith((".responses.users", "-suggestion-metadata")) for key in keys)
        or (
            {"external_id", "user_id", "status", "value"} <= keys
            and bool(_NESTED_USER.search(_head(source)))
        )
    )


def labelbox(source: Source) -> bool:
    keys = _keys(source)
    return {"data_row", "row_data"} <= keys or {"DataRow ID", "Created By"} <= keys


def potato(source: Source) -> bool:
    keys = _keys(source)
    return (
        (source.parts[-1] in POTATO_SIDE_FILES and not source.named)
        or not keys.isdisjoint({"label_annotations", "instance_id_ordering"})
        or {"instance_id", "user_id", "labels", "spans"} <= keys
        or any(map(_is_potato_header, _headers(source)))
    )


def _is_potato_header(header: list[str]) -> bool:
    if header[:2] == ["instance_id", "user_id"]:
        return any(re.fullmatch(r".*\w\.\w.*", name[:200]) for name in header)
    return {"user", "instance_id", "displayed_text"} <= set(header)


def doccano(source: Source) -> bool:
    keys = _keys(source)
    if source.head in (b"\n", b"\r\n", b"[]"):  # the file of a member who confirmed nothing
        return source.suffix in (".csv", ".json", ".jsonl")
    if not keys:
        return source.archive is not None and any(map(_is_doccano_header, _headers(source)[:1]))
    if "id" not in keys or keys.isdisjoint({"text", "data", "filename"}):
        return False
    if "annotations" in keys:
        return {"label", "user"} <= keys and bool(keys & {"annotation_approver", "document"})
    if _names_reviewer(keys):
        return False
    head = _head(source)
    return bool(
        {"entities", "relations"} <= keys
        or re.search(r'"Comments"\s*:\s*\[', head)
        or re.search(r'"(label|entities)"\s*:\s*\[\s*\[\s*\d+\s*,\s*\d+\s*,', head)
        or (source.archive and re.search(r'"(label|cats)"\s*:\s*\[', head))
    )


def _is_doccano_header(header: list[str]) -> bool:
    return (
        header[:2] in (["id", "text"], ["id", "filename"])
        and header[-2:] == ["label", "Comments"]
        and not _names_reviewer(frozenset(header))
    )


def _names_reviewer(names: frozenset[str]) -> bool:
    return any(name.lower().removesuffix("_id") in _REVIEWER_COLUMNS for name in names)


def cvat(source: Source) -> bool:
    head = _head(source).lstrip()
    return head.startswith("<") and bool(re.search(r"<annotations>\s*<version>", head))


def mturk(source: Source) -> bool:
    return any(map(_is_mturk_header, _headers(source)))


def _is_mturk_header(header: list[str]) -> bool:
    names = _plain(header)
    if not {"hitid", "workerid"} <= names:
        return False
    answer = r"answer[._ ]." if "assignmentid" in names else r"answer\."  # R may have renamed them
    return any(re.match(answer, name, re.IGNORECASE) for name in header)


def toloka(source: Source) -> bool:
    return any(
        all(any(re.match(start, name) for name in header) for start in _TOLOKA_PREFIXES)
        for header in _headers(source)
    )


def sagemaker(source: Source) -> bool:
    is_side_file = not (source.named or _SAGEMAKER_FOLDERS.isdisjoint(source.parts[:-1]))
    is_manifest = source.suffix == ".manifest" and bool(_keys(source) & {"source", "source-ref"})
    return sagemaker_answers(source) or is_side_file or is_manifest


def sagemaker_answers(source: Source) -> bool:
    keys = _keys(source)
    # A mask can be so long that the worker's id comes after the head.
    return {"datasetObjectId", "annotationData"} <= keys or (
        "answerContent" in keys and not keys.isdisjoint({"workerId", "acceptanceTime"})
    )


def rayyan(source: Source) -> bool:
    if source.parts[-1] == RAYYAN_LOG:
        return not source.named
    head = _head(source)
    if head.startswith("TY  - "):  # RIS, for which the reader says how to export
        return RAYYAN_MARK in head
    return any({"title", "notes"} <= _plain(header) for header in _headers(source)) and (
        RAYYAN_MARK in head or bool(re.search(r'^"?rayyan-\d', head, re.MULTILINE))
    )


def langfuse(source: Source) -> bool:
    return any(_plain(names) >= _LANGFUSE_COLUMNS for names in (_keys(source), *_headers(source)))


def mlflow(source: Source) -> bool:
    keys = _keys(source)
    return {"assessment_name", "source_type"} <= keys or (
        {"trace_id", "request_time"} <= keys and bool(keys & {"assessments", "trace_location"})
    )


def brat(source: Source) -> bool:
    if source.suffix == ".txt":
        on_disk = source.path is not None and source.path.with_suffix(".ann").is_file()
        return on_disk or f"{source.name[:-4]}.ann" in source.members
    return source.suffix == ".ann" or source.parts[-1] in _BRAT_SIDE_FILES


def coco(source: Source) -> bool:
    keys, head = _keys(source), _head(source)
    lists = re.search(r'"(images|annotations|categories)"\s*:\s*\[', head)
    return bool(lists and head.lstrip().startswith("{")) and (
        {"file_name", "id"} <= keys
        or {"image_id", "category_id"} <= keys
        or not keys.isdisjoint({"supercategory", "coco_url", "iscrowd"})
    )


def voc(source: Source) -> bool:
    if source.suffix == ".txt" and not source.named:
        return source.stem == "labelmap" or "ImageSets" in source.parts
    head = _head(source).lstrip()
    return head.startswith("<") and bool(re.match(r"(<[?!][^>]*>\s*)*<annotation[\s>]", head))


def yolo(source: Source) -> bool:
    if yolo_side_file(source):
        return True
    if source.suffix != ".txt":
        return False
    # A table of whole numbers begins so too, but a box has a fraction.
    first = _YOLO_LINE.match(_head(source))
    return not source.head.strip() or bool(first and re.search(r"(^| )[01]?\.[0-9]", first[0]))


def yolo_side_file(source: Source) -> bool:
    name, head = source.parts[-1], _head(source)
    if name in ("train.txt", "val.txt", "valid.txt", "test.txt", "Train.txt"):
        return bool(_IMAGE_LIST.match(head))
    if name == "notes.json":  # Label Studio's
        return {"categories", "info"} <= _keys(source)
    if name.endswith(".txt"):  # a list of classes, and not a table
        is_list = not re.search(r"[,;\t|]|^\S+ \S+ \S+ | \d+\s*$", head, re.MULTILINE)
        return name in YOLO_NAMES and is_list
    return name in (*YOLO_NAMES, "obj.data")


def elan(source: Source) -> bool:
    return "<ANNOTATION_DOCUMENT" in _head(source)[:2_000]


def praat(source: Source) -> bool:
    return bool(re.match(r'(File type = "ooTextFile.*\s+.*"|ooBinaryFile.)TextGrid', _head(source)))


def _opens_as_json(source: Source) -> bool:
    return bool(re.match(r'\s*(\[\s*[{\]]|\{\s*["}])', _head(source)))


def _plain(names: Iterable[str]) -> set[str]:
    return {re.sub(r"[ _.]", "", name).lower() for name in names}


@lru_cache(maxsize=1)
def _head(source: Source) -> str:
    # What is looked for is all ASCII. Dropping zero bytes shows it in UTF-16 too, so that such a
    # file reaches its own reader.
    return source.head.replace(b"\0", b"").decode("ascii", "ignore")


@lru_cache(maxsize=1)
def _keys(source: Source) -> frozenset[str]:
    """Return the keys, at any depth, near the start of a JSON file."""
    found = re.findall(r'"([^"\\]{1,200})"\s*:', _head(source)) if _opens_as_json(source) else ()
    return frozenset(found)


@lru_cache(maxsize=1)
def _headers(source: Source) -> list[list[str]]:
    """Return the cells of the first lines of a table."""
    if _opens_as_json(source):
        return []
    lines = re.split(r"[\r\n]+", _head(source), maxsplit=_HEADER_LINES)[:_HEADER_LINES]
    return [[cell.strip(' "') for cell in re.split(r"[,;\t|]", line)] for line in lines]

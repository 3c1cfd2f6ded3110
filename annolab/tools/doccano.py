"""doccano: a zip with one file for each member of the project, named after them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.detection import is_json
from annolab.tools.files import Record, records
from annolab.tools.offsets import from_browser, span
from annolab.tools.submissions import Answers, Format, Submissions, choice
from annolab.tools.tables import load_sheet

DOCCANO = Format(
    name="doccano", title="doccano", export="Choose Dataset, Actions, Export Dataset and JSONL."
)
_QUESTIONS = ("label", "cats", "entities")
_SHAPES = {"bbox": "boxes", "segmentation": "polygons"}
_NOT_DATA = {"id", "Comments", "relations", "annotations", "annotation_approver", *_QUESTIONS}
_UNCONFIRMED = (
    "Items without a label count as not seen, since doccano lists every item for everyone. "
    "To count them as read, export only confirmed items, or add --empty none."
)


@dataclass(frozen=True, slots=True)
class _Member:
    """What a first look at a member's file shows."""

    items: frozenset[str]
    labelled: bool
    span_keys: frozenset[str]


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read the members' files of one or more exports."""
    if not any(source.head.strip(b"[]\r\n") for source in sources):
        raise InputError("The file is empty.", "Export it again.", file=sources[0].name)
    work = Submissions(DOCCANO, options)
    work.questions.free_text.add("Comments")
    exports: dict[object, dict[Source, _Member]] = defaultdict(dict)
    for source in sources:
        with work.file(source):
            exports[source.parts[:-1]][source] = _survey(source, work)
    span_keys = {key for e in exports.values() for member in e.values() for key in member.span_keys}
    for members in exports.values():
        confirmed = _only_confirmed([member.items for member in members.values()])
        for source, member in members.items():
            with work.file(source):
                _read_member(source, member, span_keys, confirmed, work)
    return work.table()


def _only_confirmed(listed: list[frozenset[str]]) -> bool:
    """Say whether an export has only confirmed items, so that its members list different ones."""
    one_project = not all(listed) or sum(map(len, listed)) > len(frozenset().union(*listed))
    return one_project and len(set(listed)) > 1


def _rows(source: Source, work: Submissions) -> Iterator[Record]:
    if not source.head.strip():
        return
    if is_json(source):
        yield from work.each(records(source, work.options))
        return
    for row in work.each(load_sheet(source, work.options, DOCCANO, ["id", "label"]).records()):
        # Comments are joined with the same sign, which they may also contain.
        labels = row["label"].split("#") if row["label"] else []
        yield {**row, "label": labels, "Comments": [row.get("Comments", "")]}


def _questions(row: Record) -> list[str]:
    """Tell the project's own keys from those that were imported with the task."""
    if {"cats", "entities"} <= row.keys():
        return ["cats", "entities"]
    if {"entities", "relations"} <= row.keys():
        return ["entities"]
    return [key for key in _QUESTIONS if key in row][:1]


def _shapes(row: Record) -> list[str]:
    """List the keys with a member's shapes, which only a project of images has."""
    return [key for key in _SHAPES if key in row and "filename" in row and not row.get("label")]


def _survey(source: Source, work: Submissions) -> _Member:
    ids, labelled, span_keys = set(), False, set()
    for row in _rows(source, work):
        ids.add(str(row["id"]))
        labelled |= any(map(row.get, _shapes(row)))
        for key in (*_questions(row), "annotations"):
            if found := row.get(key):
                labelled = True
                if key == "annotations":
                    span_keys.update(["label"] if "start_offset" in found[0] else [])
                elif isinstance(found[0], list | dict):
                    span_keys.add(key)
    return _Member(frozenset(ids), labelled, frozenset(span_keys))


def _read_member(
    source: Source, member: _Member, span_keys: set[str], confirmed: bool, work: Submissions
) -> None:
    reviewer, read_anyway = source.stem, confirmed or work.options.empty == "none"
    for row in _rows(source, work):
        if not member.labelled:
            work.skipped["item of a member who labelled nothing"] += 1
            continue
        data = {key: value for key, value in row.items() if key not in _NOT_DATA}
        if "text" not in data and "data" in data:
            data["text"] = data.pop("data")
        work.item(row["id"], data, task_id=row["id"])
        if "annotations" in row:
            _read_early_version(row, span_keys, work)
            continue
        if reviewer == "all":
            cause = "It pools everyone's labels, so agreement between them cannot be measured."
            remedy = 'Label in a project without "Share annotations across all users".'
            raise work.error(cause, remedy)
        work.submit(reviewer, _answers(row, data.get("text"), span_keys, read_anyway, work))


def _answers(
    row: Record, text: object, span_keys: set[str], read_anyway: bool, work: Submissions
) -> Answers:
    answers: Answers = {}
    keys = _questions(row)
    seen = read_anyway or any(row[key] for key in keys)
    if not seen:
        work.remarks[_UNCONFIRMED] = 1
    for key in keys:
        if not seen:
            answers[key] = None
        elif key in span_keys:
            triples = (
                (m["start_offset"], m["end_offset"], m["label"]) if isinstance(m, dict) else m
                for m in row[key]
            )
            answers[key] = spans(from_browser(span(*triple), text) for triple in triples)
        else:
            answers[key] = choice(row[key])
    work.cannot_measure("relation", "relations", "relations", len(row.get("relations") or ()))
    for key in _shapes(row):
        work.cannot_measure("shape", key, _SHAPES[key], len(row[key]))
    comments = (c["comment"] if isinstance(c, dict) else c for c in row.get("Comments") or ())
    return answers | {"Comments": "\n".join(comments) or None}


def _read_early_version(row: Record, span_keys: set[str], work: Submissions) -> None:
    """Read a row of version 1.2 or earlier: one file, with numbers for users and labels."""
    work.remarks["This doccano version exports labels as numbers; --map 3=NAME names one."] = 1
    by_user: dict[object, list[Record]] = defaultdict(list)
    for annotation in row["annotations"]:
        by_user[annotation["user"]].append(annotation)
    for user, own in by_user.items():
        marked = [
            (a["start_offset"], a["end_offset"], a["label"]) if span_keys else a["label"]
            for a in own
        ]
        work.submit(
            user,
            _answers({"label": marked}, row.get("text"), span_keys, True, work),
            updated=max(a.get("updated_at") or "" for a in own),
            created=min(a.get("created_at") or "" for a in own),
        )

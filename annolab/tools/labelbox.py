"""Labelbox's export v2: a line per data row, with each project's labels inside it."""

from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.regions.shapes import Region, box, polygon
from annolab.tools.files import Record, records
from annolab.tools.offsets import attributes, by_quotation, span
from annolab.tools.regions import QUESTION, drawn, size_of
from annolab.tools.submissions import Answers, Format, Submissions, choice

_HOW = 'Export the project\'s data with "Label details" and "Performance details" ticked.'
_SHAPES = {"bounding_box": "boxes", "polygon": "polygons", "mask": "masks", "point": "points"}
# The last two only index the frames.
_KNOWN = (
    "classifications",
    "objects",
    "relationships",
    "frames",
    "segments",
    "key_frame_feature_map",
)
LABELBOX = Format(
    name="labelbox", title="Labelbox", export=_HOW, name_reviewers=_HOW, omits_unanswered=True
)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read exports of a project, of the catalogue or of a model run."""
    work = Submissions(LABELBOX, options)
    for source in sources:
        with work.file(source):
            for row in work.each(records(source, options)):
                if "DataRow ID" in row:
                    raise work.error("This is Labelbox's older export (v1), not v2.", _HOW)
                _read_row(row, work)
    return work.table()


def _read_row(row: Record, work: Submissions) -> None:
    data_row = row["data_row"]
    text = data_row.get("row_data")
    data = {field["schema_name"]: field.get("value") for field in row.get("metadata_fields") or ()}
    data |= {key: data_row[key] for key in ("global_key", "external_id") if key in data_row}
    data["text"] = text
    projects = row.get("projects") or {}
    _check_projects([project for project in projects.values() if project["labels"]], work)
    for key, project in projects.items():
        fields = {**data, "project": project.get("name")}
        work.item(data_row["id"], fields, task_id=f"{key}/{data_row['id']}", whole=True)
        for label in project["labels"]:
            _read_label(label, row, work)
    for experiment in (row.get("experiments") or {}).values():
        for run in experiment["runs"].values():
            work.item(data_row["id"], data)
            for prediction in run.get("predictions") or ():
                answers = _answers(prediction["annotations"], row, work, predicted=True)
                work.predict(run.get("name"), answers)


def _check_projects(projects: list[Record], work: Submissions) -> None:
    """Refuse a row that one person labelled in two projects, which cannot be one round."""
    if len(projects) < 2 or work.options.where or work.options.round_column:
        return
    people = [{_details(label).get("created_by") for label in p["labels"]} for p in projects]
    if sum(map(len, people)) > len(set().union(*people)):
        cause = "One person labelled this row in more than one project."
        remedy = "Choose one with --where project=NAME, or add --round-column project."
        raise work.error(cause, remedy)


def _details(label: Record) -> Record:
    return label.get("label_details") or {}


def _read_label(label: Record, row: Record, work: Submissions) -> None:
    details, performance = _details(label), label.get("performance_details") or {}
    updated = details.get("content_last_updated_at") or details.get("updated_at")
    review = max(details.get("reviews") or [{}], key=lambda r: r.get("reviewed_at") or "")
    held = label.get("annotations") or {}
    given = [c for c in held.get("classifications") or () if "text_answer" not in c]
    given += (held.get("objects") or [])[:1]  # all the spans are one answer
    if performance.get("skipped"):
        work.skip("skip", given)
    elif review.get("review_action") == "Reject" and review["reviewed_at"] >= (updated or ""):
        work.skip("rejected", given)
    elif not performance and not any(label["annotations"].values()):
        work.skipped["empty or skipped"] += 1
    else:
        work.submit(
            details.get("created_by"),
            _answers(label["annotations"], row, work),
            updated=updated,
            created=details.get("created_at"),
            duration=performance.get("seconds_to_create"),
            annotation_id=label.get("id"),
        )


def _answers(
    annotations: Record, row: Record, work: Submissions, *, predicted: bool = False
) -> Answers:
    answers = _classifications(annotations.get("classifications") or [], "", work)
    marked, shapes, values = [], [], []
    for region in annotations.get("objects") or ():
        where = region.get("location") or {}
        if "start" in where:
            found = span(where["start"], where["end"], region["name"])
            found = found._replace(end=found.end + 1)  # Labelbox's end is inclusive
            marked.append(by_quotation(found, row["data_row"].get("row_data"), where.get("token")))
            given = region.get("classifications") or ()
            chosen = [c for c in given if "text_answer" not in c]
            values += [(q, marked[-1], a) for q, a in _classifications(chosen, "", work).items()]
            work.skipped["answer about a region"] += len(given) - len(chosen)
            continue
        if ("bounding_box" in region or "polygon" in region) and "page_number" not in region:
            shapes.append(region)
        else:
            what = next((noun for key, noun in _SHAPES.items() if key in region), "shapes")
            work.cannot_measure("shape", region.get("name") or what, what)
        _skip_parts(region, "answer about a region", "answers about regions", work)
    answers |= attributes(values)
    if shapes:
        media, name = row.get("media_attributes") or {}, row["data_row"]["id"]
        # Of a photograph that is shown turned, the export does not say which side is which.
        upright = str(media.get("exif_rotation") or 1) in ("1", "2", "3", "4")
        size = size_of(media.get("width"), media.get("height")) if upright else None
        answers[QUESTION] = drawn(work, name, map(_shape, shapes), size, predicted=predicted)
    relations = len(annotations.get("relationships") or ())
    work.cannot_measure("relation", "relations", "relations", relations)
    for frame in (annotations.get("frames") or {}).values():
        work.cannot_measure("shape", "frames", "shapes", len(frame.get("objects") or ()))
        _skip_parts(frame, "answer about a frame", "answers about frames", work)
    for key, other in annotations.items():
        if other and key not in _KNOWN:
            work.cannot_measure("other kind of answer", key, "answers")
    return answers | ({"spans": spans(marked)} if marked else {})


def _shape(region: Record) -> Region | None:
    if "polygon" in region:
        return polygon(region["name"], [[at[axis] for at in region["polygon"] for axis in "xy"]])
    given = region["bounding_box"]
    left, top, width, height = (float(given[key]) for key in ("left", "top", "width", "height"))
    return box(region["name"], left, top, left + width, top + height)


def _skip_parts(part: Record, kind: str, what: str, work: Submissions) -> None:
    """Count the answers about one region or frame."""
    for classification in part.get("classifications") or ():
        if "text_answer" in classification:
            work.skipped[kind] += 1  # a note
        else:
            work.cannot_measure(kind, classification.get("name") or what, what)


def _classifications(found: list[Record], parent: str, work: Submissions) -> Answers:
    """Read answers, and those to the further questions that an answer opened."""
    answers: Answers = {}
    for classification in found:
        question = parent + classification["name"]
        if "text_answer" in classification:
            answers[question] = choice(classification["text_answer"]["content"])
            work.questions.free_text.add(question)
            continue
        chosen = classification.get("checklist_answers")
        if chosen is None and "radio_answer" in classification:
            chosen = [classification["radio_answer"]]
        if chosen is None:
            work.cannot_measure("other kind of answer", question, "answers")
            continue
        answers[question] = choice([option["name"] for option in chosen])
        if "checklist_answers" in classification:
            work.questions.declare(question, "multi")
        for option in chosen:
            further = option.get("classifications") or []
            answers |= _classifications(further, f"{question} > {option['name']} > ", work)
    return answers

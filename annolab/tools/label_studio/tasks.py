"""A Label Studio task and its results, as the JSON export and the API give them."""

from collections.abc import Mapping
from typing import Any

from annolab.core.table import UNNAMED_MODEL, UPLOAD, UPLOAD_OF
from annolab.ingest.collector import spans
from annolab.kinds.ranking import RANKING, ranking
from annolab.kinds.regions.shapes import FRACTIONS, Regions
from annolab.kinds.spans import Span
from annolab.tools.files import Record
from annolab.tools.label_studio.shapes import (
    image_size_of,
    is_segment,
    is_shape,
    is_timed,
    labels_of,
    regions_of,
)
from annolab.tools.offsets import attributes, by_quotation, offset, span
from annolab.tools.regions import drawn
from annolab.tools.submissions import Answers, Format, Submissions, choice, model_name

LABEL_STUDIO = Format(
    name="label-studio",
    title="Label Studio",
    export="In the project, choose Export and then JSON.",
    name_reviewers="In the project, choose Export and then JSON.",
    omits_unanswered=True,
    in_utc=True,
    keyed=True,
)
RULING = "annolab-"  # how the ids begin of the results in a ruling that was pushed
OPTIONS_OF = "annolab_options_"  # and the fields that hold what a pushed task asks to rank
NONE_APPLY = "(none apply)"  # a box to tick, since ticking none gives no answer
PART_OF_TASK = "annolab_part"  # marks a task made up around one of its annotations
FIXED = "fixed_and_accepted"  # a reviewer's action in Enterprise
_FROM_MODEL = (
    "Annotations begun from a model's prediction: {count}. "
    "Reviewers who see one suggestion agree more than they would alone."
)
_FROM_PREDICTION = ("prediction", "prediction-changed")
_EDITED = "Annotations last saved by someone other than their author: {count}."
_FIXED = "Annotations fixed in review, and read as their author left them: {count}."
_FIXED_FOR_GOOD = (
    "Annotations fixed in review, and read with the fix, as the export has no history: {count}."
)
_ALL_TRUE = (
    "Annotations that share a task's mark of ground truth, as imported ones do, and so give no "
    "gold answer: {count}."
)
_IMPORTED = "Annotations imported into Label Studio, whose times are the import's: {count}."
_CHOICES = ("choices", "taxonomy", "rating", "number", "selected")
_DECLARING = {"number": "numeric", "selected": RANKING.name}  # the type of question, by control
_TEXT_LABELS = ("labels", "hypertextlabels")
_SHAPE_KEYS = frozenset({"x", "points", "rle", "sequence", "vertices", "imageDataURL"})
REGION_KEYS = _SHAPE_KEYS | {"start", "ranges"}
VALUE_KEYS = REGION_KEYS | {*_CHOICES, "ranker", "datetime"}
# What a region is, by the first of these keys that it has.
_REGIONS = {
    "sequence": "video tracks",
    "imageDataURL": "masks",
    "vertices": "vectors",
    "x": "points",
}


def read_task(task: Record, work: Submissions, users: Mapping[int, str] | None = None) -> None:
    """Add a task's annotations and predictions. `users` names those given only by number."""
    data = task_data(task["data"])
    work.item(task.get("id"), data, task_id=task.get("id"), whole=not task.get(PART_OF_TASK))
    annotations = task.get("annotations", task.get("completions"))
    if annotations is None and task.get("total_annotations"):
        cause = "These tasks were fetched without their annotations."
        raise work.error(cause, "Add fields=all to the request, or use annolab pull label-studio.")
    for annotation in annotations or ():
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            work.skip("skip", _questions(annotation))
            work.decline(_author(annotation, users))
        elif _is_rejected(annotation):
            work.skip("rejected", _questions(annotation))
        elif is_ruling(annotation):
            work.skip("ruling", _questions(annotation))
        else:
            _read_annotation(annotation, task, data, work, users)
    for draft in task.get("drafts") or ():
        work.skip("draft", _questions(draft) if isinstance(draft, dict) else ())
    for prediction in task.get("predictions") or ():
        if isinstance(prediction, dict):
            answers = answers_of(prediction["result"] or [], data, work, task, predicted=True)
            time = prediction.get("updated_at") or prediction.get("created_at")
            work.predict(prediction.get("model_version"), answers, updated=time)
        else:
            work.skipped["prediction without its answers"] += 1


def is_ruling(annotation: Record) -> bool:
    """Tell a ruling that annolab sent. A person's copy of one has its results' ids too."""
    results = annotation.get("result") or ()
    is_marked = any(str(result.get("id")).startswith(RULING) for result in results)
    return is_marked and not annotation.get("parent_annotation")


def _author(annotation: Record, users: Mapping[int, str] | None) -> Any:
    author: Any = annotation.get("completed_by")
    if isinstance(author, dict):
        return author.get("email") or author.get("id")
    return users.get(author, author) if users else author


def _read_annotation(
    annotation: Record,
    task: Record,
    data: Record,
    work: Submissions,
    users: Mapping[int, str] | None,
) -> None:
    get = annotation.get
    author = get("completed_by")
    user: Any = author.get("id") if isinstance(author, dict) else author
    results, created, updated = annotation["result"], get("created_at"), get("updated_at")
    if get("last_action") == FIXED and (own := own_version(get("history") or [], user, work)):
        results, updated = own["result"], own["created_at"]
    elif get("updated_by") not in (None, user):
        work.remarks[_EDITED] += 1
    if prefills := _prefills(annotation, results or [], task.get("predictions") or []):
        work.remarks[_FROM_MODEL] += 1
    is_true = bool(get("ground_truth"))
    if is_true and sum(bool(a.get("ground_truth")) for a in task.get("annotations") or ()) > 1:
        is_true = False
        work.remarks[_ALL_TRUE] += 1
    if imported := get("import_id"):
        work.remarks[_IMPORTED] += 1
    work.submit(
        _author(annotation, users),
        answers_of(results or [], data, work, task),
        updated=updated or created,
        created=created,
        duration=get("lead_time"),
        annotation_id=imported or get("id"),
        prefills=prefills,
        ground_truth=is_true,
        imported=bool(imported),
    )


def _prefills(annotation: Record, results: list[Record], predictions: list[Any]) -> dict[str, str]:
    """Name the model behind each question that was filled in for the annotator."""
    parent = annotation.get("parent_prediction")
    copied = [result for result in results if result.get("origin") in _FROM_PREDICTION]
    if not (parent or copied):
        return {}
    if parent:
        predictions = [*predictions, annotation.get("prediction")]
        predictions = [p for p in predictions if isinstance(p, dict) and p.get("id") == parent]
    names = {
        model_name(p.get("model_version")) if isinstance(p, dict) else UNNAMED_MODEL
        for p in predictions
    }
    if parent:
        # An answer that was cleared and given again is `manual`: only the prediction can tell.
        copied += (predictions[0].get("result") or []) if predictions else results
    model = names.pop() if len(names) == 1 else UNNAMED_MODEL
    return {question_of(result): model for result in copied if "from_name" in result}


def _questions(annotation: Record) -> set[str | None]:
    """Name the questions that an annotation answers; its notes are no labels."""
    results = annotation.get("result") or ()
    return {result.get("from_name") for result in results if result.get("type") != "textarea"}


def _is_rejected(annotation: Record) -> bool:
    if action := annotation.get("last_action"):
        return bool(action == "rejected")
    reviews = annotation.get("reviews")
    return latest(reviews).get("accepted") is False if reviews else False


def own_version(history: list[Record], user: Any, work: Submissions) -> Record | None:
    """Find the author's last version in an Enterprise history: a reviewer's fix is not theirs."""
    own = [
        entry
        for entry in history
        if entry.get("created_by") == user and entry.get("action") in ("submitted", "updated")
    ]
    work.remarks[_FIXED if own else _FIXED_FOR_GOOD] += 1
    return latest(own) if own else None


def latest(entries: list[Record]) -> Record:
    """Return the entry of a history, or the review, that was made last."""
    return max(entries, key=lambda entry: entry.get("created_at") or "")


def task_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Set apart the random part of an uploaded file's path, which differs between copies."""
    found = {}
    for key, value in data.items():
        if type(value) is str and (folder := UPLOAD.match(value)):
            found[key], found[UPLOAD_OF + key] = value[folder.end() :], folder[0]
        elif not key.startswith(OPTIONS_OF):
            found[key] = value
    return found


def question_of(result: Record) -> Any:
    """Name a result's question. Each of several images shown together is asked by itself."""
    if "item_index" in result and not _is_text(result):
        return f"{result['from_name']}[{result['item_index']}]"
    return result["from_name"]


def _is_text(result: Record) -> bool:
    return "start" in result["value"] and not is_segment(result)


def answers_of(
    results: list[Record],
    data: Mapping[str, Any],
    work: Submissions,
    task: Record | None = None,
    *,
    predicted: bool = False,
) -> Answers:
    """Return the answers about the whole object, its spans and its regions; count the rest."""
    answers: Answers = {}
    marked: dict[str, list[Span]] = {}
    shapes: dict[str, list[Record]] = {}
    values = []
    # Results with one id are one region. A bare shape takes the categories of the others.
    labelled = {r["id"] for r in results if "id" in r and labels_of(r.get("value", {})) is not None}
    for result in results:
        if "from_id" in result:
            work.cannot_measure("relation", "relations", "relations")
            continue
        question, value = question_of(result), result["value"]
        if REGION_KEYS.isdisjoint(value):
            _add_answer(answers, question, value, work)
            continue
        chosen = next((value[key] for key in _CHOICES if key in value), None)
        has_labels = labels_of(value) is not None
        is_mark = has_labels or (chosen is None and "text" not in value)
        if is_mark and (is_shape(value) or is_segment(result)):
            if has_labels or result.get("id") not in labelled:
                shapes.setdefault(question, []).append(result)
        elif is_mark and (found := _text_spans(result, data, work)):
            marked.setdefault(question, []).extend(found)
        elif not is_mark and chosen is not None and (found := _text_spans(result, data, work)):
            values.append((question, found[0], choice(chosen)))
        else:
            _skip_region(question, value, work)
    for question, found in marked.items():
        answers[question] = spans(found)
    for question, own in shapes.items():
        answers[question] = _regions(own, task or {}, data, work, predicted)
    return answers | attributes(values)


def _add_answer(answers: Answers, question: str, value: Record, work: Submissions) -> None:
    """Add a result that is about the whole object."""
    for key in _CHOICES:
        if key in value:
            answer = None if key == "selected" and value[key] == "none" else choice(value[key])
            if key == "choices" and isinstance(value[key], list) and NONE_APPLY in value[key]:
                answer = choice([tick for tick in value[key] if tick != NONE_APPLY])
                work.none_apply = True
            if key in _DECLARING:
                work.questions.declare(question, _DECLARING[key])
            if answers.get(question, answer) != answer:
                work.skipped["earlier result for the same question"] += 1
            answers[question] = answer
            return
    if "text" in value:
        text = value["text"]
        answers[question] = text if isinstance(text, str) else "\n".join(text)
        work.questions.free_text.add(question)
    elif "ranker" in value:
        answers |= _ranked(question, value["ranker"], work)
    else:
        what = "dates" if "datetime" in value else "answers"
        work.cannot_measure("other kind of answer", question, what)


def _regions(
    results: list[Record], task: Record, data: Mapping[str, Any], work: Submissions, predicted: bool
) -> Regions:
    """Shapes that a script made may lack the image's size, which the task's others then give."""
    size = None
    if is_shape(results[0]["value"]):
        size = image_size_of(results)
        if size is None or predicted:
            image = results[0].get("to_name"), results[0].get("item_index")
            others = (
                image_size_of([result])
                for annotation in task.get("annotations") or ()
                for result in annotation.get("result") or ()
                if "value" in result and (result.get("to_name"), result.get("item_index")) == image
            )
            size = next(filter(None, others), size or FRACTIONS)
    name = f"task {task['id']}" if "id" in task else next(iter(data.values()), "a task")
    return drawn(work, name, regions_of(results, size), size, predicted=predicted)


def _ranked(question: str, lists: Mapping[str, list[Any]], work: Submissions) -> Answers:
    """Read a ranker's one list, after which come the items left in `_`, tied.

    Several buckets may be categories, and nothing gives their order.
    """
    named = [items for name, items in lists.items() if name != "_"]
    if len(named) > 1:
        work.cannot_measure("sorting into buckets", question, "sortings into buckets")
        return {}
    if not any(named):
        return {question: None}
    work.questions.declare(question, RANKING.name)
    return {question: ranking([*([str(item)] for item in named[0]), map(str, lists.get("_", ()))])}


def _text_spans(result: Record, data: Mapping[str, Any], work: Submissions) -> list[Span]:
    value = result["value"]
    labels = next((value[key] for key in _TEXT_LABELS if key in value), None) or [""]
    where = value.get("globalOffsets", value)  # in a web page, `start` is a path to an element
    in_paragraphs = "startOffset" in where
    if is_timed(result) or in_paragraphs:
        return []
    if offset(where.get("start")) is None or offset(where["end"]) is None:
        return []
    found = [span(where["start"], where["end"], label) for label in labels]
    # The export does not say which field was marked, and early versions counted UTF-16 units.
    # The words saved with a span show both.
    texts = {name: text for name, text in data.items() if isinstance(text, str)}
    words = value.get("text")

    def fitting() -> list[str]:
        return [n for n, text in texts.items() if text[found[0].start : found[0].end] == words]

    fields = fitting()
    if not fields:
        for text in texts.values():
            found = [by_quotation(marked, text, words) for marked in found]
        fields = fitting() or [name for name in texts if name == result.get("to_name")]
    for name in fields:
        work.questions.marked_fields[result["from_name"]][name] += 1
    return found


def _skip_region(question: str, value: Record, work: Submissions) -> None:
    labelled = any(key.endswith("labels") for key in value)
    if not labelled and not value.keys().isdisjoint(_CHOICES):
        work.skip_about_region(question)
    elif not labelled and "text" in value:
        work.skip_about_region(None)
    elif _SHAPE_KEYS.isdisjoint(value):
        work.cannot_measure("segment", question, "segments")
    else:
        work.cannot_measure("shape", question, next(_REGIONS[k] for k in _REGIONS if k in value))

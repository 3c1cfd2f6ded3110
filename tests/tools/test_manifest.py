"""Real exports against the counts recorded with them."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from annolab.core.answers import categories_of
from annolab.kinds.regions.shapes import Regions
from annolab.kinds.spans import Attributes
from tests.conftest import SHARED
from tests.tools.support import load, refusal, rows

MANIFEST = SHARED / "samples" / "tools" / "MANIFEST.json"
FILES = json.loads(MANIFEST.read_text("utf-8"))["files"] if MANIFEST.exists() else []
ALL_REJECTED = "label_studio/public/enterprise_reviews_boxes.json"
EXPORTS = {f["file"]: f for f in FILES if f["expected"] and f["file"] != ALL_REJECTED}
REFUSED = {
    "label_studio/api/tasks_default_fields.json": "fields=all",
    "doccano/topics_collaborative_jsonl.zip": "pools everyone's labels",
    "cvat/job_points_no_assignee.xml": r"shape \(19\)",
    "cvat/project_repeated_image_ids.xml": "who gave each label",
    "labelbox/boxes_no_label_details.ndjson": "who gave each label",
    "sagemaker/consolidation_request_boxes.json": r"shape \(4\)",
    "toloka/transcriptions_three_columns.tsv": "only: free text",
}
COPIES = {"object_column": "data.text"}
FLAT_COPIES = COPIES | {"label_column": ["label", "area", "items", "entities"]}
OPTIONS = {
    "prodigy/binary_no_annotator.jsonl": {"reviewer": "ana"},
    "label_studio/task_copies.json": COPIES,
    "label_studio/task_copies.csv": FLAT_COPIES,
    "label_studio/task_copies.min.json": FLAT_COPIES,
}
RENAMED = {"accept": "label", "objects": "spans"}


def expected_of(name):
    if name == "argilla/dataset/records.json":
        # The settings beside it give its draft and its discarded response away.
        return EXPORTS["argilla/records_flattened.json"]["expected"]
    return EXPORTS[name]["expected"]


def people(table):
    is_session = table.reading.format == "prodigy"  # the manifest counts a model's session
    return [row for row in rows(table) if is_session or row[2] not in table.models]


def further_answers(shared, name):
    """The manifest counts drafts, and a receipt counts the answers in them."""
    if not (name.startswith("label_studio") and name.endswith(".json")) or "/api/" in name:
        return 0
    tasks = json.loads((shared / "samples/tools" / name).read_text("utf-8"))
    drafts = [d for task in tasks for d in task.get("drafts", ()) if isinstance(d, dict)]
    return sum(max(len({r["from_name"] for r in d["result"]}) - 1, 0) for d in drafts)


def by_question(counts):
    return {RENAMED.get(q, q): found for q, found in counts.items() if q != "priority"}


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in REFUSED])
def test_an_export_gives_its_counts(shared, name):
    expected = expected_of(name)
    table = load(shared / "samples/tools" / name, **OPTIONS.get(name, {}))
    assert table.reading.format == Path(name).parts[0].replace("_", "-")
    labels, ticks, regions, objects = Counter(), {}, {}, set()
    for _, object_id, _, question, answer in people(table):
        if isinstance(answer, Attributes):
            continue  # the manifest leaves answers about spans out
        kind = regions if isinstance(answer, tuple | Regions) else ticks
        labels[question] += kind is ticks and question != "priority"
        for category in [str(answer)] if isinstance(answer, float) else categories_of(answer):
            kind.setdefault(question, Counter())[category] += 1
            objects.add(object_id)
    assert +labels == by_question(expected["labels_per_question"])
    assert ticks == by_question(expected["label_counts"])
    assert regions == by_question(expected.get("region_counts", {}))
    assert len(objects) == expected["objects_labelled"]
    reviewers = {row[2] for row in people(table)}
    if expected["reviewers"]:
        assert len(reviewers) <= expected["reviewers"]
        assert all(any(r.endswith(name) for r in expected["reviewer_ids"]) for name in reviewers)
        assert len(reviewers) == expected["reviewers"] or expected["skips"]


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in REFUSED])
def test_the_rest_of_an_export_is_accounted_for(shared, name):
    expected = expected_of(name)
    table = load(shared / "samples/tools" / name, **OPTIONS.get(name, {}))
    skipped, labels = Counter(table.reading.skipped), table.labels
    if name == "argilla/dataset/records.json":
        assert skipped["draft or discarded"] == expected["skips"] + expected["drafts"]
    else:
        assert skipped["skip"] == expected["skips"]
        assert skipped["draft"] == expected.get("drafts", 0) + further_answers(shared, name)
    assert skipped["rejected"] == expected.get("rejected", 0)
    ranked = sum(row[3] == "priority" for row in people(table))
    assert ranked + skipped["ranking"] == expected["labels_per_question"].get("priority", 0)
    replaced = [] if labels.superseded is None else labels.superseded.nonzero()[0]
    assert len({labels.annotation_ids.at(row) for row in replaced}) == expected.get("superseded", 0)
    if table.reading.format != "prodigy":  # where the manifest leaves real files' notes out
        predicted = {row[1:3] for row in rows(table) if row[2] in table.models}
        bare = skipped["prediction without its answers"]
        assert len(predicted) + bare == expected.get("predictions", 0)
        noted = [] if labels.notes is None else (labels.notes.codes >= 0).nonzero()[0]
        authors = {(labels.objects[row], labels.reviewers.at(row)) for row in noted}
        assert len(authors) == expected.get("notes", 0)


@pytest.mark.parametrize("name", REFUSED)
def test_an_export_that_cannot_give_agreement_is_refused(shared, name):
    message = refusal(shared / "samples/tools" / name)
    assert Path(name).name in message
    assert re.search(REFUSED[name], message), message


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("prodigy/binary_no_annotator.jsonl", "?session=NAME"),
        ("label_studio/task_copies.json", "--object-column text"),
        ("label_studio/task_copies.min.json", "--label-column"),
        ("label_studio/task_copies.csv", "--label-column"),
    ],
)
def test_an_export_that_needs_an_option_names_it(shared, name, advice):
    assert advice in refusal(shared / "samples/tools" / name)


@pytest.mark.parametrize(
    ("folder", "reviewers"),
    [
        ("potato/v1", {"annotator_1", "annotator_2", "annotator_3"}),
        ("potato/constructed_v2", {"ana", "ben"}),
        ("brat", {"ann1", "ann2"}),
    ],
)
def test_a_folder_gives_a_reviewer_for_each_folder_in_it(shared, folder, reviewers):
    assert set(load(shared / "samples/tools" / folder).labels.reviewers.values) == reviewers


def test_every_format_of_one_project_gives_the_same_labels(shared):
    def labels(name):
        table = load(shared / "samples/tools/label_studio" / name)
        more = table.labels
        return {
            (*label, more.created[row], more.times[row], more.annotation_ids.at(row))
            for row, *label in rows(table)
        }

    assert labels("round1.json") == labels("round1.csv") == labels("round1.min.json")


def test_no_study_is_taken_for_an_export(shared):
    from annolab.core.options.limits import Limits
    from annolab.ingest.files.sources import expand
    from annolab.tools import READERS

    sources = expand([shared / "samples/studies"], Limits())
    claimed = {(r.name, s.name) for s in sources for r in READERS if r.recognises(s)}
    assert len(sources) > 45
    assert claimed == set()


def test_boxes_that_were_rejected_in_review_leave_only_the_predictions(shared):
    table = load(shared / "samples/tools" / ALL_REJECTED)
    assert (table.reading.skipped, people(table)) == ({"rejected": 2}, [])

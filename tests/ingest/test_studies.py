"""Real studies, from the files as their authors saved them."""

import json

import pandas as pd
import pytest

import annolab
from tests.ingest.helpers import conger, load, refusal, triples


@pytest.fixture
def study(shared):
    folder = shared / "samples" / "studies"
    sets = {s["name"]: s for s in json.loads((folder / "MANIFEST.json").read_text())["sets"]}
    return lambda name: (folder / name, sets[name]["computed"])


def check(labels, expected):
    assert len(labels) == expected["labels"]
    assert len({name for name, _, _ in labels}) == expected["objects"]
    assert len({reviewer for _, reviewer, _ in labels}) == expected["reviewers"]
    assert len({answer for _, _, answer in labels}) == expected["categories"]
    kappa = conger(labels)
    assert (kappa and float(kappa)) == pytest.approx(expected["conger"], abs=1e-8)
    assert alpha(labels) == pytest.approx(expected["alpha_nominal"], abs=1e-8)


def alpha(labels):
    """The nominal alpha that annolab itself gives for these labels."""
    frame = pd.DataFrame(labels, columns=["object", "reviewer", "label"])
    frame["label"] = pd.factorize(frame["label"])[0]
    (question,) = annolab.agreement(frame, type="nominal").to_dict()["questions"]
    return question["coefficients"]["alpha"]["value"]


def test_phases_become_rounds_and_the_agreed_code_is_no_reviewer(study):
    folder, expected = study("rounds_math_taxonomy")
    ids = ["Course", "Assessment", "Question"]
    table = load(folder / "data_irr.csv", round_column="Phase", object_column=ids)
    assert table.labels.rounds.values == sorted(expected["rounds"])
    assert table.labels.reviewers.values == ["Rater1", "Rater2", "Rater3", "Rater4"]
    assert table.reading.ignored_columns == ("Marks", "Agreed")
    assert "Agreed" not in table.objects.fields
    for name, figures in expected["rounds"].items():
        check(triples(table, name), figures)


def test_an_id_in_parts_is_asked_for(study):
    folder, _ = study("rounds_math_taxonomy")
    assert "--object-column" in refusal(folder / "data_irr.csv")


@pytest.mark.parametrize(
    ("file", "name", "options"),
    [
        ("irr_data1.csv", "1", {}),
        ("irr_data2.csv", "2", {}),
        ("kappa_draftv3.csv", "1", {}),
        ("kappa_draftv5.csv", "2", {"label_column": "Include"}),
    ],
)
def test_screening(study, file, name, options):
    folder, expected = study("rounds_screening_training")
    check(triples(load(folder / file, **options)), expected["rounds"][name])


def test_lettered_columns_that_agree_are_reviewers(study):
    folder, expected = study("panel_carcinoma")
    table = load(folder / "landis_wide.csv")
    check(triples(table), expected)
    assert not table.objects.anonymous.any()


def test_repeated_readings_need_a_rule(study):
    folder, expected = study("panel_anaesthesia")
    assert "--on-conflict" in refusal(folder / "anesthesia.csv")
    table = load(folder / "anesthesia.csv", on_conflict="first")
    check(triples(table), expected["first_readings"])
    assert len(table.labels) + sum(table.reading.skipped.values()) == expected["all_labels"]


def test_layers_of_diagrams_are_not_pooled(study):
    folder, expected = study("panel_diagrams")
    layers = ["connectivity", "grouping", "macro", "rst"]
    files = [folder / f"{layer}.csv" for layer in layers]
    assert "different questions" in refusal(files)
    assert "different questions" in refusal(sorted(folder.glob("*.csv")))
    together = load(files, name_pattern="{question}")
    for layer, file in zip(layers, files, strict=True):
        check(triples(load(file)), expected[layer])
        check(triples(together, question=layer), expected[layer])


def test_45_workbooks_are_15_rounds(study):
    folder, expected = study("rounds_app_review_emotions")
    table = load(
        folder,
        name_pattern="iteration_{round}_{reviewer}",
        object_column=["reviewId", "sentenceId", "feature"],
        one_hot="Joy..Reject",
    )
    assert len(table.reading.files) == 45
    assert table.labels.rounds.values == [str(n) for n in range(15)]
    assert table.questions["label"].type == "multi"
    for name, figures in expected["rounds"].items():
        check(triples(table, name), figures["label_set_as_one_category"])


def test_the_emotion_workbooks_name_each_option_that_they_need(study):
    folder, _ = study("rounds_app_review_emotions")
    files = sorted(folder.glob("iteration_3_*"))
    options = {"name_pattern": "iteration_{round}_{reviewer}"}
    assert "--one-hot" in refusal(files, **options)  # "score" is the app's stars
    options |= {"one_hot": "Joy..Reject", "object_column": ["reviewId", "sentenceId"]}
    assert "--object-column sentenceId --object-column feature" in refusal(files, **options)


@pytest.mark.parametrize(("name", "wide"), [("embase", "full_*"), ("wps", "absfull_{reviewer}")])
def test_decisions_between_reasons(study, name, wide):
    folder, expected = study("messy_screening_two_languages")
    assert "--wide" in refusal(folder / f"Selection_{name}.xlsx")
    check(triples(load(folder / f"Selection_{name}.xlsx", wide=wide)), expected[name])


@pytest.mark.parametrize(("sheets", "last_id"), [("Requirements", "File"), ("Sentences", "Line")])
def test_a_sheet_per_rater(study, sheets, last_id):
    folder, expected = study("messy_sheet_per_rater")
    path = folder / "rq4tlr-manual-variables.xlsx"
    assert "Sentences R2" in refusal(path)
    questions = list(expected[sheets])
    table = load(
        path, sheet=f"{sheets} R*", object_column=f"Dataset..{last_id}", label_column=questions
    )
    for question in questions:
        check(triples(table, question=question), expected[sheets][question])


@pytest.mark.parametrize("name", ["2.1en", "2.1ar", "2.2ar"])
def test_long_files_with_two_ids_and_stray_spaces(study, name):
    folder, expected = study("messy_long_bom_trailing_spaces")
    table = load(folder / f"IRR_{name}.csv", label_column="*_code")
    for question in table.questions:
        column = "specific_code" if question == "label" else question
        check(triples(table, question=question), expected[f"{name} {column}"])


def test_letter_case_is_folded(study):
    folder, expected = study("messy_long_bom_trailing_spaces")
    found = triples(load(folder / "IRR_2.2en.csv"))
    assert len(found) == expected["2.2en specific_code"]["labels"]
    assert (
        len({label for _, _, label in found}) == expected["2.2en specific_code"]["categories"] - 1
    )


def test_batches_whose_columns_differ(study):
    folder, expected = study("messy_batches_with_notes")
    table = load(folder, name_pattern="framing - batch_{round}")
    assert table.labels.reviewers.values == ["annotator_1", "annotator_2"]
    assert list(table.objects.fields)[:2] == ["post_id", "country"]
    assert not {"final_frame", "v2_annotation", "notes"} & set(table.objects.fields)
    for name, figures in expected["rounds"].items():
        check(triples(table, name), figures)


def test_spans(study):
    folder, expected = study("panel_spans_data_to_text")
    found = triples(load(folder / "spans.csv"))
    assert len(found) == expected["submissions"]
    rows = (folder / "spans.csv").read_text().splitlines()[1:]
    assert sum(len(spans) for _, _, spans in found) == len({r for r in rows if not r.endswith(",")})

"""One small study with simulated labels, as each tool would export it."""

import json

from tests.tools.support import annotation, as_csv, as_lines, as_zip, picked, task

TEXTS = ["The 🚀 lamp came late.", 'It said "fragile",\nand was.', "Thanks, all is well."]
TONES = {"ana": ["cross", "cross", "glad"], "ben": ["cross", "glad", "glad"]}
WORK = [(n, text, who, TONES[who][n]) for n, text in enumerate(TEXTS) for who in TONES]
TIME = "2026-03-01T10:00:00Z"


def label_studio():
    tasks = [task(n, text=text) for n, text in enumerate(TEXTS)]
    for number, (n, _, who, tone) in enumerate(WORK):
        tasks[n]["annotations"].append(annotation(number, {"id": who, "email": who}, picked(tone)))
    return {"export.json": json.dumps(tasks)}


def _flat():
    return [
        {"text": text, "id": n, "tone": tone, "annotator": who, "annotation_id": number}
        | {"created_at": TIME, "updated_at": TIME, "lead_time": 1.5}
        for number, (n, text, who, tone) in enumerate(WORK)
    ]


def label_studio_min():
    return {"export.json": json.dumps(_flat())}


def label_studio_csv(delimiter=","):
    header = sorted(_flat()[0])
    table = [header, *([row[name] for name in header] for row in _flat())]
    return {"export.csv": as_csv(table, delimiter)}


def label_studio_tsv():
    return label_studio_csv("\t")


def prodigy():
    options = [{"id": "cross", "text": "Cross"}, {"id": "glad", "text": "Glad"}]
    lines = (
        {"text": text, "_input_hash": -n, "_task_hash": number, "options": options}
        | {"accept": [tone], "answer": "accept", "_annotator_id": f"week-1-{who}"}
        | {"_timestamp": 1772359200 + number}
        for number, (n, text, who, tone) in enumerate(WORK)
    )
    return {"export.jsonl": as_lines(lines)}


def doccano():
    def lines(member):
        own = [work for work in WORK if work[2] == member]
        return as_lines({"id": n, "text": t, "label": [x], "Comments": []} for n, t, _, x in own)

    return {f"export/{member}.jsonl": lines(member) for member in TONES}


def doccano_zip():
    header = ["id", "text", "label", "Comments"]
    tables = {w: [[n, t, x, ""] for n, t, who, x in WORK if who == w] for w in TONES}
    members = {f"{who}.csv": as_csv([header, *table]) for who, table in tables.items()}
    return {"export.zip": as_zip(members | {"admin.csv": "\n"})}


def argilla():
    records = [
        {"id": n, "_server_id": f"s{n}", "text": text, "tone.responses.users": list(TONES)}
        | {"tone.responses": [tones[n] for tones in TONES.values()]}
        | {"tone.responses.status": ["submitted"] * 2}
        for n, text in enumerate(TEXTS)
    ]
    return {"export.json": json.dumps(records)}


def labelbox_label(who, *classifications, objects=(), skipped=False, **details):
    return {
        "id": f"label-{who}",
        "label_details": {"created_by": who, "created_at": TIME, "updated_at": TIME} | details,
        "performance_details": {"seconds_to_create": 4, "skipped": skipped},
        "annotations": {"objects": list(objects), "classifications": list(classifications)},
    }


def labelbox_row(n, text, *labels):
    project = {"name": "Simulated", "labels": list(labels)}
    return {"data_row": {"id": f"row{n}", "row_data": text}, "projects": {"p": project}}


def radio(name, answer, *further):
    return {"name": name, "radio_answer": {"name": answer, "classifications": list(further)}}


def labelbox():
    rows = (
        labelbox_row(n, text, *(labelbox_label(w, radio("tone", TONES[w][n])) for w in TONES))
        for n, text in enumerate(TEXTS)
    )
    return {"export.ndjson": as_lines(rows)}


def cvat_job(who, images, meta=""):
    meta = meta or f"<job><id>1</id><assignee><username>{who}</username></assignee></job>"
    body = "".join(f'<image id="{n}" name="{n}.jpg">{x}</image>\n' for n, x in enumerate(images))
    return f"<annotations>\n<version>1.1</version><meta>{meta}</meta>\n{body}</annotations>"


def cvat():
    tags = {who: [f'<tag label="{t}" source="manual"/>' for t in TONES[who]] for who in TONES}
    return {f"export/{who}.xml": cvat_job(who, tags[who]) for who in TONES}


def mturk():
    header = ["HITId", "WorkerId", "SubmitTime", "Input.text", "Answer.tone", "Approve", "Reject"]
    time = "Sun Mar 01 02:00:00 PST 2026"
    return {"export.csv": as_csv([header, *([n, w, time, t, x] for n, t, w, x in WORK)])}


def toloka():
    header = ["INPUT:text", "OUTPUT:tone", "ASSIGNMENT:worker_id"]
    return {"export.tsv": as_csv([header, *([t, x, w] for _, t, w, x in WORK)], "\t")}


def potato():
    def lines(member):
        return as_lines(
            {"id": n, "displayed_text": text, "label_annotations": {"tone": {tone: "true"}}}
            for n, text, who, tone in WORK
            if who == member
        )

    return {f"export/{who}/annotated_instances.jsonl": lines(who) for who in TONES}


def potato_state(who, chosen, **more):
    labels = {
        n: [[{"schema": "tone", "name": name}, name] for name in names]
        for n, names in enumerate(chosen)
    }
    state = {"user_id": who, "instance_id_ordering": [], "instance_id_to_label_to_value": labels}
    return json.dumps(state | more, indent=1)


def potato_2():
    states = {who: potato_state(who, [[tone] for tone in TONES[who]]) for who in TONES}
    return {f"export/{who}/user_state.json": state for who, state in states.items()}


def potato_csv():
    body = (
        [n, who, *(t if t == tone else "" for t in ("cross", "glad"))] for n, _, who, tone in WORK
    )
    return {"export.csv": as_csv([["instance_id", "user_id", "tone.cross", "tone.glad"], *body])}


def brat():
    lines = {f"export/{w}/{n}.ann": f"T1\t{x} 0 2\t{t[:2]}\n" for n, t, w, x in WORK}
    return lines | {f"export/{who}/{n}.txt": text for n, text, who, _ in WORK}


def argilla_1():
    def row(n, text):
        given = [{"user_id": who, "value": TONES[who][n], "status": "submitted"} for who in TONES]
        return {"text": text, "tone": given, "external_id": None, "metadata": "{}"}

    return {"export.jsonl": as_lines(row(n, text) for n, text in enumerate(TEXTS))}


def sagemaker():
    def sent(who, tone):
        form = json.dumps({"crowd-classifier": {"label": tone}})
        return {"workerId": who, "annotationData": {"content": form}}

    request = [
        {"datasetObjectId": str(n), "dataObject": {"content": text}}
        | {"annotations": [sent(who, TONES[who][n]) for who in TONES]}
        for n, text in enumerate(TEXTS)
    ]
    return {"export.json": json.dumps(request)}


def score(trace, who, category, **more):
    fixed = {"traceId": trace, "name": "tone", "source": "ANNOTATION", "authorUserId": who}
    return fixed | {"dataType": "CATEGORICAL", "value": 0, "stringValue": category} | more


def langfuse():
    return {"export.json": json.dumps({"data": [score(f"t{n}", w, x) for n, _, w, x in WORK]})}


def assessment(who, value, kind="HUMAN", **more):
    source = {"source_type": kind, "source_id": who}
    return {"assessment_name": "tone", "source": source, "feedback": {"value": value}} | more


def mlflow():
    def trace(n, text):
        given = [assessment(who, TONES[who][n]) for who in TONES]
        return {"info": {"trace_id": f"t{n}", "request_preview": text, "assessments": given}}

    return {"export.jsonl": as_lines(trace(n, text) for n, text in enumerate(TEXTS))}


def rayyan():
    notes = 'Cited by 3 | RAYYAN-INCLUSION: {{"ana"=>"{}", "ben" => "{}"}} | RAYYAN-LABELS: x'
    body = [[n, t, notes.format(*(TONES[who][n] for who in TONES))] for n, t in enumerate(TEXTS)]
    return {"export.csv": as_csv([["key", "title", "notes"], *body])}


EXPORTS = {
    label_studio: "label-studio",
    label_studio_min: "label-studio",
    label_studio_csv: "label-studio",
    label_studio_tsv: "label-studio",
    prodigy: "prodigy",
    doccano: "doccano",
    doccano_zip: "doccano",
    argilla: "argilla",
    labelbox: "labelbox",
    cvat: "cvat",
    mturk: "mturk",
    toloka: "toloka",
    potato: "potato",
    potato_2: "potato",
    potato_csv: "potato",
    brat: "brat",
    argilla_1: "argilla",
    sagemaker: "sagemaker",
    langfuse: "langfuse",
    mlflow: "mlflow",
    rayyan: "rayyan",
}

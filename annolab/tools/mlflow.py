"""MLflow 3's traces with their assessments, from `search_traces` or `Trace.to_json`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.fields import matches
from annolab.tools.files import Record, records
from annolab.tools.scores import Score, scores_table
from annolab.tools.submissions import Format, Submissions, model_name

MLFLOW = Format(
    name="mlflow",
    title="MLflow",
    export="Save mlflow.search_traces() with to_json(FILE, orient='records', lines=True).",
    in_utc=True,
)
_MACHINES = ("LLM_JUDGE", "AI_JUDGE", "CODE")


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read people's feedback, and that of judges and code as models' labels."""
    work = Submissions(MLFLOW, options)
    files: dict[Source | Place, list[tuple[int, Score]]] = {}
    for source in sources:
        with work.file(source):
            traces = work.numbered(records(source, options))
            files[source] = [(line, s) for line, trace in traces for s in _scores(trace, work)]
    return scores_table(files, work)


def _scores(record: Record, work: Submissions) -> Iterator[Score]:
    trace = record.get("info", record)
    data = {key: trace.get(key, trace.get(f"{key}_preview")) for key in ("request", "response")}
    data |= {
        key: v for key, v in (trace.get("tags") or {}).items() if not key.startswith("mlflow.")
    }
    trace_id, assessments = trace["trace_id"], trace.get("assessments") or ()
    sources = {given.get("assessment_id"): given["source"] for given in assessments}
    spans: dict[str, set[str]] = defaultdict(set)
    for given in assessments:
        spans[given["assessment_name"]].update(filter(None, [given.get("span_id")]))
    for given in assessments:
        name, source = given["assessment_name"], given["source"]
        if given.get("expectation") and not matches(name, work.questions.named):
            work.skipped["expectation"] += 1
            continue
        answer = given.get("expectation") or given["feedback"]
        if answer.get("error"):
            work.skipped["failed assessment"] += 1
            continue
        # An overridden assessment is still its author's label; the override was not made blind.
        seen = sources.get(given["overrides"], source) if given.get("overrides") else source
        saw_model = _is_model(seen, work)
        # A judge's feedback on the whole trace is on its root span, and a person's on none.
        span = given.get("span_id") if len(spans[name]) > 1 else None
        yield Score(
            object_id="/".join(filter(None, [trace_id, span])),
            name=name,
            value=answer["value"],
            reviewer=source.get("source_id"),
            is_model=_is_model(source, work),
            id=given.get("assessment_id"),
            comment=given.get("rationale"),
            created=given.get("create_time"),
            updated=given.get("last_update_time"),
            data=data,
            corrects_model=model_name(seen.get("source_id")) if saw_model else None,
            is_ruling=seen != source and not saw_model,
        )


def _is_model(source: Record, work: Submissions) -> bool:
    kind = source["source_type"]
    if kind not in ("HUMAN", *_MACHINES):
        cause = f"An assessment has the unknown source type {quoted([str(kind)])}."
        raise work.error(cause, "Give it the type HUMAN, LLM_JUDGE or CODE.")
    return kind in _MACHINES

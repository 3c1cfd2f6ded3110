"""Argilla: version 2's nested and flattened records, and version 1's feedback datasets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from annolab.core.answers import Answer, QuestionType
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, shell_word
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.ranking import RANKING, ranking
from annolab.tools.detection import ARGILLA_SIDE_FILES
from annolab.tools.fields import id_of_fields, names_field
from annolab.tools.files import Record, beside, parse_cell, records
from annolab.tools.offsets import from_browser, span
from annolab.tools.submissions import Answers, Format, Submissions, choice, model_name

ARGILLA = Format(
    name="argilla",
    title="Argilla",
    export="Save dataset.records.to_list(flatten=True) as JSON.",
    omits_unanswered=True,
)
_TYPES: dict[str, QuestionType] = {
    "label_selection": "nominal",
    "multi_label_selection": "multi",
    "rating": "ordinal",
    "span": "spans",
}
_SKIPS = {"draft": "draft", "discarded": "skip"}
_SUGGESTED = (
    "Responses to records with a suggestion, which Argilla fills in for the annotator: {count}. "
    "Reviewers who see one suggestion agree more than they would alone."
)
_WHICH_TEXT = (
    'The file does not say which field the spans of "{}" are in. '
    "If they are shown on the wrong words, name it with --text-column."
)
_NO_STATUS = (
    "Argilla leaves each response's status out of this file, so a draft or a discarded response "
    f"can pass for a submitted one. {ARGILLA.export}"
)


@dataclass(slots=True)
class _Dataset:
    """What the settings say, or else what the answers show."""

    described: set[str] = field(default_factory=set)
    required: set[str] = field(default_factory=set)
    ranked: set[str] = field(default_factory=set)
    enough: int | None = None  # submitted responses, which complete a record
    # By a record's status, its id for each number of responses that have no status of their own.
    unsure: dict[Any, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    span_fields: dict[str, str | None] = field(default_factory=dict)
    sets: dict[str, set[frozenset[str]]] = field(default_factory=lambda: defaultdict(set))
    orders: dict[str, set[tuple[str, ...]]] = field(default_factory=lambda: defaultdict(set))


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read records, with the `.argilla/settings.json` beside them if there is one."""
    work = Submissions(ARGILLA, options)
    given = {source.parts: source for source in sources}
    for source in sources:
        if source.parts[-2:] in ARGILLA_SIDE_FILES:
            continue
        dataset = _Dataset()
        if settings := beside(source, given, ".argilla", "settings.json"):
            with work.file(settings):
                for _, record in records(settings, options):
                    _read_settings(record, dataset, work)
        with work.file(source):
            for record in work.each(records(source, options)):
                _read_record(_upgraded(record, options), dataset, work)
            if not names_field("status", options):
                _check_drafts(dataset, source)
        for question, sets in dataset.sets.items():
            # A ranking holds every option every time, and only the order differs.
            if len(sets) == 1 and len(dataset.orders[question]) > 1:
                work.questions.rankings.add(question)
                remedy = f"To measure it, add --type {shell_word(f'{question}=ranking')}."
                work.remarks[f'"{question}" may be a ranking, and was not read. {remedy}'] = 1
    return work.table()


def _check_drafts(dataset: _Dataset, source: Source) -> None:
    """Refuse a file in which a record has enough responses to be completed, and is pending.

    Records that never were on a server are all pending, and show nothing.
    """
    completed, pending = dataset.unsure["completed"], dataset.unsure["pending"]
    if completed and pending and max(pending) >= (dataset.enough or min(completed)):
        raise InputError(
            f"The record {quoted([str(pending[max(pending)])])} is pending though it has enough "
            "responses, so some are drafts or were discarded. This file does not say which.",
            f"{ARGILLA.export} Or leave out the pending records, with --where status=completed.",
            file=source.name,
        )


def _read_settings(settings: Record, dataset: _Dataset, work: Submissions) -> None:
    dataset.enough = (settings.get("distribution") or {}).get("min_submitted")
    for question in settings["questions"]:
        name, details = question["name"], question["settings"]
        dataset.described.add(name)
        if question.get("required"):
            dataset.required.add(name)
        if kind := _TYPES.get(details["type"]):
            work.questions.declare(name, kind, [str(o["value"]) for o in details["options"]])
        if kind == "spans":
            dataset.span_fields[name] = details.get("field")
            if details.get("field"):
                work.questions.marked_fields[name][details["field"]] += 1
        elif details["type"] == "ranking":
            dataset.ranked.add(name)
        elif details["type"] == "text":
            work.questions.free_text.add(name)


def _upgraded(record: Record, options: ReadOptions) -> Record:
    """Give a row of version 1's `format_as("datasets")` the nested shape of version 2."""
    if "external_id" not in record or "_server_id" in record or "responses" in record:
        return record
    fields, responses, suggestions = {}, {}, {}
    for key, value in record.items():
        if key in ("external_id", "metadata", "vectors") or key.endswith("-suggestion-metadata"):
            continue
        if key.endswith("-suggestion"):
            if value is not None:
                agent = (record.get(f"{key}-metadata") or {}).get("agent")
                suggestions[key.removesuffix("-suggestion")] = {
                    "agent": agent,
                    "value": _rows(value),
                }
        elif isinstance(value, list | dict):
            responses[key] = [given | {"value": _rows(given["value"])} for given in _rows(value)]
        else:
            fields[key] = value
    metadata = record.get("metadata")
    return {
        "id": record["external_id"] or id_of_fields(fields),
        "fields": fields,
        "metadata": parse_cell(metadata, options) if isinstance(metadata, str) else metadata,
        "responses": responses,
        "suggestions": suggestions,
    }


def _rows(value: Any) -> Any:
    """Undo the way in which `datasets` writes a list of records as a record of lists."""
    if not isinstance(value, dict):
        return value
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def _read_record(record: Record, dataset: _Dataset, work: Submissions) -> None:
    nested = isinstance(record.get("fields"), dict)
    if nested:
        data = {**(record.get("metadata") or {}), **record["fields"]}
    else:
        data = {key: value for key, value in record.items() if _is_data(key)}
    if "status" in record and names_field("status", work.options):
        data.setdefault("status", record["status"])
    server_id = record.get("_server_id")  # a record holds one response for each user
    work.item(record.get("id", server_id), data, task_id=server_id)
    by_user: dict[tuple[Any, Any], Answers] = defaultdict(dict)
    for question, user, status, value in _nested(record) if nested else _flat(record):
        by_user[user, status][question] = _answer(question, value, data, dataset, work)
    # Argilla opens a pending record with its suggestions filled in.
    prefills = {question: model_name(agent) for question, agent, _ in _suggestions(record, nested)}
    unsure = 0
    for (user, status), answers in by_user.items():
        if user is None:
            work.skip("response of a deleted user", answers.values())
        elif status in _SKIPS:
            work.skip(_SKIPS[status], answers.values())
        elif status not in (None, "submitted"):
            raise work.error(
                f"A response has the unknown status {quoted([str(status)])}.", ARGILLA.export
            )
        elif status is None and not dataset.required <= answers.keys():
            # Argilla would not have let it be submitted.
            work.skip("draft or discarded", answers.values())
        else:
            unsure += status is None
            work.remarks[_SUGGESTED] += bool(prefills)
            work.submit(user, answers, annotation_id=server_id, prefills=prefills)
    if unsure:
        work.remarks[_NO_STATUS] += unsure
        dataset.unsure[record.get("status")].setdefault(unsure, record.get("id", server_id))
    by_agent: dict[Any, Answers] = defaultdict(dict)
    for question, agent, value in _suggestions(record, nested):
        by_agent[agent][question] = _answer(question, value, {}, dataset, work)
    for agent, answers in by_agent.items():
        work.predict(agent, answers)


def _is_data(key: str) -> bool:
    own = key in ("id", "status", "_server_id", "inserted_at", "updated_at")
    return not (own or ".responses" in key or ".suggestion" in key)


def _nested(record: Record) -> Iterator[tuple[str, Any, Any, Any]]:
    for question, responses in (record["responses"] or {}).items():
        for response in responses:
            yield question, response["user_id"], response.get("status"), response["value"]


def _flat(record: Record) -> Iterator[tuple[str, Any, Any, Any]]:
    for key, values in record.items():
        if key.endswith(".responses") and values:
            statuses = record.get(f"{key}.status") or [None] * len(values)
            for user, status, value in zip(record[f"{key}.users"], statuses, values, strict=True):
                yield key.removesuffix(".responses"), user, status, value


def _suggestions(record: Record, nested: bool) -> Iterator[tuple[str, Any, Any]]:
    if nested:
        for question, suggestion in (record.get("suggestions") or {}).items():
            yield question, suggestion.get("agent"), suggestion["value"]
    else:
        for key, value in record.items():
            if key.endswith(".suggestion") and value is not None:
                yield key.removesuffix(".suggestion"), record.get(f"{key}.agent"), value


def _ranking(entries: list[Any]) -> Answer:
    """Read names in order, or records of a value and its rank."""
    tiers: dict[int, list[str]] = defaultdict(list)
    for place, entry in enumerate(entries, 1):
        record = entry if isinstance(entry, dict) else {"value": entry}
        tiers[place if record.get("rank") is None else record["rank"]].append(str(record["value"]))
    return ranking(tiers[rank] for rank in sorted(tiers))


def _answer(
    question: str, value: Any, data: Record, dataset: _Dataset, work: Submissions
) -> Answer | None:
    """Read a value. `data` has the text that a person marked; a script's offsets need none."""
    described = question in dataset.described
    if isinstance(value, dict):
        raise TypeError("no question of Argilla's is answered with a record")
    if not isinstance(value, list):
        if not described:
            work.questions.unknown.add(question)
        return choice(value)
    with_ranks = value and isinstance(value[0], dict) and "start" not in value[0]
    if with_ranks or question in dataset.ranked or work.questions.typed(question) == RANKING.name:
        work.questions.declare(question, RANKING.name)
        return _ranking(value) if value else None
    if question in dataset.span_fields or (value and isinstance(value[0], dict)):
        texts = [text for text in data.values() if isinstance(text, str)]
        text = data.get(dataset.span_fields.get(question) or "") or max(texts, key=len, default="")
        end = max((m["end"] for m in value), default=0)
        if end and question not in dataset.span_fields and sum(len(t) >= end for t in texts) > 1:
            work.remarks[_WHICH_TEXT.format(question)] = int(not work.options.text_column)
        return spans(from_browser(span(m["start"], m["end"], m["label"]), text) for m in value)
    if not described and len(dataset.sets[question]) < 2:
        dataset.sets[question].add(frozenset(value))
        dataset.orders[question].add(tuple(value))
    return choice(value)

"""Prodigy's `db-out`: a line per answer, which is the task with some keys added."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, shell_word
from annolab.ingest.cells import cell_text
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.fields import OWN_ID, matches
from annolab.tools.files import Record, records
from annolab.tools.offsets import by_quotation, span
from annolab.tools.submissions import Answers, Format, Submissions, choice

PRODIGY = Format(
    name="prodigy",
    title="Prodigy",
    export="Export it with: prodigy db-out DATASET > labels.jsonl",
    name_reviewers="Have each person open Prodigy with ?session=NAME at the end of its address.",
)
_ANSWER_KEYS = {"accept", "answer", "flagged", "label", "relations", "spans", "user_input"}
_NOT_DATA = _ANSWER_KEYS | {
    "audio_spans",
    "config",
    "meta",
    "options",
    "page_titles",
    "pages",
    "sessions",
    "tokens",
    "versions",
    "view_id",
}
_INPUT_KEYS = ("text", "image", "html", "audio", "video")
_CUSTOM_VIEWS = ("blocks", "html", "text_input")  # they save answers under any key
_OTHER_PAGES = "Pages with neither options nor spans are not read."
_UNNAMED_RUN = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")
_MODEL = re.compile(r"(^|[-_])(model|llm|gpt)([-_\d]|$)", re.IGNORECASE)
_SUGGESTED = frozenset({"pattern", "source", "score"})


@dataclass(slots=True)
class _File:
    """What a first pass over a whole file shows."""

    names: dict[str, str | None]  # by session
    own_ids: bool  # every line has an `id`, and no two inputs share one
    options: dict[tuple[object, ...], int] = field(default_factory=dict)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read datasets, including those that the `review` recipe wrote."""
    work = Submissions(PRODIGY, options)
    work.questions.free_text.add("user_input")
    for source in sources:
        with work.file(source):
            known = _survey(source, work)
            for line in work.each(records(source, options)):
                for page in _pages(line, work):
                    _read_line(page, known, work)
    return work.table()


def _survey(source: Source, work: Submissions) -> _File:
    sessions: set[str] = set()
    inputs: dict[str | None, object] = {}
    own_ids = True
    custom = _CustomAnswers(work)
    for line in work.each(records(source, work.options)):
        for version in line.get("versions") or [line]:
            sessions.update(filter(None, _sessions(version)))
        for page in _pages(line, work):
            custom.add(page)
        own_id = cell_text(line.get("id"))
        if own_ids:
            same_input = inputs.setdefault(own_id, line["_input_hash"]) == line["_input_hash"]
            own_ids = bool(own_id) and same_input
    custom.report()
    return _File(_people(sessions, source.stem, work), own_ids)


def _pages(line: Record, work: Submissions) -> Iterator[Record]:
    """Yield a task's pages as tasks, or the task itself if no page asks anything.

    Pages that show different things get a `_page` number, and are objects. Those that ask
    different things get a `_title`, and are questions.
    """
    if line.get("_view_id", "pages") not in ("pages", "review") or not _has_pages(line):
        yield line
        return
    if line.get("versions"):
        cause = "This is a review of tasks with pages, which annolab cannot read."
        raise work.error(cause, "Give the datasets that were reviewed.")
    shared = {k: v for k, v in line.items() if k not in _NOT_DATA or k == "meta"}
    own = {k: v for k, v in line.items() if k[:1] == "_" or k in ("id", "answer")}
    pages = [shared | page | own | {"_view_id": page.get("view_id")} for page in line["pages"]]
    asked = {at: page for at, page in enumerate(pages) if "options" in page or _marks_spans(page)}
    if not asked:
        parts = {
            f"page {at}.{key}": value
            for at, page in enumerate(line["pages"], 1)
            for key, value in (_data(page) | {"user_input": page.get("user_input")}).items()
        }
        yield shared | parts | own | {"_view_id": "blocks"}
    elif len(asked) < len(pages):
        work.remarks[_OTHER_PAGES] = 1
    inputs = {tuple(str(page.get(key)) for key in _INPUT_KEYS) for page in asked.values()}
    offers = {_offered(page) for page in asked.values() if "options" in page}
    titles = line.get("page_titles") or ()
    for at, page in asked.items():
        if len(inputs) > 1:
            page["_page"] = at + 1
        if len(asked) > len(inputs) or len(offers) > 1:
            page["_title"] = titles[at] if at < len(titles) else f"page {at + 1}"
        yield page


def _has_pages(line: Record) -> bool:
    pages = line.get("pages")
    return isinstance(pages, list) and any(isinstance(p, dict) and "view_id" in p for p in pages)


class _CustomAnswers:
    """Finds the keys in which people differ on one task: a custom interface put answers there."""

    def __init__(self, work: Submissions) -> None:
        self._work = work
        self._first: dict[tuple[object, ...], dict[str, int]] = {}
        self._differing: set[str] = set()
        self._only_accepted = True

    def add(self, line: Record) -> None:
        if self._only_accepted and not _is_skip(line):
            asks_more = "options" in line or _marks_spans(line)
            self._only_accepted = line["answer"] == "accept" and not asks_more
        if line.get("_view_id") in _CUSTOM_VIEWS and not _is_skip(line):
            held = _data(line) | {"user_input": line.get("user_input")}
            own = {key: hash(str(value)) for key, value in held.items() if value is not None}
            task = tuple(map(line.get, ("_input_hash", "_task_hash", "_page", "_title")))
            first = self._first.setdefault(task, own)
            self._differing.update(key for key, _ in first.items() ^ own.items())

    def report(self) -> None:
        """Refuse a file whose only other answer is "accept"; otherwise name the keys."""
        options = self._work.options
        named = [*self._work.questions.named, *options.note_column]
        if not self._only_accepted:
            self._differing.discard("user_input")
        keys = sorted(key for key in self._differing if not matches(key, named))
        if not keys or options.label_column:
            return
        cause = f"People differ in {quoted(keys)}, which a custom interface may have saved."
        remedy = "Name the questions with --label-column, and the notes with --note-column."
        if self._only_accepted:
            raise InputError(f"Every task was accepted. {cause}", remedy)
        self._work.remarks[f"{cause} {remedy}"] = 1


def _sessions(line: Record) -> list[str | None]:
    found = line.get("sessions") or [line.get("_annotator_id") or line.get("_session_id")]
    return [cell_text(session) for session in found]


def _people(sessions: set[str], stem: str, work: Submissions) -> dict[str, str | None]:
    """Drop the dataset from `<dataset>-<name>`, or a person would change name every round."""
    aliased = {old for old, _ in work.options.alias}
    named = sorted(s for s in sessions - aliased if not _UNNAMED_RUN.search(s))
    letters = map(set, zip(*(s for s in named if "-" in s[1:-1]), strict=False))
    shared = "".join(letter for (letter,) in takewhile(lambda seen: len(seen) == 1, letters))
    if shared.startswith(f"{stem}-"):
        dataset = f"{stem}-"
    elif shared in named:
        dataset = ""
        alias = shell_word(f"{shared}=NAME")
        remedy = f"If it begins with the dataset's name, add --alias {alias}."
        work.remarks[f'"{shared}" is taken as a whole for the reviewer\'s name. {remedy}'] = 1
    else:
        dataset = shared[: shared.rfind("-") + 1]
    names: dict[str, str | None] = {s: s.removeprefix(dataset) or s for s in named}
    return names | {session: session for session in sessions & aliased}


def _data(line: Record) -> Record:
    return {key: value for key, value in line.items() if key[:1] != "_" and key not in _NOT_DATA}


def _named_answers(line: Record, work: Submissions) -> Answers:
    """Read the keys that the user says are questions."""
    named = work.questions.named
    return {k: choice(v) for k, v in _data(line).items() if matches(k, named)} if named else {}


def _read_line(line: Record, known: _File, work: Submissions) -> None:
    data = _data(line)
    for key in _named_answers(line, work):
        del data[key]
    if isinstance(line.get("meta"), dict):
        data = {key: v for key, v in line["meta"].items() if key not in _SUGGESTED} | data
    if str(data.get("image")).startswith("data:"):  # the whole picture, inline
        data["image"] = data.get("path")
    object_id = data.pop("id") if known.own_ids else line["_input_hash"]
    if "_page" in line:
        object_id = f"{object_id}/{line['_page']}"
        if data.get(OWN_ID):
            data[OWN_ID] = f"{data[OWN_ID]}/{line['_page']}"
    if _is_about_one_span(line):
        object_id = f"{object_id}:{line['spans'][0]['start']}-{line['spans'][0]['end']}"
    task = (object_id, _question(line), "options" in line, _marks_spans(line))
    work.item(object_id, data, task=task)
    for version in line.get("versions") or [line]:
        for session in _sessions(version):
            if "options" in version and session:
                _check_options(version, (*task, session), known, work)
            _submit(version, session, known.names.get(session or ""), work)
    if line.get("versions") and not _is_skip(line):
        work.decide(_answers(line, work))


def _submit(line: Record, session: str | None, name: str | None, work: Submissions) -> None:
    if _is_skip(line):
        work.skipped["skip"] += 1
        return
    answers = _answers(line, work)
    named_notes = work.options.note_column
    for key, value in line.items():
        if key == "user_input" or (named_notes and matches(key, named_notes)):
            answers[key] = cell_text(value)
    # A version stands for several sessions, and keeps the time of only one.
    own = session in (line.get("_annotator_id"), line.get("_session_id"))
    time = line.get("_timestamp") if own else None
    if name and "sessions" in line and _MODEL.search(name):
        work.remarks[f'The session "{name}" is taken for a model, by its name.'] = 1
        work.predict(name, answers, updated=time)
    else:
        work.submit(name, answers, updated=time, created=time)


def _is_skip(line: Record) -> bool:
    """Say whether a task was passed over. To a yes/no question, `reject` is the answer "no"."""
    if line["answer"] == "reject":
        return "options" in line or _marks_spans(line)
    return bool(line["answer"] != "accept")


def _marks_spans(line: Record) -> bool:
    """Tell the annotator's spans from highlights. `_view_id` alone cannot be relied on."""
    view = line.get("_view_id") or ""
    if view.endswith("_manual") or view == "relations":
        return True
    if view in ("ner", "spans", "classification", "choice") or "label" in line:
        return False
    if "tokens" in line:
        return view == "blocks" or not any("score" in s for s in line.get("spans") or ())
    return bool(line.get("spans")) and all(_SUGGESTED.isdisjoint(s) for s in line["spans"])


def _is_about_one_span(line: Record) -> bool:
    marked = line.get("spans") or []
    if "label" in line or "options" in line or len(marked) != 1 or _marks_spans(line):
        return False
    return "start" in marked[0]


def _question(line: Record) -> str:
    label = line["spans"][0].get("label") if _is_about_one_span(line) else line.get("label")
    return cell_text(line.get("_title") or label) or DEFAULT_QUESTION


def _answers(line: Record, work: Submissions) -> Answers:
    answers = _named_answers(line, work)
    if "options" in line:
        answers[_question(line)] = choice(line.get("accept") or [])
    if _marks_spans(line):
        marked = [s for s in line.get("spans") or () if "start" in s]
        work.cannot_measure("shape", "shapes", "shapes", len(line.get("spans") or ()) - len(marked))
        work.cannot_measure("relation", "relations", "relations", len(line.get("relations") or ()))
        work.cannot_measure("segment", "segments", "segments", len(line.get("audio_spans") or ()))
        if "image" not in line and "audio" not in line:
            question = f"{line['_title']} spans" if "_title" in line else "spans"
            found = ((span(s["start"], s["end"], s["label"]), s.get("text")) for s in marked)
            answers[question] = spans(by_quotation(s, line.get("text"), said) for s, said in found)
    elif "options" not in line:
        answers[_question(line)] = line["answer"]
    return answers


def _offered(line: Record) -> int:
    return hash(frozenset(str(option["id"]) for option in line["options"]))


def _check_options(line: Record, key: tuple[object, ...], known: _File, work: Submissions) -> None:
    """Refuse a second choice question on one input: with no name, it would pass for an edit."""
    offered = _offered(line)
    if known.options.setdefault(key, offered) != offered:
        cause = "One person was asked two different choice questions about this input."
        raise work.error(cause, 'Give each question\'s tasks a "label" key with its name.')

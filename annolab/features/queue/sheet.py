"""The queue as a workbook, in which a meeting writes its decisions."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annolab.core.answers import Answer, in_words
from annolab.core.errors import InputError
from annolab.core.mentions import Mentions
from annolab.core.options.reading import ReadOptions
from annolab.core.study import Round
from annolab.core.table import Content
from annolab.core.text import fold, natural_key, tidy
from annolab.features.queue.compute import QuestionQueue, QueueEntry, QueueReport
from annolab.ingest.files.sources import expand
from annolab.ingest.stamped import RULINGS, is_stamped, read_stamped
from annolab.render import words
from annolab.render.files import FilePath, real_path
from annolab.render.workbooks import FormColumn, form_bytes
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_ruling_columns
from annolab.store.sheet_stamps import stamp_for
from annolab.store.study import StoredStudy
from annolab.study.view import ruling_in_words
from annolab.workspace import mentions_in

KEY = "annolab_row"
FILLED = ("decision", "cause", "reason", "clause", "by")
CAUSES = ("codebook", "slip", "ambiguous")
_LONGEST_CELL = 8_000  # characters; a spreadsheet shows no more
_MOST_NAMES = 12
_HINTS = {
    "decision": "The right answer. For several ticks or marks, type them with ; between. "
    "A row that is left blank stays open.",
    "cause": "Why they split. codebook: it needs changing. slip: somebody misapplied it. "
    "ambiguous: the object is.",
    "reason": "Why. A draft codebook proposes it as a clause.",
    "clause": "The number of the clause that settles it, or a new one.",
    "by": "Who ruled.",
}


class RowKey(NamedTuple):
    """What a row's first cell holds, by which it is known whatever its place."""

    choices: int  # the number of its drop-down list
    rq_id: int
    object_id: int
    ruling_id: int  # of the one that stood when the sheet was written, or 0

    def spelt(self, name: str, shown: Sequence[str]) -> str:
        """End with a digest of the object's id, and of the cells that say what the row is about.

        A row that was torn apart in sorting then matches no key.
        """
        numbers = "-".join(map(str, self))
        about = "\0".join([numbers, name, *(fold(tidy(cell)) for cell in shown)])
        return f"k{numbers}-{hashlib.sha256(about.encode(errors='replace')).hexdigest()[:4]}"

    @staticmethod
    def of(cell: str) -> "RowKey | None":
        """Take the numbers from a cell."""
        numbers = cell.strip().removeprefix("k").split("-")[:-1]
        if len(numbers) != len(RowKey._fields) or not all(
            n.isdecimal() and len(n) < 10 for n in numbers
        ):
            return None
        return RowKey(*map(int, numbers))


@dataclass(frozen=True, slots=True, kw_only=True)
class _Question:
    queue: QuestionQueue
    rq: RoundQuestion
    standing: Mapping[int, int]  # each object's ruling
    notes: Mapping[int, Mapping[str, str]]  # by object and reviewer


def keep_decisions(output: FilePath) -> None:
    """Refuse to write over a meeting's sheet that somebody has filled in."""
    if not (path := real_path(output)).is_file() or not path.stat().st_size:
        return
    options = ReadOptions()
    for source in expand([path], options.limits):
        if is_stamped(source, RULINGS):
            rows = read_stamped(source, options)[1].records()
            if any(cells.get(header) for _, cells in rows for header in FILLED):
                cause = "This sheet has decisions in it, so it stays as it is."
                raise InputError(cause, "Choose another name.", file=str(output))


def meeting_sheet(study: StoredStudy, report: QueueReport, *, hide_names: bool) -> bytes:
    """Make the workbook: a row for each split question, object by object."""
    round_, objects = study.catalogue.find_round(report.round_name), list(report.objects)
    if not objects:
        cause = (
            f'Nothing in round "{round_.name}" is waiting for a ruling, so no sheet was written.'
        )
        raise InputError(cause, "annolab queue says why; --ruled lists those with a ruling too.")
    names = mentions_in(study) if hide_names else Mentions.of([])
    ids = [next(iter(one.questions.values())).object_id for one in objects]
    questions = {one.question: _question(study, round_, one, ids) for one in report.answered()}
    lists: dict[tuple[str, ...], int] = {}
    rows = []
    for one, content in zip(objects, study.contents(np.array(ids, np.int32)), strict=True):
        for asked, entry in one.questions.items():
            question, shown = questions[asked], content.shown(asked)
            about = [_cell(names.hide_id(text)) for text in (one.name, asked)]
            choices = lists.setdefault(_choices(question.queue, entry), len(lists))
            standing = question.standing.get(entry.object_id, 0)
            notes = question.notes.get(entry.object_id, {})
            ruling = entry.ruling and (
                replace(entry.ruling, by=None) if hide_names else entry.ruling
            )
            rows.append(
                {
                    KEY: RowKey(choices, question.rq.id, entry.object_id, standing).spelt(
                        one.name, about
                    ),
                    "object": about[0],
                    "text": _cell(names.hide(_content(shown, one.name))),
                    "question": about[1],
                    "answers": _cell(_answers(entry, shown.text, names if hide_names else None)),
                    "notes": _cell(_notes(notes, names if hide_names else None)),
                    "ruled so far": _cell(ruling_in_words(names.hide(ruling))) if ruling else "",
                }
            )
    # A sheet's rulings are told from others' by its number.
    stamp = stamp_for(study, RULINGS, round_.name, sheet=secrets.randbits(48))
    strict = all(one.kind.single for one in report.answered())
    return form_bytes(
        "Splits",
        _columns(rows, list(lists), strict),
        replace(stamp, round_name=names.hide(round_.name)),
        {"Codebook": codebook} if len(codebook := list(_codebook(round_, names))) > 1 else {},
        frozen=2,
    )


def _question(study: StoredStudy, round_: Round, one: QuestionQueue, ids: list[int]) -> _Question:
    rq = next(rq for rq in study.catalogue.of_round(round_.name) if rq.question == one.question)
    people = study.reviewers()
    rulings = read_ruling_columns(study.connection, [rq], gold=False)
    notes: dict[int, dict[str, str]] = {}
    for (object_id, who), note in study.notes(round_.name, rq.question, np.array(ids)).items():
        notes.setdefault(object_id, {})[people[who].name] = note
    standing = dict(zip(rulings.objects.tolist(), rulings.ids.tolist(), strict=True))
    return _Question(queue=one, rq=rq, standing=standing, notes=notes)


def _columns(
    rows: Sequence[Mapping[str, str]], lists: Sequence[Sequence[str]], strict: bool
) -> list[FormColumn]:
    columns = []
    for header in rows[0]:
        if any(cells := [row[header] for row in rows]):
            longest = max(len(line) for cell in (header, *cells) for line in cell.split("\n"))
            width = 6 if header == KEY else min(longest + 3, 50 if header == "text" else 32)
            columns.append(FormColumn(header=header, cells=cells, width=width))
    filled = {header: FormColumn(header=header, hint=_HINTS[header], width=12) for header in FILLED}
    decision = replace(filled["decision"], width=20, strict=strict)
    if len(lists) == 1:
        filled["decision"] = replace(decision, choices=lists[0])
    else:
        filled["decision"] = replace(decision, lists={f"k{n}": own for n, own in enumerate(lists)})
    filled["cause"] = replace(filled["cause"], choices=CAUSES)
    filled["reason"] = replace(filled["reason"], width=40)
    return [*columns, *filled.values()]


def _choices(question: QuestionQueue, entry: QueueEntry) -> tuple[str, ...]:
    """Offer the categories, or where there are too many answers to list, those that were given."""
    kind = question.kind
    found = [] if kind.single else sorted("; ".join(kind.parts(a)) for a in entry.labels.values())
    found += question.scale.categories if kind.of_categories else []
    found += [] if kind.empty is None else [kind.in_words(kind.empty)]
    return tuple(choice for choice in dict.fromkeys(found) if 0 < len(choice) <= _LONGEST_CELL)


def _content(content: Content, name: str) -> str:
    fields = "\n".join(f"{header}: {cell}" for header, cell in content.fields.items() if cell)
    return words.own_text(content.text, name) or fields


def _answers(entry: QueueEntry, text: str | None, hidden: Mentions | None) -> str:
    """Give each side a line, the largest first. Hidden reviewers are only counted."""
    sides: dict[Answer, list[str]] = {}
    for reviewer in sorted(entry.labels, key=natural_key):
        sides.setdefault(entry.labels[reviewer], []).append(reviewer)
    text = hidden.replace(text, None) if hidden and text else text
    lines = []
    for answer, who in sorted(sides.items(), key=lambda side: (-len(side[1]), in_words(side[0]))):
        said = entry.kind.view.on_text(answer, text)
        given_by = f"×{len(who):,}" if hidden else words.listed(who, _MOST_NAMES)
        if "\n" in said:
            lines.append(f"{given_by}:\n{said}")
        else:
            lines.append(f"{said}{' ' if hidden else ': '}{given_by}")
    return "\n".join(lines)


def _notes(notes: Mapping[str, str], hidden: Mentions | None) -> str:
    # Sorted after hiding, so that their order names nobody.
    lines = (hidden.hide(note) if hidden else f"{who}: {note}" for who, note in notes.items())
    return "\n".join(sorted(lines))


def _codebook(round_: Round, names: Mentions) -> Iterator[Sequence[str]]:
    yield "question", "category or clause", "definition"
    for question in round_.codebook.questions if round_.codebook else ():
        defined = [("", question.definition), *((c.id, c.definition) for c in question.categories)]
        for name, text in [*defined, *question.clauses.items()]:
            if text:
                yield names.hide_id(question.name), name, _cell(names.hide(text))


def _cell(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"

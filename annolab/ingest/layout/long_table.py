"""Laying a sheet out as a raw long table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION, Answer, QuestionType
from annolab.core.columns import MISSING, Column, Floats
from annolab.core.kinds import kind_holding
from annolab.core.options.reading import ReadOptions
from annolab.core.text import number, quoted
from annolab.ingest.cells import compound_id, paragraphs
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import combined, filled_from, groups
from annolab.ingest.headers import names_a_decision, words
from annolab.ingest.layout.answers import answers, collected, one_hot
from annolab.ingest.layout.lists import runs
from annolab.ingest.layout.marks import mark_answers
from annolab.ingest.layout.roles import DECISIONS, OPTIONS, Roles
from annolab.ingest.layout.stack import Stack
from annolab.ingest.layout.wide import LabelColumn
from annolab.ingest.patterns import OBJECT_SLOT, header_key
from annolab.ingest.raw import RawTable, RowKind
from annolab.ingest.times import parse_times, zone_offsets

_NEEDED = {"object": "an object", "round": "a round", "question": "a question"}


@dataclass(frozen=True, slots=True)
class Layout:
    """The rows of a sheet that hold labels, and what its columns are."""

    sheet: Sheet
    roles: Roles
    fields: list[int]  # the columns that are kept with their objects
    unselected: int  # labels


def to_raw(layout: Layout, options: ReadOptions) -> RawTable:
    """Give each answer in a sheet a row of its own."""
    sheet, roles = layout.sheet, layout.roles
    _require_names(sheet, roles)
    blocks = _answer_blocks(sheet, roles, options)
    questions = list(dict.fromkeys(label.question for label, _ in blocks))
    decisions = _decision_blocks(sheet, roles, options, questions)
    every = blocks + [block for _, block in decisions]
    stack = Stack([column for _, column in every], keep_blanks=options.keeps_blanks)
    raw = _stacked(sheet, roles, options, every, stack)
    if decisions:
        kinds = [RowKind.LABEL] * len(blocks) + [kind for kind, _ in decisions]
        raw = replace(raw, kinds=np.repeat(np.array(kinds, np.int8), stack.sizes))
    questions = questions or [label.question for _, (label, _) in decisions]
    is_named = any(f"{q}=" in given for q in questions for given in options.label_column)
    lone = len(questions) == 1 and not roles["question"] and len(options.label_column) < 2
    used = roles.used()
    ignored = [i for i in range(len(sheet.header)) if i not in used]
    offered = {DEFAULT_QUESTION: tuple(map(sheet.title, roles.one_hot))} if roles.one_hot else {}
    fields = {sheet.header[i]: i for i in layout.fields}
    fields |= {getattr(options, f"{role}_column"): i for role in OPTIONS for i in roles[role]}
    return replace(
        raw,
        fields={name: stack.repeated(sheet.columns[i]) for name, i in fields.items()},
        blanks=len(sheet) * len(blocks) - sum(stack.sizes[: len(blocks)]),
        types=_types(raw, roles, options),
        categories=offered,
        lone_questions=frozenset(questions if lone and not is_named else ()),
        skipped={"not selected": layout.unselected} if layout.unselected else {},
        id_columns=tuple(map(sheet.title, roles["object"] or roles["text"])),
        used_columns=tuple(map(sheet.title, sorted(used))),
        ignored_columns=tuple(map(sheet.title, ignored)),
        remarks=(*sheet.remarks, *_remarks(sheet, roles, options)),
    )


def _require_names(sheet: Sheet, roles: Roles) -> None:
    """Stop at a label whose id, round or question was left blank."""
    needed = {role: roles[role] for role in _NEEDED} | {"object": roles["object"] or roles["text"]}
    answered = roles.answer_columns() or [i for role in DECISIONS for i in roles[role]]
    for role, indexes in needed.items():
        blank = np.full(len(sheet), bool(indexes))
        for i in indexes:
            blank &= sheet.columns[i].codes == MISSING
        if not blank.any():
            continue
        blank &= np.any([sheet.columns[i].codes != MISSING for i in answered], axis=0)
        if blank.any():
            cause = f'This row has a label, but "{sheet.title(indexes[0])}" is blank.'
            remedy = f"Every label needs {_NEEDED[role]}: fill it in, or delete the row."
            raise sheet.error(int(blank.argmax()), cause, remedy)


_Block = tuple[LabelColumn, Column[Answer]]


def _answer_blocks(sheet: Sheet, roles: Roles, options: ReadOptions) -> list[_Block]:
    def read(index: int) -> Column[Answer]:
        if roles["place"]:
            return mark_answers(sheet, index, roles, options)
        return answers(sheet, index, options.multi)

    blocks = [(label, read(label.index)) for label in roles.labels]
    if options.collect:
        alike: dict[LabelColumn, list[_Block]] = {}
        for block in blocks:
            alike.setdefault(replace(block[0], index=0), []).append(block)
        blocks = [(some[0][0], collected([cells for _, cells in some])) for some in alike.values()]
    if roles.one_hot:
        blocks.append((LabelColumn(roles.one_hot[0]), one_hot(sheet, roles.one_hot)))
    return blocks


def _decision_blocks(
    sheet: Sheet, roles: Roles, options: ReadOptions, questions: list[str]
) -> list[tuple[RowKind, _Block]]:
    """Read ruling and gold columns. With several questions, a header must name its own."""
    found = []
    for role, kind in (("ruling", RowKind.RULING), ("gold", RowKind.GOLD)):
        for i in roles[role]:
            named = _question_in(sheet.header[i], questions or options.known_questions)
            if not named and len(questions) > 1:
                cause = f'Nothing says which question "{sheet.title(i)}" decides.'
                raise sheet.place.error(cause, f"Put one of {quoted(questions)} in its header.")
            label = LabelColumn(i, named or next(iter(questions), DEFAULT_QUESTION))
            found.append((kind, (label, answers(sheet, i, options.multi))))
    return found


def _question_in(header: str, questions: Iterable[str]) -> str | None:
    """Find the longest question that a header names, in whole words if it can.

    >>> _question_in("final_B", ["A", "B"]), _question_in("goldtone", ["tone", "topic"])
    ('B', 'tone')
    """
    parts = words(header)
    named = [name for name in questions if header_key(name) in header_key(header)]
    whole = [name for name in named if f" {' '.join(words(name))} " in f" {' '.join(parts)} "]
    # The letters of "final" or "gold" are no question's name.
    rest = "".join(word for word in parts if not names_a_decision(word))
    inside = [name for name in named if "".join(words(name)) in rest]
    return max(whole or inside, key=len, default=None)


def _stacked(
    sheet: Sheet, roles: Roles, options: ReadOptions, blocks: list[_Block], stack: Stack
) -> RawTable:
    """Put the blocks of answers one under another, repeating the rest of each row."""
    labels = [label for label, _ in blocks]

    def cells(role: str) -> list[Column[str]]:
        return [sheet.columns[i] for i in roles[role]]

    def joined(role: str) -> Column[str] | None:
        column = paragraphs(cells(role))
        return stack.repeated(column) if column and column.values else None

    def named(role: str, by_header: list[str | None]) -> Column[str]:
        return stack.repeated(compound_id(cells(role))) if roles[role] else stack.each(by_header)

    def seconds(role: str) -> Floats | None:
        return stack.tiled(_seconds(sheet, cells(role)[0], role, options)) if roles[role] else None

    places = [
        replace(sheet.place, column=sheet.title(label.index)) if label.reviewer else sheet.place
        for label in labels
    ]
    rounds = named("round", [label.round_name for label in labels])
    offsets = zone_offsets(cells("time")[0]) if roles["time"] else None
    whole = options.multi or roles.one_hot or options.collect
    reviewers = named("reviewer", [label.reviewer for label in labels])
    if any(label.named_by is not None for label in labels):
        blank: Column[str] = Column.constant(None, len(sheet))
        beside = [blank if x.named_by is None else sheet.columns[x.named_by] for x in labels]
        reviewers = stack.joined(beside)
    return RawTable(
        format="table",
        places=stack.each(places),
        positions=stack.tiled(sheet.positions),
        objects=named("object", [label.object_id for label in labels]),
        reviewers=reviewers,
        questions=named("question", [label.question for label in labels]),
        answers=stack.joined([column for _, column in blocks]),
        pieces=np.ones(sum(stack.sizes), bool) if roles["place"] or not whole else None,
        rounds=rounds if rounds.values else None,
        texts=joined("text"),
        groups=joined("group"),
        notes=stack.joined(_notes(sheet, roles, labels)) if roles["note"] else None,
        times=seconds("time"),
        zone_offsets=None if offsets is None else stack.tiled(offsets),
        durations=seconds("duration"),
    )


def _seconds(sheet: Sheet, column: Column[str], role: str, options: ReadOptions) -> Floats:
    if role == "time":
        return parse_times(column, options.time_format, sheet.error)
    seconds = np.array([*map(number, column.values), None], dtype=float)
    return np.where(np.isfinite(seconds), seconds, np.nan)[column.codes]


def _notes(sheet: Sheet, roles: Roles, labels: list[LabelColumn]) -> list[Column[str]]:
    """Give each reviewer the notes headed with their name, and those headed with nobody's."""
    headed = [[i for i in roles["note"] if label.owns(sheet.header[i])] for label in labels]
    shared = [i for i in roles["note"] if not any(i in found for found in headed)]
    blank: Column[str] = Column.constant(None, len(sheet))
    notes = [paragraphs([sheet.columns[i] for i in found + shared]) for found in headed]
    return [blank if column is None else column for column in notes]


def _types(raw: RawTable, roles: Roles, options: ReadOptions) -> dict[str, QuestionType]:
    if roles["place"]:
        kinds = combined([raw.questions, raw.answers.map(kind_holding)], lambda *both: both).values
        return {name: kind.name for name, kind in kinds if name and kind and not kind.of_categories}
    if options.collect:
        return dict.fromkeys(raw.questions.values, "multi")
    if options.multi and len(raw.questions.values) == 1:
        return {raw.questions.values[0]: "multi"}
    return {DEFAULT_QUESTION: "multi"} if roles.one_hot else {}


def _remarks(sheet: Sheet, roles: Roles, options: ReadOptions) -> list[str]:
    remarks = []
    if roles.guessed:
        names = quoted(map(sheet.title, roles.answer_columns()))
        remarks.append(f"The columns {names} were taken for reviewers; --wide chooses others.")
    named = roles["object"] or roles["text"] or OBJECT_SLOT in (options.name_pattern or "")
    if not (named or roles.by_object):
        remarks.append("There is no id or text, so each row is an object, in this round only.")
    return remarks


def with_numbered_reviewers(raw: RawTable) -> RawTable:
    """Number each object's labels, for `--unnamed-reviewers`. The numbers stand for nobody."""
    names = filled_from(raw.objects, raw.texts) if raw.texts else raw.objects
    rows = np.where(names.codes == MISSING, raw.positions, 0)
    rounds = [raw.rounds.codes] if raw.rounds else []
    owners = groups(names.codes, rows, raw.questions.codes, raw.row_kinds(), *rounds)[0]
    places = np.empty(len(raw), np.int32)
    places[np.argsort(owners, kind="stable")] = runs(np.bincount(owners))[1]
    numbers = [f"rating {number + 1}" for number in range(places.max(initial=0) + 1)]
    return replace(raw, reviewers=Column(places, numbers))

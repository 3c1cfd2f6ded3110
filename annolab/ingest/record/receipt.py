"""The receipt of an ingest, which accounts for every label of its files."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from annolab.core.answers import Answer, QuestionType
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.identity import Shown, match_objects, origins, worded_fields
from annolab.core.joins import distinct, selected
from annolab.core.study import FEW_ROUNDS, Study, rounds_near
from annolab.core.table import BOOKKEEPING, Labels, LabelTable, Unmeasured, summed
from annolab.ingest.record.shifts import Shift
from annolab.render.result import NOT_JSON, Result, json_key
from annolab.study.skip_logic import Contrary, contrary_answers

MOST_LISTED = 1_000  # changes, and deletions
_EDIT_SECONDS = 1  # tools stamp creation and update a moment apart even with no edit


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A label that differs from the one stored before it."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    object_id: str = field(metadata=json_key("object"))
    reviewer: str
    before: Answer | None
    after: Answer | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Deletion:
    """An annotation that its tool no longer has."""

    round_name: str = field(metadata=json_key("round"))
    object_id: str = field(metadata=json_key("object"))
    reviewer: str


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionCount:
    """A question that the files answer."""

    type: QuestionType
    labels: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Columns:
    """The files' columns. The `ignored` are not labels, but may be kept as objects' `fields`."""

    used: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    worded: tuple[
        str, ...
    ] = ()  # the fields that hold words, by which an object may be known again
    layout: tuple[str, ...] = ()  # the options that say which is what, given or found


@dataclass(frozen=True, kw_only=True)
class Receipt(Result):
    """What became of every label. The counts from `added` to `inapplicable` are disjoint."""

    batch: int | None = None  # none where nothing was stored
    format: str
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    late: int = 0
    skipped: int = 0
    missing: int = 0
    inapplicable: int = 0  # blanks that are not missing, since their question did not apply
    contrary: tuple[Contrary, ...] = ()  # these reviewers' answers that are stored and not counted
    questions: Mapping[str, QuestionCount] = field(default_factory=dict)
    columns: Columns = field(default_factory=Columns)
    files: tuple[str, ...]
    rounds: tuple[str, ...]
    objects: int = 0
    reviewers: tuple[str, ...] = ()  # humans
    models: tuple[str, ...] = ()
    skipped_by_kind: Mapping[str, int] = field(default_factory=dict)
    respelt: int = 0
    refusals: int = 0  # models' answers outside the declared categories; they are stored, as misses
    unmeasured: tuple[
        Unmeasured, ...
    ] = ()  # whole questions of the files; they are among `skipped`
    edited_before_ingest: int = 0  # of those added, the ones that the tool shows were edited
    revised_in_files: int = 0  # new labels of which the files also have a later answer
    matched_by_text: int = 0  # objects that another round holds under another id
    looks_mended: int = 0  # changes that seem to mend typos or pre-filled cells
    corrected: int = 0  # changes that count in the blind figures
    absent: int = 0  # stored labels of these reviewers that the files no longer hold
    kept_in_other_rounds: Mapping[str, int] = field(default_factory=dict)
    joined: int = 0  # of those that were added or late, the ones on other rounds' tasks or objects
    # By round: labels that these reviewers gave there too, which nothing shows to be new.
    taken_as_repeats: Mapping[str, int] = field(default_factory=dict)
    deleted: int = 0  # stored annotations that their tool no longer has
    deletions: tuple[Deletion, ...] = ()  # the first thousand
    shifts: tuple[Shift, ...] = ()  # of stored rounds' figures, but for the latest one's growing
    rulings: int = 0
    changes: tuple[Change, ...] = ()  # the first thousand
    remarks: tuple[str, ...] = ()
    dry_run: bool = False
    created_store: str | None = None
    is_partial: bool = field(default=False, metadata=NOT_JSON)  # only changed tasks were read

    def rows(self) -> list[dict[str, Any]]:
        counts = ("batch", "format", "added", "changed", "unchanged", "late", "skipped", "missing")
        return [{name: getattr(self, name) for name in counts}]


def edited(labels: Labels) -> Mask:
    """Mark the labels that their tool shows were changed after they were made."""
    if labels.times is None or labels.created is None:
        return np.zeros(len(labels), bool)
    return labels.times - labels.created > _EDIT_SECONDS


def receipt_of(table: LabelTable) -> Receipt:
    """Account for a table as an empty store would take it."""
    labels, reading, rows = table.labels, table.reading, table.labels.answered()
    some = selected(rows)
    counts = labels.questions.take(some).counts().tolist()
    per_question = Counter(dict(zip(labels.questions.values, counts, strict=True)))
    names = labels.reviewers.take(some).compact().values
    revisions = 0 if labels.revisions is None else int(labels.revisions.sum())
    superseded = int((labels.answers.codes != MISSING).sum() - rows.sum()) - revisions
    skipped = Counter(reading.skipped) + Counter(superseded=superseded)
    held = (labels.unmeasured or Column.constant(None, len(labels))).take(labels.with_unmeasured())
    return Receipt(
        format=reading.format,
        added=per_question.total(),
        changed=revisions,
        revised_in_files=revisions,
        skipped=skipped.total(),
        missing=reading.missing,
        inapplicable=reading.inapplicable,
        questions={
            name: QuestionCount(type=info.type, labels=per_question[name])
            for name, info in table.questions.items()
        },
        columns=Columns(
            used=reading.used_columns,
            layout=reading.layout,
            ignored=reading.ignored_columns,
            fields=tuple(f for f in table.objects.fields if not f.startswith(BOOKKEEPING)),
            worded=worded_fields(table.objects.fields),
        ),
        files=tuple(file.name for file in reading.files),
        rounds=tuple(table.named_rounds),
        objects=len(distinct(labels.objects[some])),
        reviewers=tuple(name for name in names if name not in table.models),
        models=tuple(name for name in names if name in table.models),
        skipped_by_kind=dict(skipped),
        respelt=reading.respelt,
        refusals=reading.refusals,
        unmeasured=summed(zip(held.values, held.counts().tolist(), strict=True)),
        edited_before_ingest=int((edited(labels) & rows).sum()),
        rulings=len(table.rulings),
        remarks=reading.remarks,
    )


def contrary_in(study: Study, table: LabelTable) -> tuple[Contrary, ...]:
    """List the contrary answers that a table's reviewers have in its rounds."""
    rounds = [round_ for round_ in study.rounds() if round_.name in table.named_rounds]
    return contrary_answers(study, rounds, set(table.labels.reviewers.values))


def count_text_matches(study: Study, table: LabelTable) -> int:
    """Count the objects of a table's rounds whose content an earlier one has under another id."""
    rounds, counted = list(study.rounds()), set(table.named_rounds)
    while rounds and rounds[-1].name not in counted:
        rounds.pop()
    worded = worded_fields(table.objects.fields)
    if len(rounds) < 2 or not (table.objects.texts.values or worded):
        return 0
    known = {*worded, *study.worded_fields()}

    @cache
    def objects_of(name: str, *questions: str) -> Ints:
        return distinct(np.concatenate([study.labels(name, q).objects for q in questions]))

    if len(counted) == 1 and len(rounds) > FEW_ROUNDS:
        own = objects_of(rounds[-1].name, *rounds[-1].questions)
        here = Shown(own, study.traits(own).digests, study.fields, known)
        rounds[:-1] = rounds_near(study, here, slice(None), rounds[:-1], by_id=False)
    held = [objects_of(round_.name, *round_.questions) for round_ in rounds]
    texts = np.split(study.traits(np.concatenate(held)).digests, np.cumsum(list(map(len, held))))
    shown = [Shown(*pair, study.fields, known) for pair in zip(held, texts[:-1], strict=True)]
    matched = 0
    for place, earlier in origins(shown).items():
        if rounds[place].name in counted:
            found = (match_objects(shown[place], shown[other]) for other in earlier)
            renamed = [match.seen & (match.ids != held[place]) for match in found]
            matched += int(np.any(renamed, axis=0).sum())
    return matched

"""The clean label table: what every reader's work becomes, and what the store takes in."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from annolab.core.answers import Answer, QuestionType
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask
from annolab.core.joins import combine
from annolab.core.mentions import SAME_LENGTH, VERBATIM

Cause = Literal["codebook", "slip", "ambiguous", "gold"]
# Followed by a question, it names a field whose value is the field that its spans are on.
TEXT_OF = "annolab_text_of_"
TEXT_FIELD = "annolab_text_field"  # the tool's name for the text, where that is not `text`
UPLOAD_OF = "annolab_upload_of_"  # and a field: what its address has before the file's name
UPLOAD = re.compile(r"^/data/upload/\d+/[0-9a-f]{8}-")  # that part, in Label Studio
BOOKKEEPING = (TEXT_OF, TEXT_FIELD, UPLOAD_OF)  # how the fields that are no content begin
ROUND_FIELD = "annolab_round"  # of a task that was pushed
UNNAMED_MODEL = "(unnamed model)"  # behind a prediction that an export gives only by its id


@dataclass(frozen=True, slots=True, order=True)
class Unmeasured:
    """Answers to a whole question that annolab cannot measure."""

    question: str
    what: str = field(metadata=VERBATIM)  # a plural noun, such as "boxes"
    count: int


def summed(counts: Iterable[tuple[Iterable[Unmeasured], int]]) -> tuple[Unmeasured, ...]:
    """Total what some annotations held, given how many annotations held each."""
    totals: Counter[tuple[str, str]] = Counter()
    for held, times in counts:
        for one in held:
            totals[one.question, one.what] += one.count * times
    return tuple(Unmeasured(*key, total) for key, total in sorted(totals.items()) if total)


@dataclass(frozen=True, slots=True, kw_only=True)
class Content:
    """What there is to show of an object."""

    text: str | None = field(default=None, metadata=SAME_LENGTH)
    group: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def shown(self, question: str | None = None) -> "Content":
        """Drop the bookkeeping, and make the text the one that a question's spans are on."""
        fields = {key: cell for key, cell in self.fields.items() if not key.startswith(BOOKKEEPING)}
        marked = fields.pop(self.fields.get(f"{TEXT_OF}{question}", ""), None)
        if marked and self.text and marked != self.text:
            fields.setdefault("text", self.text)
        return Content(text=marked or self.text, group=self.group, fields=fields)


@dataclass(frozen=True, slots=True, kw_only=True)
class Objects:
    """The distinct objects of a table; every member has one row per object."""

    # An id; failing that the text; failing that "FILE row N". Within `Limits.id_bytes`.
    names: list[str]
    # The one round in which the name means this object; missing where it does in all.
    scopes: Column[str]
    # Known only by file and row, so nothing says whether another round saw it.
    anonymous: Mask
    texts: Column[str]
    groups: Column[str]
    # Other columns that hold one value per object.
    fields: Mapping[str, Column[str]] = field(default_factory=dict)

    def contents(self, rows: Ints) -> list[Content]:
        """Return some objects' contents."""
        columns = (self.texts, self.groups, *self.fields.values())
        return [
            Content(
                text=text,
                group=group,
                fields={name: cell for name, cell in zip(self.fields, cells, strict=True) if cell},
            )
            for text, group, *cells in zip(*(c.take(rows).to_list() for c in columns), strict=True)
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class Labels:
    """One row per label. Members that a source lacks are `None`.

    Round, question, object and reviewer identify a row, apart from the superseded ones.
    """

    rounds: Column[str]  # values are in the order in which the rounds are to be created
    questions: Column[str]
    objects: Ints  # rows of `Objects`
    reviewers: Column[str]
    answers: Column[Answer]  # missing for a blank, which a correction uses to withdraw a label
    superseded: Mask | None = None  # beside the answer of this batch that is the label
    # Of those superseded rows, a reviewer's last answer in a log whose first answer is the label.
    revisions: Mask | None = None
    times: Floats | None = None  # last change, in seconds since 1970 UTC; NaN where unknown
    created: Floats | None = None  # first made, where a tool tells the two apart
    durations: Floats | None = None  # seconds
    notes: Column[str] | None = None
    annotation_ids: Column[str] | None = None  # the tool's own id for the annotation
    tasks: Column[str] | None = None  # the tool's own id for this copy of the object
    # Seconds by which the label's clock was ahead of UTC. NaN where nothing gives its zone, and
    # its times are read as UTC. A bare date is always kept as midnight UTC.
    zone_offsets: Floats | None = None
    signatures: Column[str] | None = None  # the reviewer as the file has it, where it has another
    imported: Mask | None = None  # into its tool, so that its times are the import's
    row_timed: Mask | None = None  # its time is that of a row with a cell for each reviewer
    deleted: Mask | None = None  # since, in its tool; only annolab's own export says so
    prefills: Column[str] | None = None  # the model from whose prediction the label began
    unmeasured: Column[tuple[Unmeasured, ...]] | None = None  # the rest of the label's annotation

    def __len__(self) -> int:
        return len(self.objects)

    def answered(self) -> Mask:
        """Mark the rows that are labels: not blanks, and not replaced within their own batch."""
        rows: Mask = self.answers.codes != MISSING
        return rows if self.superseded is None else rows & ~self.superseded

    def with_unmeasured(self) -> Ints:
        """Return one row for each annotation that also held answers which cannot be measured."""
        if self.unmeasured is None:
            return np.empty(0, np.int32)
        held = self.unmeasured.codes != MISSING
        rows = np.flatnonzero(held if self.superseded is None else held & ~self.superseded)
        keys = combine(key[rows] for key in (self.rounds.codes, self.objects, self.reviewers.codes))
        return rows[np.unique(keys, return_index=True)[1]]

    def take(self, rows: Ints | Mask | slice) -> "Labels":
        """Select rows, keeping every code."""
        members = {name: getattr(self, name) for name in self.__slots__}
        for name, member in members.items():
            if member is not None:
                members[name] = member.take(rows) if isinstance(member, Column) else member[rows]
        return Labels(**members)

    def parts(self) -> Iterator[tuple[tuple[str, str], "Labels"]]:
        """Yield the labels of each round and question that has rows, in order."""
        rounds, questions = self.rounds.values, self.questions.values
        if len(rounds) == len(questions) == 1:
            yield (rounds[0], questions[0]), self
            return
        keys = self.rounds.codes.astype(np.int64) * len(questions) + self.questions.codes
        order = np.argsort(keys, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(self) else ():
            round_code, question_code = divmod(int(keys[rows[0]]), len(questions))
            yield (rounds[round_code], questions[question_code]), self.take(rows)


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionInfo:
    """What is known of a question apart from any codebook."""

    type: QuestionType = field(default="nominal", metadata=VERBATIM)
    type_declared: bool = False  # by an option or by the tool's configuration
    categories: tuple[str, ...] | None = field(
        default=None, metadata=VERBATIM
    )  # declared by `--categories`, in order


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetRuling:
    """A decision found beside the labels, in a ruling or gold column."""

    round_name: str
    question: str
    object_row: int
    answer: Answer
    gold: bool
    author: str | None = None  # of the annotation that a tool marks as ground truth


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceFile:
    """A file that a batch came from. The name has no folder and no credential in it."""

    name: str
    sha256: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """The reader's account of everything in the files that did not become a label."""

    format: str
    files: tuple[SourceFile, ...] = ()
    missing: int = 0  # blank answers, and those that say there is none
    inapplicable: int = 0  # further such answers, to questions that did not apply
    skipped: Mapping[str, int] = field(default_factory=dict)  # by kind: duplicate, draft...
    refusals: int = 0  # models' answers outside the declared categories, kept as they were given
    respelt: int = 0  # labels whose category or reviewer was spelt another way
    layout: tuple[str, ...] = ()  # the options that say which of a table's cells is what
    unnamed: bool = False  # the reviewers only number each object's labels
    used_columns: tuple[str, ...] = ()
    ignored_columns: tuple[str, ...] = ()  # not read as labels; some become `Objects.fields`
    remarks: tuple[str, ...] = ()  # whole sentences for the receipt
    whole_tasks: frozenset[str] = frozenset()  # a tool's tasks, of which every annotation was read


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelTable:
    """Everything one reading of some files gave."""

    labels: Labels
    objects: Objects
    questions: Mapping[str, QuestionInfo]
    reading: Reading
    rounds_in_files: bool = False  # the files named the rounds, not `--round`
    carried: frozenset[str] = frozenset()  # stored rounds of which the files repeat labels
    models: frozenset[str] = frozenset()  # the reviewers that are models
    rulings: tuple[SheetRuling, ...] = ()
    # By round, from annolab's own export, which does not say which annotations held them.
    unmeasured_totals: Mapping[str, tuple[Unmeasured, ...]] = field(default_factory=dict)
    # File and line of a row of `labels`. May be slow: it is for error messages.
    locate: Callable[[int], tuple[str | None, int | None]] = lambda row: (None, None)

    def human_rows(self) -> Mask:
        """Mark the rows of `labels` that are people's."""
        reviewers = self.labels.reviewers
        return np.array([name not in self.models for name in reviewers.values], bool)[
            reviewers.codes
        ]

    @property
    def named_rounds(self) -> list[str]:
        """The rounds that the labels are meant for."""
        return [name for name in self.labels.rounds.values if name not in self.carried]

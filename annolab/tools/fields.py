"""Sorting an export's fields into the object's text, questions and notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from annolab.core.answers import Answer, QuestionType, in_words
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.kinds import kind_holding
from annolab.core.options import values
from annolab.core.options.reading import ReadOptions
from annolab.core.table import BOOKKEEPING, ROUND_FIELD, TEXT_FIELD
from annolab.core.text import fold, shell_word, suggest
from annolab.ingest.cells import MOST_CATEGORIES, shortened
from annolab.ingest.patterns import matching
from annolab.kinds.marks import MarkKind

OWN_ID = "annolab_id"
_TEXT_FIELDS = ("text", "content", "html", "image", "audio", "video", "url")
_URL_QUERY = re.compile(r"(://[^\s\"'<>?]{1,2000})\?([^\s\"'<>\\]+)")
_SIGNATURE = re.compile(
    r"(^|[&;])([\w.-]{0,30}(signature|token|credential|accesskeyid|api_?key)|sig|hmac|key|auth)=",
    re.IGNORECASE,
)
Pair = tuple[str, Answer | None]  # a question and an answer to it
_NOTE_NAME = re.compile(r"(.*[\W_])?(note|comment|remark|feedback)s?")
_PROSE_NAME = re.compile(r"reason|rationale|expla|justif|why|descri|other|text")
_LONGEST_ID = 200
_PHRASE_WORDS = 1.5  # on average; many different single words may still be categories
_SENTENCE_WORDS = 5  # on average; categories are shorter


def without_credentials(text: str) -> str:
    """Drop the query of signed URLs, which grants access and differs in every export.

    >>> without_credentials("https://a.example/1.jpg?Expires=5&Signature=x https://a.example/?v=2")
    'https://a.example/1.jpg https://a.example/?v=2'
    """
    if "?" not in text or "://" not in text:
        return text
    return _URL_QUERY.sub(lambda url: url[1] if _SIGNATURE.search(url[2]) else url[0], text)


def text_field(fields: Mapping[str, Column[str]]) -> str | None:
    """Choose the field to show as the text: one named so, or else the one that says most."""
    own = (OWN_ID, ROUND_FIELD, *BOOKKEEPING)
    filled = {
        key: cells for key, cells in fields.items() if cells.values and not key.startswith(own)
    }
    for name in (*(fields[TEXT_FIELD].values if TEXT_FIELD in fields else ()), *_TEXT_FIELDS):
        if name in filled:
            return name
    # An id is no text: it would make objects of two projects look alike, or one look changed.
    lengths = {
        name: int(np.fromiter(map(len, column.values), np.int64).sum())
        for name, column in sorted(filled.items())
        if not re.search(r"(^|[_ .-])(id|key)$", name, re.IGNORECASE)
        and any(re.search(r"[^\w-]", value) or not value.isascii() for value in column.values)
    }
    return max(lengths, key=lengths.__getitem__, default=None)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Say whether an option names a field, outright, in a list or with a glob."""
    return any(
        matching(part, [name]) for whole in patterns for part in {whole, *values.names(whole)}
    )


def names_field(name: str, options: ReadOptions) -> bool:
    """Say whether an option gives a data field a role, as `KEY` or as `data.KEY`."""
    single = (
        options.reviewer_column,
        options.round_column,
        options.group_column,
        options.time_column,
    )
    patterns = [*options.object_column, *options.text_column, *filter(None, single)]
    patterns += options.option_columns
    patterns += [column.removesuffix("!").strip() for column, _ in options.where]
    return matches(name, {pattern.removeprefix("data.") for pattern in patterns})


def named_columns(header: Iterable[str], options: ReadOptions) -> list[str]:
    """List the tool's own columns that an option names, and that must therefore be fields."""
    return [name for name in header if names_field(name, options)]


def id_of_fields(fields: Mapping[str, str]) -> str | None:
    """Make an id of what was shown, for an export without ids."""
    whole = " | ".join(without_credentials(cell) for _, cell in sorted(fields.items()) if cell)
    return shortened(whole, _LONGEST_ID) or None


def is_note_name(name: str) -> bool:
    """Say whether a field is called a note or a comment."""
    return bool(_NOTE_NAME.fullmatch(fold(name)))


def is_free_text(name: str, counts: Mapping[str, int]) -> bool:
    """Judge a field by its name and by how often each of its values occurs.

    >>> is_free_text("why", {"Too vague": 1, "Sarcasm": 1}), is_free_text("why", {"Vague": 9})
    (True, False)
    """
    if is_note_name(name):
        return True
    if 2 * sum(count == 1 for count in counts.values()) <= len(counts):
        return False
    words = sum(len(text.split()) for text in counts) / len(counts)
    many = len(counts) > MOST_CATEGORIES and words > _PHRASE_WORDS
    return many or words >= _SENTENCE_WORDS or bool(_PROSE_NAME.search(fold(name)))


class Questions:
    """What a reader learns of the fields as it goes. The user's options overrule all of it."""

    def __init__(self, options: ReadOptions) -> None:
        self.free_text: set[str] = set()  # the tool says so
        self.unknown: set[str] = set()  # the tool does not say whether it is free text
        self.rankings: set[str] = set()
        # For each span question, how many of its spans fit each of the data's fields.
        self.marked_fields: dict[str, Counter[str]] = defaultdict(Counter)
        self.notes: list[str] = []  # the fields that `sort` made notes of
        # A bare `--type ordinal` speaks of the questions, and makes none out of a note.
        typed = (pattern for pattern, _ in options.type if pattern != "*")
        self.named = [*options.label_column, *typed]  # the user says that these are questions
        self._options = options
        self._declared: dict[str, tuple[QuestionType, tuple[str, ...]]] = {}

    def declare(self, question: str, kind: QuestionType, categories: Sequence[str] = ()) -> None:
        """Record what the tool's configuration says of a question."""
        self._declared[question] = kind, tuple(categories)

    def typed(self, question: str) -> str | None:
        """Return what `--type` says of a field."""
        kinds = (kind for name, kind in reversed(self._options.type) if matches(question, [name]))
        return next(kinds, None)

    def types(self, pairs: Iterable[Pair]) -> dict[str, QuestionType]:
        """Return the types that are certain, of the questions among these."""
        types: dict[str, QuestionType] = {}
        for question, answer in pairs:
            if answer is not None and isinstance(kind := kind_holding(answer), MarkKind):
                types[question] = kind.name
            elif question in self._declared:
                types.setdefault(question, self._declared[question][0])
        return types

    def categories(self) -> dict[str, tuple[str, ...]]:
        """Return the categories that the tool was configured to offer, in order."""
        return {question: names for question, (_, names) in self._declared.items() if names}

    def sort(
        self,
        pairs: Column[Pair],
        owners: Ints,
        submissions: int,
        skipped: Counter[str],
        remarks: Counter[str],
    ) -> tuple[Mask, Column[str] | None]:
        """Return which answers are labels, and each submission's note; count what is neither."""
        counts: dict[str, dict[Answer, int]] = defaultdict(dict)
        for (question, answer), count in zip(pairs.values, pairs.counts().tolist(), strict=True):
            counts[question].update({answer: count} if answer else {})
        self._check_named(counts)
        roles = {name: self._role(name, answers, remarks) for name, answers in counts.items()}
        for name, role in roles.items():
            if role not in ("label", "note"):
                skipped[role] += sum(counts[name].values())
        self.notes = [name for name, role in roles.items() if role == "note" and counts[name]]
        is_label = np.array([roles[name] == "label" for name, _ in pairs.values], dtype=bool)
        return is_label[pairs.codes], self._notes(pairs, owners, submissions)

    def _check_named(self, names: Iterable[str]) -> None:
        for wanted in self._options.label_column:
            if not matching(wanted, list(names)):
                raise InputError(f'No answer is to a question "{wanted}".', suggest(wanted, names))

    def _role(self, name: str, counts: Mapping[Answer, int], remarks: Counter[str]) -> str:
        """Return `label`, `note`, or the kind under which the field's answers are skipped."""
        if matches(name, self.named):
            return "label"  # the cleaning that all formats share applies `--type`
        if matches(name, self._options.note_column) or name in self.free_text:
            return "note"
        texts = {answer: count for answer, count in counts.items() if isinstance(answer, str)}
        if name in self.unknown and 2 * len(texts) > len(counts) and is_free_text(name, texts):
            remedy = f"If it is a question, add --type {shell_word(f'{name}=nominal')}."
            remarks[f'"{name}" looks like free text and was kept as a note. {remedy}'] = 1
            return "note"
        if name in self.rankings:
            return "ranking"
        return "ignored question" if self._options.label_column else "label"

    def _notes(self, pairs: Column[Pair], owners: Ints, size: int) -> Column[str] | None:
        if not self.notes:
            return None
        names = set(self.notes)
        said = pairs.map(lambda pair: pair if pair[0] in names and pair[1] else None)
        rows = np.flatnonzero(said.codes != MISSING)
        parts: dict[int, list[Pair]] = defaultdict(list)
        for owner, code in zip(owners[rows].tolist(), said.codes[rows].tolist(), strict=True):
            parts[owner].append(said.values[code])
        notes: list[str | None] = [None] * size
        for owner, fields in parts.items():
            lines = [
                f"{name}: {in_words(text)}" if len(fields) > 1 else in_words(text)
                for name, text in fields
            ]
            notes[owner] = without_credentials("\n".join(lines))
        return Column.of(notes)

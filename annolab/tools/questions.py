"""Sorting an export's answers into labels, notes and what is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from annolab.core.answers import Answer, QuestionType, in_words
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.kinds import kind_holding
from annolab.core.options.reading import ReadOptions
from annolab.core.text import shell_word, suggest
from annolab.ingest.patterns import matching
from annolab.kinds.marks import MarkKind
from annolab.tools.fields import is_free_text, matches, without_credentials

Pair = tuple[str, Answer | None]  # a question and an answer to it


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

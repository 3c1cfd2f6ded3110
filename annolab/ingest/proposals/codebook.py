"""The columns that a codebook's questions, or a project's, find for themselves."""

from collections import Counter

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.codebook import Question
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, numeric_key
from annolab.ingest.headers import is_side_column, mentions, role_of, word_spans, words
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.wide import LabelColumn
from annolab.ingest.patterns import exactly, header_key

_FITTING = 0.9  # of a column's cells; the rest may be typos
_GENERIC = ("yes", "no", "y", "n")


def codebook_columns(picker: Picker, options: ReadOptions) -> list[LabelColumn]:
    """Take the columns that are headed like a question, or that only its categories could fill."""
    header = picker.sheet.header
    known = {header_key(name): name for name in options.known_questions}
    is_long = picker.called("label") and (picker.called("question") or len(known) == 1)
    if not known or (is_long and DEFAULT_QUESTION in map(header_key, header)):
        return []
    free = [i for i in range(len(header)) if i not in picker.taken]
    found = {i: known[header_key(header[i])] for i in free if header_key(header[i]) in known}
    if options.codebook and not is_long:
        questions = options.codebook.questions
        open_columns = [
            i
            for i in picker.free()
            if i not in found and role_of(header[i]) in (None, "label")
            if not is_side_column(header[i]) and not mentions(header[i], "impersonal")
        ]
        fits = [
            (i, question.name)
            for question in questions
            if question.name not in found.values() and (len(questions) == 1 or _is_own(question))
            for i in open_columns
            if _fills(picker, i, question)
        ]
        uses = Counter(part for fit in fits for part in fit)
        found |= {i: name for i, name in fits if uses[i] == uses[name] == 1}
    return [LabelColumn(i, found[i]) for i in picker.take(picker.alone(sorted(found)))]


def _is_own(question: Question) -> bool:
    """Say whether its categories are words that some other column would hardly hold."""
    return any(
        numeric_key(c.id) is None and fold(c.id) not in _GENERIC for c in question.categories
    )


def _fills(picker: Picker, index: int, question: Question) -> bool:
    column = picker.sheet.columns[index]
    if len(column.values) > 10 * len(question.categories):
        return False
    resolved, counts = question.resolve(column.values), column.counts()
    return bool(counts[[v in resolved for v in column.values]].sum() >= _FITTING * counts.sum())


def codebook_panel(picker: Picker, options: ReadOptions) -> list[LabelColumn]:
    """Find the columns that are headed by a question and a name, in either order."""
    if options.names_reviewers or picker.called("reviewer"):
        return []
    known = {tuple(words(name)): name for name in options.known_questions}
    known.pop((DEFAULT_QUESTION,), None)
    found = []
    for i, header in enumerate(picker.sheet.header if known else ()):
        parts, spans = tuple(words(header)), word_spans(header)
        cuts = [(parts[:n], header[spans[n][0] :]) for n in range(1, len(parts))]
        cuts += [(parts[n:], header[: spans[n - 1][1]]) for n in range(1, len(parts))]
        fitting = [
            (len(question), known[question], rest) for question, rest in cuts if question in known
        ]
        if fitting and parts not in known and i not in picker.taken:
            _, question, name = max(fitting)
            name = name.strip(" ()[]")
            is_person = not (is_side_column(name) or mentions(name, "impersonal"))
            if is_person or exactly(name, options.models):
                found.append(LabelColumn(i, question, name))
    asked = Counter(label.question for label in found)
    return [label for label in found if asked[label.question] > 1]

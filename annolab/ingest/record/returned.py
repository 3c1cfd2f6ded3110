"""Reading the sheets that were handed out. The store says what each of their rows is."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import inf

import numpy as np

from annolab.codebook.lineage import category_names
from annolab.core.answers import Answer
from annolab.core.codebook import Question, match_categories
from annolab.core.columns import MISSING, Column, Ints, Mask, recode
from annolab.core.errors import InputError
from annolab.core.joins import runs_of
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.sheet_stamp import SheetStamp
from annolab.core.study import Round
from annolab.core.table import SourceFile
from annolab.core.text import fold, number, quoted, same_words, shell_word, suggest, tidy
from annolab.ingest.cells import DOUBTFUL
from annolab.ingest.cleaning.categories import Scale, cell_reader, is_known
from annolab.ingest.cleaning.lists import split_ticks
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.grouping import rows_where, without
from annolab.ingest.loading import is_table
from annolab.ingest.parsed import Parsed
from annolab.ingest.raw import RawTable
from annolab.ingest.stamped import LABELS, is_stamped, read_stamped
from annolab.store.assignments import Assignments, add_skips, read_assignments
from annolab.store.batches import live_batches, read_batches
from annolab.store.sheet_stamps import other_project, stamped_round
from annolab.store.stand_ins import STOOD_IN, read_stand_ins
from annolab.store.study import StoredStudy
from annolab.study.lineage import used_versions

ROW_HEADER = "annolab_row"
SKIP = "(skip)"
_MOST_TYPOS = 20


@dataclass(frozen=True, slots=True)
class Returned(Parsed):
    """What some sheets hold, and the assignments on which each question was skipped."""

    round_name: str = ""
    skips: Sequence[tuple[str, Ints]] = ()
    noted: Mapping[str, object] = field(default_factory=dict)  # for the batch's options

    def record_skips(self, study: StoredStudy, batch_id: int) -> None:
        """Store the skips with the batch that has the labels."""
        for question, assignments in self.skips:
            rq = study.catalogue.ensure(self.round_name, question)
            add_skips(study.connection, batch_id, rq.id, assignments)


def read_returned(
    study: StoredStudy, sources: Sequence[Source], options: ReadOptions, vouched: Collection[str]
) -> Returned:
    """Read the sheets of one round, each of which says whose it is."""
    own = [source for source in sources if is_stamped(source, LABELS)]
    others = [source for source in sources if source not in own]
    if stranger := next((source for source in others if is_table(source, options)), None):
        raise InputError(
            "This is not one of the sheets that were handed out, or it has lost its hidden column.",
            "Move it away from them, or copy its answers into the sheet as it was handed out.",
            file=stranger.name,
        )
    stamped = [read_stamped(source, options) for source in own]
    reader = _Reader(study, _one_round(study, stamped, options.round), options, vouched)
    filled = [at for at, (stamp, sheet) in enumerate(stamped) if _filled(stamp, sheet).any()]
    if not filled:
        cause = f"No answer has been filled in yet: {quoted(source.name for source in own)}."
        raise InputError(cause, "Save the filled sheets in place of these.")
    files = [SourceFile(name=source.parts[-1], sha256=source.sha256()) for source in own]
    chosen = filled if options.blanks_matter else _newest(study, files, filled)
    noted = {}
    if options.reviewer:
        owner, *more = {stamped[at][0].details["reviewer"] for at in chosen}
        if more:
            cause = f"--reviewer would give several people's sheets to {options.reviewer}."
            raise InputError(cause, "Name only the file that they filled in.")
        noted[STOOD_IN] = [study.catalogue.round_id(reader.round_.name), owner]
    tables = [table for at in chosen for table in reader.tables(*stamped[at], files[at])]
    if typos := reader.typos:
        rest = [f"And {len(typos) - _MOST_TYPOS:,} more."] if typos[_MOST_TYPOS:] else []
        remedy = "Mend them in the sheets, or give --map OLD=NEW."
        lines = ["Some cells hold no answer of the codebook.", *typos[:_MOST_TYPOS], *rest, remedy]
        raise InputError("\n".join(lines))
    unread = {
        "No answers yet": [file.name for at, file in enumerate(files) if at not in filled],
        "Stored before, and not read again": [files[at].name for at in filled if at not in chosen],
        "These files were not read": [source.parts[-1] for source in others],
    }
    remarks = [f"{why}: {quoted(names)}." for why, names in unread.items() if names]
    raw = replace(RawTable.concat(tables), remarks=(*reader.remarks, *remarks))
    read = tuple(files[at] for at in chosen)
    return Returned(
        Parsed.of_export(raw, options).raw, read, reader.round_.name, reader.skips, noted
    )


def _newest(study: StoredStudy, files: Sequence[SourceFile], places: list[int]) -> list[int]:
    """Keep the files that are new, or else the last stored: an old copy must undo no change."""
    whole = (batch for batch in live_batches(study.connection) if "where" not in batch.options)
    stored = {file["sha256"]: batch.id for batch in whole for file in batch.files}
    ages = {at: stored.get(files[at].sha256, inf) for at in places}
    return [at for at in places if ages[at] == max(ages.values())]


def _filled(stamp: SheetStamp, sheet: Sheet) -> Mask:
    columns = (_column(sheet, question) for question in stamp.details["questions"])
    rows: Mask = np.any([column.codes != MISSING for column in columns], axis=0)
    return rows


def _one_round(
    study: StoredStudy, stamped: Sequence[tuple[SheetStamp, Sheet]], asked: str | None
) -> Round:
    """Find the sheets' round, and refuse by name those that are of another."""
    batches = {batch.created_at: batch for batch in read_batches(study.connection)}
    files: dict[str, list[str]] = {}
    for stamp, sheet in stamped:
        name = stamped_round(study, stamp, sheet.place.name, asked)
        if stamp.details["handed_out"] not in batches:  # by a copy of this store
            raise other_project(stamp, sheet.place.name)
        if (batch := batches[stamp.details["handed_out"]]).undone_at:
            raise sheet.place.error(
                f'This sheet is of round "{stamp.round_name}" as batch {batch.id} handed it out, '
                "which was undone.",
                "Leave it out. To keep its answers, read it as any table: --format table.",
            )
        files.setdefault(name, []).append(sheet.place.name)
    if len(files) > 1:
        rounds = "; ".join(f'{quoted(names)} of round "{name}"' for name, names in files.items())
        raise InputError(
            f"These sheets are of different rounds: {rounds}.",
            "If somebody sent the wrong one, ask for theirs. Else ingest each round by itself.",
        )
    return study.catalogue.find_begun(name)


class _Reader:
    """Turns one round's sheets into tables, and gathers what is to be said of them."""

    def __init__(
        self, study: StoredStudy, round_: Round, options: ReadOptions, vouched: Collection[str]
    ) -> None:
        self.study, self.round_, self.options = study, round_, options
        self.vouched, self.stand_ins = set(map(fold, vouched)), read_stand_ins(study, round_.name)
        self.assigned = read_assignments(study.connection, study.catalogue.round_id(round_.name))
        self.skips: list[tuple[str, Ints]] = []
        self.typos: list[str] = []
        self.remarks: list[str] = []
        self._cell_reader = cache(self._make_cell_reader)

    def tables(self, stamp: SheetStamp, sheet: Sheet, file: SourceFile) -> list[RawTable]:
        """Make a table for each question."""
        details, name = stamp.details, sheet.place.short_name
        questions: list[str] = details["questions"]
        numbered = _column(sheet, ROW_HEADER).codes != MISSING
        sheet = sheet.take(_filled(stamp, sheet) | numbered)
        rows = self._assignments(sheet, details["reviewer"], details["shown"])
        answers = {question: self._answers(sheet, question) for question in questions}
        skipped = {question: rows_where(answers[question], _is_skip) for question in questions}
        given = [(answers[q].codes != MISSING) & ~skipped[q] for q in questions]
        answered = np.any(given, axis=0)
        passed_over = ~answered & np.any(list(skipped.values()), axis=0)
        notes = _column(sheet, details["note"], needed=False)
        for row in np.flatnonzero(~answered & (notes.codes != MISSING))[:_MOST_TYPOS]:
            note = quoted([str(notes.at(row))])
            self.remarks.append(f"{name}, line {sheet.positions[row]}, has only a note: {note}.")
        objects = Column.of(self.study.names(rows.objects))
        known = {*map(fold, [ROW_HEADER, *details["columns"], stamp.header()])}
        owner = int(self.study.roster.person_of_id[details["reviewer"]])
        author = self._author(sheet, file, owner)
        if fold(author) not in self.vouched:
            self._check_one_author(
                sheet, rows, dict(zip(questions, given, strict=True)), owner, author
            )
        tables = []
        for question in questions:
            skips = skipped[question] | passed_over
            if skips.any():
                self.skips.append((question, rows.ids[skips]))
            table = RawTable(
                format="annolab's sheets",
                places=Column.constant(sheet.place, len(sheet)),
                positions=sheet.positions,
                objects=objects,
                reviewers=Column.constant(author, len(sheet)),
                rounds=Column.constant(self.round_.name, len(sheet)),
                questions=Column.constant(question, len(sheet)),
                answers=without(answers[question], skips).compact(),
                notes=notes,
                none_apply=True,
                skipped={"skip": int(skips.sum())} if skips.any() else {},
                ignored_columns=tuple(h for h in sheet.header if h and fold(h) not in known),
            )
            tables.append(table if self.options.blanks_matter else table.take(~skips))
        return tables

    def _author(self, sheet: Sheet, file: SourceFile, owner: int) -> str:
        """Say who filled a sheet in: whoever is named now, or was for this file, or its owner."""
        roster = self.study.roster
        if self.options.reviewer:
            return self.options.reviewer
        if named_before := [one.person for one in self.stand_ins if file.sha256 in one.files]:
            return roster.people[named_before[-1]].name
        name = roster.people[owner].name
        named = {roster.find(word) for word in re.findall(r"[^\W_]+", sheet.place.stem)} - {None}
        if named and owner not in named:
            self.remarks.append(
                f"{sheet.place.short_name} was handed to {name}, and is read as theirs. If "
                "somebody else filled it in, undo this, and ingest it with --reviewer NAME."
            )
        return name

    def _check_one_author(
        self, sheet: Sheet, rows: Assignments, given: Mapping[str, Mask], owner: int, author: str
    ) -> None:
        """Refuse cells that are stored as somebody else's: a copy would agree with itself."""
        roster = self.study.roster
        own = roster.find(author)
        users = {owner, *(one.person for one in self.stand_ins if one.owner == owner)}
        for other in sorted(users - {own}):
            taken = np.zeros(len(sheet), bool)
            for question, filled in given.items():
                taken |= filled & self._has(other, question, rows) & ~self._has(own, question, rows)
            if other != owner:  # they labelled these in a sheet of their own
                theirs = roster.person_of_id[self.assigned.reviewers] == other
                taken &= ~np.isin(rows.objects, self.assigned.objects[theirs])
            if taken.any():
                name = roster.people[other].name
                runs = zip(*runs_of(np.unique(rows.numbers[taken])), strict=True)
                numbers = ", ".join(str(a) if a == b else f"{a}–{b}" for a, b in runs)
                raise sheet.place.error(
                    f"This sheet came back from {name} already, with answers where {ROW_HEADER} is "
                    f"{numbers}. As {author}'s too, they would pass for agreement.",
                    f"If {author} went on in {name}'s copy, clear {name}'s answers from this file. "
                    f"If it is all {name}'s work, ingest it with --reviewer {shell_word(name)}; if "
                    f"none is, undo that batch. If each filled in a blank copy alone, give "
                    f"--new-reviewer {shell_word(author)}.",
                )

    def _has(self, person: int | None, question: str, rows: Assignments) -> Mask:
        """Mark the rows on which somebody's answer is stored."""
        labels = self.study.labels(self.round_.name, question)
        return np.isin(rows.objects, labels.objects[labels.reviewers == person])

    def _assignments(self, sheet: Sheet, reviewer_id: int, shown: str) -> Assignments:
        """Find each row's assignment by its number, which must still be beside its object."""
        own = self.assigned.take(self.assigned.reviewers == reviewer_id)
        cells = _column(sheet, ROW_HEADER).map(tidy)
        by_number: dict[object, int] = {n: place for place, n in enumerate(own.numbers.tolist())}
        places = recode(cells.codes, [by_number.get(number(c), MISSING) for c in cells.values])
        if (places == MISSING).any():
            cause = f"This row's {ROW_HEADER} is not one of the sheet's, 1 to {len(own.ids):,}."
            remedy = "Put its number back, or delete the row if it was added."
            raise sheet.error(int(np.argmax(places == MISSING)), cause, remedy)
        expected, codes = self._handed_out
        # A text that was merely edited is nobody else's.
        texts = _column(sheet, shown, needed=False)
        found = recode(texts.codes, [codes.get(same_words(t), MISSING) for t in texts.values])
        wanted = expected[self.assigned.reviewers == reviewer_id][places]
        if (moved := (found != MISSING) & (found != wanted)).any():
            raise sheet.error(
                int(moved.argmax()),
                f'The "{shown}" here was not handed out in row {cells.at(moved.argmax())} of this '
                "sheet. Some columns were sorted without the others, or rows were pasted in.",
                "Check that each answer is beside its object, and put the numbers right.",
            )
        return own.take(places)

    @cached_property
    def _handed_out(self) -> tuple[Ints, dict[str, int]]:
        """A code for what each assignment showed, and the code of each such text."""
        objects = self.assigned.objects
        both = zip(self.study.names(objects), self.study.contents(objects), strict=True)
        shown = Column.of(same_words(content.text or name) for name, content in both)
        return shown.codes, {text: code for code, text in enumerate(shown.values)}

    def _answers(self, sheet: Sheet, question: str) -> Column[Answer]:
        cells, read = _column(sheet, question), self._cell_reader(question)

        def answer(cell: str) -> Answer | None:
            try:
                return read(tidy(cell))
            except ValueError as error:
                lines = sheet.positions[cells.codes == cells.values.index(cell)].tolist()
                where = f"line {lines[0]}" + (f" and {len(lines) - 1:,} more" if lines[1:] else "")
                place = f"{sheet.place.name}, {where}, {question}"
                self.typos.append(f"{place}: {quoted([cell])}. {error}".strip())
                return None

        return cells.map(answer)

    def _make_cell_reader(self, name: str) -> Callable[[str], Answer | None]:
        """Return what reads a question's cell, or raises `ValueError` with what to write."""
        book, options = self.round_.codebook, self.options
        question = (book.question(name) if book else None) or Question(name=name)
        kind, books = kind_of(question.type), self.study.codebooks()
        names = category_names(question, book, books, used_versions(self.study)) if book else {}

        meant = cell_reader(options)

        def is_category(text: str) -> bool:
            spellings = (text, f"{name}:{text}")  # `--map` and `--missing` may name a question
            return any(is_known(one, Scale(declared=names), options) for one in spellings)

        def read(cell: str) -> Answer | None:
            if fold(cell) in {SKIP, "skip", *DOUBTFUL} and not match_categories([cell], names):
                return _SKIPPED
            if not kind.of_categories:
                text = meant(own := f"{name}:{cell}")
                text = meant(cell) if text == own else text
                if text and not question.allows(kind.parse(text)):
                    raise ValueError(f"Write a number from {question.range_text}.")
                return cell
            if is_category(cell):
                return cell
            if kind.by_category and fold(cell).strip("()") == kind.in_words(kind.empty).strip("()"):
                return kind.empty
            parts = split_ticks(cell, is_category) if kind.by_category else [cell]
            if unknown := [part for part in parts or [cell] if not is_category(part)]:
                raise ValueError(suggest(unknown[0], dict.fromkeys(names.values())))
            return kind.ruling(parts, name)

        return read


_SKIPPED = "\0skipped"  # no category can have a NUL in it


def _is_skip(answer: Answer) -> bool:
    return answer == _SKIPPED


def _column(sheet: Sheet, header: str, *, needed: bool = True) -> Column[str]:
    found = [c for h, c in zip(sheet.header, sheet.columns, strict=True) if fold(h) == fold(header)]
    if len(found) > 1:
        raise sheet.place.error(f'It has two columns "{header}".', "Rename the one that was added.")
    if needed and not found:
        raise sheet.place.error(f'It has lost its column "{header}".', "Put that header back.")
    return found[0] if found else Column.constant(None, len(sheet))

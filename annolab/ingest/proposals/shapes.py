"""Proposals about a table as a whole: its sheet, header and rows, and what to unfold in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.core.text import number
from annolab.ingest.cells import MOST_CATEGORIES
from annolab.ingest.files.sheet import Sheet, header_is_data
from annolab.ingest.headers import (
    count_known_headers,
    mentions,
    names_a_count,
    names_a_decision,
    reviewer_in,
    role_of,
    words,
)
from annolab.ingest.layout.lists import POSITION, listed
from annolab.ingest.patterns import header_key
from annolab.ingest.proposals.contents import (
    holds_counts,
    holds_whole_numbers,
    is_cross_table,
    is_few,
    is_outnumbered,
    likeness,
    sampled,
    sum_to_total,
)
from annolab.ingest.proposals.costs import CHANCE, DOUBT, ODD, SLIGHT, SOME, TIE, when
from annolab.ingest.proposals.margins import odd_rows
from annolab.ingest.proposals.table import SEPARATORS, Guess, Table

_NONE = Guess(0)
_MOST_SHEETS = 4
_MOST_NESTED = 4  # columns of records, and lists inside each, that are tried
_SAMPLE = 50  # values
_JOINTS = ("--", "__", "::", "|")
_FEW_TASKS = 10
_TOGETHER = 0.25  # a kappa or a correlation
# These shapes leave little doubt, so they outweigh what the roles of their columns will cost.
_CROSS_TABLE, _LISTS_OF_PEOPLE, _COUNTED_ROWS = -6, -5, -4
_SUMMED_VOTES, _VOTES = -3, -2.5


def sheet_guesses(sheets: Sequence[Sheet], options: ReadOptions) -> Iterator[Guess]:
    """Propose each set of a workbook's sheets that have much the same headers."""
    tabs = [sheet for sheet in sheets if sheet.place.in_sheets and len(sheet)]
    if options.sheet or not tabs:
        yield _NONE
        return
    alike: list[list[Sheet]] = []
    for sheet in tabs:
        keys = set(map(header_key, sheet.header))
        near = (g for g in alike if 2 * len(keys & set(map(header_key, g[0].header))) >= len(keys))
        if (group := next(near, None)) is None:
            alike.append(group := [])
        group.append(sheet)
    alike.sort(key=lambda group: -sum(len(sheet) * len(sheet.header) for sheet in group))
    for rank, group in enumerate(alike[:_MOST_SHEETS]):
        names = list(dict.fromkeys(sheet.place.stem for sheet in group))
        cost = SLIGHT * (rank - min(count_known_headers(group[0].header, options), 2))
        yield Guess(cost, {"sheet": names})
        people = [name for name in names if not names_a_decision(name)]
        if len(names) > 1 and not options.name_pattern:
            yield from (Guess(cost + DOUBT, {"sheet": [name]}) for name in people[:1])


def header_guesses(sheets: Sequence[Sheet], options: ReadOptions) -> Iterator[Guess]:
    """Propose no header, where the first row is like the others."""
    if options.header or not all(map(header_is_data, sheets)):
        yield _NONE
        return
    yield Guess(0, {"header": NO_HEADER})
    yield Guess(ODD, {"header": str(sheets[0].positions[0] - 1)})


def margin_guess(sheets: Sequence[Sheet], options: ReadOptions) -> Guess:
    """Propose to skip the rows at the top and foot that are like no others, in every sheet."""
    rows = set.intersection(*({int(s.positions[r]) for r in odd_rows(s, options)} for s in sheets))
    if not rows:
        return _NONE
    return Guess(0, {"skip_rows": ",".join([*options.skip_rows, *map(str, sorted(rows))])})


def decision_guess(sheets: Sequence[Sheet], options: ReadOptions) -> tuple[Guess, list[Sheet]]:
    """Set aside the files that hold only decisions, and propose to read them as such."""
    keywords: dict[str, list[str]] = {}
    others = []
    for sheet in sheets:
        rest = [name for name in sheet.header if name and role_of(name) not in ("object", "text")]
        if len(rest) == 1 and names_a_decision(rest[0]):
            option = "gold_column" if mentions(rest[0], "known") else "ruling_column"
            keywords[option] = list(dict.fromkeys([*getattr(options, option), rest[0]]))
        else:
            others.append(sheet)
    return Guess(0, keywords), others


def unfolding_guesses(table: Table) -> Iterator[Guess]:
    """Propose the table as it is, and each way in which its cells may hold several labels."""
    options = table.options
    yield _NONE
    if options.explode or options.by_category or options.cross_table or options.count_column:
        return
    yield from _lists(table)
    yield from _ranks(table)
    yield from _offsets(table)
    if not options.split:
        yield from (Guess(-CHANCE, {"split": [split]}) for split in split_ids(table))
    if not options.where:
        yield from _selections(table)
    if is_cross_table(table.sheet):
        yield Guess(_CROSS_TABLE, {"cross_table": True})
        return
    if table.picker.called("reviewer") or options.names_reviewers:
        return
    whole = [i for i in table.free if not table.is_id(i) and table.is_numeric(i)]
    whole = [i for i in whole if len(table.columns[i].values) <= 40 * MOST_CATEGORIES]
    whole = [i for i in whole if holds_whole_numbers(table.columns[i])]
    votes = None if table.roles.labels else _votes(table, whole)
    yield from filter(None, [votes])
    count = count_column(table, whole)
    if count is not None and not (votes and votes.cost == _SUMMED_VOTES):
        counted = Guess(_COUNTED_ROWS, {"count_column": table.name(count)})
        yield counted
        if not table.names_people():
            yield counted + Guess(DOUBT, {"unnamed_reviewers": True})


def _votes(table: Table, whole: list[int]) -> Guess | None:
    """Propose the columns that count each category's votes."""
    votes = [i for i in whole if not _is_total(table, i, whole)]
    # The first may be an id or a total, and the last a total or the category that won.
    runs = [votes, votes[1:], votes[:-1], votes[1:-1]]
    runs = [run for run in runs if 1 < len(run) <= 2 * table.size]
    cells = [sampled([table.columns[i] for i in run]) for run in runs]

    def guess(cost: float, run: list[int]) -> Guess:
        return Guess(cost, {"by_category": [table.listing(run)]})

    for run, own in zip(runs, cells, strict=True):
        columns = [table.columns[i] for i in run]
        totals = [i for i in whole if i not in run and sum_to_total(columns, table.columns[i])]
        # Ratings have sums too, but they rise and fall together.
        if totals and (totals[0] not in votes or likeness(own).mean() < _TOGETHER):
            return guess(_SUMMED_VOTES, run)
    for run, own in zip(runs[:2], cells, strict=False):
        if holds_counts(own):
            return guess(_VOTES, run)
    is_headed = any(mentions(table.header[i], "label", "reviewer") for i in votes)
    if not runs or is_headed or not all("0" in table.columns[i].values for i in votes):
        return None
    are_ticks = all(len(column.values) <= 2 for column in cells[0])
    return None if are_ticks or likeness(cells[0]).mean() >= _TOGETHER else guess(CHANCE, votes)


def _is_total(table: Table, index: int, whole: list[int]) -> bool:
    """Tell a total from a category such as "average", which often has fewer votes than others."""
    if not (mentions(table.header[index], "total") or table.header[index] == "n"):
        return False
    others = [table.columns[i] for i in whole if i != index]
    return not is_outnumbered(table.columns[index], others)


def count_column(table: Table, whole: list[int]) -> int | None:
    """Find the column that says how often its row occurred: no two rows are alike without it."""
    headed = [i for i in whole if names_a_count(table.header[i])]
    if table.series(headed):  # `votes.ana` and `votes.ben` count nothing
        return None
    for i in headed or whole[-1:]:
        others = [j for j in range(len(table.sheet.header)) if j != i]
        few = [j for j in others if len(table.columns[j].values) < table.size]
        if not few or table.count(few) < table.size:
            continue
        # With no header to say so, it takes nearly every combination of the other columns.
        room = prod(len(table.columns[j].values) for j in few)
        crossed = len(few) == len(others) == 2 and room <= 1.25 * table.size and table.size > 3
        own_scale = not table.labels(i).keys() <= table.labels(few[0]).keys()
        if headed or (
            crossed and own_scale and table.labels(few[0]).keys() == table.labels(few[1]).keys()
        ):
            return i
    return None


def split_ids(table: Table) -> list[str]:
    """Find an id that ends in a reviewer or a question, as `101--2` and `doc4__style` do."""
    for i in table.free[:1]:
        ids = table.columns[i].values
        for joint in (joint for joint in _JOINTS if joint in ids[0]):
            parts = [name.rpartition(joint) for name in ids]
            ends = Counter(end for _, _, end in parts)
            starts = {start for start, _, _ in parts}
            if (
                "" not in starts
                and 1 < len(ends) <= len(starts)
                and 2 * min(ends.values()) > len(starts)
            ):
                slot = "reviewer" if all(map(str.isdigit, ends)) else "question"
                return [f"{table.name(i)}={{object}}{joint}{{{slot}}}"]
    return []


def _ranks(table: Table) -> Iterator[Guess]:
    """Propose that each row ranks one option, which a column that names no reviewer holds."""
    ranks = [i for i in table.free if "rank" in words(table.header[i]) and table.is_numeric(i)]
    if not ranks or table.options.option_columns:
        return
    for i in table.free:
        if i not in ranks and role_of(table.header[i]) in (None, "label") and not table.is_prose(i):
            keywords = {"option_column": table.name(i), "label_column": [table.listing(ranks)]}
            yield Guess(TIE * abs(i - ranks[0]) - CHANCE, keywords)


def _offsets(table: Table) -> Iterator[Guess]:
    """Propose that each row is a span, where two headers differ only in "start" and "end"."""
    numeric = {tuple(words(table.header[i])): i for i in table.free if table.is_numeric(i)}
    for parts, start in numeric.items():
        end = numeric.get(tuple("end" if word in ("start", "begin") else word for word in parts))
        is_open = not (role_of(table.header[start]) or mentions(table.header[start], "derived"))
        if is_open and end is not None and end != start:
            yield Guess(-DOUBT, table.keywords({"start": [start], "end": [end]}))


def _lists(table: Table) -> Iterator[Guess]:
    """Propose to unfold records, lists of one length, and a list of people for each category."""
    members: dict[int, list[object]] = {}
    for i in range(len(table.sheet.header)):
        cells = [listed(cell) for cell in table.columns[i].values[:_SAMPLE]]
        if cells and None not in cells:
            each = (cell.values() if isinstance(cell, dict) else cell or () for cell in cells)
            members[i] = [member for some in each for member in some]
    records = [i for i, found in members.items() if found and isinstance(found[0], dict)]
    plain = [i for i in members if i not in records]
    for i in records[:_MOST_NESTED]:
        named = mentions(table.header[i].rstrip("s"), "label", "reviewer")
        cost = -DOUBT - when(named, SOME)
        yield Guess(cost, {"explode": [table.name(i)]})
        for key in _inner_records(members[i])[:_MOST_NESTED]:
            yield Guess(cost, {"explode": [table.name(i), key]})
    for cost, group in ((_LISTS_OF_PEOPLE, records), (0, plain)):
        people = [set(map(str, members[i])) for i in group]
        if (
            len(group) > 1
            and people[0] & set().union(*people[1:])
            and not _has_file_per_reviewer(table)
        ):
            yield Guess(cost, {"by_category": [table.listing(group)]})
    yield from _parallel(table, plain, None)
    texts = [i for i in range(len(table.sheet.header)) if i not in members]
    for separator in (table.options.multi,) if table.options.multi else SEPARATORS:
        lists = [i for i in texts if not table.is_prose(i) or _are_ratings(table, i, separator)]
        yield from _parallel(table, lists, separator)


def inner_lists(whole: Table, unfolded: Table, guess: Guess) -> Iterator[Guess]:
    """Propose to unfold, too, the lists of ratings that a list of records has brought up."""
    outer = guess.keywords.get("explode", [])
    if len(outer) != 1 or "multi" in guess.keywords or unfolded.size < 2 or unfolded.names_people():
        return
    new = [i for i in unfolded.free if unfolded.header[i] not in whole.header]
    lists = [i for i in new if isinstance(listed(unfolded.columns[i].values[0]), list)]
    for inner in _parallel(unfolded, [i for i in lists if _are_ratings(unfolded, i, None)], None):
        yield guess + inner + Guess(0, {"explode": [*outer, *inner.keywords["explode"]]})


def _has_file_per_reviewer(table: Table) -> bool:
    """Say whether several files have the same ids, as one for each reviewer would."""
    ids = [i for i in table.free if table.is_id(i)]
    return bool(table.parts and ids) and table.shared(ids, table.parts[0]) > 1 / 2


def _inner_records(records: list[object]) -> list[str]:
    """List the keys under which some records hold lists of records."""
    pairs = (pair for record in records if isinstance(record, dict) for pair in record.items())
    lists = ((key, value) for key, value in pairs if isinstance(value, list) and value)
    return list(dict.fromkeys(key for key, value in lists if isinstance(value[0], dict)))


def _parallel(table: Table, columns: list[int], separator: str | None) -> Iterator[Guess]:
    """Propose to unfold, side by side, the columns whose lists are as long in each row."""
    by_sizes: dict[tuple[int, ...], list[int]] = {}
    for i in columns:
        cells = table.columns[i].take(slice(_SAMPLE)).to_list()
        sizes = tuple(len(_members(cell, separator)) for cell in cells)
        if 2 * sum(size > 1 for size in sizes) > len(sizes):
            by_sizes.setdefault(sizes, []).append(i)
    for group in by_sizes.values():
        keywords = {
            "explode": [table.listing(group)],
            **({"multi": separator} if separator else {}),
        }
        headers = [table.header[i].removesuffix("s") for i in group]
        if any(mentions(name, "reviewer") and not reviewer_in(name) for name in headers):
            yield Guess(-CHANCE, keywords)
        elif len(group) > 1:
            yield Guess(-DOUBT, keywords)
        elif not (table.names_people() or _has_file_per_reviewer(table)):
            keywords["label_column"] = keywords["explode"]
            is_plain = mentions(headers[0], "label") or _are_ratings(table, group[0], separator)
            # Where no cell has a member twice, they are one person's ticks.
            if (separator and table.ticks(group)) or (not is_plain and table.is_prose(group[0])):
                continue
            cost = when(not is_plain, CHANCE)
            yield Guess(cost - DOUBT, {**keywords, "unnamed_reviewers": True})
            yield Guess(cost - SOME, {**keywords, "reviewer_column": POSITION})


def _are_ratings(table: Table, index: int, separator: str | None) -> bool:
    """Say whether lists hold numbers or a few words. Those in plain text must repeat some too."""
    lists = [list(map(str, _members(c, separator))) for c in table.columns[index].values[:_SAMPLE]]
    values = {member.strip() for members in lists for member in members}
    if not separator:
        return len(values) <= MOST_CATEGORIES or None not in map(number, values)
    repeating = sum(len(set(map(str.strip, members))) < len(members) for members in lists)
    return len(values) <= MOST_CATEGORIES and 2 * repeating > len(lists)


def _members(cell: str | None, separator: str | None) -> list[object]:
    return list((cell.split(separator) if separator else listed(cell)) or ()) if cell else []


def _selections(table: Table) -> Iterator[Guess]:
    """Propose the one kind of task whose answers are categories, where the rest are free text."""
    kinds = [i for i in table.free if 1 < len(table.columns[i].values) <= _FEW_TASKS]
    varied = [i for i in table.free if MOST_CATEGORIES < len(table.columns[i].values) < table.size]
    varied = [
        i
        for i in varied
        if not table.is_numeric(i) and mentions(table.header[i], "label", "reviewer")
        if role_of(table.header[i]) != "reviewer" and listed(table.columns[i].values[0]) is None
    ]
    for i in kinds if varied else ():
        for code, value in enumerate(table.columns[i].values):
            rows = table.columns[i].codes == code
            if rows.sum() > 4 and all(
                is_few(table.columns[j].take(rows).compact()) for j in varied
            ):
                yield Guess(SOME, {"where": [f"{table.name(i)}={value}"]})

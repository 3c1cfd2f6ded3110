"""Stopping where a column that the headers left over could change the figures."""

from collections.abc import Sequence

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.kinds import Problem, kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, numeric_key
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import is_side_column, mentions, names_a_decision, role_of
from annolab.ingest.layout.lists import listed
from annolab.ingest.layout.roles import Roles
from annolab.ingest.patterns import header_key
from annolab.ingest.proposals.contents import holds_whole_numbers, is_few, likeness, sampled
from annolab.ingest.proposals.fields import like_labels
from annolab.ingest.proposals.long import lists_highlights
from annolab.ingest.proposals.shapes import count_column, split_ids
from annolab.ingest.proposals.table import Table

_FEWEST_SHARED = 5  # objects, before total agreement on them means anything
_ALIKE = 0.25  # a column of numbers that follows the reviewers' so closely may be one more


def check_leftovers(tables: Sequence[tuple[Sheet, Roles]], options: ReadOptions) -> None:
    """Stop if a column could be a label, a reviewer, a count or a part of the id."""
    tables = [(sheet, roles) for sheet, roles in tables if len(sheet) and roles.answer_columns()]
    if not tables or tables[0][1].by_object:
        return
    first, roles = tables[0]
    _check_one_name_each(first, roles, options)
    used = roles.used()
    is_whole = len(used) == len(first.header)
    if is_whole and not roles.wide:
        return
    same = [sheet for sheet, _ in tables if set(first.header) <= set(sheet.header)]
    table = Table(same, options)
    left = [i for i in table.free if i not in used and i < len(first.header)]
    left = [
        i
        for i in left
        if not mentions(table.header[i], "note", "derived") or mentions(table.header[i], "count")
    ]
    objects = roles["object"] or roles["text"]
    people = roles["reviewer"] or table.roles["reviewer"]
    key = list(dict.fromkeys([*objects, *table.roles["object"]]))
    within = [*roles["round"], *roles["question"], *table.roles["round"], *table.roles["question"]]
    problem = (
        _in_wide(table, roles, left) if roles.wide else _in_long(table, roles, left, key, people)
    )
    if not options.object_column and objects and not roles["place"]:
        problem = problem or _in_id(table, roles, left, [*key, *within], people)
    if not problem and not options.absent and people and lists_highlights(table, key, people[0]):
        problem = (
            "The reviewers marked passages of the same documents, and each left out some of the "
            "others'.",
            "If that was a choice, give --absent uncoded; if not, --absent missing.",
        )
    if problem:
        raise first.place.unclear(*problem)


def _check_one_name_each(sheet: Sheet, roles: Roles, options: ReadOptions) -> None:
    for i in roles["reviewer"]:
        cells = sheet.columns[i].values[:20]
        lists = [listed(c) is not None or (options.multi or "\n") in c for c in cells]
        if cells and all(lists):
            cause = f'"{sheet.title(i)}" holds lists of reviewers.'
            raise sheet.place.unclear(cause, "Unfold them, with their labels, by --explode.")


def _in_long(
    table: Table, roles: Roles, left: list[int], key: list[int], people: list[int]
) -> Problem | None:
    """Find other columns in which an object's reviewers differ."""
    options = table.options
    if options.label_column or roles.one_hot or not key or roles["place"]:
        return None
    index = roles.labels[0].index
    name, known = table.header[index], set(map(header_key, options.known_questions))
    if header_key(roles.labels[0].question) in known - {DEFAULT_QUESTION} or len(roles.labels) > 1:
        return None
    constant = table.size - table.count(key) >= _FEWEST_SHARED and not table.varies(index, key)
    rivals = [i for i in left if table.header[i] and not table.is_id(i)]
    # Beside labels that never differ, the real ones may be scores.
    rivals = [i for i in rivals if is_few(table.columns[i]) or (constant and table.is_numeric(i))]
    rivals = [i for i in rivals if not names_a_decision(table.header[i])]
    if fold(name) == DEFAULT_QUESTION:  # only its like can rival the plainest header
        rivals = [i for i in rivals if mentions(table.header[i], "label")]
    rivals = [
        i
        for i in rivals
        if table.varies(i, [*key, *roles["question"], *roles["round"]])
        if not people or table.varies(i, people)
    ]
    if not rivals:
        return None
    others = table.picker.titles(rivals)
    remedy = "Name the labels with --label-column or --one-hot."
    if constant:
        return (
            f'"{name}" is the same for all the reviewers of every object, as if it described '
            f"the object, but they differ in {others}."
        ), remedy
    return f'Beside "{name}", the reviewers differ in {others}, which may be labels too.', remedy


def _in_wide(table: Table, roles: Roles, left: list[int]) -> Problem | None:
    """Find a count, more reviewers, or the answers of the people whom the columns only name."""
    options, panel = table.options, roles.answer_columns()
    counted = options.count_column or options.cross_table or options.object_column
    if not (counted or roles["object"]):
        whole = [i for i in left if holds_whole_numbers(table.columns[i])]
        if (count := count_column(table, whole)) is not None:
            cause = f'"{table.header[count]}" may say how many objects each row stands for.'
            return cause, 'Give --count-column or, if it does not, --object-column "row number".'
    if options.wide:
        return None
    remedy = "Name the reviewers' columns with --wide."
    splits = [] if options.split or options.object_column else split_ids(table)
    unheaded = roles["object"] == [0] and not table.header[0]
    if splits and (unheaded or (roles.guessed and "{reviewer}" in splits[0])):
        return "The ids end in what may be a reviewer or a question.", f"{remedy} Or see --split."
    left = [i for i in left if table.header[i] and not is_side_column(table.header[i])]
    numbered = [i for i in left if role_of(table.header[i].rstrip("0123456789")) == "label"]
    if len(numbered) > 1:
        return f"{table.picker.titles(numbered)} may be the reviewers' labels.", remedy
    left = [
        i for i in left if not (role_of(table.header[i]) or mentions(table.header[i], "impersonal"))
    ]
    usual = min(map(table.filled, panel)) / 2  # a column with few cells holds remarks on some rows
    left = [
        i for i in left if table.filled(i) >= usual and not table.header[i].startswith("column ")
    ]
    if not mentions(table.header[panel[0]], "label"):  # then `v2_annotation` is headed like nobody
        left = [i for i in left if not mentions(table.header[i], "label")]
    more = [i for i in like_labels(table.sheet, roles, left) if _follows(table, i, panel)]
    if more:
        return f"{table.picker.titles(more)} may be the labels of more reviewers.", remedy
    return None


def _follows(table: Table, index: int, panel: list[int]) -> bool:
    """Say whether a column holds the labels' own words, or numbers that go with theirs."""
    if any(numeric_key(key) is None and key not in ("yes", "no") for key in table.labels(index)):
        return True
    columns = sampled([table.columns[i] for i in (*panel, index)])
    return len(table.labels(index)) > 1 and bool(likeness(columns)[-1] > _ALIKE)


def _in_id(
    table: Table, roles: Roles, left: list[int], key: list[int], people: list[int]
) -> Problem | None:
    """Find a column that tells apart rows which would be one, or that is the better id."""
    options = table.options
    remedy = "Name the id with --object-column; repeat it for an id in parts."
    several = bool(people) and len(table.columns[people[0]].values) > 1
    left = [i for i in left if table.header[i] and not is_side_column(table.header[i])]
    left = [i for i in left if not (several and len(table.columns[i].values) == table.size)]
    book = options.codebook.questions if options.codebook else ()
    joins = options.on_conflict or options.type or any(not kind_of(q.type).single for q in book)
    if not left:
        return None
    rows = [*key, *people, *table.parts]
    repeats = not (joins or roles["time"]) and table.count(rows) < table.size
    if repeats and (parts := [i for i in left if table.varies(i, rows)]):
        return f"Rows with the same id differ in {table.picker.titles(parts)}.", remedy
    for i in left if several and not options.ids_per_round else ():
        if is_few(table.columns[i]) or table.is_numeric(i) or not table.varies(i, key):
            continue
        if table.shared([i], people[0]) > 1 / 2 and table.count([i, *people]) >= table.count(rows):
            return f'The reviewers have the same "{table.header[i]}" under other ids.', remedy
    return None

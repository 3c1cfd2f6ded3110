"""Completing a layout from the headers, where they leave no other sensible reading."""

from annolab.core.options.reading import ReadOptions
from annolab.core.text import number
from annolab.ingest.cells import MOST_CATEGORIES
from annolab.ingest.files.sheet import Sheet, header_is_data
from annolab.ingest.grouping import depends_on
from annolab.ingest.headers import is_side_column, mentions, names_a_decision, role_of, words
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.roles import DECISIONS, Roles, named_roles
from annolab.ingest.layout.wide import LabelColumn
from annolab.ingest.patterns import OBJECT_SLOT, header_key
from annolab.ingest.proposals.codebook import codebook_columns, codebook_panel
from annolab.ingest.proposals.contents import is_prose
from annolab.ingest.proposals.ids import id_by_content, id_by_header
from annolab.ingest.proposals.panels import headed_panel, no_reviewers, plain_panel
from annolab.ingest.proposals.places import find_places
from annolab.ingest.times import is_time

_LABEL_WORDS = ("label", "labels", "code", "rating", "annotation")
_MOST_QUESTIONS = 25


def find_roles(sheet: Sheet, options: ReadOptions) -> Roles:
    """Assign the roles, or stop with an `UnclearLayout`."""
    picker = Picker(sheet)
    roles = named_roles(picker, options)
    _check_header(picker, roles, options)
    only_decisions = _holds_only_decisions(picker, roles, options)
    _find_reviewers(picker, roles, options)
    has_reviewers = bool(roles["reviewer"]) or options.names_reviewers
    if has_reviewers and not (roles.answer_columns() or roles["question"] or only_decisions):
        roles.labels = codebook_columns(picker, options)
    if not roles["round"] and "{round}" not in (options.name_pattern or ""):
        roles.offer("round", picker.first(picker.called("round")))
    if roles.by_object:
        if not (roles.wide or has_reviewers):
            raise no_reviewers(picker)
        return roles
    named_object = OBJECT_SLOT in (options.name_pattern or "")
    if not roles["object"]:
        roles.offer("object", id_by_header(picker, roles.one("reviewer")))
    if not roles.wide:
        find_places(picker, roles, options)
    _find_content(picker, roles)
    _find_extras(picker, roles, options)
    if not (roles["object"] or named_object):
        _find_unheaded_id(picker, roles)
    if not (roles.answer_columns() or only_decisions):
        if has_reviewers:
            roles.labels = [_lone_label(picker, roles)]
        else:
            roles.labels, roles.guessed = plain_panel(picker, options), True
    if not (roles.wide or has_reviewers or only_decisions):
        raise no_reviewers(picker)
    if not (roles["object"] or roles["text"] or named_object) and _needs_id(sheet, roles, options):
        cause = f"Nothing says which object each row is about. The columns are {picker.titles()}."
        raise picker.stop(cause, "Name the id with --object-column; repeat it for an id in parts.")
    if not roles["note"]:
        roles.columns["note"] = picker.take(_notes(picker, roles))
    return roles


def _check_header(picker: Picker, roles: Roles, options: ReadOptions) -> None:
    """Stop at a header that may be a row of labels, unless the options spell out its names."""
    given = ",".join((*options.wide, *options.label_column, *options.by_category))
    named = [picker.sheet.header[i] for i in roles.answer_columns()]
    spelt = named and all(name in given for name in (named[0], named[-1]))
    if not (options.header or spelt) and header_is_data(picker.sheet):
        cause = f"The first row, {picker.titles()}, looks like labels and not like a header."
        raise picker.stop(cause, "Give --header none or, if it is a header, --header 1.")


def _holds_only_decisions(picker: Picker, roles: Roles, options: ReadOptions) -> bool:
    """Say whether a sheet has rulings or gold answers, and nothing that could be a label."""
    if roles.answer_columns() or roles["reviewer"]:
        return False
    header = picker.sheet.header
    rest = [i for i in picker.free() if header[i] and not _is_about_objects(picker, i)]
    if any(roles[role] for role in DECISIONS):
        named = options.label_column or options.wide or options.one_hot or options.reviewer_column
        return not rest or bool(named)
    if rest and all(names_a_decision(header[i]) for i in rest) and not options.reviewer:
        cause = f"{picker.titles(rest)} holds decisions, and nothing here is a reviewer's label."
        raise picker.stop(cause, "Read it with --gold-column or --ruling-column.")
    return False


def _is_about_objects(picker: Picker, index: int) -> bool:
    name, column = picker.sheet.header[index], picker.sheet.columns[index]
    if role_of(name) not in (None, "label", "reviewer") or words(name)[-1:] == ["id"]:
        return True
    return is_prose(column) or (index == 0 and len(column.values) == len(column))


def _find_reviewers(picker: Picker, roles: Roles, options: ReadOptions) -> None:
    if roles.wide or roles["reviewer"] or options.unnamed_reviewers:
        return
    is_open = not roles.answer_columns()
    panel = (codebook_panel(picker, options) or headed_panel(picker)) if is_open else []
    column = picker.called("reviewer")
    if panel and not (column and picker.called("label")):
        picker.take(label.index for label in panel)
        roles.labels = panel
        return
    if not column and not options.names_reviewers:
        # A person labels several objects, and a long table has a column of labels.
        sheet = picker.sheet
        has_labels = roles.answer_columns() or picker.called("label")
        column = [
            i
            for i in picker.called("reviewer", "doubtful")
            if has_labels or header_key(sheet.header[i]).startswith("user")
            if roles.by_object or len(sheet.columns[i].values) < len(sheet)
        ]
    roles.offer("reviewer", picker.first(column))


def _find_content(picker: Picker, roles: Roles) -> None:
    """Find the text, and tell a column of questions asked from one of questions being rated."""
    sheet = picker.sheet
    if not roles["text"]:
        texts = [i for i in picker.called("text") if not _quotes_spans(sheet, roles, i)]
        as_id = [i for i in roles["object"] if role_of(sheet.header[i]) == "text"]
        roles.offer("text", picker.first([*texts, *as_id]))
    if roles["question"] or len({label.question for label in roles.labels}) > 1:
        return
    for i in picker.called("question"):
        column = sheet.columns[i]
        owners = [sheet.columns[j] for j in roles["object"] or roles["text"]]
        if not column.values or not owners:
            continue
        many = len(column.values) > min(_MOST_QUESTIONS, max(len(owners[0].values) / 2, 1))
        if not (many and depends_on(column, owners[0])):
            roles.offer("question", picker.first([i]))
            return
        if not roles["text"] and is_prose(column):
            roles.offer("text", picker.first([i]))


def _quotes_spans(sheet: Sheet, roles: Roles, index: int) -> bool:
    """Say whether a column holds the words that each span marks, and not the whole text."""
    if not roles["start"]:
        return False
    columns = [sheet.columns[i] for i in (index, *roles["start"], *roles["end"])]
    rows = zip(*(column.take(slice(100)).to_list() for column in columns), strict=True)
    marks = [(len(text), number(a), number(b)) for text, a, b in rows if text and a and b]
    # Too short for its span, and about as long as it: a whole text that is too short is an error.
    quoting = sum(
        start is not None
        and end is not None
        and size < end
        and abs(end - start - size) <= 2 + size // 4
        for size, start, end in marks
    )
    return 2 * quoting > len(marks)


def _find_extras(picker: Picker, roles: Roles, options: ReadOptions) -> None:
    sheet = picker.sheet
    owner = next((sheet.columns[i] for i in roles["object"] or roles["text"]), None)

    def of_the_object(i: int) -> bool:
        return owner is None or depends_on(sheet.columns[i], owner)

    if not roles["group"]:
        roles.offer("group", picker.first(filter(of_the_object, picker.called("group"))))
    if not roles["time"]:
        # A date that is the same for all of an object's labels is likely the object's own.
        doubtful = [
            i
            for i in picker.called("time", "doubtful")
            if options.time_format or not of_the_object(i)
        ]
        timed = (
            i
            for i in [*picker.called("time"), *doubtful]
            if options.time_format or any(map(is_time, sheet.columns[i].values[:20]))
        )
        roles.offer("time", picker.first(timed))
    if roles.wide:
        return
    roles.offer(
        "duration", picker.first(i for i in picker.called("duration") if not of_the_object(i))
    )


def _find_unheaded_id(picker: Picker, roles: Roles) -> None:
    within = [*roles["reviewer"], *roles["round"], *roles["question"], *roles["place"]]
    found = id_by_content(picker, within, has_text=bool(roles["text"]))
    if found is not None and is_prose(picker.sheet.columns[found]) and not roles["text"]:
        roles.offer("text", found)
    else:
        roles.offer("object", found)


def _needs_id(sheet: Sheet, roles: Roles, options: ReadOptions) -> bool:
    """Say whether one object may have several rows, so that the row cannot stand for it."""
    if any(role_of(name) in ("question", "object") for name in sheet.header):
        return True
    if options.unnamed_reviewers and not (roles.wide or options.by_category or options.explode):
        return True
    reviewers = [len(sheet.columns[i].values) for i in roles["reviewer"]]
    return bool(roles["place"]) or (max(reviewers, default=0) > 1 and not options.by_category)


def _lone_label(picker: Picker, roles: Roles) -> LabelColumn:
    sheet = picker.sheet
    found = picker.called("label")
    if found and header_key(sheet.header[found[0]]) == "label":
        found = found[:1]
    elif len(found) > 1 and roles["object"]:
        # An "answer" that all reviewers share is what they rated.
        owner = sheet.columns[roles["object"][0]]
        found = [i for i in found if not depends_on(sheet.columns[i], owner)] or found
    if not found:
        found = _unheaded_labels(picker)
    if not found and roles["place"]:  # marks with no category
        return LabelColumn(roles["place"][0])
    if len(found) != 1:
        among = f"Several columns could hold the labels: {picker.titles(found)}."
        cause = among if found else f"No column holds labels. The columns are {picker.titles()}."
        remedy = "Name it with --label-column (repeat it for several questions), or use --one-hot."
        raise picker.stop(cause, remedy)
    return LabelColumn(picker.take(picker.alone(found))[0], sheet.title(found[0]))


def _unheaded_labels(picker: Picker) -> list[int]:
    """List the columns left that could hold labels, the likeliest kind only."""
    header, columns = picker.sheet.header, picker.sheet.columns
    free = [i for i in picker.free() if header[i] and not is_side_column(header[i])]
    free = [i for i in free if words(header[i])[-1:] != ["id"] or mentions(header[i], "label")]
    if not free:  # a question may be called "correct"
        return [i for i in picker.free() if header[i] and not mentions(header[i], "note", "time")]
    headed = [i for i in free if set(words(header[i])[-1:]) & set(_LABEL_WORDS)]
    return headed or [i for i in free if 1 < len(columns[i].values) <= MOST_CATEGORIES] or free


def _notes(picker: Picker, roles: Roles) -> list[int]:
    """Find the reviewers' notes. A "comment" that every row has, alike for all, is content."""
    sheet, found = picker.sheet, []
    if roles.wide:
        noted = [i for i in picker.free() if mentions(sheet.header[i], "note")]
        return [i for i in noted if any(label.owns(sheet.header[i]) for label in roles.labels)]
    for i in picker.called("note"):
        column = sheet.columns[i]
        if not column.values:
            continue
        owner = sheet.columns[roles["object"][0]] if roles["object"] else None
        shared = owner is not None and len(owner.values) < len(sheet) and depends_on(column, owner)
        if header_key(sheet.header[i]) == "note" or not shared or (column.codes < 0).any():
            found.append(i)
    return found

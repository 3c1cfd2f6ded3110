"""Writing a layout as the options that would give it, for the receipt."""

from typing import Any

from annolab.core.options.reading import ReadOptions, as_words
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.reshape import COUNTED
from annolab.ingest.layout.roles import Roles

LAYOUT_OPTIONS = (
    *("sheet", "header", "skip_rows", "name_pattern", "split", "explode", "by_category"),
    *("count_column", "cross_table", "object_column", "reviewer_column", "question_column"),
    *("round_column", "label_column", "wide", "one_hot", "collect", "unnamed_reviewers"),
    *("option_column", "left_column", "right_column"),
)


def layout_words(sheet: Sheet, roles: Roles, options: ReadOptions) -> tuple[str, ...]:
    """Add the columns that their headers settled to the options that were given."""
    picker, given = Picker(sheet), options.to_dict()
    found: dict[str, Any] = {
        f"{role}_column": list(map(picker.title, roles[role]))
        for role in ("object", "reviewer", "question", "round")
    }
    if not (options.wide or options.label_column):
        questions: dict[str, list[str]] = {}
        for label in roles.labels:
            questions.setdefault(label.question, []).append(picker.title(label.index))
        named = roles.wide and len(questions) > 1
        found["wide" if roles.wide else "label_column"] = [
            (f"{question}=" if named else "") + ",".join(names)
            for question, names in questions.items()
        ]
    if sheet.place.stem == "frame":
        given.pop("header", None)
    if options.by_category or options.cross_table:
        del given["label_column" if options.by_category else "wide"]
    if given.get("object_column") == [COUNTED]:
        del given["object_column"], found["object_column"]
    return tuple(as_words({name: given.get(name, found.get(name)) for name in LAYOUT_OPTIONS}))

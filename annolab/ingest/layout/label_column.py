"""Noticing that the column which was taken for the labels describes the objects."""

from collections.abc import Sequence

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.columns import Column
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, quoted
from annolab.ingest.cells import MOST_CATEGORIES
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import depends_on
from annolab.ingest.headers import mentions
from annolab.ingest.layout.roles import Roles

_FEWEST_SHARED = 5  # objects, before total agreement on them means anything


def check_label_column(tables: Sequence[tuple[Sheet, Roles]], options: ReadOptions) -> None:
    """Stop if the labels, found by their header, are the same for everyone, unlike another column.

    A review's `rating` or a post's `category` would otherwise pass for perfect agreement.
    """
    if options.label_column or any(
        roles.wide or len(roles.labels) != 1 or not (roles["object"] or roles["text"])
        for _, roles in tables
    ):
        return
    first, first_roles = tables[0]
    name = first.title(first_roles.labels[0].index)
    rivals = _rivals(first, first_roles, name)
    if not rivals:
        return
    owners = Column.concat([s.columns[(r["object"] or r["text"])[0]] for s, r in tables])
    labels = Column.concat([s.columns[r.labels[0].index] for s, r in tables])
    if (owners.take(labels.codes >= 0).counts() > 1).sum() < _FEWEST_SHARED:
        return
    if not depends_on(labels, owners):
        return
    people = Column.concat(
        [
            s.columns[r["reviewer"][0]] if r["reviewer"] else Column.constant(s.place.name, len(s))
            for s, r in tables
        ]
    )
    whole = Sheet.concat([sheet for sheet, _ in tables], first.place)
    columns = {rival: whole.columns[whole.header.index(rival)] for rival in rivals}
    if found := [
        r for r, c in columns.items() if not (depends_on(c, owners) or depends_on(c, people))
    ]:
        cause = (
            f'"{name}" is the same for all the reviewers of every object, as if it described '
            f"the object, but they differ in {quoted(found, 12)}."
        )
        remedy = "Say where the labels are, with --label-column or --one-hot."
        raise first.place.error(cause, remedy)


def _rivals(sheet: Sheet, roles: Roles, name: str) -> list[str]:
    """List the unused columns that could hold labels. Only its like can rival `label` itself."""
    used = roles.used()
    return [
        header
        for i, (header, column) in enumerate(zip(sheet.header, sheet.columns, strict=True))
        if header and i not in used and 0 < len(column.values) <= MOST_CATEGORIES
        if not mentions(header, "derived", "note")
        if fold(name) != DEFAULT_QUESTION or mentions(header, "label")
    ]

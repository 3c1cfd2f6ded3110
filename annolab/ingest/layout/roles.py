"""What each column of a sheet is, as far as the options say."""

from dataclasses import dataclass, field, replace

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.options.reading import ReadOptions, flag
from annolab.ingest.layout.picker import Picker, no_such_column
from annolab.ingest.layout.wide import LabelColumn, panel_columns, question_columns, with_names
from annolab.ingest.patterns import has_slots

OPTIONS = ("option", "left", "right")  # what a ranking orders
_SINGLE = ("reviewer", "question", "round", "time", "group", "start", "end", *OPTIONS)
_REPEATED = ("object", "text", "note")
DECISIONS = ("ruling", "gold")


@dataclass(slots=True)
class Roles:
    """The columns of a sheet, by index, that play each part."""

    columns: dict[str, list[int]]  # by role
    labels: list[LabelColumn] = field(default_factory=list)
    one_hot: list[int] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)  # the columns of "place", by their part
    guessed: bool = False  # the reviewers' columns were told by their contents alone

    @property
    def wide(self) -> bool:
        """Whether each reviewer has a column."""
        return any(label.reviewer for label in self.labels)

    @property
    def by_object(self) -> bool:
        """Whether each object has a column."""
        return any(label.object_id for label in self.labels)

    def __getitem__(self, role: str) -> list[int]:
        return self.columns.get(role, [])

    def one(self, role: str) -> int | None:
        """Return a role's first column."""
        return next(iter(self[role]), None)

    def offer(self, role: str, column: int | None) -> None:
        """Give a role to a column, if one was found."""
        if column is not None:
            self.columns[role] = [column]

    def answer_columns(self) -> list[int]:
        """List the columns that hold answers."""
        return [label.index for label in self.labels] + self.one_hot

    def used(self) -> set[int]:
        """List every column that has a role."""
        names = {label.named_by for label in self.labels if label.named_by is not None}
        return names.union(self.answer_columns(), *self.columns.values())


def named_roles(picker: Picker, options: ReadOptions) -> Roles:
    """Take the columns that the options name."""
    roles = Roles({})
    beside = options.reviewer_column if has_slots(options.reviewer_column or "") else None
    for role in DECISIONS:
        option = f"{role}_column"
        roles.columns[role] = picker.named(getattr(options, option), flag(option), lenient=True)
    # A file of decisions alone has no column of reviewers or labels.
    decided = any(roles[role] for role in DECISIONS)
    for role in _SINGLE:
        pattern = getattr(options, f"{role}_column")
        if role == "reviewer" and (beside or (decided and pattern and not picker.find(pattern))):
            continue
        roles.offer(role, picker.one(pattern, flag(f"{role}_column")))
    for role in _REPEATED:
        option = f"{role}_column"
        roles.columns[role] = picker.named(getattr(options, option), flag(option))
    roles.one_hot = picker.named(options.one_hot, "--one-hot", lenient=decided)
    for option, find in (("label_column", question_columns), ("wide", panel_columns)):
        patterns = getattr(options, option)
        found = {label.index: label for pattern in patterns for label in find(picker, pattern)}
        if patterns and not found and not decided:
            raise no_such_column(picker.sheet, patterns[0], flag(option))
        roles.labels += [found[i] for i in picker.take(sorted(found) if options.wide else found)]
    if beside:
        roles.labels = with_names(picker, roles.labels, beside)
    names_questions = options.wide or any("=" in pattern for pattern in options.label_column)
    if options.collect and not names_questions:
        roles.labels = [replace(label, question=DEFAULT_QUESTION) for label in roles.labels]
    return roles

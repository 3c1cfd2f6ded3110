"""The cause and the remedy for input past each limit."""

from annolab.core.options.limits import Limits
from annolab.core.text import quoted

Refusal = tuple[str, str]


def _raise(setting: str) -> str:
    return f"raise {setting} under [limits] in annolab.toml."


def too_many_labels(what: str, limits: Limits) -> Refusal:
    cause = f"{what} has more than the limit of {limits.labels:,} labels."
    return cause, f"Split it, or {_raise('labels')}"


def too_many_categories(limits: Limits) -> Refusal:
    cause = (
        f"There are more different labels than the limit of {limits.categories:,} categories: "
        "this looks like free text or an id."
    )
    return cause, f"Check --label-column, or {_raise('categories')}"


def too_many_reviewers(limits: Limits) -> Refusal:
    cause = f"There are more than the limit of {limits.reviewers:,} reviewers."
    return cause, f"Check --reviewer-column, or {_raise('reviewers')}"


def too_large(limits: Limits) -> Refusal:
    cause = f"A cell is larger than the limit of {limits.cell_bytes:,} bytes."
    return cause, f"Shorten it, or {_raise('cell_bytes')}"


def too_long(what: str, name: str, limits: Limits) -> Refusal:
    cause = f"This {what} is over the limit of {limits.id_bytes:,} bytes: {quoted([name])}."
    check = "Check that the right column is read (a column of text is --text-column)"
    return cause, f"{check}, or {_raise('id_bytes')}"


def too_packed(size: int, limits: Limits) -> Refusal:
    cause = f"It would unpack to {size:,} bytes, over {limits.archive_ratio} times its size."
    return cause, f"If you trust it, {_raise('archive_bytes')}"


def too_deep(limits: Limits) -> Refusal:
    cause = f"Its JSON is nested more than {limits.json_depth} deep."
    return cause, f"If that is right, {_raise('json_depth')}"

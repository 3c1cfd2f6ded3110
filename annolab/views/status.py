"""Who still owes labels."""

from itertools import compress

from annolab.analysis.status import Progress, RoundStatus
from annolab.options.analysis import ON_SCREEN
from annolab.views import words
from annolab.views.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.views.causes import tally_blocks
from annolab.views.layout import dotted


@view.register
def _(status: RoundStatus) -> list[Block]:
    shown = status.reviewers[:ON_SCREEN]
    rest = len(status.reviewers) - len(shown)
    caption = f"{words.count(rest, 'more reviewer')}; --csv lists all." if rest else ""
    if len(shown) > 1 and any(one.owed and one.missing > len(one.owed) for one in shown):
        caption = f"--reviewer NAME lists all that one person lacks. {caption}".strip()
    rows = [
        [x.reviewer, *(f"{n:,}" for n in (x.labelled, x.missing, x.late, x.changed)), _owed(x)]
        for x in shown
    ]
    headers = ["reviewer", "labelled", "missing", "late", "changed", "missing on"]
    hidden = {"missing"} if status.shared_out else set()
    if not any(one.owed for one in shown):
        hidden.add("missing on")
    kept = [header not in hidden for header in headers]
    table = Table(
        list(compress(headers, kept)),
        [list(compress(row, kept)) for row in rows],
        "".join(compress("lrrrrw", kept)),
        caption=caption,
    )
    waiting = not status.closed_at and any(x.missing for x in shown)
    then = ("ingest", "FILE", "--round") if waiting else ("queue",)
    return [
        Heading(status_title(status)),
        Paragraph(owing(status), "answer"),
        table,
        *tally_blocks(status.causes),
        Next(*then, status.round_name),
    ]


def status_title(status: RoundStatus) -> str:
    """Name a round, its size and its state."""
    return dotted(
        words.round_name(status.round_name),
        words.count(status.objects, "object"),
        words.count(status.labels, "label"),
        status.codebook and f"codebook {status.codebook}",
        f"closed {status.closed_at:%Y-%m-%d}" if status.closed_at else "open",
    )


def owing(status: RoundStatus) -> str:
    """Say who has not finished."""
    behind = [one for one in status.reviewers if one.missing]
    names = words.reviewers([one.reviewer for one in behind or status.reviewers], opening=True)
    if status.shared_out:
        said = ["The objects are shared out, so nobody is expected to label them all."]
    elif behind:
        labels = words.count(sum(one.missing for one in behind), "label")
        verb = "left out" if status.closed_at else f"still {'owe' if behind[1:] else 'owes'}"
        said = [f"{names} {verb} {labels}."]
        if status.one_leads:
            names = words.reviewers([one.reviewer for one in behind])
            said = [f"If everyone is to label every object, {names} {verb} {labels}."]
    else:
        said = [f"{'Everyone' if status.reviewers[1:] else names} has labelled every object."]
    if status.single:
        have = "has" if status.single == 1 else "have"
        said.append(f"{words.count(status.single, 'object')} {have} only one label.")
    if status.absent and not status.shared_out:
        said.append(
            f"Nothing from {words.reviewers(status.absent)}, who labelled the round before."
        )
    return " ".join(said)


def _owed(one: Progress) -> str:
    more = ["…"] * (bool(one.owed) and one.missing > len(one.owed))
    return ", ".join([*(words.cut(name, 30) for name in one.owed), *more])

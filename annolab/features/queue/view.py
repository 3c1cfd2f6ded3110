"""The screen of objects to discuss."""

from collections.abc import Sequence

from annolab.core.answers import in_words
from annolab.features.queue.compute import QuestionQueue, QueueEntry, QueueFilter, QueueReport
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Next, Paragraph, Table, view
from annolab.study import layout
from annolab.study.rulings import Decision
from annolab.study.view import tally_blocks

_TEXT_WIDTH = 110


@view.register
def _(report: QueueReport) -> list[Block]:
    def body(one: QuestionQueue) -> list[Block]:
        shown = layout.first_rows(one.queue, report.top)
        return [*queue_blocks(one, shown, report.only), *tally_blocks(one.causes)]

    waiting = any(question.queued for question in report.answered())
    then = layout.next_command(report, "review", *_filter_words(report.only)) if waiting else []
    settled = [question.ruled == question.split for question in report.answered() if question.split]
    if report.stored and settled and all(settled) and not waiting:
        then = [Next("codebook", "draft", report.round_names[-1])]
    return layout.screen(report, body, then, intervals=False)


def queue_blocks(one: QuestionQueue, shown: Sequence[QueueEntry], only: QueueFilter) -> list[Block]:
    """Say how much there is to discuss, then list the objects `shown`."""
    hint = "--ruled lists those with a ruling too." if one.ruled and not only.ruled else ""
    lead = Paragraph(_answer(one, only), "answer", hint)
    if not shown:
        return [lead]
    if one.kind.view.marks_text:
        # Marked text needs the whole width, so each object has a table of its own.
        rest = layout.rest_caption(len(shown), one.queued, "object")
        marks = (block for entry in shown for block in _marks(entry))
        return [lead, *marks, *layout.paragraph([rest], "note", layout.MORE_HINT)]
    rows = [[words.cut(e.name, _TEXT_WIDTH), words.figure(e.score), _details(e)] for e in shown]
    table = Table(["object", "split", "labels"], rows, "lrw")
    caveat = Caveat("A split of 0 is unanimous, and near 1 everyone differs.")
    return [lead, layout.part_of(table, one.queued, "object"), caveat]


def _filter_words(only: QueueFilter) -> list[str]:
    lists = {"--pair": only.pair, "--between": only.between}
    found = [w for flag, names in lists.items() if names for w in (flag, layout.comma_list(names))]
    if only.reviewer:
        found += ["--reviewer", only.reviewer]
    return [*found, "--ruled"] if only.ruled else found


def _marks(entry: QueueEntry) -> list[Block]:
    title = f"{words.cut(entry.name, 60)} · split {words.figure(entry.score)}"
    rows = entry.kind.view.marked_sides(entry.labels, entry.text) + [
        ["", line] for line in _ruling(entry.ruling)
    ]
    return [Paragraph(title), Table(["", ""], rows, "lw")]


def _details(entry: QueueEntry) -> str:
    lines = [*entry.kind.view.sides(entry.labels), *_ruling(entry.ruling)]
    if text := words.own_text(entry.text, entry.name):
        lines.append(f"“{words.cut(text, _TEXT_WIDTH)}”")
    return "\n".join(lines)


def _answer(one: QuestionQueue, only: QueueFilter) -> str:
    if not one.pairable:
        return "Nothing to discuss: no object was labelled by two reviewers."
    objects = words.count(one.pairable, "object")
    if not one.split:
        return f"Nothing to discuss: the reviewers are split on none of {objects}."
    sentences = [f"The reviewers are split on {one.split:,} of {objects}."]
    if one.ruled == one.split:
        sentences.append("Every split has a ruling.")
    elif one.ruled:
        have = f"{one.ruled:,} {'has' if one.ruled == 1 else 'have'} a ruling"
        sentences.append(f"Of those, {have}.")
    conditions = [
        only.pair and f"{words.reviewers(only.pair)} disagree",
        only.reviewer and f"{words.reviewers([only.reviewer])} is not with a majority",
        only.between and f"both {words.listed(only.between)} were given",
    ]
    if where := " and ".join(str(condition) for condition in conditions if condition):
        unruled = " without one" if one.ruled and not only.ruled else ""
        sentences.append(f"On {one.queued:,}{unruled}, {where}.")
    if one.queued > 1:
        sentences.append("The most split come first.")
    return " ".join(sentences)


def _ruling(ruling: Decision | None) -> list[str]:
    if ruling is None:
        return []
    answer = "" if ruling.category is None else words.cut(in_words(ruling.category), 40)
    if ruling.cause == "gold":
        return [f"→ gold: {answer}"]
    return [" ".join(filter(None, ["→ ruled:", answer, ruling.cause and f"({ruling.cause})"]))]

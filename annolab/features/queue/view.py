"""The screen of objects to discuss."""

import re
from collections.abc import Sequence
from itertools import accumulate

from annolab.core.answers import in_words
from annolab.features.queue.compute import (
    Agenda,
    QuestionQueue,
    QueueEntry,
    QueueFilter,
    QueueReport,
    SplitObject,
)
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Next, Paragraph, Table, view
from annolab.study import layout, summary_view
from annolab.study.results import Skipped
from annolab.study.rulings import Causes, Decision
from annolab.study.view import tally_blocks

_TEXT_WIDTH = 110
_OTHER_TEXTS = 2
_SENTENCE = re.compile(r"([^\W\d]\S*\s+){3}\S|[^\W\d\x00-\u0dff]{8}")  # or a script with no spaces
_MOST_SPLITS = 240
_RULED = "--ruled lists those with a ruling too."


@view.register
def _(report: QueueReport) -> list[Block]:
    if report.file:
        rows, objects = words.count(sum(report.sizes()), "split"), len(report.objects)
        wrote = f"Wrote {rows} on {words.count(objects, 'object')} to {report.file}."
        how = "Fill in a decision, a cause or both. Rows may be sorted, and blank ones stay open."
        return [Paragraph(wrote, "answer"), Paragraph(how), Next("ingest", report.file)]

    if report.against:
        return _disputed(report, report.against)

    def body(one: QuestionQueue) -> list[Block]:
        shown = layout.first_rows(one.queue, report.top)
        return [*queue_blocks(one, shown, report.only), *tally_blocks(one.causes)]

    waiting = any(question.queued for question in report.answered())
    then = layout.next_command(report, "review", *_filter_words(report.only)) if waiting else []
    settled = [question.ruled == question.split for question in report.answered() if question.split]
    if report.stored and settled and all(settled) and not waiting:
        then = [Next("codebook", "draft", report.round_names[-1])]
    if report.agenda:
        return [*_agenda_blocks(report, report.agenda), *then]
    return layout.screen(report, body, then, intervals=False)


def _disputed(report: QueueReport, model: str) -> list[Block]:
    """List the lone labels that a model disputes."""

    def body(one: QuestionQueue) -> list[Block]:
        labels = words.count(one.pairable, "lone label")
        lead = words.spaced(
            f"{model} disputes {one.split:,} of the {labels} on objects that it answered.",
            *(_still_open(one.split, one.ruled, one.queued, report.only) if one.split else ()),
        )
        listed = queue_blocks(one, layout.first_rows(one.queue, report.top), report.only)[1:]
        return [
            Paragraph(lead, "answer"),
            *listed,
            Caveat("The model may be the one that is wrong."),
        ]

    def title(one: QuestionQueue) -> str:
        asked = layout.question_title(report, one)
        return layout.dotted(layout.round_title(report), asked, f"lone labels against {model}")

    sheet = ["--against", model, *_filter_words(report.only), "-o", "disputed.xlsx"]
    waiting = any(question.queued for question in report.answered())
    then = layout.next_command(report, "queue", *sheet) if waiting else []
    return layout.screen(report, body, then, title=title, intervals=False)


def _agenda_blocks(report: QueueReport, agenda: Agenda) -> list[Block]:
    """List the objects, each with all its split questions."""
    questions, shown = report.answered(), layout.first_rows(agenda.objects, report.top)
    if report.top is None:  # each object comes whole, so with many questions they are fewer
        shown = shown[: 1 + sum(size < _MOST_SPLITS for size in accumulate(agenda.sizes))]
    ruled = any(one.ruled for one in questions) and not report.only.ruled
    rest = layout.rest_caption(len(shown), agenda.queued, "object")
    skipped = [one.question for one in report.questions if isinstance(one, Skipped)]
    left_out = f"Left out: {summary_view.named(skipped)}." if skipped else ""
    return [
        Heading(summary_view.heading(report)),
        Paragraph(agenda_answer(questions, agenda, report.only), "answer", _RULED if ruled else ""),
        *(block for one in shown for block in _object_blocks(one)),
        *layout.paragraph([rest if shown else ""], "note", layout.MORE_HINT),
        *tally_blocks(sum((one.causes for one in questions), Causes())),
        *layout.paragraph([left_out], "warning", "--question NAME says why."),
        *layout.paragraph(["\n".join(summary_view.notes(report))], "note"),
    ]


def agenda_answer(questions: Sequence[QuestionQueue], agenda: Agenda, only: QueueFilter) -> str:
    """Say how much there is to discuss over several questions."""
    counts = (sum(getattr(one, name) for one in questions) for name in ("split", "ruled", "queued"))
    split, ruled, queued = counts
    if not split:
        return _no_splits(agenda.pairable)
    lead = (
        f"The reviewers are split on {agenda.split:,} of {words.count(agenda.pairable, 'object')}, "
        f"in {words.count(split, 'answer')}."
    )
    return words.spaced(lead, *_still_open(split, ruled, queued, only))


def _object_blocks(one: SplitObject) -> list[Block]:
    text = words.own_text(one.text, one.name)
    title = layout.dotted(words.cut(one.name, 60), text and f"“{words.cut(text, _TEXT_WIDTH)}”")
    title = "\n".join([title, *_other_texts(next(iter(one.questions.values())), one.text)])
    rows = []
    for question, entry in one.questions.items():
        view = entry.kind.view
        if view.marks_text:
            sides = view.marked_sides(entry.labels, entry.text)
            lines = [f"{' '.join(who.split())}: {marks}" for who, marks in sides]
        else:
            lines = view.sides(entry.labels)
        rows.append([words.cut(question, 60), "\n".join([*lines, *_ruling(entry.ruling)])])
    return [Paragraph(title), Table(["", ""], rows, "lw")]


def queue_blocks(one: QuestionQueue, shown: Sequence[QueueEntry], only: QueueFilter) -> list[Block]:
    """Say how much there is to discuss, then list the objects `shown`."""
    hint = _RULED if one.ruled and not only.ruled else ""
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
    caveat = Caveat(one.kind.view.split_meaning)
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
    return "\n".join([*lines, *_other_texts(entry, entry.text)])


def _other_texts(entry: QueueEntry, shown: str | None) -> list[str]:
    """Quote the first fields that hold sentences, as a response beside its prompt does."""
    lines = [
        f"{words.cut(name, 30)}: “{words.cut(cell, _TEXT_WIDTH)}”"
        for name, cell in entry.fields.items()
        if cell not in (shown, entry.name) and _SENTENCE.search(cell[:_TEXT_WIDTH])
    ]
    return lines[:_OTHER_TEXTS]


def _answer(one: QuestionQueue, only: QueueFilter) -> str:
    if not one.split:
        return _no_splits(one.pairable)
    return words.spaced(
        f"The reviewers are split on {one.split:,} of {words.count(one.pairable, 'object')}.",
        *_still_open(one.split, one.ruled, one.queued, only),
        "The most split come first." if one.queued > 1 else "",
    )


def _no_splits(pairable: int) -> str:
    if not pairable:
        return "Nothing to discuss: no object was labelled by two reviewers."
    objects = words.count(pairable, "object")
    return f"Nothing to discuss: the reviewers are split on none of {objects}."


def _still_open(split: int, ruled: int, queued: int, only: QueueFilter) -> list[str]:
    sentences = []
    if ruled == split:
        sentences.append("Every split has a ruling.")
    elif ruled:
        sentences.append(f"Of those, {ruled:,} {'has' if ruled == 1 else 'have'} a ruling.")
    conditions = [
        only.pair and f"{words.reviewers(only.pair)} disagree",
        only.reviewer and f"{words.reviewers([only.reviewer])} is not with a majority",
        only.between and f"both {words.listed(only.between)} were given",
    ]
    if where := " and ".join(str(condition) for condition in conditions if condition):
        unruled = " without one" if ruled and not only.ruled else ""
        sentences.append(f"On {queued:,}{unruled}, {where}.")
    return sentences


def _ruling(ruling: Decision | None) -> list[str]:
    if ruling is None:
        return []
    answer = "" if ruling.category is None else words.cut(in_words(ruling.category), 40)
    if ruling.cause == "gold":
        return [f"→ gold: {answer}"]
    return [" ".join(filter(None, ["→ ruled:", answer, ruling.cause and f"({ruling.cause})"]))]

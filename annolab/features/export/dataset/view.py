"""The account of a data set that was written."""

from dataclasses import dataclass

from annolab.core.text import natural_key
from annolab.render.blocks import Block, Paragraph, Table, view
from annolab.render.result import Result
from annolab.render.words import count, cut, listed, spaced
from annolab.study import layout


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionAnswers:
    """Where one question's answers came from, and the objects that have none."""

    question: str
    type: str
    ruled: int
    gold: int
    consensus: int
    single: int  # they rest on one label
    unresolved: tuple[str, ...]
    not_labelled: tuple[str, ...]
    does_not_apply: tuple[str, ...]
    stale: int  # of all the above, those that a later codebook may have overtaken
    inferred: str | None  # its condition, if the labels show one and no codebook states it


@dataclass(frozen=True, kw_only=True)
class Dataset(Result):
    """A data set that was written."""

    file: str
    exported: int  # rows
    codebook: str | None  # whose categories it uses
    rounds: tuple[str, ...]
    onboarding: tuple[str, ...]  # rounds whose labels were not counted
    questions: tuple[QuestionAnswers, ...]


@view.register
def _(result: Dataset) -> list[Block]:
    questions = result.questions
    size = f"{count(result.exported, 'object')} and {count(len(questions), 'question')}"
    lead = f"Wrote {size} to {result.file}, from {count(len(result.rounds), 'round')}."
    lacking = {
        "unresolved": [q.unresolved for q in questions],
        "not labelled": [q.not_labelled for q in questions],
    }
    gaps = [f"{n:,} {kind}" for kind, own in lacking.items() if (n := sum(map(len, own)))]
    if gaps:
        blank = "Some images are left out" if _is_coco(result) else "Some answers are blank"
        lead = spaced(lead, f"{blank}: {listed(gaps)}.")
    counts = {
        "ruling": [q.ruled for q in questions],
        "gold": [q.gold for q in questions],
        "consensus": [q.consensus for q in questions],
        "single label": [q.single for q in questions],
        "does not apply": [len(q.does_not_apply) for q in questions],
        **{kind: list(map(len, own)) for kind, own in lacking.items()},
    }
    counts = {title: own for title, own in counts.items() if any(own)}
    rows = [
        [cut(q.question, 30), *(f"{n:,}" for n in own)]
        for q, *own in zip(questions, *counts.values(), strict=True)
    ]
    blocks: list[Block] = [
        Paragraph(lead, "answer"),
        Table(["question", *counts], rows, "w" + "r" * len(counts)),
    ]
    remedies = {"unresolved": "A ruling settles each.", "not labelled": ""}
    for kind, own in lacking.items():
        if names := sorted({name for some in own for name in some}, key=natural_key):
            shown = listed([cut(name, 80) for name in names[:8]] + names[8:], 8)
            text = f"{kind.capitalize()} on {count(len(names), 'object')}: {shown}."
            blocks.append(Paragraph(spaced(text, remedies[kind])))
    return [*blocks, *layout.paragraph(_warnings(result), "warning"), *_notes(result)]


def _is_coco(result: Dataset) -> bool:
    return result.file.lower().endswith(".json")


def _warnings(result: Dataset) -> list[str]:
    warnings = [
        f'Nobody answered "{cut(q.question, 40)}" unless {q.inferred}, so it applies only there. '
        'A codebook\'s "only if" states such a rule.'
        for q in result.questions
        if q.inferred
    ]
    if stale := sum(question.stale for question in result.questions):
        warnings.append(
            f"{count(stale, 'answer is', 'answers are')} marked stale: the codebook has changed in "
            "a way that may affect them. To see why: annolab next --stale"
        )
    return warnings


def _notes(result: Dataset) -> list[Block]:
    notes = ["Each question's _source column says where an answer comes from, or why it is blank."]
    if _is_coco(result):
        notes = ['The file is COCO. Each image\'s "source" says where its regions come from.']
    if result.codebook:
        notes.append(f"The categories are those of codebook {result.codebook}.")
    if result.onboarding:
        notes.append(f"Labels from onboarding were not counted: {listed(result.onboarding)}.")
    return [Paragraph(" ".join(notes), "note")]

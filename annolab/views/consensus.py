"""A consensus that was written."""

from annolab.analysis.report import Skipped
from annolab.api.consensus import ConsensusFile, QuestionConsensus
from annolab.views import layout, words
from annolab.views.blocks import Block, Next, Paragraph, Table, view

_TITLES = {"majority": "majority", "dawid-skene": "Dawid–Skene"}
_FULL_PANEL = 3


@view.register
def _(result: ConsensusFile) -> list[Block]:
    answered = [one for one in result.questions if isinstance(one, QuestionConsensus)]
    ties = sum(one.unresolved for one in answered)
    lead = (
        f"Wrote the consensus of {words.round_name(result.round_name)} to {result.file}: "
        f"{words.count(result.exported, 'row')}."
    )
    if ties:
        lead += f" {words.count(ties, 'tie has', 'ties have')} no label; a ruling settles a tie."
    rows = [
        [
            words.cut(q.question, 40),
            *(f"{n:,}" for n in (q.objects, q.ruled, q.voted, q.unresolved)),
        ]
        for q in answered
    ]
    headers = ["question", "objects", "ruling", _TITLES[result.method], "unresolved"]
    skipped = [
        f"No consensus for {words.cut(one.question, 40)}: {one.skipped}."
        for one in result.questions
        if isinstance(one, Skipped)
    ]
    return [
        Paragraph(lead, "answer"),
        Table(headers, rows, "wrrrr"),
        *layout.paragraph([*skipped, *_warnings(answered, result.method)], "warning"),
        *layout.paragraph(_notes(answered), "note"),
        *([Next("review", result.round_name)] if ties else []),
    ]


def _warnings(answered: list[QuestionConsensus], method: str) -> list[str]:
    warnings = []
    if unsettled := [one.iterations for one in answered if not one.converged]:
        warnings.append(
            f"The estimates were still moving after {words.count(max(unsettled), 'iteration')}; "
            "--iterations allows more."
        )
    if method == "dawid-skene" and any(one.reviewers < _FULL_PANEL for one in answered):
        warnings.append("Dawid–Skene needs three reviewers to tell who errs; use the majority.")
    return warnings


def _notes(answered: list[QuestionConsensus]) -> list[str]:
    notes = []
    if carried := sum(one.carried for one in answered):
        notes.append(f"{words.count(carried, 'ruling is', 'rulings are')} from an earlier round.")
    if median := sum(one.median for one in answered):
        notes.append(f"{words.count(median, 'tie')} on a scale took the median label.")
    if single := sum(one.single for one in answered):
        notes.append(f"{words.count(single, 'row rests', 'rows rest')} on a single label.")
    if any(one.edited for one in answered):
        notes.append("Blind labels were counted; --revised counts the changed and late ones.")
    return notes

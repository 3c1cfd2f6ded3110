"""A codebook's versions, and a draft of the next."""

from annolab.api.revisions import CodebookDraft, CodebookLog
from annolab.views.blocks import Block, Next, Paragraph, Table, view
from annolab.views.changes import summary
from annolab.views.words import count, listed, round_name


@view.register
def _(log: CodebookLog) -> list[Block]:
    if not log.versions:
        return [Paragraph("There is no codebook yet.", "answer"), Next("codebook", "add", "FILE")]
    rows = [
        [
            one.version,
            f"{one.at:%Y-%m-%d}",
            listed(one.rounds) or "none yet",
            summary(one.changes) if at else "first version",
        ]
        for at, one in enumerate(log.versions)
    ]
    names = [one.version for one in log.versions]
    return [
        Paragraph(f"{count(len(names), 'version')}; new rounds take {names[-1]}.", "answer"),
        Table(["version", "added", "rounds", "changes"], rows, "llww"),
        Next("codebook", *(["diff", *names[-2:]] if names[1:] else ["show"])),
    ]


@view.register
def _(draft: CodebookDraft) -> list[Block]:
    start = f"codebook {draft.based_on}" if draft.based_on else "the categories in use"
    proposed = f"{count(draft.clauses, 'clause')} and {count(draft.examples, 'example')}"
    name = round_name(draft.round_name)
    lead = (
        f"Wrote {draft.file}: {start}, with {proposed} proposed from "
        f"{count(draft.rulings, 'ruling')} in {name}."
        if draft.rulings
        else f"Wrote {draft.file} from {start}. There are no rulings in {name} to propose."
    )
    said = ['Edit what is marked "proposed" before you add it.'] * bool(draft.rulings)
    if draft.unwritten:
        said.append(f'See "to write" for {count(draft.unwritten, "ruling")} with no reason.')
    advice = [Paragraph(" ".join(said))] if said else []
    return [Paragraph(lead, "answer"), *advice, Next("codebook", "add", draft.file)]

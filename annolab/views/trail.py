"""An object's history."""

from annolab.loop.trail import ObjectHistory, PastLabel, Stop
from annolab.model.answers import in_words
from annolab.views import words
from annolab.views.blocks import Block, Heading, Paragraph, Table, view
from annolab.views.layout import dotted
from annolab.views.rulings import ruling_in_words

_MOST_LABELS = 40


@view.register
def _(history: ObjectHistory) -> list[Block]:
    stops = history.rounds
    labels, rulings = (sum(len(getattr(s, part)) for s in stops) for part in ("labels", "rulings"))
    lead = (
        f"{words.cut(history.name, 60)} has {words.count(labels, 'label')} and "
        f"{words.count(rulings, 'ruling')} in "
        f"{words.count(len({stop.round_name for stop in stops}), 'round')}."
    )
    blocks: list[Block] = [Paragraph(lead, "answer")]
    if history.text and not any(stop.text for stop in stops):
        blocks.append(Paragraph(f"“{history.text.strip()}”"))
    facts = {"group": history.group, **history.fields}
    if rows := [[name, text] for name, text in facts.items() if text]:
        blocks.append(Table(["", ""], rows, "lw"))
    blocks += [block for stop in stops for block in _stop(stop, history.name)]
    traces = [
        [
            one.version,
            f"clause {one.clause}: {one.text}"
            if one.clause
            else f"quotes it as an example of {one.category}",
        ]
        for one in history.codebooks
    ]
    return blocks + ([Heading("In the codebook"), Table(["", ""], traces, "lw")] if traces else [])


def _stop(stop: Stop, name: str) -> list[Block]:
    title = dotted(words.round_name(stop.round_name), words.question_name(stop.question))
    book = stop.codebook and f"codebook {stop.codebook}"
    renamed = f"as {words.cut(stop.name, 40)}, by its text" * (stop.name != name)
    blocks: list[Block] = [Heading(dotted(title, book, renamed))]
    blocks += [Paragraph(f"“{stop.text.strip()}”")] if stop.text else []
    if stop.labels:
        rows = list(map(_row, stop.labels[:_MOST_LABELS]))
        headers = ["reviewer", "label", "status", "batch", "made", "note"]
        used = [at for at in range(len(headers)) if any(row[at] for row in rows)]
        rest = len(stop.labels) - len(rows)
        blocks.append(
            Table(
                [headers[at] for at in used],
                [[row[at] for at in used] for row in rows],
                "".join("lllrlw"[at] for at in used),
                caption=f"{words.count(rest, 'more label')}; --csv lists all." if rest else "",
            )
        )
    said = [f"Ruled {one.at:%Y-%m-%d}: {ruling_in_words(one)}" for one in stop.rulings]
    return blocks + ([Paragraph("\n".join(said))] if said else [])


def _row(label: PastLabel) -> list[str]:
    return [
        label.reviewer + " (model)" * label.model,
        in_words(label.label),
        label.status,
        str(label.batch),
        f"{label.time:%Y-%m-%d}" if label.time else "",
        label.note or "",
    ]

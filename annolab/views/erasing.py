"""What was erased, and what was left alone."""

from annolab.api.erasing import Erased
from annolab.model.text import quoted
from annolab.views.blocks import Block, Paragraph, Table, view
from annolab.views.words import count

_LEFT = {
    "texts": "The content of these objects",
    "categories": "These categories",
    "questions": "These questions' names",
    "reviewers": "Other people's names",
    "fields": "Fields whose values other objects have too",
}
_MOST_SPELLINGS = 40


@view.register
def _(result: Erased) -> list[Block]:
    blocks: list[Block] = [Paragraph(_lead(result), "answer")]
    if result.replaced:
        rows = [(spelt, f"{times:,}") for spelt, times in result.replaced.items()]
        caption = "In notes, reasons, codebooks, ids, fields and files' names."
        if len(rows) > _MOST_SPELLINGS:
            caption += f" --json has all {len(rows):,}."
        if result.pseudonym and not result.done:
            caption += " If one of these is an ordinary word, spare it with --keep WORD."
        headers = ("Replaced" if result.done else "To replace", "Times")
        blocks.append(Table(headers, rows[:_MOST_SPELLINGS], "wr", caption=caption))
    left = [(_LEFT[kind], quoted(names, 12)) for kind, names in result.left_alone.items()]
    if result.backups:
        left.append(("These backups", ", ".join(result.backups)))
    left.append(("Files", "Earlier backups, copies, exports and reports, and the files ingested"))
    blocks.append(Table(("Left alone", "Which"), left, "ww"))
    if result.done:
        said = "The store keeps salted digests, so that later files do not bring the words back."
        return [*blocks, Paragraph(said, "note")]
    return [*blocks, Paragraph("Nothing has changed. To erase for good, give --yes.", "warning")]


def _lead(result: Erased) -> str:
    if not result.names:
        known = f"This person is {result.pseudonym} already."
        return known if result.pseudonym else "This object has no content of its own to erase."
    if result.pseudonym:
        verb = "is now" if result.done else "would become"
        return f"{quoted(result.names)} {verb} {result.pseudonym}. No figure changes."
    verb = "Erased" if result.done else "This would erase"
    holders = f"{count(len(result.names), 'object')}: {quoted(result.names)}"
    return f"{verb} the content, which is in {holders}. No figure changes."

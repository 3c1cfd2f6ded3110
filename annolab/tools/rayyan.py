"""Rayyan's articles: a row for each, with everyone's decisions inside its notes."""

import re
from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.detection import RAYYAN_LOG, RAYYAN_MARK
from annolab.tools.fields import named_columns
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tables import load_sheet

RAYYAN = Format(
    name="rayyan",
    title="Rayyan",
    export="Turn blind mode off, and export the articles as CSV with their decisions.",
)
_USED = ("key", "title", "abstract", "notes", "doi")
_DECISION = re.compile(r'"((?:[^"\\]|\\.)+)"\s*=>\s*"(\w+)"')
_DECISIONS = re.compile(rf"\s*\{{(?:\s*{_DECISION.pattern}\s*,?)*\}}")
_EARLIER = (
    "Articles that also hold the decisions of a review that they were imported from: {count}. "
    "The last set of decisions is read."
)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read decisions. Rayyan pools labels and reasons for exclusion, so they are nobody's."""
    work = Submissions(RAYYAN, options)
    for source in [s for s in sources if s.parts[-1] != RAYYAN_LOG] or sources:
        sheet = load_sheet(source, options, RAYYAN, ["title", "notes"], _USED)
        named = named_columns(sheet.header, options)
        work.columns |= {name: name in _USED or name in named for name in sheet.header}
        with work.file(sheet.place):
            for row in work.each(sheet.records()):
                text = "\n\n".join(filter(None, [row["title"], row.get("abstract")]))
                fields = {"text": text, "doi": row.get("doi")} | {name: row[name] for name in named}
                work.item(row.get("key"), fields)
                for reviewer, decision in _decisions(row["notes"], work):
                    work.submit(reviewer, {"decision": decision})
    return work.table()


def _decisions(notes: str, work: Submissions) -> list[tuple[str, str]]:
    earlier, found, last = notes.rpartition(RAYYAN_MARK)
    if not found:
        work.skipped["article without a decision"] += 1
        return []
    if not (listed := _DECISIONS.match(last)):
        cause = 'Its decisions are not as Rayyan writes them: {"NAME"=>"Included"}.'
        raise work.error(cause, RAYYAN.export)
    work.remarks[_EARLIER] += RAYYAN_MARK in earlier
    return _DECISION.findall(listed[0])

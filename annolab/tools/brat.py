"""brat's standoff files, with a folder for each annotator."""

import re
from collections.abc import Sequence

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.spans import OFFSETS, Span
from annolab.tools.files import beside, folders
from annolab.tools.offsets import fragments_by_quotation
from annolab.tools.submissions import Answers, Format, Submissions

BRAT = Format(
    name="brat",
    title="brat",
    export="Give a folder that holds one folder of .ann and .txt files for each annotator.",
)
_SPAN = re.compile(r"T\S*\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)\t(.*)")
_OTHER_LINES = {
    "A": ("answer about a region", "attributes"),
    "M": ("answer about a region", "attributes"),
    "N": ("answer about a region", "normalisations"),
    "R": ("relation", "relations"),
    "*": ("relation", "relations"),
    "E": ("event", "events"),
}
_EMPTY = "Empty .ann files, which count as read with nothing marked: {count}."


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read spans and annotators' notes."""
    work = Submissions(BRAT, options)
    work.questions.free_text.add("notes")
    files = {source: folders(source) for source in sources if source.suffix == ".ann"}
    if not files:
        raise InputError("This is not a .ann file.", BRAT.export, file=sources[0].name)
    given = {source.parts: source for source in sources}
    seen: dict[tuple[object, str], str] = {}
    for source, path in files.items():
        reviewer = path[-1] if path else None
        with work.file(source):
            twin = seen.setdefault((reviewer, source.stem), source.name)
            if twin != source.name and not options.name_pattern:
                cause = f"Its folder has the same name as that of {twin}, so whose is it?"
                remedy = "Say what the folders are, as in --name-pattern '{round}/{reviewer}/*'."
                raise work.error(cause, remedy)
            document = beside(source, given, f"{source.stem}.txt")
            text = document.read_text(options.encoding) if document else None
            work.item(source.stem, {"text": text})
            work.submit(reviewer, _answers(source.read_text(options.encoding), text, work))
    return work.table()


def _answers(content: str, text: str | None, work: Submissions) -> Answers:
    marked, notes = [], []
    for line in work.each(enumerate(re.split(r"\r\n|\r|\n", content), start=1)):
        if match := _SPAN.fullmatch(line):
            # A split span counts as its fragments.
            pieces = (map(int, fragment.split()) for fragment in match[2].split(";"))
            fragments = [Span(start, end, match[1]) for start, end in pieces]
            fragments = fragments_by_quotation(fragments, text, match[3])
            for piece in fragments:
                if not piece.start < piece.end <= (len(text) if text else piece.end):
                    raise work.error(
                        f"{piece.start} to {piece.end} is not a span of its text.", OFFSETS
                    )
            marked += fragments
        elif line.startswith("#") and line.count("\t") >= 2:
            notes.append(line.split("\t", 2)[2])
        elif line[:1] in _OTHER_LINES and "\t" in line:
            kind, what = _OTHER_LINES[line[0]]
            work.cannot_measure(kind, what, what)
        elif line.strip():
            raise work.error("This line is not in brat's standoff format.", "Mend or remove it.")
    work.remarks[_EMPTY] += not content.strip()
    return {"spans": spans(marked), "notes": "\n".join(notes) or None}

"""brat's standoff files, with a folder for each annotator."""

import re
from collections.abc import Iterable, Sequence

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.spans import OFFSETS, Mark, Span, entity
from annolab.tools.files import beside, folders
from annolab.tools.offsets import attributes, fragments_by_quotation
from annolab.tools.submissions import Answers, Format, Submissions

BRAT = Format(
    name="brat",
    title="brat",
    export="Give a folder that holds one folder of .ann and .txt files for each annotator.",
)
_SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)\t(.*)")
_LINE_END = re.compile(r"\r\n|\r|\n")
_ATTRIBUTE = re.compile(r"[AM]\S*\t(\S+) (T\S*)(?: (\S+))?\s*")
_OTHER_LINES = {
    "A": ("answer about a region", "attributes of events"),
    "M": ("answer about a region", "attributes of events"),
    "N": ("answer about a region", "normalisations"),
    "R": ("relation", "relations"),
    "*": ("relation", "relations"),
    "E": ("event", "events"),
}
_EMPTY = "Empty .ann files, which count as read with nothing marked: {count}."


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read spans, their attributes, and annotators' notes."""
    work = Submissions(BRAT, options)
    work.questions.free_text.add("notes")
    files = {source: folders(source) for source in sources if source.suffix == ".ann"}
    if not files:
        raise InputError("This is not a .ann file.", BRAT.export, file=sources[0].name)
    given = {source.parts: source for source in sources}
    seen: dict[tuple[object, str], str] = {}
    flags = _flags(files, options)
    for source, path in files.items():
        reviewer = path[-1] if path else None
        with work.file(source):
            twin = seen.setdefault((reviewer, source.stem), source.name)
            if twin != source.name and not options.name_pattern:
                cause = f"Its folder has the same name as that of {twin}, so whose is it?"
                remedy = 'Say what the folders are, as in --name-pattern "{round}/{reviewer}/*".'
                raise work.error(cause, remedy)
            document = beside(source, given, f"{source.stem}.txt")
            text = document.read_text(options.encoding) if document else None
            work.item(source.stem, {"text": text})
            work.submit(reviewer, _answers(source.read_text(options.encoding), text, flags, work))
    return work.table()


def _flags(sources: Iterable[Source], options: ReadOptions) -> dict[str, set[str]]:
    """Find the attributes that take no value, and the categories of the spans that have them.

    brat writes nothing for such an attribute where it does not hold.
    """
    flags: dict[str, set[str]] = {}
    for source in sources:
        lines = _LINE_END.split(source.read_text(options.encoding))
        categories = {found[1]: found[2] for found in map(_SPAN.fullmatch, lines) if found}
        for found in map(_ATTRIBUTE.fullmatch, lines):
            if found and not found[3] and found[2] in categories:
                flags.setdefault(found[1], set()).add(categories[found[2]])
    return flags


def _answers(
    content: str, text: str | None, flags: dict[str, set[str]], work: Submissions
) -> Answers:
    marked: dict[str, list[Mark]] = {}
    values, notes = {}, []
    for line in work.each(enumerate(_LINE_END.split(content), start=1)):
        if match := _SPAN.fullmatch(line):
            pieces = (map(int, fragment.split()) for fragment in match[3].split(";"))
            fragments = [Span(start, end, match[2]) for start, end in pieces]
            fragments = fragments_by_quotation(fragments, text, match[4])
            for piece in fragments:
                if not piece.start < piece.end <= (len(text) if text else piece.end):
                    raise work.error(
                        f"{piece.start} to {piece.end} is not a span of its text.", OFFSETS
                    )
            whole = entity(match[2], (piece[:2] for piece in fragments))
            marked.setdefault(match[1], []).append(whole)
        elif match := _ATTRIBUTE.fullmatch(line):
            values[match[1], match[2]] = match[3] or "yes"
        elif line.startswith("#") and line.count("\t") >= 2:
            notes.append(line.split("\t", 2)[2])
        elif line[:1] in _OTHER_LINES and "\t" in line:
            kind, what = _OTHER_LINES[line[0]]
            work.cannot_measure(kind, what, what)
        elif line.strip():
            raise work.error("This line is not in brat's standoff format.", "Mend or remove it.")
    work.remarks[_EMPTY] += not content.strip()
    if lost := [key for _, key in values if key not in marked]:
        raise InputError(f"An attribute is of {lost[0]}, which it lacks.", "Mend or remove it.")
    unset = {(n, key): "no" for n in flags for key in marked if marked[key][0].category in flags[n]}
    chosen = ((name, marked[key][0], value) for (name, key), value in (unset | values).items())
    found = spans(mark for marks in marked.values() for mark in marks)
    return {"spans": found, **attributes(chosen), "notes": "\n".join(notes) or None}

"""Reading a tool's XML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.tools.submissions import Format

_DEEPEST = 20


def xml_sections(source: Source, options: ReadOptions, tool: Format) -> Iterator[Element]:
    """Yield the root's children, holding one at a time."""
    open_tags: list[Element] = []
    with source.open_text(options.encoding) as stream:
        try:
            for event, element in iterparse(stream, ("start", "end"), forbid_dtd=True):
                if event == "start":
                    open_tags.append(element)
                    if len(open_tags) > _DEEPEST:
                        cause = f"It is nested far deeper than {tool.title}'s XML."
                        raise InputError(cause, tool.export)
                    continue
                open_tags.pop()
                if len(open_tags) == 1:
                    yield element
                    open_tags[0].clear()
        except ParseError as error:
            cause = "The XML is damaged or cut short."
            raise InputError(cause, "Export it again.", line=error.position[0]) from None
        except DefusedXmlException:
            cause = f"It has a DTD, which {tool.title}'s XML never has."
            raise InputError(cause, tool.export) from None

"""Praat's TextGrid files, in the long and the short text form."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tiers import Recording, Tier, read_tiers

PRAAT = Format(name="praat", title="Praat", export='In Praat, choose "Save as text file".')
# Both forms are the same texts and free-standing numbers; all else is comment.
_VALUE = re.compile(r'"(?:[^"]|"")*+"|(?<![^\s=])(?:[-+.0-9][-+.0-9eE]*|--undefined--)(?!\S)')
_HEADER = 4  # the type of file, the class, and the start and end


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read the intervals that have a text. Those with none are gaps."""
    return read_tiers(sources, options, PRAAT, _load)


def _load(source: Source, work: Submissions) -> Recording:
    wide = source.head.startswith((BOM_UTF16_BE, BOM_UTF16_LE))
    values = iter(_VALUE.findall(source.read_text("utf-16" if wide else work.options.encoding)))

    def take(count: int) -> list[str]:
        found = [value for _, value in zip(range(count), values, strict=False)]
        if len(found) < count:
            raise work.error("This TextGrid is cut short, or is not a text file.", PRAAT.export)
        return [value[1:-1].replace('""', '"') if value[0] == '"' else value for value in found]

    tiers: dict[str, Tier] = {}
    for _ in range(int(take(_HEADER + 1)[-1])):
        kind, name, _, _, size = take(5)
        if name in tiers:
            raise work.error(f'It has two tiers "{name}".', "Give each a name of its own.")
        if kind == "TextTier":
            work.skipped["point in time"] += len(take(2 * int(size))) // 2
        else:
            rows = [take(3) for _ in range(int(size))]
            tiers[name] = [(x.strip(), float(a), float(b)) for a, b, x in rows if x.strip()]
    if next(values, None):
        raise work.error("This TextGrid holds more than it announces.", PRAAT.export)
    return Recording(tiers)

"""ELAN's .eaf files."""

from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tiers import Recording, Tier, read_tiers
from annolab.tools.xml_files import xml_sections

ELAN = Format(name="elan", title="ELAN", export="Give the .eaf files as ELAN saves them.")


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read the annotations that have times of their own."""
    return read_tiers(sources, options, ELAN, _load)


def _load(source: Source, work: Submissions) -> Recording:
    times: dict[str, str | None] = {}
    tiers: dict[str, Tier] = {}
    media = None
    for section in xml_sections(source, work.options, ELAN):
        for descriptor in section.findall("MEDIA_DESCRIPTOR")[:1]:
            media = descriptor.get("MEDIA_URL", "").rpartition("/")[2]
        for slot in section.iterfind("TIME_SLOT"):
            times[slot.attrib["TIME_SLOT_ID"]] = slot.get("TIME_VALUE")
        if section.tag != "TIER":
            continue
        tier = tiers.setdefault(section.attrib["TIER_ID"], [])
        work.skipped["annotation with no time"] += len(section.findall("*/REF_ANNOTATION"))
        for annotation in section.iterfind("*/ALIGNABLE_ANNOTATION"):
            start, end = (times[annotation.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
            if start is None or end is None:
                work.skipped["annotation with no time"] += 1
            else:
                text = annotation.findtext("ANNOTATION_VALUE", "").strip()
                tier.append((text, int(start) / 1000, int(end) / 1000))
    return Recording(tiers, media)

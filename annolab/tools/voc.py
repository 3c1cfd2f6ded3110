"""Pascal VOC's XML: a file for each image, in a folder for each reviewer."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.regions.shapes import Region, box
from annolab.tools.image_folders import ImageFiles
from annolab.tools.regions import A_FOLDER_EACH, QUESTION, drawn, size_of
from annolab.tools.submissions import Format, Submissions
from annolab.tools.xml_files import xml_sections

VOC = Format(name="voc", title="Pascal VOC", export=A_FOLDER_EACH, name_reviewers=A_FOLDER_EACH)
_AS_WRITTEN = "VOC's corners are read as written: no pixel is added for an included end."


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read each object's box. Its parts are no objects."""
    work = Submissions(VOC, options)
    files = ImageFiles(work)
    for source in sources:
        if source.suffix == ".txt":
            continue  # the lists of images and of colours
        with work.file(files.place(source)):
            root = Element("annotation")
            root.extend(xml_sections(source, options, VOC))
            name = (root.findtext("filename") or "").strip() or source.stem
            size = size_of(root.findtext("size/width"), root.findtext("size/height"))
            files.add(name, drawn(work, name, _boxes(root, work), size))
    work.remarks[_AS_WRITTEN] = 1
    return files.table()


def _boxes(root: Element, work: Submissions) -> Iterator[Region | None]:
    for thing in root.iterfind("object"):
        if (corners := thing.find("bndbox")) is None:
            work.cannot_measure("shape", QUESTION, "shapes")
        else:
            given = {corner.tag: corner.text for corner in corners}
            name = (thing.findtext("name") or "").strip()
            yield box(name, given["xmin"], given["ymin"], given["xmax"], given["ymax"])

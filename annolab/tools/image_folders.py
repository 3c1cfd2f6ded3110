"""Formats with a file for each image, which a tool may not write where nothing was marked."""

from itertools import takewhile

from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.kinds.regions.shapes import Regions
from annolab.tools.regions import QUESTION, owners_place
from annolab.tools.submissions import Submissions

_UNSEEN = (
    "Images with no file in a reviewer's folder, which count as not seen by them: {count}. "
    "If they saw these and marked nothing, add --empty none."
)


class ImageFiles:
    """Call `place` and then `add` for each file."""

    def __init__(self, work: Submissions) -> None:
        self._work = work
        # By the folder above, as a round's is, and by reviewer: a file, and the images seen.
        self._folders: dict[tuple[str, ...], dict[str, tuple[Place, set[str]]]] = {}
        self._seen: set[str] = set()

    def place(self, source: Source) -> Place:
        """Begin a file."""
        place = owners_place(source, by_folder=True)
        beside = self._folders.setdefault(_above(source, place.stem), {})
        self._seen = beside.setdefault(place.stem, (place, set()))[1]
        return place

    def add(self, name: str, regions: Regions) -> None:
        """Add the answer in that file."""
        self._seen.add(name)
        self._work.item(name, {"image": name})
        self._work.submit(None, {QUESTION: regions})

    def table(self) -> RawTable:
        """Account for the images that only others have a file for, and finish."""
        work = self._work
        for beside in self._folders.values():
            every = set().union(*(seen for _, seen in beside.values()))
            for place, seen in beside.values():
                if work.options.empty != "none":
                    work.remarks[_UNSEEN] += len(every - seen)
                    continue
                with work.file(place):
                    self._seen = seen
                    for name in sorted(every - seen):
                        self.add(name, Regions())
        return work.table()


def _above(source: Source, owner: str) -> tuple[str, ...]:
    names = [name.removesuffix(".zip") for name in source.parts[:-1]]
    return tuple(takewhile(owner.__ne__, names))

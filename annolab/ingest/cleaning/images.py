"""Recognising one image under the names that different tools give it."""

import re
from dataclasses import replace

from annolab.core.columns import MISSING
from annolab.core.kinds import kind_holding
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.grouping import groups, per_group
from annolab.ingest.raw import RawTable

_SUFFIX = r"jpe?g|png|bmp|tiff?|webp|gif"
# YOLO keeps only the stem, and Roboflow's exports turn a.jpg into a_jpg.rf.HASH.jpg.
_NAME = re.compile(
    rf"(?P<folder>.*[/\\])?(?P<stem>[^/\\]*?)"
    rf"(?:[._](?P<copied>{_SUFFIX})\.rf\.[0-9a-z]+(?:\.\w+)?|\.(?P<suffix>{_SUFFIX}))?",
    re.IGNORECASE | re.DOTALL,
)


def _parts(name: str) -> tuple[str, str, str]:
    """Give a name's stem, folder and suffix.

    >>> [_parts(name) for name in ("a/b.1.JPG", "b_png.rf.3f.jpg", "b.1")]
    [('b.1', 'a/', 'jpg'), ('b', '', 'png'), ('b.1', '', '')]
    """
    found = _NAME.fullmatch(name)
    assert found is not None
    suffix = (found["copied"] or found["suffix"] or "").lower()
    return found["stem"], (found["folder"] or "").replace("\\", "/"), suffix


def with_images_joined(raw: RawTable, options: ReadOptions, known: Known) -> RawTable:
    """Join the names of a file that differ only in lacking its folder or its suffix.

    A stored name stands. Names stay apart if one reviewer has both in a round.
    """
    one_of_each = {type(answer): answer for answer in raw.answers.values[:1_000]}.values()
    if options.object_column or not any(kind_holding(a).checks_setting for a in one_of_each):
        return raw
    assert raw.rounds is not None
    stored = set() if options.ids_per_round else set(known.images())
    parts = {name: _parts(name) for name in stored.union(raw.objects.values)}
    spellings: dict[str, list[str]] = {}
    for name, (stem, *_) in parts.items():
        spellings.setdefault(stem, []).append(name)
    stems = raw.objects.map(lambda name: parts[name][0])
    owners, firsts = groups(stems.codes, raw.rounds.codes, raw.reviewers.codes)
    twice = per_group(owners, len(firsts), raw.objects.codes)[1] & (stems.codes != MISSING)
    usual: dict[str, str] = {}
    for stem in set(stems.values).difference(stems.take(twice).compact().values):
        if len(names := spellings[stem]) > 1:
            folders, suffixes = ({parts[name][at] for name in names} - {""} for at in (1, 2))
            if len(folders) <= len(suffixes) == 1 and len(stored.intersection(names)) <= 1:
                names.sort(key=lambda x: (x not in stored, not parts[x][2], len(x), x))
                usual |= dict.fromkeys(names[1:], names[0])
    if not (joined := sorted(usual.keys() & set(raw.objects.values))):
        return raw

    def respelt(name: str) -> str:
        return usual.get(name, name)

    raw = replace(raw, objects=raw.objects.map(respelt), texts=raw.texts and raw.texts.map(respelt))
    example = f"{quoted(joined[:1])} as {quoted([usual[joined[0]]])}"
    return raw.remark(
        f"Images joined to another spelling of their name: {len(joined):,}, such as {example}. "
        "To keep them apart, name the ids with --object-column."
    )

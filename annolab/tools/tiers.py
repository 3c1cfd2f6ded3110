"""Recordings with tiers of segments. A tier may be a reviewer, or a question such as a speaker."""

from collections.abc import Callable, Sequence
from itertools import starmap
from typing import NamedTuple

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, suggest
from annolab.ingest.files.sources import Source
from annolab.ingest.filters import name_parts
from annolab.ingest.patterns import fill_slots, has_slots, matching
from annolab.ingest.raw import Place, RawTable
from annolab.kinds.regions.shapes import segment
from annolab.tools.regions import drawn
from annolab.tools.submissions import Answers, Format, Submissions

_QUESTION = "segments"
_EMPTY = (
    "Empty tiers, which count as recordings that their reviewer did not hear: {count}. "
    "If they heard these and marked nothing, add --empty none."
)


Tier = list[tuple[str, float, float]]  # each segment's text, and its start and end in seconds


class Recording(NamedTuple):
    """A file's tiers, and the name of what it annotates."""

    tiers: dict[str, Tier]
    media: str | None = None


Loader = Callable[[Source, Submissions], Recording]


def read_tiers(
    sources: Sequence[Source], options: ReadOptions, tool: Format, load: Loader
) -> RawTable:
    """Read files that `load` turns into tiers. A tier that no file uses is left out."""
    work, files = Submissions(tool, options), {}
    if options.name_pattern == "{reviewer}" and len({s.stem for s in sources}) < len(sources):
        raise InputError(
            "Files in different folders have the same name, so it cannot be their reviewer's.",
            'For a folder for each reviewer, give --name-pattern "{reviewer}/*". For a folder for '
            'each recording, give --name-pattern "{object}/{reviewer}".',
            file=sources[0].name,
        )
    for source in sources:
        with work.file(place := Place.of(source)):
            files[place] = load(source, work)
    used = dict.fromkeys(n for file in files.values() for n, tier in file.tiers.items() if tier)
    roles = _roles(list(used), options, sources[0].name) if used else {}
    for place, (tiers, media) in files.items():
        with work.file(place):
            name = _object_name(place, options) or media or "recording"
            people: dict[str | None, dict[str, Tier]] = {}
            for tier, segments in tiers.items():
                if tier not in roles:
                    work.skipped["not selected"] += len(segments)
                    continue
                reviewer, question = roles[tier]
                if reviewer and not segments and options.empty != "none":
                    work.remarks[_EMPTY] += 1
                    continue
                people.setdefault(reviewer, {}).setdefault(question, []).extend(segments)
            for reviewer, marked in people.items():
                work.item(name, {"text": name, "tier": reviewer})
                answers: Answers = {
                    question: drawn(work, name, starmap(segment, segments), None)
                    for question, segments in marked.items()
                }
                work.submit(reviewer, answers)
    return work.table()


def _roles(tiers: list[str], options: ReadOptions, file: str) -> dict[str, tuple[str | None, str]]:
    """Give each tier that is read its reviewer, unless the file is one person's, and question."""
    if options.names_reviewers and not options.wide:
        return {tier: (None, tier) for tier in tiers}
    if not (options.wide or options.reviewer_column):
        raise InputError(
            f"Nothing says whether the tiers are reviewers: {quoted(tiers)}.",
            'If they are, add --wide "*", or a pattern such as --wide "{question}_{reviewer}". If '
            'each file is one person\'s, add --name-pattern "{reviewer}/*" or "*_{reviewer}".',
            file=file,
        )
    roles: dict[str, tuple[str | None, str]] = {}
    for pattern in options.wide or ["*"]:
        if has_slots(pattern):
            parts = zip(tiers, fill_slots(pattern, tiers, "--wide"), strict=True)
            found = {tier: slots for tier, slots in parts if slots}
        else:
            found = {tiers[at]: {} for at in matching(pattern, tiers)}
        if not found:
            raise InputError(f'No tier fits "{pattern}".', suggest(pattern, tiers), file=file)
        for tier, slots in found.items():
            roles[tier] = slots.get("reviewer", tier), slots.get("question", _QUESTION)
    return roles


def _object_name(place: Place, options: ReadOptions) -> str:
    """Name a recording after its file, less the parts that `--name-pattern` gives a meaning."""
    name = place.stem
    if options.name_pattern:
        own = options.name_pattern.rpartition("/")[2]
        for slot, value in (name_parts([place], options.name_pattern)[0] or {}).items():
            if f"{{{slot}}}" in own:
                leads = own.find(f"{{{slot}}}") < own.find("*")
                before, _, after = name.partition(value) if leads else name.rpartition(value)
                name = before + after
    return name.strip(" ._-")

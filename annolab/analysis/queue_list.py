"""Split objects as a list that spells only the entries that are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from annolab.analysis.causes import Decision
from annolab.analysis.listing import Listing
from annolab.model.answers import Answer, categories_of, to_plain
from annolab.model.columns import Floats, Ints
from annolab.model.result import NOT_JSON, json_key, plain


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueEntry:
    """A split object. A score of 0 is unanimity; near 1, everyone gave a different answer."""

    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)  # the study's
    score: float
    labels: dict[str, Answer]
    ruling: Decision | None
    text: str | None = field(metadata=NOT_JSON)

    @property
    def differing(self) -> list[str]:
        """The categories that some reviewers gave, and not all."""
        return _differing([categories_of(answer) for answer in self.labels.values()])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QueueList(Listing[QueueEntry]):
    """Split objects in order. Entry `i` has the labels from `starts[i]` to `starts[i + 1]`."""

    object_ids: Ints
    names: Sequence[str]
    texts: Sequence[str | None]  # of the first entries, or of all
    scores: Floats
    starts: Ints
    reviewers: Ints
    categories: Ints
    reviewer_names: Sequence[str]
    answers: Sequence[Answer]
    rulings: Mapping[int, Decision]
    multi: bool  # so that the JSON has a list for every label, and the ticks that differ

    def __len__(self) -> int:
        return len(self.object_ids)

    def entries(self, part: slice) -> list[QueueEntry]:
        positions = range(len(self))[part]
        return [
            QueueEntry(
                name=self.names[at],
                object_id=int(self.object_ids[at]),
                score=float(self.scores[at]),
                labels=labels,
                ruling=self.rulings.get(int(self.object_ids[at])),
                text=self.texts[at] if at < len(self.texts) else None,
            )
            for at, labels in zip(positions, self._labels(part, self.answers), strict=True)
        ]

    def records(self, part: slice) -> list[dict[str, Any]]:
        ruling = {object_id: plain(ruling) for object_id, ruling in self.rulings.items()}.get
        records: list[dict[str, Any]] = [
            {"object": name, "score": score, "labels": labels, "ruling": ruling(object_id)}
            for name, score, labels, object_id in zip(
                self.names[part],
                self.scores[part].tolist(),
                self._labels(
                    part, list(map(categories_of if self.multi else to_plain, self.answers))
                ),
                self.object_ids[part].tolist(),
                strict=True,
            )
        ]
        for record in records if self.multi else ():
            record["differing"] = _differing(list(record["labels"].values()))
        return records

    def _labels(self, part: slice, answers: Sequence[Any]) -> list[dict[str, Any]]:
        starts, ends = self.starts[:-1][part], self.starts[1:][part]
        if not len(starts):
            return []
        held = slice(starts.min(), ends.max())
        given = list(
            zip(
                map(self.reviewer_names.__getitem__, self.reviewers[held].tolist()),
                map(answers.__getitem__, self.categories[held].tolist()),
                strict=True,
            )
        )
        runs = zip((starts - held.start).tolist(), (ends - held.start).tolist(), strict=True)
        return [dict(given[start:end]) for start, end in runs]


def _differing(answers: Sequence[Sequence[str]]) -> list[str]:
    return sorted(set().union(*answers) - set(answers[0]).intersection(*answers))

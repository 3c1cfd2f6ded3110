"""Scores on traces, as tools for evaluating language models keep them: one record for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.fields import matches
from annolab.tools.submissions import Submissions, choice


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """One answer by a person, a model or a program. Its name is the question."""

    object_id: str
    name: str
    value: Any
    reviewer: str | None
    is_model: bool
    id: str | None = None
    comment: str | None = None
    created: Any = None
    updated: Any = None
    data: Mapping[str, Any] = field(default_factory=dict)
    corrects_model: str | None = None  # whose score the person saw and changed
    is_ruling: bool = False


def scores_table(
    files: Mapping[Source | Place, Sequence[tuple[int, Score]]], work: Submissions
) -> RawTable:
    """Submit each file's scores, given with their lines."""
    asked = {s.name for found in files.values() for _, s in found if not s.is_model}
    for origin, found in files.items():
        with work.file(origin):
            for score in work.each(found):
                # Cost, latency and the like are scores too.
                if not asked or score.name in asked or matches(score.name, work.questions.named):
                    _submit(score, work)
                else:
                    work.skipped["score that no person gives"] += 1
    return work.table()


def _submit(score: Score, work: Submissions) -> None:
    work.item(score.object_id, score.data, task=(score.object_id, score.name))
    parts = score.value if isinstance(score.value, list) else [score.value]
    if any(isinstance(part, dict) for part in parts):
        work.cannot_measure("other kind of answer", score.name, "answers")
        answers = {}
    else:
        answers = {score.name: choice(score.value)}
    if isinstance(score.value, str):
        work.questions.unknown.add(score.name)
    if score.comment:
        note = f"comment on {score.name}"
        work.questions.free_text.add(note)
        answers[note] = choice(score.comment)
    updated = score.updated or score.created
    if score.is_model:
        work.predict(score.reviewer, answers, updated=updated)
    elif score.is_ruling:
        work.decide(answers)
    else:
        work.submit(
            score.reviewer,
            answers,
            updated=updated,
            created=score.created,
            annotation_id=score.id,
            prefills={score.name: score.corrects_model} if score.corrects_model else None,
        )

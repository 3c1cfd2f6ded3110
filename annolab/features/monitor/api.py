"""`monitor` on a store."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Unpack

import annolab.features.monitor.view  # noqa: F401  (registers the screen)
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions, MonitorKeywords
from annolab.core.options.values import Several, as_list
from annolab.core.settings import SETTINGS_FILE, as_day
from annolab.features.monitor import compute
from annolab.features.monitor.timeline import Restarts
from annolab.store.study import StoredStudy
from annolab.study.labels import find_reviewers
from annolab.workspace import Workspace, find_reviewer

Since = str | date | Sequence[str] | Mapping[str, str | date]
_EVERYBODY = "*"


def monitor(
    project: Workspace,
    *rounds: Several,
    every: compute.Every = "week",
    since: Since | None = None,
    recheck: str | None = None,
    top: int | None = None,
    **options: Unpack[MonitorKeywords],
) -> compute.MonitorReport:
    """Show agreement period by period, and say who got worse. By default all rounds count.

    `since` restarts alarms, as in `{"ana": "2026-08-03"}`; a date alone restarts everybody's.
    `recheck` lists a reviewer's labels since their alarm. `top` cuts that list, and says how many
    lone labels to suggest for a second opinion (20).
    """
    named = [str(name) for given in rounds for name in as_list(given)]
    chosen, asked = AnalysisOptions.of(project.settings, options), _days(since)
    with project.reading() as study:
        who = None if recheck is None else _human(study, recheck)
        starts = {**restarts(project, study), **_by_index(study, asked)}
        found = compute.monitor(
            study, named, chosen, restarts=starts, every=every, recheck=who, top=top
        )
    again = [word for name, day in asked.items() for word in ("--since", f"{name}={day}")]
    return replace(found, chosen=(*named, *again))


def restarts(project: Workspace, study: StoredStudy) -> Restarts:
    """Return the restarts that the project's settings give."""
    try:
        return _by_index(study, project.settings.since)
    except InputError as error:
        raise InputError(
            f"Under [since]: {error.cause}", error.remedy, file=SETTINGS_FILE
        ) from None


def _by_index(study: StoredStudy, days: Mapping[str, date]) -> Restarts:
    return {None if name == _EVERYBODY else _human(study, name): day for name, day in days.items()}


def _human(study: StoredStudy, name: str) -> int:
    """Find a reviewer by a present or a former name, and refuse a model."""
    return find_reviewers(study, [study.reviewers()[find_reviewer(study, name)].name])[0]


def _days(since: Since | None) -> dict[str, date]:
    if isinstance(since, Mapping):
        pairs = [(str(name), day) for name, day in since.items()]
    else:
        texts = [since] if isinstance(since, str | date) else since or ()
        pairs = [str(text).rpartition("=")[::2] for text in texts]
    found = {}
    for name, text in pairs:
        if (day := as_day(text)) is None:
            raise UsageError(f'"{text}" is not a date.', "Write it as in --since ana=2026-08-03.")
        found[name.strip() or _EVERYBODY] = day
    return found

"""Who got worse and since when, and whether the whole team did."""

from dataclasses import dataclass
from datetime import date
from math import isnan
from typing import Literal

import numpy as np

from annolab.features.monitor.timeline import Restarts, Scores, Timeline
from annolab.stats.drift import (
    CONFIRMS,
    TEAM_THRESHOLD,
    Finding,
    Watch,
    team_finding,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Team:
    """Whether everybody's disagreement rose. Harder work raises it too."""

    verdict: Literal["fell", "no_alarm"]
    since: date | None
    evidence: float
    threshold: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Multiples:
    """A reviewer's disagreement in one source, as a multiple of colleagues' in the same weeks."""

    labels: int
    before: float | None  # the alarm's `since`
    after: float | None  # or throughout, where there is no alarm


@dataclass(frozen=True, kw_only=True)
class Standing:
    """What the tests say of one reviewer."""

    reviewer: str
    flags: tuple[str, ...]  # `got_worse` or `always_worse`
    since: date | None
    recheck_from: date | None
    or_partner: str | None  # who may be the one instead
    confirmed: bool | None  # by gold, which does not get harder with a reviewer's objects
    evidence: float
    threshold: int
    colleagues: Multiples | None
    gold: Multiples | None
    model: Multiples | None


class Alarms:
    """The tests on a timeline. Reviewers are known by their codes in its labels."""

    def __init__(self, line: Timeline, restarts: Restarts) -> None:
        self.line, watched = line, line.watched(restarts)
        self.colleagues = line.against_colleagues(watched)
        gold, model = (s.where(watched[s.rows]) for s in (line.against_gold, line.against_models))
        self.tallies = {"colleagues": line.tally(self.colleagues)}
        self.tallies |= {
            name: line.tally(own)
            for name, own in (("gold", gold), ("model", model))
            if len(own.rows)
        }
        self.mix = line.mix()
        self.watch = Watch(self.tallies, self.mix)

    def team(self) -> Team:
        found = team_finding(self.line.team_tally(self.colleagues))
        fell = found.evidence >= TEAM_THRESHOLD
        return Team(
            verdict="fell" if fell else "no_alarm",
            since=self.line.start_of(found.since) if fell else None,
            evidence=found.evidence,
            threshold=TEAM_THRESHOLD,
        )

    def reviewers(self) -> list[Standing]:
        """Return everybody's standing, in the order of their codes."""
        watch = self.watch
        fired = dict.fromkeys(np.flatnonzero(watch.fires(watch.level)).tolist(), "level")
        fired |= dict.fromkeys(np.flatnonzero(watch.fires(watch.change)).tolist(), "change")
        partners = {code: self._rival(code, test) for code, test in fired.items()}
        named = {code for code, partner in partners.items() if partner is None}
        return [
            self._standing(code, None, None)
            if code not in fired or partners[code] in named
            else self._standing(code, fired[code], partners[code])
            for code in range(self.line.labels.n_reviewers)
        ]

    def _rival(self, code: int, test: str) -> int | None:
        """Find the partner without whose shared objects the evidence falls away, if there is one.

        Only objects with two labels can mislead: on the others, a third label shows who is apart.
        """
        line, (rows, values) = self.line, self.colleagues
        since = Finding.of(getattr(self.watch, test)[code]).since
        objects, who = line.labels.objects[rows], line.labels.reviewers[rows]
        own = np.zeros(line.labels.n_objects, bool)
        own[objects[who == code]] = True
        paired = (own & (np.bincount(objects, minlength=len(own)) == 2))[objects]
        theirs = paired & (who != code) & (line.weeks[rows] >= since)
        if not values[theirs].any():
            return None
        partner = int(np.bincount(who[theirs], values[theirs]).argmax())
        shared = paired & np.isin(objects, objects[paired & (who == partner)])
        rest = self.tallies["colleagues"].less(line.tally(Scores(rows[shared], values[shared])))
        sources = self.watch.sources | {"colleagues": self.watch.compare("colleagues", rest)}
        left = sum(getattr(one, test)[code, since] for one in sources.values())
        return partner if left < CONFIRMS else None

    def _standing(self, code: int, test: str | None, partner: int | None) -> Standing:
        line, watch = self.line, self.watch
        findings = {name: Finding.of(getattr(watch, name)[code]) for name in ("change", "level")}
        found = findings[test] if test else max(findings.values())
        first = int(watch.usable[code].argmax())
        always = test == "level" and found.earliest == first
        since = first if always or not test else found.since
        gold = watch.sources.get("gold")

        def multiples(name: str) -> Multiples | None:
            if name not in self.tallies or not (size := int(self.tallies[name].n[code].sum())):
                return None
            before, after = (
                None if isnan(x) else x for x in watch.sources[name].multiples(code, since)
            )
            return Multiples(labels=size, before=before, after=after)

        return Standing(
            reviewer=line.names[code],
            flags=("always_worse" if always else "got_worse",) if test else (),
            since=line.start_of(since) if test else None,
            recheck_from=line.start_of(found.earliest) if test else None,
            or_partner=None if partner is None else line.names[partner],
            confirmed=bool(gold and getattr(gold, test)[code, since] >= CONFIRMS) if test else None,
            evidence=found.evidence,
            threshold=watch.threshold,
            colleagues=multiples("colleagues"),
            gold=multiples("gold"),
            model=multiples("model"),
        )

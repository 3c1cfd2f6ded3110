"""Who got worse and since when, and whether the whole team did."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, isnan
from typing import Literal

import numpy as np

from annolab.features.monitor.timeline import Restarts, Scores, Timeline
from annolab.stats.drift import (
    CONFIRMS,
    RECENT_WEEKS,
    TEAM_THRESHOLD,
    Finding,
    Watch,
    following,
    team_change,
)

Checked = Literal["enough", "too_little", "not_lately"]  # for a doubling to have shown
_DATES = 2  # the logarithm of evidence


@dataclass(frozen=True, slots=True, kw_only=True)
class Team:
    """Whether everybody's disagreement rose. Harder work raises it too."""

    verdict: Literal["fell", "no_alarm"]
    since: date | None
    only_with: tuple[str, ...]  # the reviewers without whose objects there is no fall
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
    flags: tuple[str, ...]  # `got_worse`, `fell_behind` or `always_worse`
    since: date | None
    recheck_from: date | None
    or_partner: str | None  # who may be the one instead
    confirmed: bool | None  # by gold, which does not get harder with a reviewer's objects
    checked: Checked | None  # `None` if they gave no label in the last four weeks
    follows_model: bool  # in some weeks, which are left out of that source
    evidence: float
    threshold: int
    colleagues: Multiples | None
    gold: Multiples | None
    model: Multiples | None


class Alarms:
    """The tests on a timeline. Reviewers are known by their codes in its labels."""

    def __init__(self, line: Timeline, restarts: Restarts, questions: int = 1) -> None:
        self.questions = questions  # that are watched, each with its chance of a false alarm
        self.line, self.restarts, watched = line, restarts, line.watched(restarts)
        self.colleagues = line.against_colleagues(watched)
        gold, model = (s.where(watched[s.rows]) for s in (line.against_gold, line.against_models))
        self.follows = following(line.tally(model))
        model = model.where(
            ~self.follows[line.labels.reviewers[model.rows], line.weeks[model.rows]]
        )
        self.tallies = {"colleagues": line.tally(self.colleagues)}
        self.tallies |= {
            name: line.tally(own)
            for name, own in (("gold", gold), ("model", model))
            if len(own.rows)
        }
        self.mix = line.mix()
        self.watch = Watch(self.tallies, self.mix, questions)
        self.active = self.mix[..., -RECENT_WEEKS:].sum(axis=(1, 2)) > 0
        self.compared = self.watch.usable[:, -RECENT_WEEKS:].sum(axis=1) > 0

    def sees(self) -> bool:
        """Say whether any label of the last four weeks could add to an alarm."""
        return bool(self.compared.any() or self.tallies["colleagues"].n[:, -RECENT_WEEKS:].any())

    def weeks_to_notice(self) -> int | None:
        """Estimate how long a typical reviewer's doubling takes to show, at the recent rate."""
        if not self.compared.any():
            return None
        power = self.watch.power[self.compared, -RECENT_WEEKS:].sum(axis=1)
        worked = self.mix[self.compared, :, -RECENT_WEEKS:].any(axis=1).sum(axis=1)
        weekly = np.median(power / worked)
        return ceil(1 / weekly) if weekly else None

    def team(self, standings: Sequence[Standing]) -> Team:
        found = Finding.of(team_change(self.line.team_tally(self.colleagues)))
        threshold = self.questions * TEAM_THRESHOLD
        fell = found.evidence >= threshold
        return Team(
            verdict="fell" if fell else "no_alarm",
            since=self.line.start_of(found.since) if fell else None,
            only_with=self._only_with(found.since, standings) if fell else (),
            evidence=found.evidence,
            threshold=threshold,
        )

    def _only_with(self, since: int, standings: Sequence[Standing]) -> tuple[str, ...]:
        """Name those who got worse, or the likeliest, if the other objects speak against a fall."""
        line, labels = self.line, self.line.labels
        codes = [code for code, one in enumerate(standings) if "got_worse" in one.flags]
        codes = codes or [int(self.watch.sources["colleagues"].level[:, since].argmax())]
        own = np.isin(labels.objects, labels.objects[np.isin(labels.reviewers, codes)])
        rest = team_change(line.team_tally(self.colleagues.where(~own[self.colleagues.rows])))
        return tuple(line.names[code] for code in codes) if -np.inf < rest[since] < 0 else ()

    def reviewers(self) -> list[Standing]:
        """Return everybody's standing, in the order of their codes."""
        watch = self.watch
        fired = dict.fromkeys(np.flatnonzero(watch.fires(watch.level)).tolist(), "level")
        fired |= dict.fromkeys(np.flatnonzero(watch.fires(watch.change)).tolist(), "change")
        partners = {code: self._rival(code, test) for code, test in fired.items()}
        named = {code for code, partner in partners.items() if partner is None}
        standings = [
            self._standing(code, None, None)
            if code not in fired or partners[code] in named
            else self._standing(code, fired[code], partners[code])
            for code in range(self.line.labels.n_reviewers)
        ]
        if not named:
            return standings
        # They raise the rate that the others are held to, and would hide a second who got worse.
        left_out = dict.fromkeys(self.line.labels.reviewer_ids[list(named)].tolist(), date.max)
        again = Alarms(self.line, {**self.restarts, **left_out}, self.questions).reviewers()
        return [
            later if later.flags and not first.flags else first
            for first, later in zip(standings, again, strict=True)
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
        flag, since = "got_worse", found.since if test else first
        if test == "level" and found.earliest == first:
            # That they are worse is settled, so less evidence will do to say since when.
            dated = watch.change[code].max() >= _DATES
            flag, since = (flag, findings["change"].since) if dated else ("always_worse", first)
        clearest = max(watch.sources.values(), key=lambda one: one.change[code, since])
        if flag == "got_worse" and clearest.left_behind(code, since):
            flag = "fell_behind"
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
            flags=(flag,) if test else (),
            since=line.start_of(since) if test else None,
            recheck_from=line.start_of(found.earliest) if test else None,
            or_partner=None if partner is None else line.names[partner],
            confirmed=bool(gold and getattr(gold, test)[code, since] >= CONFIRMS) if test else None,
            checked=self._checked(code),
            follows_model=bool(self.follows[code].any()),
            evidence=found.evidence,
            threshold=watch.threshold,
            colleagues=multiples("colleagues"),
            gold=multiples("gold"),
            model=multiples("model"),
        )

    def _checked(self, code: int) -> Checked | None:
        if not self.compared[code]:
            return "not_lately" if self.active[code] else None
        # Where nobody ever disagreed there is nothing to double.
        return "too_little" if 0 < self.watch.power[code].sum() < 1 else "enough"

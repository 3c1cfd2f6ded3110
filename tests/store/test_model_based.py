"""Random histories agree with a naive list of batches, and with a simulated team's truth."""

import os
import random

import pandas as pd
import pytest

import annolab
from annolab.core import clock
from tests.labels import counts, stored
from tests.store.simulated_team import MEDIA, Team
from tests.store.weeks import conger

KEYS = [(f"o{o}", who) for o in range(4) for who in ("one", "two")]

SEEDS = range(int(os.environ.get("ANNOLAB_TEST_SEEDS", "3")))


class Naive:
    """Each label is a numbered version; a batch holds versions, some of them as corrections."""

    def __init__(self):
        self.versions, self.batches, self.ruled = [], {}, set()

    def state(self, key):
        held = [(n, fix) for batch in self.batches.values() for n, fix in batch]
        mine = [(n, fix) for n, fix in held if self.versions[n][0] == key]
        if not mine:
            return None
        fixes = [n for n, fix in mine if fix]
        return fixes[-1] if fixes else min(mine)[0], max(mine)[0], min(mine)[0]

    def ingest(self, batch_id, labels, correcting, late):
        batch = []
        for key, answer in labels.items():
            state, correction = self.state(key), correcting and key[0] not in self.ruled
            fix = bool(correction and state and self.versions[state[0]][1] != answer)
            if answer is None and not (correction and state):
                continue
            if state and self.versions[state[1]][1] == answer:
                batch += [(state[1], fix)] if answer or fix else []
            else:
                self.versions.append((key, answer, late and key[0] in self.ruled))
                batch.append((len(self.versions) - 1, fix))
        self.batches[batch_id] = batch

    def labels(self):
        found = {}
        for key in filter(self.state, KEYS):
            counted, last, first = (self.versions[n] for n in self.state(key))
            found[key] = (None if first[2] else counted[1], last[1])
        return {key: answers for key, answers in found.items() if any(answers)}


@pytest.mark.parametrize("seed", range(3))
def test_the_store_agrees_with_a_naive_version(db, seed):
    chance, naive = random.Random(seed), Naive()
    with annolab.open() as project:
        for _ in range(30):
            if len(naive.batches) > 1 and chance.random() < 0.3:
                batch = chance.choice(list(naive.batches))
                project.undo(batch, correction=True)
                del naive.batches[batch]
            elif naive.batches and chance.random() < 0.15:
                name = chance.choice(sorted(naive.labels()))[0]
                project.decide("r", name, cause="slip")
                naive.ruled.add(name)
            else:
                late = chance.random() < 0.5
                labels = {k: chance.choice(["A", "B", "C", None]) for k in chance.sample(KEYS, 5)}
                labels |= {("o0", "one"): "A", ("o0", "two"): "B"}
                correction = bool(naive.batches) and chance.random() < 0.3
                rows = [(*key, answer) for key, answer in labels.items()]
                frame = pd.DataFrame(rows, columns=["object", "reviewer", "label"])
                try:
                    receipt = project.ingest(
                        frame, round="r", correction=correction, late=late, blind=not late
                    )
                except annolab.InputError as error:
                    assert "undone batch" in error.cause
                    continue
                assert sum(counts(receipt.to_dict()).values()) == len(rows)
                naive.ingest(receipt.batch, labels, correction, late)
            assert stored("r") == naive.labels()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("medium", MEDIA)
def test_a_simulated_team_gets_its_true_figures_or_a_question_that_leads_to_them(
    project, monkeypatch, medium, seed
):
    team = Team(project, random.Random(f"{medium} {seed}"), medium)
    monkeypatch.setattr(clock, "now", lambda: round(team.now.timestamp()) * clock.SECOND)
    for _ in range(4):
        team.week()
        rounds = project.rounds().rounds
        assert [one.name for one in rounds] == team.weeks
        for week, found in enumerate(rounds):
            labels, fresh = team.truth(week)
            # An undo takes its batch's aliases with it, so a person may have either name.
            held = stored(found.name).items()
            blind = {(name, who.rstrip("x")): first for (name, who), (first, _) in held if first}
            assert len(blind) == found.labels
            assert blind == labels
            assert found.fresh == pytest.approx(fresh)
            rows = [(*key, label) for key, label in labels.items()]
            assert found.questions[0].kappa.value == pytest.approx(conger(rows))

"""Random studies in a real store, against figures computed here from the definitions."""

import random
from collections import Counter, namedtuple
from itertools import permutations
from statistics import mean

import pandas as pd
import pytest

import annolab

Label = namedtuple("Label", "round object reviewer blind revised")

# v2 renames b and merges c with d; v3 splits a.
CODEBOOKS = [
    "[{id: a}, {id: b, aliases: [bee]}, {id: c}, {id: d}]",
    "[{id: a, examples: [r2-31, r3-52]}, {id: B2, replaces: [b]}, {id: cd, replaces: [c, d]}]",
    "[{id: a1, split_from: a}, {id: a2, split_from: a}, {id: B2}, {id: cd}]",
]
SPELLINGS = [["A", "bee", "c", "d"], ["a", "b2", "cd"], ["a1", "a2", "B2", "CD"]]
FAMILY = {"a": "a", "b": "b", "c": "c", "d": "c"}  # by first letter, across the versions
OBJECTS = [range(30), range(20, 50), [*range(5), *range(40, 70)]]
QUOTED = {2: {31}, 3: {31, 52}}


def frame_of(labels, which):
    """Every round gives its objects new ids, so only their texts connect them."""
    return pd.DataFrame(
        {
            "object": f"r{one.round}-{one.object}",
            "text": f"Simulated message number {one.object}",
            "shop": f"s{one.object % 2}",
            "reviewer": one.reviewer,
            "label": getattr(one, which),
        }
        for one in labels
        if getattr(one, which)
    )


@pytest.fixture(params=range(2))
def study(request, tmp_path):
    rng, labels = random.Random(request.param), []
    with annolab.open(tmp_path / "study.db") as project:
        for number, (listed, spellings) in enumerate(zip(CODEBOOKS, SPELLINGS, strict=True), 1):
            panel, own = [*rng.sample(["ann", "bo", "cy", "di", "ed"], 4), "bot"], []
            for object_id in OBJECTS[number - 1]:
                truth = rng.choice(spellings)
                for reviewer in (name for name in panel if rng.random() < 0.9):
                    first = truth if rng.random() < 0.6 else rng.choice(spellings)
                    last = truth if rng.random() < 0.2 else first
                    late = reviewer != "bot" and rng.random() < 0.05
                    own.append(Label(number, object_id, reviewer, None if late else first, last))
            book = tmp_path / f"v{number}.yaml"
            book.write_text(f"questions:\n  label:\n    categories: {listed}\n")
            attached_later = number == 1 and request.param % 2
            if not attached_later:
                project.codebook_add(book)
            project.ingest(frame_of(own, "blind"), round=f"r{number}", models="bot")
            project.round_close(f"r{number}")
            project.ingest(frame_of(own, "revised"), round=f"r{number}", late=True)
            if attached_later:
                project.codebook_add(book, round="r1")
            labels += [one for one in own if one.reviewer != "bot"]
        yield project, labels


def answers(labels, rounds, *, revised=False, fresh=False, complete_only=False, without=()):
    """Return {object: {reviewer: category}}, each object from the first round that has it."""
    found, met = {}, set()
    for number in rounds:
        seen = {one.object for one in labels if one.round < number} | QUOTED.get(number, set())
        for one in labels:
            said = one.revised if revised else one.blind
            counts = one.object not in (met | seen if fresh else met)
            if one.round == number and said and counts and one.reviewer not in without:
                category = FAMILY[said[0].lower()] if len(rounds) > 1 else said.lower()
                found.setdefault(one.object, {})[one.reviewer] = category
        met |= {one.object for one in labels if one.round == number}
    everyone = {name for said in found.values() for name in said}
    return {o: said for o, said in found.items() if not complete_only or set(said) == everyone}


def conger(table, keep_singles=False):
    table = {o: said for o, said in table.items() if keep_singles or len(said) > 1}
    pairable = [list(said.values()) for said in table.values() if len(said) > 1]
    observed = mean(mean(a == b for a, b in permutations(said, 2)) for said in pairable)
    counts = {}
    for said in table.values():
        for reviewer, category in said.items():
            counts.setdefault(reviewer, Counter())[category] += 1
    chance = mean(
        sum(one[k] * other[k] for k in one) / (one.total() * other.total())
        for one, other in permutations(counts.values(), 2)
    )
    return (observed - chance) / (1 - chance)


def test_every_choice_of_labels_gives_the_kappa_of_its_definition(study):
    project, labels = study
    choices = [{}, {"revised": True}, {"fresh": True}, {"without": ["ann"], "fresh": True}]
    for rounds in ([1], [2], [3], [1, 2], [1, 3], [1, 2, 3]):
        complete = [{"fresh": True, "complete_only": True}] * (len(rounds) == 1)
        for options in choices + complete:
            table = answers(labels, rounds, **options)
            for keep in (False, True):
                names = (f"r{n}" for n in rounds)
                found = project.agreement(*names, keep_singles=keep, **options).question()
                assert found.coefficients["conger"].value == pytest.approx(conger(table, keep))
            assert (found.objects, found.labels) == (len(table), sum(map(len, table.values())))


def test_each_value_of_a_field_is_measured_by_itself(study):
    project, labels = study
    table = answers(labels, [2])
    for parity, part in enumerate(project.agreement("r2", by="shop").question().by):
        own = {o: said for o, said in table.items() if o % 2 == parity}
        assert part.kappa.value == pytest.approx(conger(own))


@pytest.mark.parametrize("rounds", [(1, 2), (1, 3)])
def test_a_comparison_measures_common_reviewers_in_the_common_scheme(study, rounds):
    project, labels = study
    panels = [{one.reviewer for one in labels if one.round == n and one.blind} for n in rounds]

    def table(number, **options):
        found = answers(labels, [number], without=panels[0] ^ panels[1], **options)
        return {o: {who: FAMILY[c[0]] for who, c in said.items()} for o, said in found.items()}

    before, after = map(table, rounds)
    twice = [o for o in before.keys() & after.keys() if min(len(before[o]), len(after[o])) > 1]
    expected = {
        "baseline": table(rounds[0], fresh=True),
        "fresh": table(rounds[1], fresh=True),
        "repeated_before": {o: before[o] for o in twice},
        "repeated_after": {o: after[o] for o in twice},
    }
    found = project.compare(*(f"r{n}" for n in rounds)).question()
    assert found.coefficient == "conger"
    for name, own in expected.items():
        assert found.sets[name].value == pytest.approx(conger(own)), name

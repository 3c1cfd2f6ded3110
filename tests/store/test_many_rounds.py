"""With many rounds, only those that can matter are read, and the answers are the same."""

from random import Random

import pandas as pd
import pytest

from annolab.store.study import StoredStudy
from annolab.study.accuracy import known_answers
from annolab.study.history import QuestionHistory

ROUNDS = 14


def study_of(seed, column):
    """Rounds of new objects, of earlier ones, and of earlier contents under new ids."""
    rng, held, rounds = Random(seed), {}, []
    for number in range(ROUNDS):
        own = {f"o{number}-{n}": f"picture {number} {n}" for n in range(8)}
        again = rng.sample(sorted(set(held.values())), min(len(held), 4))
        for at, content in enumerate(again):
            old = next(name for name in held if held[name] == content)
            own[old if at % 2 else f"copy{number}-{at}"] = content
        rows = [
            {"object": name, "reviewer": who, "label": rng.choice("ab"), column: content}
            for name, content in own.items()
            for who in ("ana", "ben")
        ]
        rounds.append((pd.DataFrame(rows), own))
        held |= own
    return rounds


@pytest.mark.parametrize("column", ["text", "image"])
def test_an_object_is_found_in_any_earlier_round(project, column):
    seen, shares = set(), []
    for number, (frame, own) in enumerate(study_of(1, column)):
        receipt = project.ingest(frame, round=f"r{number}")
        assert receipt.matched_by_text == sum(name.startswith("copy") for name in own)
        shares.append(len(set(own.values()) - seen) / len(own))
        seen.update(own.values())
    assert [row.fresh for row in project.rounds().rounds] == pytest.approx(shares)
    with project.reading() as study:
        found = [QuestionHistory(study, "label").freshness(one) for one in study.rounds()]
    assert [one.fresh.mean() for one in found] == pytest.approx(shares)
    assert len(pd.read_csv(project.export_dataset("all.csv").file)) == len(seen)


def test_compare_and_an_ingest_leave_unrelated_rounds_unread(project, monkeypatch):
    def frame(number):
        cells = [(f"o{number}-{n}", n, who) for n in range(20) for who in ("ana", "ben")]
        rows = [(o, f"text of {o}", who, "ab"[n % 2], f"r{number}") for o, n, who in cells]
        return pd.DataFrame(rows, columns=["object", "text", "reviewer", "label", "round"])

    project.ingest(pd.concat(map(frame, range(ROUNDS))))
    read, history = set(), StoredStudy.history

    def noted(study, name, *more):
        read.add(name)
        return history(study, name, *more)

    monkeypatch.setattr(StoredStudy, "history", noted)
    project.ingest(frame(ROUNDS))
    project.compare()
    assert read <= {"r0", "r12", "r13", "r14"}


def test_a_ruling_follows_its_text_through_many_rounds(project):
    rounds = study_of(2, "text")
    gold = dict.fromkeys(rounds[0][1] | rounds[1][1], "a")
    for number, (frame, _) in enumerate(rounds):
        marked = frame.assign(gold=frame["object"].map(gold if number < 2 else {}))
        project.ingest(marked, round=f"r{number}", gold_column="gold")
    texts = {*rounds[0][1].values(), *rounds[1][1].values()}
    with project.reading() as study:
        history = QuestionHistory(study, "label")
        found = [len(known_answers(history, one, gold=True)) for one in study.rounds()]
    assert found == [len(texts.intersection(own.values())) for _, own in rounds]
    assert any(found[9:])

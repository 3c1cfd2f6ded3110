"""Finding names in users' text. All names are made up."""

import random
import unicodedata
from dataclasses import dataclass, field

import pytest

from annolab.core.mentions import SAME_LENGTH, VERBATIM, Mentions

PEOPLE = [
    "zoe.adams@example.org",
    "jsmith@example.org",
    "Mei Chen",
    "Carl Novak",
    "Jürgen Müller",
    "Hélène Dupré",
    "김민수",
    "山田太郎",
    "Алексей Фёдоров",
    "प्रिया शर्मा",
    "محمد",
    "Bjørn",
    "rater 1",
    "A3KX9QB2",
    "B",
    "42",
    "900123",
]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("asked Smith and ZoeA about it", "asked * and * about it"),
        ("see meichen / mchen / cnovak", "see * / * / *"),
        ("Carls rule; Novaks view; Chen's too", "* rule; * view; *'s too"),
        ("zoeadams said so; mail ZOE.ADAMS@example.org.", "* said so; mail *."),
        ("Ask Jürgen Müller or Hélène, or helene dupre", "Ask * or *, or *"),
        ("山田さんに確認; 太郎も", "*さんに確認; *も"),
        ("민수 said; 김민수가", "* said; *가"),
        ("Федоров; спросил Алексея", "*; спросил *"),
        ("प्रिया ने कहा", "* ने कहा"),
        ("سألت ومحمد", "سألت و*"),
        ("bjorn_notes.csv", "*_notes.csv"),
        ("Rater_1 and rater 2, a rater", "* and rater 2, a rater"),
        ("a3kx9qb2 and kx", "* and kx"),
        ("plan B has 42 steps, says 900123", "plan B has 42 steps, says *"),
        ("a chemist in a carload of smithereens", "a chemist in a * of smithereens"),
    ],
)
def test_a_name_is_found_however_it_is_written(text, hidden, form):
    people = Mentions.of(unicodedata.normalize(form, name) for name in PEOPLE)
    for written in ("NFC", "NFD"):
        found = people.hide(unicodedata.normalize(written, text))
        assert unicodedata.normalize("NFC", found) == hidden.replace("*", "[name]")


@pytest.mark.parametrize("seed", range(20))
def test_blotting_keeps_every_other_character_in_its_place(seed):
    rng = random.Random(seed)
    pieces = [(rng.choice(PEOPLE[:12]), rng.choice([" 😀 ", ", ok ", " (", " "])) for _ in range(6)]
    pieces = [
        (unicodedata.normalize(rng.choice(["NFC", "NFD"]), name), gap) for name, gap in pieces
    ]
    expected = "".join("█" * len(name) + gap for name, gap in pieces)
    blotted = Mentions.of(PEOPLE).replace("".join(map("".join, pieces)), None)
    assert blotted.replace(" ", "█") == expected.replace(" ", "█")


@dataclass(frozen=True)
class Shown:
    note: str
    fields: dict
    category: str = field(metadata=VERBATIM)
    text: str = field(metadata=SAME_LENGTH)


def test_every_text_of_a_result_is_hidden_unless_its_field_says_otherwise():
    shown = Shown("ask Joy", {"joy_x": "by Hope", "hope_x": ["Joy", 3]}, "Joy", "Hope so")
    assert Mentions.of(["Joy Adams", "Hope Li"]).hide([shown]) == [
        Shown(
            "ask [name]", {"[name]_x": "by [name]", "[name]_x (2)": ["[name]", 3]}, "Joy", "████ so"
        )
    ]

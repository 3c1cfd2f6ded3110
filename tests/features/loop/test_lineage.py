"""Following categories through codebook versions. Every label here is simulated."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from pytest import approx

import annolab
from annolab import InputError
from annolab.codebook.lineage import Version, follow
from annolab.codebook.parsing import parse_codebook
from annolab.core.codebook import Category, Question
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.agreement.compute import agreement
from annolab.features.compare.compute import compare
from annolab.study.history import QuestionHistory
from annolab.study.lineage import in_scheme, revisions
from tests.features.analyses.support import DEFAULTS, Project, simulated
from tests.features.loop.support import add_codebook
from tests.labels import write
from tests.screens import flat

CASES = Path(__file__).parents[2] / "cases" / "figures"


def source(text):
    """Write a codebook from `id<replaced,replaced`, `id^parent` and `id=Definition`."""
    categories = []
    for word in text.split():
        word, _, definition = word.partition("=")
        word, _, parent = word.partition("^")
        word, _, replaced = word.partition("<")
        name, *aliases = word.split("|")
        fields = {"definition": definition, "split_from": parent, "aliases": aliases}
        fields["replaces"] = replaced and replaced.split(",")
        categories.append({"id": name, **{key: value for key, value in fields.items() if value}})
    return yaml.safe_dump({"questions": {"label": {"categories": categories}}})


def books(*texts):
    return [parse_codebook(source(text), f"v{n}") for n, text in enumerate(texts, 1)]


def fates(*texts):
    """Follow the first version to the last. No round used those in brackets."""
    versions = [
        Version(name=book.name, question=book.questions[0], used="(" not in text)
        for book, text in zip(books(*(text.strip("()") for text in texts)), texts, strict=True)
    ]
    # A clause sets each file apart from the others.
    versions = [replace(v, whole=(replace(v.question, clauses={"1": v.name}),)) for v in versions]
    found = follow(versions)[versions[-1].name]
    return " ".join(
        "?" if old in found.ambiguous else "+".join(sorted(heirs)) or "-"
        for old, heirs in found.heirs.items()
    )


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        (["1 2 3", "1<2 2<1 3"], "2 1 3"),
        (["1 2 3", "1<3 2<1 3<2"], "2 3 1"),
        (["1 2", "1 2<1 3<2"], "2 3"),
        (["a b", "a b c<b"], "a c"),
        (["a=A b=B", "a=A b=B c<b"], "a b+c"),
        (["a b c", "a b<c"], "a b b"),
        (["1 2 3", "1<2,3 2<1"], "2 1 1"),
        (["1 2", "1 2^1 3<2"], "1+2 3"),
        (["1 2", "1<2 2^1 3^1"], "2+3 1"),
        (["a b", "a<b q^a"], "a+q a"),
        (["a b c", "a^b c^b"], "a a+c c"),
        (["a b", "x|a y|b"], "x y"),
        (["a b", "x|b y<b a"], "a y"),
        (["1.1 1.10", "1.1"], "1.1 -"),
        (["1.1", "1.1 1.10"], "1.1"),
        (["1.0 2.0", "1 2"], "1 2"),
        # A definition goes with its category.
        (["1=A 2=B", "1=B 2=A"], "2 1"),
        (["1=A 2=B", "1=N 2=A 3=B"], "2 3"),
        (["1=A 2=B 3=C", "1=B 2=C"], "- 1 2"),
        (["1=A 2=B 3=C", "1<2=B 2<3=C"], "- 1 2"),
        (["a=TODO", "a=A b=TODO"], "a"),
        (["a=TODO b=TODO", "b=TODO a=TODO"], "a b"),
        # Lines that were left in the file speak of the version before.
        (["1<2 2<1", "1<2 2<1"], "1 2"),
        (["1<2=A 2<1=B", "1<2=B 2<1=A"], "2 1"),
        (["1=A 2=B", "1<2=A 2<1=B"], "1 2"),
        (["1<2 2<1", "1<2"], "1 1"),
        (["1 2<1 3<2", "1 2<1 3<2 4<3"], "2 3 4"),
        (["a q^a", "a z<q^a"], "a z"),
        (["m<a,b", "m<a,b a", "m<a,b a"], "m"),
        (["1 2", "1<2 2<1", "1<2 2<1", "1 2"], "2 1"),
        # A category that was merged or dropped can come back.
        (["a b c", "a b<c", "a b c"], "a b c"),
        (["a b", "a m<b", "a b"], "a b"),
        (["a b c", "a b", "a b<c"], "a b b"),
        (["a b", "a m<b", "a m b"], "a m"),
        (["1=A 2=B", "1<2=AB", "1=AB 2=N"], "1 ?"),
        (["1=A 2=B", "1<2=AB", "1<2=AB 2=N"], "1 1"),
        (["1=A 2=B", "1<2=AB", "1=A 2<2=N"], "1 2"),
        # What an unused version changed counts only if the next is built on it.
        (["a b c", "(a b<c)", "a b c"], "a b c"),
        (["a b c", "(a b<c)", "a<c b"], "a b a"),
        (["a b c", "(a b<c)", "a b"], "a b b"),
        (["a b c", "(m<a,b c)", "m<a b c"], "m b c"),
        (["a b c", "(x<a b<c)", "x b c"], "x b c"),
        (["a b", "(x y)", "a b"], "a b"),
        (["a b", "(a m<b)", "(x y)", "a n<m"], "a n"),
        (["a b", "(a m<b)", "a m<b q^m"], "a m+q"),
        (["a b", "(a q^a b)", "a q b"], "a+q b"),
        (["a b", "(a q^a b)", "a b"], "a b"),
        (["1 2", "(1 2<1 3<2)", "1 2 3"], "2 3"),
        (["1 2", "(1 2<1 3<2)", "1 2"], "1 2"),
        (["1 2", "(1<2 2<1)", "1<2 2<1"], "2 1"),
        (["1=A 2=B", "(1<2=Bb 2<1=Aa)", "1=Bb 2=Aa"], "2 1"),
        (["1=A 2=B", "(1<2=Bb 2<1=Aa)", "1=A 2=B"], "1 2"),
        (["1 2 3", "(1<2 2<1 3)", "1 2 3"], "? ? 3"),
        (["1 2", "(1<2 2<1)", "(1 2)", "1<1 2<2"], "1 2"),
        (["1 2", "(1<2 2<1)", "(1 2)", "1<2 2<1"], "2 1"),
        (["a b", "(a m<b)", "a m b"], "a ?"),
    ],
    ids=lambda value: " > ".join(value) if isinstance(value, list) else "",
)
def test_what_each_category_becomes(versions, expected):
    assert fates(*versions) == expected


def revise(rng, blocks, defined=True):
    """Merge, split and renumber categories, each a set of meanings. Say so in the new version."""
    old = list(blocks.values())
    rng.shuffle(old)
    new = []
    while old:
        block, dice = old.pop(), rng.random()
        if dice < 0.2 and old:
            new.append(block | old.pop())
        elif dice < 0.4 and len(block) > 1:
            new += [frozenset([min(block)]), block - {min(block)}]
        else:
            new.append(block)
    revised = dict(zip(rng.sample("123456789abc", len(new)), new, strict=True))
    categories = []
    for name, block in revised.items():
        whole = tuple(x for x, earlier in blocks.items() if earlier <= block)
        parent = next((x for x, earlier in blocks.items() if block < earlier), None)
        definition = str(sorted(block)) if defined else None
        categories.append(
            Category(id=name, definition=definition, replaces=whole, split_from=parent)
        )
    return revised, Question(name="label", categories=tuple(categories))


def drafted(question):
    """What `codebook draft` writes leaves out `replaces` and `split_from`."""
    bare = (replace(c, replaces=(), split_from=None) for c in question.categories)
    return replace(question, categories=tuple(bare))


def overlaps(blocks, later):
    return {x: {y for y in later if later[y] & blocks[x]} for x in blocks}


def followed(*questions):
    versions = [
        Version(name=f"v{n}", question=question, used=used, whole=(question,))
        for n, (question, used) in enumerate(questions)
    ]
    return follow(versions)[versions[-1].name]


START = {str(n): frozenset({2 * n, 2 * n + 1}) for n in range(1, 6)}


@pytest.mark.parametrize("defined", [True, False])
def test_any_declared_revision_is_followed_and_a_copy_of_it_changes_nothing(defined):
    for seed in range(300):
        rng = random.Random(seed)
        blocks, first = revise(rng, START, defined)
        later, second = revise(rng, blocks, defined)
        first, expected = drafted(first), overlaps(blocks, later)
        assert followed((first, True), (second, True)).heirs == expected, seed
        for copy in (second, drafted(second)):
            assert followed((first, True), (second, True), (copy, True)).heirs == expected, seed


@pytest.mark.parametrize("defined", [True, False])
def test_mistakes_that_no_round_used_change_nothing(defined):
    for seed in range(300):
        rng = random.Random(seed)
        blocks, first = revise(rng, START, defined)
        mistakes = [(revise(rng, blocks, defined)[1], False) for _ in range(2)]
        later, second = revise(rng, blocks, defined)
        first = drafted(first)
        for last, expected in ((first, blocks), (second, later)):
            found = followed((first, True), *mistakes, (last, True))
            assert (found.heirs, found.ambiguous) == (overlaps(blocks, expected), {}), seed


@pytest.mark.parametrize("defined", [True, False])
def test_a_draft_of_an_unused_version_keeps_its_changes_or_leaves_a_doubt(defined):
    for seed in range(300):
        rng = random.Random(seed)
        blocks, first = revise(rng, START, defined)
        later, second = revise(rng, blocks, defined)
        found = followed((drafted(first), True), (second, False), (drafted(second), True))
        for name, expected in overlaps(blocks, later).items():
            assert found.heirs[name] == expected or name in found.ambiguous, seed
        assert not (defined and found.ambiguous), seed


def compared(run):
    (found,) = run("compare", "--json").json["questions"]
    values = [round(found["sets"][name]["value"], 2) for name in ("baseline", "fresh")]
    return found["verdict"], *values


def stale(run):
    return run("next", "--stale", "--json").json["objects"]


def test_two_categories_that_swap_ids_are_two_renames(db, run):
    for number in "12":
        run("codebook", "add", CASES / "renumbered-codes" / f"v{number}.yaml")
        run("ingest", CASES / "renumbered-codes" / f"r{number}.csv", "--round", f"r{number}")
    assert compared(run) == ("generalised", 0.52, 0.92)
    renames = [("renamed", "1.2", "1.1"), ("renamed", "1.1", "1.2")]
    for changes in (
        run("codebook", "diff", "--json").json["changes"],
        run("compare", "--json").json["questions"][0]["codebook_changes"],
    ):
        assert [(one["kind"], one["before"], one["after"]) for one in changes] == renames
    assert 'v1 is read with "1.2" as "1.1", "1.1" as "1.2"' in flat(run("compare"))
    assert stale(run) == 0


def confusing_b_and_c():
    """Two rounds in which reviewers confuse b and c, first half of the time and then seldom."""
    rng = random.Random(4)
    for number, skill in ((1, 0.5), (2, 0.97)):
        rows = []
        for at in range(100):
            truth = rng.choice("abc")
            for who in ("ana", "ben", "cy"):
                right = truth == "a" or rng.random() < skill
                rows.append((f"r{number}-{at}", who, truth if right else "bc"[truth == "b"]))
        yield write(f"r{number}.csv", rows)


@pytest.mark.parametrize(
    "mistake",
    [source("a b<c"), source("a b<c c<b"), "questions:\n  tone:\n    categories: [warm, cold]\n"],
    ids=["merge", "swap", "another project's"],
)
def test_a_version_that_no_round_used_affects_no_figure(run, mistake):
    first, second = confusing_b_and_c()
    add_codebook(run, source("a b c"))
    run("ingest", first, "--round", "r1")
    add_codebook(run, mistake)
    add_codebook(run, source("a b c"))
    assert stale(run) == 0
    run("ingest", second, "--round", "r2")
    assert compared(run) == ("generalised", 0.52, 0.92)
    assert run("compare", "--json").json["questions"][0]["codebook_changes"] == []
    assert run("codebook", "diff", "v1", "v3", "--json").json["changes"] == []
    assert stale(run) == 0


def test_where_nothing_tells_it_asks_and_the_answer_settles_it(run):
    first, second = confusing_b_and_c()
    add_codebook(run, source("a b c"))
    run("ingest", first, "--round", "r1")
    add_codebook(run, source("a b<c c<b"))
    add_codebook(run, source("a=Defined b c"))
    run("ingest", second, "--round", "r2")
    for words in (["compare"], ["agreement", "r1", "r2"]):
        asked = flat(run(*words, code=1))
        assert 'v2 changed "b", "c" of codebook v1, and nothing says whether v3 keeps' in asked
    assert "unclear b → b or c" in flat(run("codebook", "diff", "v1", "v3"))
    add_codebook(run, source("a=Defined b<b c<c"), "--round", "r2")
    assert compared(run) == ("generalised", 0.52, 0.92)


def test_stale_goes_by_the_newest_version_and_says_if_it_is_unused(run):
    add_codebook(run, source("1=A 2=B"))
    run("ingest", write("r.csv", [("x", "ana", "1"), ("y", "ana", "2")]), "--round", "r1")
    add_codebook(run, source("1<2=B 2<1=Reworded"))
    found = run("next", "--stale", "--json").json
    assert [(one["object"], one["reasons"]) for one in found["stale"]] == [
        ("x", ["1 was redefined"])
    ]
    assert "No round has used v2 yet" in flat(run("next", "--stale"))


def test_a_new_clause_names_categories_by_their_new_ids(run):
    add_codebook(run, source("p q r"))
    rows = [("x", "ana", "p"), ("x", "ben", "r"), ("y", "ana", "q"), ("y", "ben", "r")]
    run("ingest", write("r.csv", rows), "--round", "r1")
    add_codebook(run, source("p<q q<p r") + '    clauses: {"1": Prefer q.}\n')
    assert [one["object"] for one in run("next", "--stale", "--json").json["stale"]] == ["x"]


def test_rulings_and_discussed_boundaries_follow_a_renumbering(run):
    add_codebook(run, source("1 2 3"))
    rows = [("x", "ana", "1"), ("x", "ben", "2"), ("y", "ana", "3"), ("y", "ben", "3")]
    run("ingest", write("r1.csv", rows), "--round", "r1")
    run("decide", "r1", "x", "--category", "1")
    add_codebook(run, source("1 2<1 3<2 4<3"))
    run("ingest", write("r2.csv", [("x", "ana", "2"), ("x", "ben", "1")]), "--round", "r2")
    (found,) = run("reviewers", "r2", "--json").json["questions"]
    assert {x["reviewer"]: x["rulings"]["correct"] for x in found["accuracy"]} == {
        "ana": 1,
        "ben": 0,
    }
    (found,) = run("compare", "--json").json["questions"]
    assert [one["categories"] for one in found["discussed"]] == [["2", "3"]]


FIRST, SECOND = simulated(range(60)), simulated(range(60, 120), 0.9, seed=1)


def relabelled(frame, ids):
    return frame.assign(label=frame["label"].map(dict(zip("abc", ids, strict=True))))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("listed", [False, True])
def test_renumbering_changes_no_figure(seed, listed):
    rng = random.Random(seed)
    old, new = rng.sample("pqrs", 3), rng.sample("pqrs", 3)
    v1, v2 = books(" ".join(old), " ".join(map("<".join, zip(new, old, strict=True))))
    study = Project(relabelled(FIRST, old), relabelled(SECOND, new), books=[v1, v2])
    plain = Project(FIRST, SECOND)
    options = AnalysisOptions(weights="linear", categories=tuple(new) if listed else ())
    in_order = AnalysisOptions(weights="linear", categories=tuple("abc"))
    found, expected = (
        agreement(one, ["r1", "r2"], chosen).question().kappa.value
        for one, chosen in ((study, options), (plain, in_order))
    )
    assert found == approx(expected)
    found, expected = (
        compare(one, None, None, chosen).question().fresh_gain.ci
        for one, chosen in ((study, options), (plain, in_order))
    )
    assert found == approx(expected)


def test_a_split_whose_parents_id_is_reused_stays_apart_from_the_new_holder():
    v1, v2 = books("1 2", "1<2 2^1 3^1")
    study = Project(relabelled(FIRST, "211"), relabelled(SECOND, "123"), books=[v1, v2])
    found = compare(study, None, None, DEFAULTS).question()
    expected = annolab.compare(relabelled(FIRST, "abb"), relabelled(SECOND, "abb")).question()
    assert found.scale.categories == ("1", "2 + 3")
    assert found.fresh_gain.ci == approx(expected.fresh_gain.ci)


def test_a_dropped_category_whose_id_is_reused_is_refused():
    v1, v2 = books("1=A 2=B 3=C", "1=B 2=C")
    study = Project(relabelled(FIRST, "123"), relabelled(SECOND, "112"), books=[v1, v2])
    with pytest.raises(InputError, match='"1" is in codebook v1 and stands for another category'):
        compare(study, None, None, DEFAULTS)


def test_a_merge_that_a_round_between_used_leaves_the_others_alone():
    v1, v2, v3 = books("a b c", "a b<c", "a b c")
    between = relabelled(simulated(range(200, 220)), "abb")
    study = Project(FIRST, between, SECOND, books=[v1, v2, v3])
    assert compare(study, "r1", "r3", DEFAULTS).question().scale.categories == ("a", "b", "c")
    assert agreement(study, ["r1", "r2", "r3"], DEFAULTS).question().scale.categories == ("a", "b")


@pytest.mark.parametrize(
    ("versions", "order"),
    [(["1 2 3", "1<3 2<1 3<2"], [0, 1]), (["1<3 2<1 3<2", "1 2 3"], [1, 0])],
    ids=["in order", "the earlier round's attached afterwards"],
)
def test_answers_are_respelt_in_both_directions(versions, order):
    stored = books(*versions)
    frames = relabelled(FIRST, "123"), relabelled(SECOND, "123")
    study = Project(*frames, books=[stored[at] for at in order], versions=stored)
    history, (first, second) = QuestionHistory(study, "label"), study.rounds()
    assert in_scheme(history, ["1", frozenset("23")], first, second) == ["2", frozenset("31")]
    assert in_scheme(history, ["2", frozenset("31")], second, first) == ["1", frozenset("23")]


def test_a_report_lists_the_revisions_between_used_versions_and_the_newest():
    stored = books("a b c", "a b<c", "a b c d", "x y", "a b c d e")
    study = Project(FIRST, SECOND, books=[stored[0], stored[2]], versions=stored)
    first, second = (
        [(x.earlier, x.later, [c.kind for c in x.changes]) for x in revisions(study, round_)]
        for round_ in study.rounds()
    )
    assert first == [("v1", "v3", ["added"])]
    assert second == [*first, ("v3", "v5", ["added"])]


def test_precedents_the_diff_and_the_report_follow_a_renumbering(run):
    add_codebook(run, source("1 2 3"))
    rows = [("x", "ana", "1"), ("x", "ben", "3"), ("y", "ana", "2"), ("y", "ben", "3")]
    run("ingest", write("r1.csv", rows), "--round", "r1")
    run("decide", "r1", "x", "--category", "1")
    run("decide", "r1", "y", "--category", "2")
    add_codebook(run, source("1 2<3"))
    add_codebook(run, source("1<2 2<1 3"))
    rows = [("z", "ana", "2"), ("z", "ben", "3"), ("w", "ana", "1"), ("w", "ben", "3")]
    run("ingest", write("r2.csv", rows), "--round", "r2")
    run("decide", "r2", "w", "--category", "1")
    with annolab.open() as project:
        shown = project.card("r2", "z").precedents
    assert [(one.name, one.ruling.category) for one in shown] == [("x", "2")]
    run("report", "-o", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "From v1 to v3: renamed (2)." in page and "From v1 to v2" not in page
    add_codebook(run, source("1 2 3=Defined"))
    kinds = [one["kind"] for one in run("codebook", "diff", "v1", "v4", "--json").json["changes"]]
    assert kinds == ["renamed", "renamed", "definition"]

"""The limits that the manual states for analyses of what was read, just below and just above."""

from tests.ingest.helpers import LONG
from tests.ingest.test_limits import KEYS, assert_boundaries, pytestmark, run, table

__all__ = ["pytestmark"]


def panel(objects, reviewers, categories):
    return [
        [f"o{o}", f"r{r}", f"c{(o + (o * r % 7 == 3)) % categories}"]
        for o in range(objects)
        for r in range(reviewers)
    ]


def stored(rounds, keys=KEYS, options=""):
    """Load each table into a store of its own name."""
    lines = [
        f"ingest {table(name, rows, keys)} --round one --db {name}.db {options}"
        for name, rows in rounds.items()
    ]
    outcomes = run([(line, "") for line in lines], megabytes=300)
    assert [code for code, _ in outcomes] == [0] * len(lines), outcomes


def boundary(command, name, said):
    return f"{command} --db {name}0.db", f"{command} --db {name}1.db", said


def test_the_size_of_a_workbook():
    stored(
        {f"reviewers{n}": panel(4, 100 + n, 2) for n in (0, 1)}
        | {f"categories{n}": panel(402, 2, 200 + n) for n in (0, 1)}
        | {f"cells{n}": panel(1_000 + n, 2, 80) for n in (0, 1)}
    )
    boundaries = [
        boundary("export workbook -o out.xlsx", name, said)
        for name, said in [
            ("reviewers", "at most 100 reviewers"),
            ("categories", "and 200 categories"),
            ("cells", "at most 1,000 objects"),
        ]
    ]
    assert_boundaries(
        boundaries,
        400,
        [("annolab.features.export.workbook.compute", "MOST_CELLS", 300_000, 82_000)],
    )


def test_the_values_of_a_field_and_the_pairs_with_a_classic_interval():
    shops = {f"shops{n}": [[*row, row[0]] for row in panel(1_000 + n, 2, 2)] for n in (0, 1)}
    stored(shops | {"pool": [[*row, ""] for row in panel(20, 33, 2)]}, [*KEYS, "shop"])
    classic = "pairs --interval classic --db pool.db --top"
    boundaries = [
        boundary("agreement --by shop", "shops", "at most 1,000"),
        (f"{classic} 500", f"{classic} 501", "at most 500"),
    ]
    assert_boundaries(boundaries, megabytes=300)


def test_span_comparisons():
    """24 labels of one span, each met by two colleagues, take 24 x 2 x 2 comparisons."""
    spans = [[*row, "0", "4"] for row in LONG]
    paths = [
        table(f"spans{n}", spans + [["o1", "ana", "A", "5", "9"]] * n, [*KEYS, "start", "end"])
        for n in (0, 1)
    ]
    lowered = [("annolab.stats.marks", "MAX_COMPARISONS", 40_000_000, 96)]
    assert_boundaries([(*(f"check {path}" for path in paths), "the limit is 96")], 300, lowered)


def test_the_ticks_that_dawid_skene_settles():
    stored({f"ticks{n}": LONG + [["o1", "dee", "A;B"]] * n for n in (0, 1)}, options="--multi ;")
    lowered = [("annolab.kinds.multilabel.measure", "MAX_TICKS", 50_000_000, 24 * 2)]
    command = "export consensus -o out.csv --method dawid-skene"
    assert_boundaries([boundary(command, "ticks", "is limited to")], 300, lowered)

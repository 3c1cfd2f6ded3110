"""The suite `shapes`: input that is awkward rather than large."""

from benchmarks import agreeing as agree
from benchmarks.trial import Case, side

CROWDED = "attention-check"


def crowded(words, check):
    title = f"`{words.split()[0]}`, one object with 10,000 reviewers"
    return Case(title, f"annolab {words}", None, check, seconds=5, gigabytes=0.5, postgres="full")


def alpha_of(name):
    return agree.coefficient("alpha", f"peers/alpha.py @{name}.csv")


def wide(objects, remark=""):
    few, many = (f"wide-{objects}-by-{reviewers}" for reviewers in (200, 2000))
    return Case(
        f"`check`, a sheet of {objects} objects by 2,000 reviewers{remark}",
        f"annolab check @{many}.tsv",
        side("200 reviewers", f"annolab check @{few}.tsv"),
        alpha_of(many),
        within=10,
    )


def in_500_rounds(title, words, check, **targets):
    few, many = (f"annolab {words} --db db:{number}-rounds" for number in (50, 500))
    return Case(f"{title}, 500 rounds", many, side("50 rounds", few), check, **targets)


def listed(trial):
    """Every round has its row, and by construction a fifth of each repeats the one before."""
    shares = [row["fresh"] for row in trial.ours["rounds"]]
    return shares == [1] + [0.8] * 499


def stored(trial):
    rows = trial.run("peers/rows.py @one-more-round.csv").json["rows"]
    return trial.ours["added"] == trial.theirs["added"] == rows


SHAPES = [
    crowded(f"check @{CROWDED}.csv", alpha_of(CROWDED)),
    crowded(f"pairs --db db:{CROWDED}", agree.shows_rows(CROWDED)),
    crowded(
        f"report -o report.html --db db:{CROWDED}", agree.shows_rows(CROWDED, page="report.html")
    ),
    wide(50),
    wide(500, ", past the limit on pairs"),
    in_500_rounds("`rounds`", "rounds", listed, within=12, postgres="full"),
    in_500_rounds("`compare`", "compare", agree.compared, within=2),
    # Last, and once, because it adds a round to the stores of those above.
    in_500_rounds(
        "`ingest` of one more", "ingest @one-more-round.csv --json", stored, within=2, once=True
    ),
]

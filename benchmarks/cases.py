"""What is timed, beside what, and to which target. `bench` explains the words of a command."""

from benchmarks import agreeing as agree
from benchmarks.shapes import SHAPES
from benchmarks.trial import Case, side

IRRCAC = "pandas and irrCAC"
CHECK = side("`check`, panel", "annolab check @panel.csv")
AGREEMENT = side("`agreement`, panel", "annolab agreement --db db:panel")
INGEST = "annolab ingest {} --round main --db db:new --json"
TO_SQL = side("`to_sql`, unique index", "peers/to_sql.py @panel.csv db:new")
TOP = "annolab queue main --top 20 --db {}"


def against_irrcac(name, **targets):
    peer = side(IRRCAC, f"peers/conger.py @{name}.csv")
    command = f"annolab check @{name}.csv"
    return Case(f"`check`, {name}", command, peer, agree.coefficient("conger"), **targets)


def against_crowd_kit(name, iterations, full=False):
    """Few enough iterations that annolab, which stops on converging, takes them all too."""
    title = f"Dawid–Skene, {name}, {iterations} iterations"
    options = f"--method dawid-skene --iterations {iterations} --db db:{name} --json"
    command = f"annolab export consensus -o ours.csv {options}"
    peer = side("crowd-kit", f"peers/dawid_skene.py @{name}.csv {iterations} theirs.csv")
    return Case(
        title,
        command,
        peer,
        agree.consensus(f"{name}.csv"),
        faster=2,
        postgres="full",
        full=full,
        once=True,
    )


def against_modes(way, **targets):
    command = "annolab export dataset -o ours.csv --db db:20-questions"
    peer = side(f"pandas, by `{way}`", f"peers/modes.py @20-questions.csv {way} theirs.csv")
    return Case("`export dataset`, 20 questions", command, peer, agree.dataset, **targets)


def tangled(marks, suffix, options, figure, reference):
    few, many = (f"@tangled-{marks}-{number}.{suffix}" for number in (100, 1000))
    return Case(
        f"`check`, 1,000 overlapping {marks} from each of 3 reviewers",
        f"annolab check {many} {options}",
        side("100 from each", f"annolab check {few} {options}"),
        agree.f1(figure, f"peers/{reference}.py {many}"),
        gigabytes=0.5,
    )


def alpha_of(name):
    return agree.coefficient("alpha", f"peers/alpha.py @{name}.csv")


def ingested(name):
    return agree.rows_in(name, lambda receipt: receipt["added"])


def measured(name):
    return agree.rows_in(name, lambda found: sum(one["labels"] for one in found["questions"]))


def beside_agreement(words, check=agree.same_count, store="panel"):
    command = f"annolab {words} --db db:{store}"
    return Case(
        f"`{words.partition(' --categories')[0]}`",
        command,
        AGREEMENT,
        check,
        within=1.5,
        postgres="full",
    )


def monitored(name):
    other = side(f"`agreement`, {name}", f"annolab agreement --db db:{name}")
    command = f"annolab monitor --db db:{name}"
    return Case(f"`monitor`, {name}", command, other, agree.same_count, within=2, postgres="full")


def in_100_questions(words, many="100-questions", one="panel", check=None):
    """Both sides have as many labels."""
    command, other = (
        f"annolab check @{name}.csv" if words == "check" else f"annolab {words} --db db:{name}"
        for name in (many, one)
    )
    title = f"`{words}`, 100 questions"
    return Case(title, command, side("one question", other), check or measured(many), within=2)


def in_fifty_rounds(title, words, check):
    tiny = side("a store of one small round", f"annolab {words} --db db:small/rulings")
    command = f"annolab {words} --db db:fifty-rounds"
    return Case(f"{title}, 50 rounds", command, tiny, check, within=1.5)


def tenfold(words, check, stores=("ten-million", "panel")):
    large, usual = (f"annolab {words} --db db:{store}" for store in stores)
    title = f"`{words}`, ten million labels"
    return huge(title, large, side("a million", usual), check)


def huge(title, command, other, check):
    return Case(title, command, other, check, within=12, full=True, once=True)


def large(title, command, other, check, postgres="never", **targets):
    return Case(title, command, other, check, postgres=postgres, full=True, once=True, **targets)


def with_long_texts(suffix):
    title = f"`check`, a million labels with long texts, `.{suffix}`"
    command = f"annolab check @long-texts.{suffix}"
    return large(title, command, None, agree.shows_rows("long-texts"), gigabytes=1)


def in_a_gigabyte(words, check=None, store="ten-million"):
    title, command = f"`{words.split()[0]}`, ten million labels", f"annolab {words} --db db:{store}"
    return large(title, command, None, check or agree.shows_rows(store), "full", gigabytes=1)


def store_growth(trial):
    before = trial.bench.size("panel/again", trial.database)
    trial.run(trial.case.command)
    growth = trial.bench.size("panel/again", trial.database) / before - 1
    return f"grows under 5% ({growth:.1%})", growth < 0.05


def report_size(trial):
    size = (trial.bench.folder / "report.html").stat().st_size / 1e6
    return f"file under 2 MB ({size:.2f})", size < 2


SUITES = {
    "check": [
        against_irrcac("small", faster=2),
        against_irrcac("panel", faster=3),
        against_irrcac("pool", faster=25, full=True, once=True),
        # The peer's pivot needs more than 12 GB here.
        Case(
            "`check`, crowd",
            "annolab check @crowd.csv",
            CHECK,
            alpha_of("crowd"),
            within=4,
            gigabytes=1,
        ),
    ],
    "agreement": [
        Case(
            "`agreement`, panel",
            AGREEMENT.commands[0],
            side(IRRCAC, "peers/conger.py @panel.csv"),
            agree.coefficient("conger"),
        ),
        Case(
            "`agreement`, panel",
            AGREEMENT.commands[0],
            side("`bincount` and krippendorff", "peers/alpha.py @panel.csv"),
            agree.coefficient("alpha"),
        ),
        Case(
            "`pairs`, pool",
            "annolab pairs --db db:pool",
            side("scikit-learn", "peers/pairs.py @pool.csv"),
            agree.pairs,
            faster=20,
            postgres="full",
            once=True,
        ),
    ],
    "ingest": [
        Case(
            "`ingest`, panel",
            INGEST.format("@panel.csv"),
            TO_SQL,
            agree.added,
            faster=1,
            postgres="full",
        ),
        Case(
            "`ingest` again",
            "annolab ingest @panel.csv --round main --db db:panel/again --json",
            side("the first time", INGEST.format("@panel.csv")),
            agree.unchanged,
            within=1,
            also=store_growth,
            postgres="full",
        ),
    ],
    "formats": [
        Case(
            "`ingest`, Label Studio, 100,000 annotations",
            INGEST.format("@export.json"),
            side(
                "`json.load` plus the CSV's `ingest`",
                "peers/json_load.py @export.json",
                INGEST.format("@export.csv"),
            ),
            agree.same("added"),
            within=2,
            postgres="full",
        ),
        Case(
            "`pull`, the same annotations, with the simulated server's time and memory",
            "probes/pull.py @export.json db:new",
            side("`ingest` of the export", INGEST.format("@export.json")),
            agree.same("added"),
            postgres="full",
        ),
        Case(
            "`sync`, 1% of 100,000 annotations new, from the simulated server",
            "probes/sync.py sync",
            side("a full `pull`", "probes/sync.py pull"),
            agree.same("added"),
            faster=5,
            once=True,
        ),
        Case(
            "`ingest`, Label Studio, 1 GB",
            INGEST.format("@gigabyte.json"),
            None,
            ingested("gigabyte"),
            gigabytes=1,
            full=True,
            once=True,
        ),
        Case(
            "`check`, workbook of 100,000 rows",
            "annolab check @export.xlsx",
            side("`read_excel`, openpyxl", "peers/read_excel.py @export.xlsx"),
            alpha_of("export"),
            faster=3,
        ),
    ],
    "statistics": [
        beside_agreement("agreement --explain", agree.same_kappa),
        beside_agreement("agreement --methods", agree.same_kappa),
        beside_agreement("agreement --interval classic", agree.same_kappa),
        beside_agreement(
            "agreement --weights linear --categories billing,delivery,quality,returns,service"
        ),
        beside_agreement("agreement --by shop", agree.same_kappa, "shops"),
        beside_agreement("pair main r0 r1", agree.pair),
        beside_agreement("reviewers", agree.headline),
        beside_agreement("categories"),
        beside_agreement("gate --min 0.1", agree.headline),
        beside_agreement("plan main --width 0.1", agree.pilot),
        monitored("production"),
        monitored("panel"),
        beside_agreement("compare", agree.compared, "two-rounds"),
        Case(
            "Bootstrap, 2,000 samples of 10,000 objects",
            "annolab agreement --interval bootstrap --db db:sample",
            side("`agreement`, same labels", "annolab agreement --db db:sample"),
            agree.same_kappa,
            within=3,
            postgres="full",
        ),
    ],
    "rounds": [
        in_fifty_rounds("`decide`", "decide main o7 --category billing", agree.ruling),
        in_fifty_rounds("`history`", "history o7", agree.trail),
        in_fifty_rounds("`agreement` of a small round", "agreement main", agree.same_kappa),
        Case(
            "`rounds`, 50 rounds",
            "annolab rounds --db db:fifty-rounds",
            AGREEMENT,
            agree.rows_in(
                "fifty-rounds", lambda found: sum(one["labels"] for one in found["rounds"])
            ),
            within=2,
        ),
        Case(
            "`review`, next object, 50 rounds",
            "probes/review.py db:fifty-rounds label",
            side("`queue`", TOP.format("db:fifty-rounds")),
            agree.shown,
            seconds=0.1,
        ),
    ],
    "questions": [
        *map(in_100_questions, ["check", "agreement", "reviewers", "gate --min 0.1", "queue"]),
        in_100_questions(
            "rounds",
            check=agree.rows_in("100-questions", lambda found: found["rounds"][0]["labels"]),
        ),
        in_100_questions("compare", "100-questions-twice", "two-rounds", agree.compared),
    ],
    "pages": [
        Case(
            "`report`, panel",
            "annolab report -o report.html --db db:panel",
            CHECK,
            agree.report,
            within=2,
            also=report_size,
        ),
        Case(
            "`serve`, next object, panel",
            "probes/serve.py db:panel label",
            side("`queue`", TOP.format("db:panel")),
            agree.shown,
            within=0.1,
        ),
    ],
    "answers": [
        Case(
            "`check`, MASI, 20,000 objects",
            "annolab check @ticks.csv --multi ;",
            side("NLTK", "peers/masi.py @ticks.csv"),
            agree.masi,
            once=True,
        ),
        against_modes("mode", faster=2, once=True),
        against_modes("counts"),
        against_crowd_kit("panel", 5),
        against_crowd_kit("crowd", 20, full=True),
        Case(
            "`check`, 100,000 spans",
            "annolab check @spans.csv",
            CHECK,
            agree.f1("f1_exact", "peers/span_f1.py @spans.csv"),
            within=3,
        ),
        Case(
            "`check`, 10,000 images × 3 reviewers × 8 boxes, COCO",
            "annolab check @boxes.coco --name-pattern {reviewer}",
            side("pycocotools and SciPy", "peers/box_f1.py @boxes.coco"),
            agree.f1("f1_overlap", "peers/box_f1.py @boxes.coco"),
            faster=2,
        ),
        tangled("spans", "csv", "", "f1_exact", "span_f1"),
        tangled("boxes", "coco", "--name-pattern {reviewer}", "f1_overlap", "box_f1"),
    ],
    "scores": [
        Case(
            "`check`, 200,000 objects × 5 scores",
            "annolab check @scores.csv",
            side("pandas and pingouin", "peers/icc.py @scores.csv"),
            agree.icc,
            faster=10,
            once=True,
        )
    ],
    "large": [
        large(
            "`check`, ten million labels",
            "annolab check @ten-million.csv",
            side(IRRCAC, "peers/conger.py @ten-million.csv"),
            agree.coefficient("conger"),
            faster=8,
            gigabytes=1,
        ),
        large(
            "`ingest`, ten million labels",
            INGEST.format("@ten-million.csv"),
            side(TO_SQL.title, "peers/to_sql.py @ten-million.csv db:new"),
            agree.added,
            faster=2,
        ),
        large(
            "`agreement`, ten million labels",
            "annolab agreement --db db:ten-million",
            side("`bincount` and krippendorff", "peers/alpha.py @ten-million.csv"),
            agree.coefficient("alpha"),
            faster=2,
        ),
        *map(with_long_texts, ["csv", "jsonl", "parquet"]),
        Case(
            "`annolab.agreement`, the call alone",
            "probes/frame.py annolab @panel.csv",
            side("pivot and irrCAC", "probes/frame.py irrcac @panel.csv"),
            agree.in_process,
            faster=10,
        ),
        *map(in_a_gigabyte, ["agreement", "pairs", "reviewers", "categories", "queue"]),
        *map(in_a_gigabyte, ["gate --min 0.1", "monitor"]),
        in_a_gigabyte("rounds", agree.shows_rows("ten-million", 5)),
        in_a_gigabyte("pair main r0 r1", agree.shows_rows("ten-million", 5)),
        in_a_gigabyte("report -o report.html", agree.shows_rows("ten-million", page="report.html")),
        in_a_gigabyte(
            "compare", agree.shows_rows("ten-million-two-rounds", 50), "ten-million-two-rounds"
        ),
    ],
    "shapes": SHAPES,
    "scale": [
        huge(
            "`ingest`, ten million labels",
            INGEST.format("@ten-million.csv"),
            side("a million", INGEST.format("@panel.csv")),
            ingested("ten-million"),
        ),
        tenfold("agreement", alpha_of("ten-million")),
        tenfold("pairs", measured("ten-million")),
        tenfold("queue", measured("ten-million")),
        tenfold("compare", agree.compared, ("ten-million-two-rounds", "two-rounds")),
    ],
}

# The rows of docs/speed.md, as how a case's title starts and what it is timed beside.
_HEADLINES = [
    ("`check`, small", IRRCAC),
    ("`check`, panel", IRRCAC),
    ("`check`, pool", IRRCAC),
    ("`check`, ten million", IRRCAC),
    ("`annolab.agreement`", "pivot and irrCAC"),
    ("`agreement`, ten million", "`bincount` and krippendorff"),
    ("`ingest`, ten million", TO_SQL.title),
    ("`pairs`, pool", "scikit-learn"),
    ("`export dataset`", "pandas, by `mode`"),
    ("`check`, 200,000 objects × 5 scores", "pandas and pingouin"),
    ("`check`, 10,000 images", "pycocotools and SciPy"),
    ("`sync`", "a full `pull`"),
]
HEADLINES = [
    next(
        case
        for suite in SUITES.values()
        for case in suite
        if case.title.startswith(title) and case.other and case.other.title == beside
    )
    for title, beside in _HEADLINES
]

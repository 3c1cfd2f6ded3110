"""Time every command, its Python counterpart and each page, and print a table for each database.

    python -m benchmarks.sweep                     1,000, 100,000 and a million labels
    python -m benchmarks.sweep --shapes            a million labels in other shapes
    python -m benchmarks.sweep crowd --reuse       any workload, keeping the environment

A cell is a command's seconds and peak MB, then its Python call's seconds. Each is one run.
"""

import argparse
import json

from benchmarks import environment
from benchmarks.bench import Bench, Failure
from benchmarks.sweep import study
from benchmarks.sweep.steps import MEETING_AFTER, STEPS
from benchmarks.trial import print_row
from benchmarks.workloads import SHAPES, WORKLOADS

SIZES = ["small", "export", "panel"]
REFUSED = "refused"
DATABASES = ["sqlite", "postgres"]


def options():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.sweep",
        description=__doc__,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD")
    add("--shapes", action="store_true", help=f"the same as: {' '.join(SHAPES)}")
    add("--database", choices=DATABASES, help="only this one")
    add("--over", type=float, default=0, metavar="SECONDS", help="only rows with a slower command")
    add("--scale", type=float, default=1, help="shrink the workloads, to try the steps out (1)")
    add("--reuse", action="store_true", help="keep the environment; the wheel is installed anew")
    given = parser.parse_args()
    if unknown := set(given.workloads) - set(WORKLOADS):
        parser.error(f"no workload {', '.join(sorted(unknown))}")
    given.workloads = given.workloads or (SHAPES if given.shapes else SIZES)
    return given


def by_command(bench, database, names):
    """Take the steps as commands, and return a cell for each of them and of the meeting's."""
    store, copy = bench.new_store(database), bench.new_store(database)
    cells = {}
    for step in STEPS:
        step.prepare(bench.folder, names)
        words = step.words.format(**names, copy=copy)
        try:
            run = bench.run(f"annolab --db {store} {words}")
        except Failure:
            if not step.may_refuse:
                raise
            cells[step.title] = REFUSED
        else:
            cells[step.title] = f"{run.seconds:.2f} ({run.memory / 1e6:,.0f})"
        if step.title == MEETING_AFTER:
            review = bench.run(f"probes/review.py {store} {names['question']}")
            pages = bench.run(f"probes/serve.py {store} {names['question']} --rule").json["pages"]
            cells["review, next object"] = f"{review.seconds:.3f}"
            cells |= {f"serve, {page}": f"{seconds:.3f}" for page, seconds in pages.items()}
    bench.drop(store, copy)
    return cells


def in_python(bench, database, names):
    """Take the steps in Python, and return their seconds."""
    store, copy = bench.new_store(database), bench.new_store(database)
    (bench.folder / "names.json").write_text(json.dumps(names | {"copy": copy}))
    (bench.folder / "draft.yaml").unlink(missing_ok=True)
    found = bench.run(f"sweep/in_python.py {store} names.json").json["steps"]
    bench.drop(store, copy)
    return found


def column(workload, database, scale):
    with Bench(scale) as bench:
        names = study.write(workload, bench.folder, scale)
        cells = by_command(bench, database, names)
        for title, seconds in in_python(bench, database, names).items():
            cells[title] += f", {seconds:.2f}"
    return cells


def main():
    given = options()
    environment.install(given.reuse)
    print(environment.describe())
    for database in [given.database] if given.database else DATABASES:
        columns = [column(workload, database, given.scale) for workload in given.workloads]
        print()
        print_row([database, *given.workloads])
        print_row(["---"] * (len(columns) + 1))
        for title in columns[0]:
            cells = [one[title] for one in columns]
            times = [float(cell.split()[0]) for cell in cells if cell != REFUSED]
            if not given.over or max(times, default=0) > given.over:
                print_row([title, *cells])


if __name__ == "__main__":
    main()

"""Time annolab beside its peers, and print a Markdown table.

    python -m benchmarks                      the usual cases
    python -m benchmarks --headlines          the rows of docs/speed.md
    python -m benchmarks --full               the slow and the huge ones too
    python -m benchmarks check --reuse        one suite, keeping the installed peers

It ends with 1 if a case fails or the two sides' results differ; a missed target is only reported.
"""

import argparse
import sys
import time

from benchmarks import environment
from benchmarks.bench import Bench
from benchmarks.cases import HEADLINES, SUITES
from benchmarks.trial import HEADERS, print_row, row


def options():
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    add("--full", action="store_true", help="add the slow and the huge cases")
    add("--headlines", action="store_true", help="only the rows of docs/speed.md")
    add("--match", default="", metavar="TEXT", help="only cases whose title has this in it")
    add("--database", choices=["sqlite", "postgres"], help="only this one")
    add("--repeats", type=int, default=3, help="runs of each side; the median counts (3)")
    add("--scale", type=float, default=1, help="shrink the workloads, to try the cases out (1)")
    add("--reuse", action="store_true", help="keep the environment; the wheel is installed anew")
    given = parser.parse_args()
    if unknown := set(given.suites) - set(SUITES):
        parser.error(f"no suite {', '.join(sorted(unknown))}; choose from {', '.join(SUITES)}")
    if given.repeats < 1 or given.scale <= 0:
        parser.error("--repeats and --scale must be above 0")
    cases = [case for suite in given.suites or SUITES for case in SUITES[suite]]
    given.trials = [
        (case, database)
        for case in (HEADLINES if given.headlines else cases)
        for database in case.databases(given.full or given.headlines)
        if given.match in case.title and given.database in (None, database)
    ]
    if not given.trials:
        parser.error("no case is left; some need --full")
    return given


def main():
    given, start, faults = options(), time.perf_counter(), []
    print("Building and installing the wheel and the peers.", file=sys.stderr)
    environment.install(given.reuse)
    print(environment.describe(), end="\n\n")
    print_row(HEADERS)
    print_row(["---"] * len(HEADERS))
    with Bench(given.scale) as bench:
        for case, database in given.trials:
            cells, fault = row(case, bench, database, 1 if case.once else given.repeats)
            print_row(cells)
            faults += [fault] if fault else []
    print(
        f"\nMedian time and highest peak memory. Runs of each side: {given.repeats}, or 1 where "
        "marked †. Times are of whole processes, but for a call alone or a next object. The "
        "Postgres server's memory is not counted."
    )
    if given.scale != 1:
        print(f"The workloads were scaled by {given.scale:g}, so the targets do not apply.")
    print(*faults, f"It took {time.perf_counter() - start:.0f} s.", sep="\n", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

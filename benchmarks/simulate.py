"""Evidence for the default interval, the flags and the verdicts, from simulated labels.

    python benchmarks/simulate.py [--seed 0] [--effort 1] [PART...]

The truth is known by construction, and every figure comes from `annolab.stats`. It prints the
Markdown tables of docs/methods.md.
"""

import argparse
import time
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from annolab.stats.clustering import is_sorted, most_clustered, runs
from annolab.stats.coefficients import Panel
from annolab.stats.comparison import compare_rounds
from annolab.stats.estimates import estimate, point_estimate, with_score_intervals
from annolab.stats.labels import code_labels
from annolab.stats.pairs import measure_pairs
from annolab.stats.planning import plan_from_assumptions
from annolab.stats.screen import screen_reviewers
from annolab.stats.weights import family_distance
from benchmarks.simulate_drift import drift
from benchmarks.simulate_graded import rankings, scores
from benchmarks.simulate_judges import judges, print_table
from benchmarks.simulate_marks import marks

SCALES = {
    "two, even": ([0.5, 0.5], "identity"),
    "five, even, linear weights": ([0.2] * 5, "linear"),
    "two, 90/10": ([0.9, 0.1], "identity"),
}
DESIGNS = [(2, 2), (4, 3), (8, 5)]  # reviewers and categories


@dataclass(frozen=True)
class Team:
    """How often each category is true, and `answers[reviewer, truth, label]`, a probability."""

    shares: np.ndarray
    answers: np.ndarray

    def truths(self, rng, objects):
        return rng.choice(len(self.shares), size=objects, p=self.shares)

    def label(self, rng, truths):
        """Return a table of objects × reviewers."""
        steps = self.answers.cumsum(axis=2)[:, truths, :-1]
        return (rng.random((*steps.shape[:2], 1)) > steps).sum(axis=2).T

    def kappa(self, distance):
        """Conger's kappa over infinitely many objects."""
        apart, margins = 1 - distance.weights(), self.shares @ self.answers
        observed = expected = 0
        for g, h in permutations(range(len(self.answers)), 2):
            observed += self.shares @ ((self.answers[g] @ apart) * self.answers[h]).sum(axis=1)
            expected += margins[g] @ apart @ margins[h]
        return 1 - observed / expected


def team(reviewers, shares, kappa, *, alike=True):
    """Reviewers see the truth with chance √kappa, else guess. Unlike ones vary in both respects."""
    shares = np.array(shares)
    leaning = np.zeros(reviewers) if alike else np.linspace(-1, 1, reviewers)
    misses = ((1 - np.sqrt(kappa)) * (1 + leaning / 2))[:, None, None]
    guesses = shares * np.exp(np.outer(leaning, np.linspace(-0.7, 0.7, len(shares))))
    guesses /= guesses.sum(axis=1, keepdims=True)
    return Team(shares, (1 - misses) * np.eye(len(shares)) + misses * guesses[:, None, :])


def coded(table, categories, kept=None, groups=None):
    objects, reviewers = np.nonzero(np.ones(table.shape) if kept is None else kept)
    of_labels = None if groups is None else groups[objects]
    return code_labels(objects, reviewers, table[objects, reviewers], categories, groups=of_labels)


def default_estimates(panels):
    """Return the kappas that are defined, and the two bounds of their default intervals."""
    panels = [panel for panel in panels if not panel.undefined("conger")]
    points = [point_estimate(panel.terms("conger")) for panel in panels]
    found = with_score_intervals(points, [panel.spread("conger") for panel in panels], 0.95)
    return np.array([(one.value, *one.ci) for one in found]).T


def covered(truth, low, high):
    return np.mean((low <= truth) & (truth <= high))


def outliers(panel):
    """Say whether any pair is flagged, and whether any reviewer is."""
    return measure_pairs(panel).screen.flagged.any(), screen_reviewers(panel).flagged.any()


def percent(share):
    return f"{100 * share:.1f}"


def mean_and_worst(rates, worst=np.max):
    return f"{percent(np.mean(rates))} ({percent(worst(rates))})"


def cover(rng, samples, scale, objects, reviewers, kappa, alike):
    """Return coverage and mean width, for the default interval and then the classic one."""
    shares, weights = SCALES[scale]
    people, distance = (
        team(reviewers, shares, kappa, alike=alike),
        family_distance(weights, len(shares)),
    )
    points, spreads, classic = [], [], []
    for _ in range(samples):
        table = people.label(rng, people.truths(rng, objects))
        kept = None if alike else rng.random(table.shape) >= 0.2
        panel = Panel(coded(table, len(shares), kept), distance)
        found = estimate(panel, method="classic")
        if found.ci:
            classic.append(found)
            points.append(point_estimate(panel.terms("conger")))
            spreads.append(panel.spread("conger"))
    truth, figures = people.kappa(distance), []
    for estimates in (with_score_intervals(points, spreads, 0.95), classic):
        low, high = np.array([one.ci for one in estimates]).T
        figures += [covered(truth, low, high), np.mean(high - low)]
    return figures


def intervals(rng, samples):
    rows, everything = [], {}
    for scale, objects in product(SCALES, (20, 50, 200)):
        settings = product([scale], [objects], (2, 3, 5, 8), (0.2, 0.6, 0.9), (True, False))
        found = {setting: cover(rng, samples, *setting) for setting in settings}
        rows.append(coverage_row(scale, objects, found))
        everything |= found
    rows.append(coverage_row("all", "", everything))
    headers = ["Categories", "Objects", "Default", "worst", "width", "Classic", "worst", "width"]
    print_table(f"Coverage of 95% intervals, {samples} samples a setting", headers, rows)
    default, _, classic, _ = np.array(list(everything.values())).T
    print(f"\nOf {len(default)} settings, under 90%: {(default < 0.9).sum()} (default), ", end="")
    print(f"{(classic < 0.9).sum()} (classic). The default's worst:")
    for setting in sorted(everything, key=lambda one: everything[one][0])[:3]:
        print(f"  {percent(everything[setting][0])} at", setting)


def coverage_row(scale, objects, found):
    default, default_width, classic, classic_width = np.array(list(found.values())).T
    row = [scale, objects]
    for coverage, width in ((default, default_width), (classic, classic_width)):
        row += [percent(coverage.mean()), percent(coverage.min()), f"{width.mean():.2f}"]
    return row


def flags(rng, samples):
    """Everybody is alike and exactly on target, so every flag is a false alarm."""
    rows = []
    for reviewers, objects in product((3, 8), (30, 100)):
        rates = []
        for shares, weights in SCALES.values():
            people, distance = team(reviewers, shares, 0.6), family_distance(weights, len(shares))
            alarms = []
            for _ in range(samples):
                table = people.label(rng, people.truths(rng, objects))
                panel = Panel(coded(table, len(shares)), distance)
                pairs, each = measure_pairs(panel), screen_reviewers(panel)
                raised = (pairs.screen.flagged, each.flagged, pairs.below_target(0.6))
                alarms.append([one.any() for one in raised])
            rates.append(np.mean(alarms, axis=0))
        rows.append([reviewers, objects, *map(mean_and_worst, np.array(rates).T)])
    headers = ["Reviewers", "Objects", "Outlier pair", "Outlier reviewer", "Below target"]
    title = f"Rounds with any false flag: mean (worst) of the scales, {samples} samples each"
    print_table(title, headers, rows)


def share_out(rng, people, chances, labels_each):
    """Give 400 objects one reviewer each, and some `labels_each`, by their true category."""
    truths = people.truths(rng, 400)
    table = people.label(rng, truths)
    sizes = np.where(rng.random(len(truths)) < chances[truths], labels_each, 1)
    return coded(table, len(chances), rng.random(table.shape).argsort(axis=1) < sizes[:, None])


def overlap_row(rng, samples, reviewers, labels_each, chances):
    """Return bias and coverage, without lone labels and with them, and false flags."""
    people, distance = team(reviewers, [0.7, 0.3], 0.6), family_distance("identity", 2)
    shares = people.shares * chances
    truth = Team(shares / shares.sum(), people.answers).kappa(distance)
    rounds = [share_out(rng, people, chances, labels_each) for _ in range(samples)]
    shared = [Panel(labels.subset(labels.pairable[labels.objects])) for labels in rounds]
    figures = [f"{truth:.2f}"]
    for panels in (shared, list(map(Panel, rounds))):
        values, low, high = default_estimates(panels)
        figures += [f"{values.mean() - truth:+.3f}", percent(covered(truth, low, high))]
    alarms = []
    for panel in shared:
        pairs = measure_pairs(panel)
        raised = (pairs.screen.flagged, screen_reviewers(panel).flagged, pairs.below_target(truth))
        alarms.append([one.any() for one in raised])
    return [*figures, " / ".join(map(percent, np.mean(alarms, axis=0)))]


def overlap(rng, samples):
    """15% of the objects get further labels: any, or mostly those of one true category."""
    chosen = {"at random": [0.15, 0.15], "rarer category": [0.05, 0.115 / 0.3]}
    chosen["commoner category"] = [0.2, 0.01 / 0.3]
    rows = [
        [name, *design, *overlap_row(rng, samples, *design, np.array(chances))]
        for (name, chances), design in product(chosen.items(), [(2, 2), (5, 2), (5, 5)])
    ]
    headers = ["Overlap", "Reviewers", "Labels", "Its kappa", "Bias", "Coverage"]
    headers += ["Bias with singles", "Coverage with singles", "False flags"]
    print_table(f"Partial overlap, {samples} samples a row", headers, rows)


def documents(rng, habit, skills, n_groups, *, even):
    """Label 200 objects in documents. A reviewer sees the truth with the chance in `skills`."""
    groups = np.arange(200) % n_groups
    if not even:
        lengths = rng.dirichlet(np.full(n_groups, 2.0))
        groups[n_groups:] = rng.choice(n_groups, 200 - n_groups, p=lengths)

    def blur(truths, chances):
        guesses = rng.integers(3, size=(len(truths), len(skills)))
        return np.where(rng.random(guesses.shape) < chances, truths, guesses)

    if habit == "error rate":
        by_document = rng.beta(3 * skills, 3 * (1 - skills), (n_groups, len(skills)))
        table = blur(rng.integers(3, size=(200, 1)), by_document[groups])
    else:
        readings = blur(rng.integers(3, size=(n_groups, 1)), skills / 0.9)
        table = blur(readings[groups], 0.9)
    return coded(table, 3, None if even else rng.random(table.shape) >= 0.3, groups)


def undeclared(labels):
    """Say whether a reviewer is flagged: by the plain test, if a field shows the groups, and if
    only the objects' order does."""
    order = np.argsort(labels.groups, kind="stable")
    places = np.argsort(order)[labels.objects]
    panel = Panel(code_labels(places, labels.reviewers, labels.categories, 3))
    flagged = screen_reviewers(panel).flagged
    found = [flagged.any()]
    for field in ({"field": labels.groups[order]}, {}):
        groupings = field | ({} if is_sorted(panel) else runs(len(order)))
        best = most_clustered(panel, groupings, flagged.nonzero()[0])
        again = panel if best is None else Panel(panel.labels.grouped(groupings[best]))
        found.append((flagged & screen_reviewers(again).flagged).any())
    return found


def group_rates(rng, samples, habit, n_groups, reviewers, even):
    """Return coverage, false flags, false flags if groups are undeclared, and power."""
    skills = np.full(reviewers, np.sqrt(0.6))
    panels = [Panel(documents(rng, habit, skills, n_groups, even=even)) for _ in range(samples)]
    fewer = panels[: max(samples // 8, 20)]
    skills[0] = 0.4
    weak = (Panel(documents(rng, habit, skills, n_groups, even=even)) for _ in fewer)
    return [
        covered(0.6, *default_estimates(panels)[1:]),
        *np.mean(list(map(outliers, panels)), axis=0),
        *np.mean([undeclared(panel.labels) for panel in fewer], axis=0),
        np.mean([screen_reviewers(panel).flagged[0] for panel in weak]),
    ]


def groups(rng, samples):
    """Reviewers are alike, but each has an error rate, or a reading, for each document."""
    rows, teams = [], [(3, True), (5, True), (8, False)]
    for setting in product(("error rate", "reading"), (5, 10, 20, 40)):
        found = np.array([group_rates(rng, samples, *setting, *one) for one in teams]).T
        coverage, pair, reviewer, *ignoring, power = found
        row = [mean_and_worst(coverage, np.min), mean_and_worst(pair), mean_and_worst(reviewer)]
        ignored = " / ".join(percent(rates.mean()) for rates in ignoring)
        rows.append([*setting, *row, ignored, " / ".join(f"{100 * x:.0f}" for x in power)])
    headers = ["Varies by document", "Groups", "Coverage", "Outlier pair", "Outlier reviewer"]
    headers += ["Undeclared", "Finds the weak one"]
    print_table(f"Groups: mean (worst) of three teams, {samples} samples each", headers, rows)


def verdict(rng, truth, reviewers, categories, objects):
    """Compare a round with one that repeats all its objects and adds as many fresh ones."""
    before = after = repeating = team(reviewers, [1 / categories] * categories, 0.5)
    if truth == "memory only":
        repeating = team(reviewers, before.shares, 0.9)
    elif truth == "real gain of 0.2":
        after = repeating = team(reviewers, before.shares, 0.7)
    elif truth == "category mix only":
        skewed = np.array([0.9] + [0.1 / (categories - 1)] * (categories - 1))
        before = Team(skewed, before.answers)
    old, new = before.truths(rng, objects), after.truths(rng, objects)
    later = np.vstack([repeating.label(rng, old), after.label(rng, new)])
    return compare_rounds(
        coded(before.label(rng, old), categories),
        coded(later, categories),
        baseline_ids=np.arange(objects),
        fresh_ids=np.arange(objects, 2 * objects),
    ).verdict


def verdicts(rng, samples):
    rows = []
    counted = [["generalised"], ["memorised_only", "memory_effect"], ["too_few_objects"]]
    for truth in ("no change", "memory only", "category mix only", "real gain of 0.2"):
        found = [
            [verdict(rng, truth, *design, objects) for design in DESIGNS for _ in range(samples)]
            for objects in (30, 100, 200)
        ]
        rates = [[np.mean([one in names for one in row]) for row in found] for names in counted]
        rows.append([truth, *(" / ".join(map(percent, three)) for three in rates)])
    headers = ["Truth", "`generalised`", "Either memory verdict", "`too_few_objects`"]
    title = f"Verdicts at 30 / 100 / 200 objects a set, {samples * len(DESIGNS)} samples each"
    print_table(title, headers, rows)


def plans(rng, samples):
    """Plan for a width of 0.2 at kappa 0.5; see what width comes, and if a gain of 0.2 shows."""
    rows = []
    for reviewers, categories in DESIGNS:
        people = team(reviewers, [1 / categories] * categories, 0.5)
        objects = plan_from_assumptions(0.5, [reviewers], people.shares, 0.2)[0].objects
        tables = (people.label(rng, people.truths(rng, objects)) for _ in range(samples))
        widths = [np.ptp(estimate(Panel(coded(table, categories))).ci) for table in tables]
        found = [
            verdict(rng, "real gain of 0.2", reviewers, categories, objects) for _ in range(samples)
        ]
        shown = percent(found.count("generalised") / samples)
        rows.append([reviewers, categories, objects, f"{np.median(widths):.3f}", shown])
    headers = ["Reviewers", "Categories", "Objects planned", "Median width", "`generalised`"]
    print_table(f"Plans for a width of 0.2, {samples} samples each", headers, rows)


PARTS = {
    intervals: 500,
    flags: 4000,
    overlap: 2000,
    groups: 2000,
    verdicts: 200,
    plans: 400,
    judges: 1000,
    scores: 400,
    rankings: 200,
    marks: 200,
    drift: 100,
}


def main():
    names = ", ".join(part.__name__ for part in PARTS)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="multiplies the samples drawn")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {names}; by default all")
    given = parser.parse_args()
    if set(given.parts) - {part.__name__ for part in PARTS}:
        parser.error(f"the parts are {names}")
    for part, samples in PARTS.items():
        if part.__name__ in given.parts or not given.parts:
            part(np.random.default_rng(given.seed), max(20, round(samples * given.effort)))
    print(f"\n{time.process_time():.0f} s of processor time")


if __name__ == "__main__":
    main()

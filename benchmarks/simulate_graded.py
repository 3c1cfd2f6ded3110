"""Coverage of the intervals for scores and for rankings, and of their changes between rounds.

The truth is worked out from a very large sample, without `annolab.stats`.
"""

from functools import partial
from itertools import combinations, product

import numpy as np

from annolab.stats.comparison import difference
from annolab.stats.icc import ScoreDistance, ScorePanel
from annolab.stats.labels import code_labels
from annolab.stats.rankings import RankDistance, RankPanel, TauBootstrap
from annolab.stats.scores import classic_iccs
from benchmarks.simulate_judges import print_table

SIZES = (20, 50, 200)
_VERY_MANY = 200_000  # objects


def draw_scores(rng, shape, reviewers, icc, truths):
    """Return objects × reviewers. Reviewers have small biases; `icc` is only roughly the ICC."""
    noise = np.sqrt((1 - icc) / icc) * rng.normal(size=(len(truths), reviewers))
    table = truths[:, None] + noise + np.linspace(-0.1, 0.1, reviewers)
    if shape == "skewed":
        return np.exp(table / 2)
    if shape == "ceiling":
        return np.minimum(table, 0.5)
    if shape == "2% wild slips":
        return np.where(rng.random(table.shape) < 0.02, rng.uniform(-3, 3, table.shape), table)
    return table


def true_icc(table):
    pairs = list(combinations(table.T, 2))
    chance = np.mean([x.var() + y.var() + (x.mean() - y.mean()) ** 2 for x, y in pairs])
    return 1 - np.mean([np.mean((x - y) ** 2) for x, y in pairs]) / chance


def _labels(kept, first):
    objects, reviewers = np.nonzero(kept)
    return code_labels(objects + first, reviewers, np.arange(len(objects)), len(objects))


def measure_scores(table, kept, first=0):
    labels = _labels(kept, first)
    panel = ScorePanel(labels, ScoreDistance(labels.n_labels, values=table[kept]))
    return panel, panel.estimate(0.95)


def draw_ranks(rng, ties, reviewers, noise, truths):
    """Return mid-ranks, as objects × reviewers × options."""
    seen = truths[:, None] + noise * rng.normal(size=(len(truths), reviewers, truths.shape[1]))
    seen = seen.round() if ties else seen
    return (np.sign(seen[..., None] - seen[..., None, :]).sum(axis=-1) + truths.shape[1] + 1) / 2


def true_tau(ranks):
    i, j = np.triu_indices(ranks.shape[2], 1)
    signs = np.sign(ranks[..., i] - ranks[..., j]).swapaxes(0, 1)
    apart = np.mean([np.abs(x - y).mean() for x, y in combinations(signs, 2)])
    return 1 - apart / (1 - np.mean(signs == 0) ** 2)


def measure_ranks(ranks, kept, first=0):
    labels, options = _labels(kept, first), ranks.shape[2]
    distance = RankDistance(
        labels.n_labels,
        sizes=np.full(labels.n_labels, options),
        options=np.tile(np.arange(options), labels.n_labels),
        ranks=ranks[kept].ravel(),
    )
    panel = RankPanel(labels, distance)
    return panel, panel.estimate(TauBootstrap(samples=500))


def _coverage(intervals, truth):
    return np.mean([ci[0] <= truth <= ci[1] for ci in intervals if ci])


def _cover(rng, samples, truths, draw, true, measure, reviewers):
    """Return the coverage at each size, and then of no change on fresh and on repeated objects.

    Where there are more than two reviewers, a fifth of the labels are missing.
    """

    def measured(objects, first=0):
        kept = rng.random((len(objects), reviewers)) >= (0.2 if reviewers > 2 else 0)
        return measure(draw(objects), kept, first)

    truth = true(draw(truths(_VERY_MANY)))
    found = [_coverage([measured(truths(n))[1].ci for _ in range(samples)], truth) for n in SIZES]
    changes = []
    for _ in range(samples // 2):
        before = measured(objects := truths(50))
        laters = measured(truths(50), 50), measured(objects)
        changes.append([difference("", *before, *later).ci for later in laters])
    return found + [_coverage(each, 0) for each in zip(*changes, strict=True)]


def _row(name, found):
    return [name, *(f"{100 * x.mean():.1f} ({100 * x.min():.0f})" for x in np.array(found).T)]


_HEADERS = [*(f"{size} objects" for size in SIZES), "Change, fresh", "Change, repeated"]


def scores(rng, samples):
    rows = []
    for shape in ("normal", "skewed", "ceiling", "2% wild slips"):
        found = []
        for reviewers, icc in product((2, 5), (0.5, 0.8, 0.95)):
            draw, truths = partial(draw_scores, rng, shape, reviewers, icc), rng.standard_normal
            own = _cover(rng, samples, truths, draw, true_icc, measure_scores, reviewers)
            everyone = np.ones((50, reviewers), bool)
            panels = (measure_scores(draw(truths(50)), everyone)[0] for _ in range(samples))
            classic = [classic_iccs(panel, 0.95).icc_a_1.ci for panel in panels]
            found.append([*own, _coverage(classic, true_icc(draw(truths(_VERY_MANY))))])
        rows.append(_row(shape, found))
    title = f"Coverage of the ICC's 95% intervals: mean (worst), {samples} samples a setting"
    print_table(title, ["Scores", *_HEADERS, "Classic, 50"], rows)


def rankings(rng, samples):
    rows = []
    for options, ties in product((2, 4), (False, True)):

        def truths(objects, options=options):
            return rng.normal(size=(objects, options))

        found = []
        for reviewers, noise in product((2, 4), (0.15, 0.5, 1.5)):
            draw = partial(draw_ranks, rng, ties, reviewers, noise)
            found.append(_cover(rng, samples, truths, draw, true_tau, measure_ranks, reviewers))
        rows.append(_row(f"{options}{', with ties' if ties else ''}", found))
    title = f"Coverage of tau's 95% intervals: mean (worst), {samples} samples a setting"
    print_table(title, ["Options", *_HEADERS], rows)

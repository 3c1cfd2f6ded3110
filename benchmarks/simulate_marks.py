"""The coverage of the intervals for regions and for spans' attributes, a part of `simulate`."""

from itertools import product

import numpy as np

from annolab.stats.f1 import Bootstrap, panel_ratio
from annolab.stats.labels import code_labels
from annolab.stats.marks import MATCHED_KAPPA, MarkDistance, MarkPanel
from annolab.stats.regions import RegionSets
from annolab.stats.spans import AttributeSets
from benchmarks.simulate_judges import print_table

POPULATION = 20_000  # objects, whose figure is taken for the truth
SIZES = (10, 20, 50, 200)


def _panel(sets, objects, reviewers):
    """Take some objects' answers, which lie reviewer after reviewer in `sets`."""
    place, who = np.divmod(np.arange(len(objects) * reviewers), reviewers)
    answers = objects[place] * reviewers + who
    return MarkPanel(code_labels(place, who, answers, len(sets.sizes)), MarkDistance(0, sets=sets))


def _things(rng, reviewers, counts, missed):
    """List each mark that is made: its answer, its thing and that thing's object."""
    owners = np.repeat(np.arange(POPULATION), counts)
    things, who = np.nonzero(rng.random((len(owners), reviewers)) > missed[owners, None])
    return owners[things] * reviewers + who, things, owners[things]


def _boxes(rng, reviewers, error, crowded):
    """Some images are harder than others. Where they are `crowded`, a few hold most things."""
    counts = rng.negative_binomial(0.7, 0.12, POPULATION) if crowded else rng.poisson(3, POPULATION)
    hard = error * rng.gamma(2, 0.5, POPULATION)
    answers, things, objects = _things(rng, reviewers, counts, hard)
    corners, sides = rng.uniform(0, 900, (counts.sum(), 2)), rng.uniform(40, 160, (counts.sum(), 2))
    slips = (
        rng.normal(size=(len(things), 4)) * np.tile(sides[things], 2) * hard[objects, None] * 0.7
    )
    ends = (np.hstack([corners, corners + sides])[things] + slips).reshape(-1, 2, 2)
    boxes = np.sort(ends, axis=1).reshape(-1, 4)
    wrong = rng.random(len(things)) < hard[objects]
    categories = np.where(wrong, rng.integers(3, size=len(things)), things % 3)
    order = np.lexsort((boxes[:, 0], answers))
    sizes, timed = (
        np.bincount(answers, minlength=POPULATION * reviewers),
        np.zeros(len(order), bool),
    )
    return RegionSets(
        sizes, boxes[order], categories[order], 3, timed=timed, outlines={}, masks={}, threshold=0.5
    )


def _values(rng, reviewers, error, rare):
    """A reviewer gives a span its true value, or else guesses at the usual rates."""
    counts, shares = rng.poisson(3, POPULATION), [0.9, 0.1] if rare else [0.5, 0.5]
    answers, things, objects = _things(rng, reviewers, counts, np.full(POPULATION, 0.15))
    guessed = rng.random(len(things)) < (2 * error * rng.gamma(2, 0.5, POPULATION))[objects]
    true, guesses = (rng.choice(2, size, p=shares) for size in (counts.sum(), len(things)))
    spans = np.column_stack([2 * things, 2 * things + 1, np.where(guessed, guesses, true[things])])
    sizes = np.bincount(answers, minlength=POPULATION * reviewers)
    return AttributeSets(sizes, spans[np.lexsort((things, answers))], 2, {})


def _coverage(rng, sets, reviewers, names, samples):
    """Return the share of intervals that hold the truth, by figure and number of objects."""
    whole, held = _panel(sets, np.arange(POPULATION), reviewers), []
    truths = [(ratio := panel_ratio(whole, name)).figure(ratio.share) for name in names]
    for size, seed in product(SIZES, range(samples)):
        panel = _panel(sets, rng.integers(POPULATION, size=size), reviewers)
        intervals = (Bootstrap(seed=seed).panel(panel, name).ci for name in names)
        pairs = zip(truths, intervals, strict=True)
        held.append([ci[0] <= truth <= ci[1] if ci else np.nan for truth, ci in pairs])
    return np.nanmean(np.reshape(held, (len(SIZES), samples, -1)), axis=1).T


def marks(rng, samples):
    rows = []
    for title, make, uneven, names in (
        ("Boxes, about three an image", _boxes, False, ("f1_overlap", "f1_tight")),
        ("Boxes, a few images crowded", _boxes, True, ("f1_overlap", "f1_tight")),
        ("Attributes, even", _values, False, (MATCHED_KAPPA,)),
        ("Attributes, 90/10", _values, True, (MATCHED_KAPPA,)),
    ):
        found = [
            _coverage(rng, make(rng, reviewers, error, uneven), reviewers, names, samples)
            for reviewers, error in product((2, 4), (0.05, 0.15))
        ]
        for name, held in zip(names, 100 * np.stack(found, axis=2), strict=True):
            rows.append([title, f"`{name}`", *(f"{x.mean():.1f} ({x.min():.0f})" for x in held)])
    title = f"Coverage of 95% intervals: mean (worst) of 4 settings, {samples} samples each"
    print_table(title, ["Marks", "Figure", *(f"{size} objects" for size in SIZES)], rows)

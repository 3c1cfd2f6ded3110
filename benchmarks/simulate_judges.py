"""Evidence for the verdicts of `judge`, from simulated humans and models.

The truth is known by construction, and every verdict comes from `annolab.stats`. `simulate.py`
runs it.
"""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from annolab.core.options.judge import EPSILON, KAPPA_MARGIN
from annolab.stats.judge import contest, copied_human, shared_part, without_labels
from annolab.stats.labels import code_labels
from annolab.stats.model_verdict import model_verdict
from annolab.stats.scorecard import Scorecard, answer_key
from annolab.stats.weights import Distance

RIGHT = 0.95
HUMANS = (RIGHT,) * 3


def label(rng, truths, right, size):
    """Give the truth with chance `right`, and otherwise any other of `size` categories."""
    wrong = (truths + rng.integers(1, size, len(truths))) % size
    return np.where(rng.random(len(truths)) < right, truths, wrong)


def missing(rng, truths, share):
    """Be right, except for taking this share of the last category for the first."""
    return np.where((truths == truths.max()) & (rng.random(len(truths)) < share), 0, truths)


# Each takes the generator, the truths, the humans' labels and the number of categories.
MODELS = {
    "Perfect": lambda rng, truths, labels, size: truths,
    "As good as a human": lambda rng, truths, labels, size: label(rng, truths, RIGHT, size),
    "Right on 85%": lambda rng, truths, labels, size: label(rng, truths, 0.85, size),
    "Misses a quarter of the class": lambda rng, truths, labels, size: missing(rng, truths, 0.25),
    "Misses half of the class": lambda rng, truths, labels, size: missing(rng, truths, 0.5),
    "Misses the whole class": lambda rng, truths, labels, size: missing(rng, truths, 1),
    "Leaves half of the class unanswered": lambda rng, truths, labels, size: np.where(
        missing(rng, truths, 0.5) == truths, truths, -1
    ),
    "Copies the last human": lambda rng, truths, labels, size: labels[-1],
    "Guesses": lambda rng, truths, labels, size: rng.integers(size, size=len(truths)),
}


def coded(labels, size, groups=None):
    """Code a row of labels for each human, leaving a category for answers off the scale."""
    humans, objects = np.indices(np.shape(labels)).reshape(2, -1)
    groups = None if groups is None else groups[objects]
    return code_labels(objects, humans, np.ravel(labels), size + 1, groups=groups)


def passes(humans, answers):
    """Return whether `judge` passes the model."""
    if (copied := copied_human(humans, answers)) is not None:
        humans, answers = shared_part(*without_labels(humans, answers, humans.reviewers == copied))
    distances = {"identity": Distance(humans.n_categories)}
    found = model_verdict(humans, answers, distances, epsilon=EPSILON, margin=KAPPA_MARGIN)
    return found.verdict == "pass"


def published(humans, answers):
    """Return whether the alternative annotator test passes it, taking objects for independent."""
    return contest(replace(humans, object_group_ids=None), answers, EPSILON, None).passes


def rates(rng, samples, model, shares, objects=200, skills=HUMANS):
    """Return the share of samples that `judge` passes, and that the published test does."""
    found, size = [], len(shares)
    for _ in range(samples):
        truths = rng.choice(size, objects, p=shares)
        labels = [label(rng, truths, right, size) for right in skills]
        sample = coded(labels, size), MODELS[model](rng, truths, labels, size)
        found.append((passes(*sample), published(*sample)))
    return np.mean(found, axis=0)


def grouped_rates(rng, samples, groups, size, share, misses, false_alarms):
    """Everybody's error rates vary by group: the model's around these, and a human's around 5%."""
    found, group_of = [], np.repeat(np.arange(groups), size)

    def right(errors):
        return 1 - rng.beta(5 * errors, 5 * (1 - errors), groups)[group_of]

    for _ in range(samples):
        truths = (rng.random(groups * size) < share).astype(int)
        humans = coded([label(rng, truths, right(1 - skill), 2) for skill in HUMANS], 2, group_of)
        skill = right(misses)
        if false_alarms != misses:
            skill = np.where(truths, skill, 1 - false_alarms)
        answers = label(rng, truths, skill, 2)
        test = contest(humans, answers, EPSILON, None).passes
        found.append((passes(humans, answers), test, published(humans, answers)))
    return np.mean(found, axis=0)


def print_table(title, headers, rows):
    print(f"\n{title}\n")
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def cell(found):
    own, *others = (f"{100 * share:.1f}" for share in found)
    return f"{own} ({', '.join(others)})"


def by_share(rng, samples):
    shares = (0.1, 0.2, 0.5)
    rows = [
        [model, *(cell(rates(rng, samples, model, [1 - share, share])) for share in shares)]
        for model in list(MODELS)[:7]
    ]
    headers = ["Model", *(f"Class of {share:.0%}" for share in shares)]
    print_table(f"Passes on 200 objects (published test), {samples} samples each", headers, rows)


def by_size(rng, samples):
    sizes = (50, 100, 200, 500)
    rows = [
        [model, *(cell(rates(rng, samples, model, [0.8, 0.2], objects)) for objects in sizes)]
        for model in ("As good as a human", "Misses half of the class")
    ]
    headers = ["Model", *(f"{objects} objects" for objects in sizes)]
    print_table(f"Passes with a class of 20%, {samples} samples each", headers, rows)


def by_panel(rng, samples):
    two, five = [0.8, 0.2], [0.24] * 4 + [0.04]
    settings = [
        ("Two humans", two, (RIGHT, RIGHT), "Misses half of the class"),
        ("One of three humans right on 60%", two, (RIGHT, RIGHT, 0.6), "Misses half of the class"),
        ("One of three humans right on 80%", two, (RIGHT, RIGHT, 0.8), "Copies the last human"),
        ("Three humans right on 60%", [0.5, 0.5], (0.6,) * 3, "Guesses"),
        ("Five categories, the class 4%", five, HUMANS, "Misses the whole class"),
    ]
    rows = [
        [
            title,
            cell(rates(rng, samples, "As good as a human", shares, skills=skills)),
            poor,
            cell(rates(rng, samples, poor, shares, skills=skills)),
        ]
        for title, shares, skills, poor in settings
    ]
    headers = ["Study", "Model right on 95%", "A poor model", "Its passes"]
    print_table(f"Passes in other studies of 200 objects, {samples} samples each", headers, rows)


def by_groups(rng, samples):
    # At this error rate a human's lead over the model is exactly epsilon, so every pass is false.
    on_the_line = (1 - RIGHT) + EPSILON / (2 * RIGHT - 1)
    models = [(0.5, on_the_line, on_the_line), (0.2, 0.5, 0), (0.5, 1 - RIGHT, 1 - RIGHT)]
    rows = [
        [
            f"{groups} × {size}",
            *(cell(grouped_rates(rng, samples, groups, size, *model)) for model in models),
        ]
        for groups, size in ((5, 40), (10, 40), (20, 10), (40, 5))
    ]
    headers = [
        "Groups × objects",
        "Worse by epsilon",
        "Misses half of a 20% class",
        "As good as a human",
    ]
    title = f"Passes with groups (the test alone, and ignoring groups), {samples} samples each"
    print_table(title, headers, rows)


def by_ties(rng, samples):
    def covered(hard):
        """On `hard` objects everybody guesses. On the rest, they are right on 95%."""
        truths = (rng.random(200) < 0.3).astype(int)
        right = np.where(rng.random(200) < hard, 0.5, RIGHT)
        *labels, answers = (label(rng, truths, right, 2) for _ in range(3))
        card = Scorecard(answer_key(coded(labels, 2), None), answers)
        truth = hard * 0.5 + (1 - hard) * RIGHT
        figures = card.accuracy(0.95), card.recall(0.95)[1]
        return [one.ci[0] <= truth <= one.ci[1] for one in figures]

    shares = (0, 0.1, 0.3)
    rows = [
        [f"{hard:.0%}", *(100 * np.mean([covered(hard) for _ in range(samples)], 0)).round(1)]
        for hard in shares
    ]
    title = f"Intervals that cover the truth with two humans, {samples} samples each"
    print_table(title, ["Hard objects", "Accuracy", "Recall"], rows)


def judges(rng, samples):
    for part in (by_share, by_size, by_panel, by_groups, by_ties):
        part(deepcopy(rng), samples)

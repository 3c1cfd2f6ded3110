"""A model's figures against the humans, as `judge` and `gate` word them."""

from collections.abc import Mapping
from typing import Any

from annolab.core.text import shell_word
from annolab.features.judge.figures import Leniency, ModelFigures
from annolab.render import words
from annolab.render.blocks import Block, Caveat, HeatMap, Paragraph, Table
from annolab.render.links import link
from annolab.stats.means import Figure
from annolab.study import layout
from annolab.study.results import Basis, Report

NAME_WIDTH = 40
_MOST_DRAWN = 12
_MOST_MAPPED = 12


def model_title(report: Report[Any], one: Basis) -> str:
    """Say what a model is measured on: objects with one human label too."""
    return layout.dotted(
        layout.round_title(report),
        layout.question_title(report, one),
        words.count(one.objects, "fresh object" if report.options.fresh else "object"),
        words.count(one.reviewers, "human"),
        layout.weights_title(one.weights),
    )


def name_of(model: ModelFigures) -> str:
    """Name a model for a sentence or a table."""
    return words.cut(model.model, NAME_WIDTH)


def in_quotes(category: str) -> str:
    """Set a category off from the sentence around it."""
    return f"“{words.cut(category, 30)}”"


def share(found: Figure) -> str:
    """Spell a share and its interval: `43% [29%, 59%]`."""
    if found.value is None:
        return ""
    bounds = f" [{', '.join(map(words.percent, found.ci))}]" if found.ci else ""
    return words.percent(found.value) + bounds


def points(found: Figure | Leniency, level: float) -> str:
    """Spell a difference of two shares: `+10 points (95% interval +6 to +15)`."""
    places = 1 if found.ci and found.ci[1] - found.ci[0] < 0.05 else 0
    value, *bounds = (
        words.figure(100 * x, places, signed=True) for x in (found.value or 0, *(found.ci or ()))
    )
    interval = f" ({words.confidence(level)} interval {' to '.join(bounds)})" if bounds else ""
    return f"{value} points{interval}"


def left_out(model: ModelFigures) -> list[str]:
    """Say which labels do not count for a model, and where it gave no usable answer."""
    name, found = name_of(model), []
    if model.prefilled:
        labels = words.count(model.prefilled, "human label")
        sources = [name] if model.model in model.prefilled_by else model.prefilled_by
        twin = "" if model.model in model.prefilled_by else f", since {name} answers so alike"
        found.append(f"Left out: {labels} that {words.listed(sources)} pre-filled{twin}.")
    if model.copies is not None:
        human = words.reviewers([model.copies])
        found.append(f"Left out: {human}, whom {name} repeats even where other humans differ.")
    if model.ruled_out:
        objects = words.count(model.ruled_out, "object")
        found.append(f"Left out: {objects} on which, by {name}'s own answers, this did not apply.")
    if model.unanswered:
        total = words.count(model.answered + model.unanswered, "object")
        found.append(f"{name} left {model.unanswered:,} of {total} unanswered.")
    if model.refusals:
        found.append(
            f"{name} refused or answered outside the categories on {model.refusals:,} of "
            f"{words.count(model.answered, 'object')}; each is a miss. It said, for example, "
            f"{words.listed([in_quotes(text) for text in model.refused_with])}."
        )
    if model.formatted:
        maps = [f"--map {shell_word(f'{old}={new}')}" for old, new in model.formatted.items()]
        more = f", and {len(maps) - _MOST_MAPPED:,} more" if maps[_MOST_MAPPED:] else ""
        found.append(
            f"Some of {name}'s answers look like a category with formatting. If they are, undo "
            f"their batch and load it again with:\n{' '.join(maps[:_MOST_MAPPED])}{more}"
        )
    return found


def scorecard(
    model: ModelFigures, question: str, panel: bool, level: float, *, matrix: bool
) -> list[Block]:
    """Mark a model against the humans' majority, or without a `panel` against the one human."""
    used = [score for score in model.classes if score.support or score.given]
    if not used:
        leniency = _leniency(model.leniency, level) if not model.classes else ""
        return layout.paragraph([leniency.replace("It", name_of(model), 1)])
    lead = words.spaced(
        f"{name_of(model)} gives the {'majority' if panel else 'human'}'s answer on "
        f"{model.correct:,} of {words.count(model.marked, 'object')}: accuracy "
        f"{share(model.accuracy)}.",
        _leniency(model.leniency, level),
    )
    rows = [
        [words.cut(c.category, NAME_WIDTH), f"{c.support:,}", share(c.recall), share(c.precision)]
        for c in layout.most_used(used, lambda one: one.support, None)
    ]
    table = Table(["category", "objects", "recall", "precision"], rows, "wrrr")
    blocks: list[Block] = [
        Paragraph(lead),
        layout.part_of(table, len(used), "category", "categories", "--json lists all."),
        Caveat(
            "Recall is how much of a category the model finds, and precision how often it is right "
            "to give it."
        ),
    ]
    if model.tied:
        blocks.append(
            Caveat("The intervals allow for objects on which the humans tie. Rulings narrow them.")
        )
    if matrix and model.confusion and len(used) <= _MOST_DRAWN:
        blocks.append(
            _heat_map([one.category for one in used], model.confusion, question, model.model)
        )
    return blocks


def _leniency(found: Leniency | None, level: float) -> str:
    if found is None or found.ci is None or found.ci[0] <= 0 <= found.ci[1]:
        return ""
    if found.category is None:
        side = "higher" if found.value > 0 else "lower"
        return f"It rates {side} than they do: by {words.in_sentence(found, level)} on average."
    if found.value < 0:  # it gives no category too often, and refusals take up the rest
        return ""
    return f"It says {in_quotes(found.category)} too often: {points(found, level)}."


def _heat_map(
    categories: list[str], confusion: Mapping[str, Mapping[str, int]], question: str, model: str
) -> HeatMap:
    names = list(
        dict.fromkeys([*categories, *(name for row in confusion.values() for name in row)])
    )
    counts = [[confusion.get(row, {}).get(column, 0) for column in names] for row in names]
    largest = max(map(max, counts))
    return HeatMap(
        corner="humans ↓ model →",
        caption="Objects by the humans' answer (rows) and the model's (columns).",
        names=names,
        texts=[[f"{count:,}" for count in row] for row in counts],
        shades=[[count / largest for count in row] for row in counts],
        links=[
            [
                link(question, [model], (right, given)) if count else ""
                for given, count in zip(names, row, strict=True)
            ]
            for right, row in zip(names, counts, strict=True)
        ],
    )

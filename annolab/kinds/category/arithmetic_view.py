"""The arithmetic behind the panel's kappa, in the user's own numbers."""

from annolab.kinds.category.arithmetic import Arithmetic, Identities
from annolab.kinds.category.measure import QuestionAgreement
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.render.words import fraction
from annolab.stats.estimates import Estimate
from annolab.study import layout

_MOST_ROWS = 28
_MOST_COLUMNS = 5
_LARGEST_MATRIX = 9


def arithmetic_blocks(one: QuestionAgreement, steps: Arithmetic) -> list[Block]:
    """Number the steps that apply to these labels."""
    sections = [
        *([("Weights", _weights(one, steps.weight_matrix))] if steps.weight_matrix else []),
        ("Observed agreement", _observed(one, steps)),
        ("Each reviewer's labels", _reviewers(one, steps)),
        ("Kappa", _kappa(one, steps)),
    ]
    if steps.identities and one.coefficients["conger"].value is not None:
        if one.counted.reviewers > 2:
            sections.append(("The same from the pairs", _pairs(steps.identities)))
        sections.append(("Beside Fleiss' kappa", _fleiss(one, steps.identities)))
    return [
        block
        for number, (title, blocks) in enumerate(sections, 1)
        for block in (Heading(f"{number}. {title}"), *blocks)
    ]


def _exact(value: float | None) -> str:
    """Give a fraction its decimal too."""
    text = fraction(value)
    return f"{text} = {words.figure(value, 4)}" if "/" in text else text


def _weights(one: QuestionAgreement, matrix: list[list[float]]) -> list[Block]:
    names = one.scale.categories[:_LARGEST_MATRIX]
    rows = [
        [words.cut(name, 12), *(fraction(weight, 3) for weight in row[: len(names)])]
        for name, row in zip(names, matrix, strict=False)
    ]
    rest = f"The first {len(names)} of {len(matrix):,} categories; --json has them all."
    headers = ["", *(words.cut(name, 62 // len(names) - 1) for name in names)]
    return [
        Paragraph("Two labels on one object earn this much credit, where 1 is full agreement."),
        Table(
            headers, rows, "l" + "r" * len(names), caption=rest if len(names) < len(matrix) else ""
        ),
    ]


def _observed(one: QuestionAgreement, steps: Arithmetic) -> list[Block]:
    observed = _exact(one.coefficients["percent"].value)
    counted = f"{steps.matching_pairs:,}/{steps.label_pairs:,}"
    text = f"Of all pairs of labels on the same object, {counted} match."
    if steps.weight_matrix:
        text += f" Each object's mean credit, averaged over objects, is {observed}."
    elif steps.equal_sizes:
        text += f" So observed agreement is {observed}."
    else:
        text += (
            " Objects have different numbers of labels, and each counts once: its share of "
            f"matching pairs, averaged over objects, is {observed}."
        )
    if one.counted.reviewers > 2:
        text += f" That is not the share of unanimous objects, {one.unanimous:,}/{one.pairable:,}."
    return [Paragraph(text)]


def _reviewers(one: QuestionAgreement, steps: Arithmetic) -> list[Block]:
    names = layout.commonest(one.shares, 4 * _MOST_COLUMNS)
    shown = steps.reviewers
    if len(shown) > _MOST_ROWS:
        shown = tuple(sorted(shown, key=lambda reviewer: -reviewer.labels)[:_MOST_ROWS])
    caption = "Counts, and in brackets shares."
    if len(shown) < len(steps.reviewers) or len(names) < len(one.shares):
        caption += " Only the busiest reviewers and commonest categories; --json has them all."

    def table(start: int) -> Table:
        some = names[start : start + _MOST_COLUMNS]
        rows = [
            [
                words.cut(own.reviewer, 60),
                f"{own.labels:,}",
                *(
                    f"{(n := own.counts.get(name, 0)):,} ({fraction(n / own.labels, 2)})"
                    for name in some
                ),
            ]
            for own in shown
        ]
        headers = ["reviewer", "labels", *(words.cut(name, 55 // len(some) - 1) for name in some)]
        is_last = start + _MOST_COLUMNS >= len(names)
        return Table(headers, rows, "wr" + "r" * len(some), caption=caption if is_last else "")

    return [table(start) for start in range(0, len(names), _MOST_COLUMNS)]


def _kappa(one: QuestionAgreement, steps: Arithmetic) -> list[Block]:
    conger = one.coefficients["conger"]
    credit = (
        "times their weight, summed over pairs of categories"
        if steps.weight_matrix
        else "summed over categories"
    )
    text = (
        f"Two reviewers agree by chance as often as the product of their shares, {credit}. "
        f"The mean of that over pairs of reviewers is {_exact(conger.pe)}."
    )
    if not steps.complete:
        own = "on those objects" if one.counted.objects == one.pairable else "on any object"
        text += (
            " Labels are missing, so observed agreement comes from the "
            f"{words.count(one.pairable, 'object')} with two labels or more, and each reviewer's "
            f"shares from the labels that they gave {own}."
        )
    blocks: list[Block] = [Paragraph(text), _formula("Conger's kappa", conger)]
    if one.headline == "alpha":
        text = (
            "Alpha takes chance from the pooled labels of those objects, counts each object by "
            "its number of labels, and corrects for the size of the sample."
        )
        blocks += [Paragraph(text), _formula("Krippendorff's alpha", one.kappa)]
    return blocks


def _formula(title: str, estimate: Estimate) -> Paragraph:
    if estimate.value is None:
        return Paragraph(f"{title} is undefined: {estimate.undefined}.")
    observed, chance = fraction(estimate.pa), fraction(estimate.pe)
    indent = " " * len(title)
    return Paragraph(
        f"{title} = (observed − chance) / (1 − chance)\n"
        f"{indent} = ({observed} − {chance}) / (1 − {chance}) = {_exact(estimate.value)}"
    )


def _pairs(found: Identities) -> list[Block]:
    rows = [
        [
            " & ".join(words.cut(name, 60) for name in pair.reviewers),
            *map(fraction, (pair.agreement, pair.chance, pair.kappa, pair.weight)),
        ]
        for pair in found.pairs[:_MOST_ROWS]
    ]
    rest = f"{len(rows)} of {len(found.pairs):,} pairs; --json has them all."
    headers = ["pair", "observed", "chance", "Cohen's kappa", "weight"]
    text = (
        "Weighting each pair's kappa by one less its chance agreement gives Conger's kappa: "
        f"{_exact(found.weighted_mean)}. Their plain mean is {_exact(found.plain_mean)}."
    )
    table = Table(headers, rows, "wrrrr", caption=rest if len(rows) < len(found.pairs) else "")
    return [table, Paragraph(text)]


def _fleiss(one: QuestionAgreement, found: Identities) -> list[Block]:
    pooled, spread = fraction(found.pooled_chance), fraction(found.spread)
    text = (
        "Fleiss pools everyone's shares, and takes the sum of their squares for chance: "
        f"{pooled}. Conger's term is that less the spread between reviewers (the sample variances "
        "of their shares, summed over categories and divided by the number of reviewers): "
        f"{pooled} − {spread} = {fraction(one.coefficients['conger'].pe)}."
    )
    return [Paragraph(text), _formula("Fleiss' kappa", one.coefficients["fleiss"])]

"""A paragraph for a paper's methods section. It names no reviewer."""

from collections.abc import Sequence
from importlib.metadata import version

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.text import quoted
from annolab.kinds.agreement import AgreementBasis
from annolab.render import words

_INTERVALS = {
    "score": (
        "score intervals that invert a delta-method variance over objects (annolab's mixture "
        "score method)"
    ),
    "classic": "Student t intervals from Gwet's linearised variance, as in the R package irrCAC",
    "bootstrap": "percentile intervals from {samples:,} bootstrap samples of {units} (seed {seed})",
}
_CLASSIC = (
    "Classic intervals are Student t intervals from the linearised variance of Gwet (2008), as in "
    "the R package irrCAC"
)


def methods_text(
    questions: Sequence[AgreementBasis], n_rounds: int, options: AnalysisOptions
) -> str:
    """Write a paragraph for each question, and one on what they share."""
    paragraphs = [
        " ".join(
            [
                _design(question, n_rounds, options),
                question.kind.view.methods(question, options),
                *_rounds(question),
            ]
        )
        for question in questions
    ]
    grouped = (
        any(question.groups is not None for question in questions) and options.interval != "classic"
    )
    method = _INTERVALS[options.interval].format(
        samples=options.samples, seed=options.seed, units="groups" if grouped else "objects"
    )
    classic = any(question.classic for question in questions)
    corrected = {question.kind.chance_corrected for question in questions}
    some_own = False in corrected  # a kind with no chance term names its own intervals
    subject = "The other confidence intervals" if some_own else "Confidence intervals"
    closing = [
        "Labels include those changed or added after the first submission."
        if options.revised
        else "Each label is the reviewer's as first submitted; later changes were not counted.",
        f"{subject} are {method}{', allowing for grouped objects' * grouped}."
        if any(corrected)
        else "",
        _CLASSIC + (", which ignore groups." if grouped else ".") if classic else "",
        "The intervals" if classic or some_own else "They",
        "generalise to further objects, not to other reviewers.",
        f"Figures were computed with annolab {version('annolab-calibration')}.",
    ]
    return ("\n\n" if len(paragraphs) > 1 else " ").join(
        [*paragraphs, " ".join(filter(None, closing))]
    )


def _design(one: AgreementBasis, n_rounds: int, options: AnalysisOptions) -> str:
    categories = one.scale.categories
    asked = "" if one.question == DEFAULT_QUESTION else f' for "{one.question}"'
    counted = one.counted
    text = (
        f"{counted.reviewers:,} reviewers gave {counted.labels:,} labels{asked} to "
        f"{counted.objects:,} objects"
    )
    text += (
        f", in {len(categories):,} categories ({quoted(categories, 10)})." if categories else "."
    )
    if counted.labels == counted.objects * counted.reviewers:
        text += " Every reviewer labelled every object."
    else:
        text += (
            f" Objects had {counted.labels / counted.objects:.1f} labels on average; missing "
            "labels were not imputed."
        )
    if singles := one.objects - one.pairable:
        if counted.objects < one.objects:
            text += f" Another {singles:,} had one label, and were left out."
        else:
            text += f" {singles:,} had one label, which counted only towards chance agreement."
    conditions = {
        f"The {n_rounds} rounds were pooled, each object counting where it first appeared.": (
            n_rounds > 1
        ),
        "Only objects not shown in an earlier round or in the codebook were used.": options.fresh,
        f"{one.prefilled:,} of the labels began from a model's prediction.": one.prefilled,
        "Objects that any reviewer skipped were left out.": options.complete_only,
        "The figures are for a subset of the reviewers.": options.reviewers or options.without,
    }
    return " ".join([text, *(sentence for sentence, holds in conditions.items() if holds)])


def _rounds(one: AgreementBasis) -> list[str]:
    values = [part.kappa.value for part in one.by_round or () if part.kappa.value is not None]
    if not one.by_round or len(values) < 2:
        return []
    name = words.short_name(one.by_round[0].coefficient)
    symbol = {"kappa": "κ", "alpha": "α"}.get(name, name)
    return [f"Within single rounds, {symbol} ranged from {min(values):z.3f} to {max(values):z.3f}."]

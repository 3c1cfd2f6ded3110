"""A paragraph for a paper's methods section. It names no reviewer."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import KRIPPENDORFF
from annolab.core.text import quoted
from annolab.kinds.multilabel.measure import TickAgreement
from annolab.kinds.spans.measure import SpanAgreement
from annolab.stats.estimates import Estimate

if TYPE_CHECKING:
    from annolab.features.agreement.compute import AnyAgreement
    from annolab.kinds.category.measure import QuestionAgreement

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
_WEIGHTS = {"custom": "a custom weight matrix", KRIPPENDORFF: "Krippendorff's ordinal metric"}


def methods_text(
    questions: Sequence["AnyAgreement"], n_rounds: int, options: AnalysisOptions
) -> str:
    """Write a paragraph for each question, and one on what they share."""
    paragraphs = [
        " ".join([_design(one, n_rounds, options), _measures(one, options), *_rounds(one)])
        for one in questions
    ]
    grouped = any(one.groups is not None for one in questions) and options.interval != "classic"
    method = _INTERVALS[options.interval].format(
        samples=options.samples, seed=options.seed, units="groups" if grouped else "objects"
    )
    classic = any(one.classic for one in questions)
    kinds = {one.type for one in questions}
    subject = "The other confidence intervals" if "spans" in kinds else "Confidence intervals"
    closing = [
        "Labels include those changed or added after the first submission."
        if options.revised
        else "Each label is the reviewer's as first submitted; later changes were not counted.",
        f"{subject} are {method}{', allowing for grouped objects' * grouped}."
        * (kinds != {"spans"}),
        _CLASSIC + (", which ignore groups." if grouped else ".") if classic else "",
        "The intervals" if classic or "spans" in kinds else "They",
        "generalise to further objects, not to other reviewers.",
        f"Figures were computed with annolab {version('annolab-calibration')}.",
    ]
    return ("\n\n" if len(paragraphs) > 1 else " ").join(
        [*paragraphs, " ".join(filter(None, closing))]
    )


def _design(one: "AnyAgreement", n_rounds: int, options: AnalysisOptions) -> str:
    categories = one.scale.categories
    asked = "" if one.question == DEFAULT_QUESTION else f' for "{one.question}"'
    counted = one.counted
    text = (
        f"{counted.reviewers:,} reviewers gave {counted.labels:,} labels{asked} to "
        f"{counted.objects:,} objects, in {len(categories):,} categories "
        f"({quoted(categories, 10)})."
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


def _rounds(one: "AnyAgreement") -> list[str]:
    values = [part.kappa.value for part in one.by_round or () if part.kappa.value is not None]
    if not one.by_round or len(values) < 2:
        return []
    symbol = {"conger": "κ", "f1_exact": "exact F1"}.get(one.by_round[0].coefficient, "α")
    return [f"Within single rounds, {symbol} ranged from {min(values):z.3f} to {max(values):z.3f}."]


def _measures(one: "AnyAgreement", options: AnalysisOptions) -> str:
    if isinstance(one, TickAgreement):
        each = "Krippendorff's alpha" if one.category_coefficient == "alpha" else "Conger's kappa"
        return (
            "A label was a set of categories. Agreement on each category, as a yes/no question, "
            f"was measured by {each}, and on whole sets by Krippendorff's alpha with the MASI "
            f"distance (Passonneau, 2006). "
            f"{_figure('α', one.alpha_masi, options.level, _classic(one))}; "
            f"{_figure('exact-set agreement', one.exact_agreement, options.level)}."
        )
    if isinstance(one, SpanAgreement):
        units = "objects" if one.groups is None else "groups"
        return (
            f"A label was a reviewer's spans on one object, {one.spans:,} spans in all. Agreement "
            "was measured by F1, pooled over every pair of reviewers on every object that both "
            "read, with spans of one category matched one to one. With identical offsets, "
            f"{_figure('F1', one.f1_exact, options.level)}; with any character in common, "
            f"{_figure('F1', one.f1_overlap, options.level)}. F1 is not corrected for chance. "
            f"Its intervals are expanded percentile intervals from {options.samples:,} bootstrap "
            f"samples of {units} (seed {options.seed})."
        )
    return f"{_coefficient(one)} {_result(one, options.level)}"


def _figure(symbol: str, found: Estimate, level: float, classic: Estimate | None = None) -> str:
    if found.value is None:
        return f"{symbol} is undefined, because {found.undefined}"
    interval = ""
    if found.ci:
        interval = f"{100 * level:.10g}% CI {found.ci[0]:z.3f} to {found.ci[1]:z.3f}"
        if classic and classic.ci:
            interval += f"; classic CI {classic.ci[0]:z.3f} to {classic.ci[1]:z.3f}"
        interval = f" ({interval})"
    return f"{symbol} = {found.value:z.3f}{interval}"


def _classic(one: "AnyAgreement") -> Estimate | None:
    return one.classic[one.headline] if one.classic else None


def _coefficient(one: "QuestionAgreement") -> str:
    if one.headline == "alpha":
        name = "Krippendorff's alpha, since the reviewers' workloads were uneven"
    elif one.counted.reviewers == 2 and one.pairable == one.counted.objects:
        name = "Cohen's (1960) kappa"
    else:
        name = "Conger's (1980) kappa, which takes chance agreement from each reviewer's own shares"
    if one.weights == "identity":
        return f"Agreement was measured, unweighted, by {name}."
    weights = _WEIGHTS.get(one.weights, f"{one.weights} weights")
    return f"Agreement was measured, with {weights}, by {name}."


def _result(one: "QuestionAgreement", level: float) -> str:
    kappa, symbol = one.kappa, "α" if one.headline == "alpha" else "κ"
    if kappa.value is None:
        return f"It is undefined, because {kappa.undefined}."
    kind = "Pairwise" if one.weights == "identity" else "Weighted pairwise"
    observed = one.coefficients["percent"].value
    return (
        f"{kind} agreement was {observed:.1%}, and {_figure(symbol, kappa, level, _classic(one))}."
    )

"""The two-reviewer report, on the objects that both labelled."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.core.text import shell_word
from annolab.features.pair.models import with_models
from annolab.stats.categories import specific_agreement
from annolab.stats.coefficients import Panel
from annolab.stats.diagnostics import is_paradox, landis_koch
from annolab.stats.estimates import Estimate
from annolab.stats.two_reviewers import against_chance, cohen_classic, confusion, pabak
from annolab.study.estimates import basis_fields, estimate, report_fields
from annolab.study.labels import find_reviewers
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Report, Skipped, flat
from annolab.study.scale import distance_on
from annolab.study.selection import Selection
from annolab.study.target import LONGEST_SCALE

SPARSE_CELL = 5
# The matrix costs the square of the categories: past this many, unused ones are left out of it.
_MOST_LISTED = 200
_LIST_PAIRS = '"annolab pairs" lists the pairs who do, among the labels that the options choose.'


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    """A cell of the confusion matrix: what each reviewer said, and on how many objects."""

    categories: tuple[str, str]
    objects: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ShareGap:
    """The category that the two use most unequally, and each one's share of it."""

    category: str
    shares: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class QuestionPair(Basis):
    """One question's figures. Wherever there are two of something, the first is A's."""

    left_out: int  # objects that only one of the two labelled
    categories: tuple[str, ...]
    confusion: Ints = field(compare=False)  # rows are A
    largest_confusion: Cell | None
    sparse_cells: int  # cells with under five objects
    matches: int  # objects given the same category
    agreement: float | None  # under the weights in use, as are `chance`, `kappa` and `z`
    chance: float | None
    kappa: Estimate
    unweighted: Estimate
    linear: Estimate
    quadratic: Estimate
    classic: dict[str, Estimate]  # those four with Fleiss–Cohen–Everitt errors
    pabak: float | None
    z: float | None
    p: float | None  # two-sided
    specific_agreement: dict[str, float | None]
    shares: tuple[dict[str, float], dict[str, float]]
    largest_gap: ShareGap | None
    paradox: bool
    landis_koch: str | None
    never_varied: tuple[str, ...]  # reviewers who gave one category throughout
    revised: Estimate | None

    def rows(self) -> list[dict[str, Any]]:
        names = ("kappa", "unweighted", "linear", "quadratic")
        return [
            {
                "coefficient": name,
                **flat(found := getattr(self, name)),
                "pa": found.pa,
                "pe": found.pe,
                "objects": self.objects,
            }
            for name in names
            if name != "unweighted" or self.weights != "identity"
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class PairReport(Report[QuestionPair]):
    """What `pair` finds."""

    reviewers: tuple[str, str]
    models: tuple[str, ...]  # those of the two that are models


def pair(
    study: Study, round_name: str | None, first: str, second: str, options: AnalysisOptions
) -> PairReport:
    """Compare two reviewers on the round's scale, which is the one that `pairs` uses."""
    rounds = find_rounds(study, [round_name])
    a, b = find_reviewers(study, [first, second], models=True)
    everyone = study.reviewers()
    names = everyone[a].name, everyone[b].name
    if a == b:
        raise UsageError(
            f'"{names[0]}" is named twice.',
            "Name two different reviewers. For one against their own earlier pass: "
            f"annolab compare --reviewers {shell_word(names[0])}",
        )
    apart = f'"{names[0]}" and "{names[1]}" have no object in common'
    models = [index for index in (a, b) if everyone[index].is_model]

    def analyse(selection: Selection) -> Any:
        kind = selection.kind
        if not (kind.single or kind.measure.reports_pair):
            reason = f"{kind.described}, and this analysis needs one category each"
            return Skipped(question=selection.question, type=kind.name, skipped=reason)
        if models:
            selection = with_models(selection, [a, b], models)
        either = selection.labels.of_reviewers([a, b])
        alone = int(np.isin(selection.singles.reviewers, [a, b]).sum())
        if not either.n_pairable:
            return Skipped(question=selection.question, type=selection.type, skipped=apart)
        shared = selection.narrowed(either.complete())
        left_out = either.n_objects - either.n_pairable + alone
        if not kind.single:
            return kind.measure.pair(shared, swapped=a > b, left_out=left_out)
        revised = None if models else _revised(selection, [a, b])
        return _question_pair(shared, names, swapped=a > b, left_out=left_out, revised=revised)

    questions = each_question(study, rounds, options, analyse, any_type=True)
    reasons = [question.skipped for question in questions if isinstance(question, Skipped)]
    if apart in reasons and len(reasons) == len(questions):
        raise InputError(
            f'{apart} in round "{rounds[0].name}".',
            "Labels that a model pre-filled do not count for it." if models else _LIST_PAIRS,
        )
    return PairReport(
        **report_fields(rounds, options),
        questions=questions,
        reviewers=names,
        models=tuple(everyone[index].name for index in models),
    )


def _question_pair(
    shared: Selection,
    names: tuple[str, str],
    *,
    swapped: bool,
    left_out: int,
    revised: Estimate | None,
) -> QuestionPair:
    labels, categories = shared.labels, shared.scale.categories
    if len(categories) > _MOST_LISTED:
        categories = tuple(categories[code] for code in np.flatnonzero(labels.per_category))
        labels = labels.recoded(np.cumsum(labels.per_category > 0) - 1, len(categories))
    table = confusion(labels).T if swapped else confusion(labels)
    counts = table.sum(axis=1), table.sum(axis=0)
    first, second = ((count / labels.n_objects).tolist() for count in counts)
    widest = int(np.abs(counts[0] - counts[1]).argmax())
    gap = ShareGap(category=categories[widest], shares=(first[widest], second[widest]))
    specific = [None if np.isnan(x) else x for x in specific_agreement(labels).tolist()]
    matches = int(np.trace(table))
    kappas, classic = _kappas(shared)
    kappa, (z, p) = kappas["kappa"], against_chance(shared.panel) or (None, None)
    return QuestionPair(
        **basis_fields(shared),
        left_out=left_out,
        revised=revised,
        kappa=kappa,
        unweighted=kappas["unweighted"],
        linear=kappas["linear"],
        quadratic=kappas["quadratic"],
        classic=classic,
        agreement=kappa.pa,
        chance=kappa.pe,
        z=z,
        p=p,
        paradox=is_paradox(shared.labels, kappa.pa, kappa.value),
        landis_koch=None if kappa.value is None else landis_koch(kappa.value),
        categories=categories,
        confusion=table,
        largest_confusion=_largest_confusion(table, categories),
        sparse_cells=int(np.count_nonzero(table < SPARSE_CELL)),
        matches=matches,
        pabak=pabak(matches / labels.n_objects, len(shared.scale.categories)),
        specific_agreement=dict(zip(categories, specific, strict=True)),
        shares=(
            dict(zip(categories, first, strict=True)),
            dict(zip(categories, second, strict=True)),
        ),
        largest_gap=gap if first != second else None,
        never_varied=tuple(
            name for name, one in zip(names, counts, strict=True) if np.count_nonzero(one) == 1
        ),
    )


def _largest_confusion(table: Ints, categories: tuple[str, ...]) -> Cell | None:
    rows, columns = np.nonzero(table)
    counts = table[rows, columns] * (rows != columns)
    at = int(counts.argmax())
    cell = Cell(categories=(categories[rows[at]], categories[columns[at]]), objects=int(counts[at]))
    return cell if cell.objects else None


def _kappas(shared: Selection) -> tuple[dict[str, Estimate], dict[str, Estimate]]:
    """Estimate kappa under each of the weights, with the chosen interval and the classic one."""
    labels, options = shared.labels, shared.options
    panels = {"kappa": shared.panel, "unweighted": Panel(labels)}
    left_out = Estimate(undefined=_why_unweighted(shared))
    for family in () if left_out.undefined else ("linear", "quadratic"):
        panels[family] = Panel(labels, distance_on(shared.scale, family, labels, shared.question))
    found = {"linear": left_out, "quadratic": left_out}
    classic = found | {name: cohen_classic(one, options.level) for name, one in panels.items()}
    return found | {name: _kappa(one, options) for name, one in panels.items()}, classic


def _kappa(panel: Panel, options: AnalysisOptions) -> Estimate:
    if options.interval == "classic":
        return cohen_classic(panel, options.level)
    return estimate(panel, "conger", options)


def _why_unweighted(shared: Selection) -> str | None:
    scale = shared.scale
    if len(scale.categories) < 3:
        return "with fewer than three categories there are no near misses to credit"
    if len(scale.categories) > LONGEST_SCALE:
        return "the scale is too long to weight unasked; choose weights with --weights"
    asked = scale.source == "option" or shared.weights in ("linear", "quadratic")
    if scale.values is None or not (scale.ordinal or asked):
        return "the categories have no known order; if they have one, give it with --categories"
    return None if scale.is_ordered else "some of the answers have no place on the scale"


def _revised(selection: Selection, reviewer_ids: list[int]) -> Estimate | None:
    if (revised := selection.revised) is None:
        return None
    labels = revised.labels.of_reviewers(reviewer_ids).complete()
    return _kappa(Panel(labels, revised.distance), revised.options)

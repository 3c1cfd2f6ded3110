"""A span question: F1 between reviewers, and the ways in which their marks differ."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np

from annolab.core.columns import Ints
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.agreement import AgreementBasis, counts_of
from annolab.kinds.categories import CategoriesBasis
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.result import NOT_JSON, plain
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1S, Bootstrap, Ratio
from annolab.stats.screen import screen_reviewers
from annolab.stats.spans import SpanCounts, SpanPanel
from annolab.study.accuracy import accuracies, accuracy_columns
from annolab.study.estimates import basis_fields, headline_estimate, revised_estimate
from annolab.study.results import flat
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcomes:
    """What became of spans when held against a colleague's. The four add up to `compared`."""

    compared: int  # a span counts once for each colleague who read its object
    exact: int
    boundary: int  # its partner has the same category and other ends
    category: int  # its partner has another category
    missed: int  # it has no partner


@dataclass(frozen=True, slots=True, kw_only=True)
class SpanCategory:
    """F1 on the spans of one category."""

    category: str
    spans: int
    f1_exact: Estimate
    f1_overlap: Estimate
    outcomes: Outcomes


@dataclass(frozen=True, kw_only=True)
class SpanAgreement(AgreementBasis):
    """One span question's figures. A label is one reviewer's spans on one object."""

    spans: int
    f1_exact: Estimate
    f1_overlap: Estimate
    outcomes: Outcomes
    nothing_marked: int  # labels with no span
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        return self.f1_exact

    def figure_rows(self) -> list[dict[str, Any]]:
        counts = {**counts_of(self), "spans": self.spans, **outcome_columns(self.outcomes)}
        return [{"coefficient": name, **flat(getattr(self, name)), **counts} for name in F1S]


@dataclass(frozen=True, slots=True, kw_only=True)
class SpanReviewer:
    """One reviewer, with their F1 against all colleagues on the same objects."""

    reviewer: str
    labels: int
    spans: int
    f1_exact: Estimate
    f1_overlap: Estimate
    flags: tuple[str, ...]
    excess: float | None
    p_holm: float | None


@dataclass(frozen=True, kw_only=True)
class SpanReviewers(ReviewersBasis[SpanReviewer]):
    """A span question's reviewers."""

    kappa: Estimate = field(metadata=NOT_JSON)  # the exact F1
    f1_exact: Estimate
    f1_overlap: Estimate

    def rows(self) -> list[dict[str, Any]]:
        scores = accuracy_columns(self.accuracy)
        return [
            {
                "reviewer": member.reviewer,
                "labels": member.labels,
                "spans": member.spans,
                **f1_columns(member.f1_exact, member.f1_overlap),
                "excess": member.excess,
                "p_holm": member.p_holm,
                "flags": " ".join(member.flags),
                **scores.get(member.reviewer, {}),
            }
            for member in self.members
        ]


class F1s(TypedDict):
    f1_exact: Estimate
    f1_overlap: Estimate


def bootstrap_of(options: AnalysisOptions) -> Bootstrap:
    """Return the bootstrap behind F1's intervals."""
    return Bootstrap(level=options.level, seed=options.seed, samples=options.samples)


def panel_f1s(selection: Selection) -> F1s:
    """Estimate both F1s of the whole panel."""
    exact, overlap = (headline_estimate(selection, name) for name in F1S)
    return {"f1_exact": exact, "f1_overlap": overlap}


def f1_columns(*found: Estimate) -> dict[str, Any]:
    """Spread the two F1s over the columns of a table."""
    return {
        key if key == name else f"{name}_{key}": value
        for name, one in zip(F1S, found, strict=True)
        for key, value in flat(one, name).items()
    }


def outcome_columns(found: Outcomes) -> dict[str, int]:
    """Spread outcomes over the columns of a table."""
    return {f"spans_{name}": count for name, count in plain(found).items()}


def span_panel(selection: Selection) -> SpanPanel:
    """Return a span question's meetings."""
    assert isinstance(selection.panel, SpanPanel)
    return selection.panel


def outcomes_of(counts: SpanCounts, *, per_crossing: int = 2) -> Outcomes:
    """Add up counts. A category's own counts hold only its half of each crossed match."""
    spans, exact, overlap = (int(x.sum()) for x in (counts.spans, counts.exact, counts.overlap))
    crossed = per_crossing * int(counts.crossed.sum())
    return Outcomes(
        compared=spans,
        exact=2 * exact,
        boundary=2 * (overlap - exact),
        category=crossed,
        missed=spans - 2 * overlap - crossed,
    )


def f1_fields(bootstrap: Bootstrap, units: Ints, counts: SpanCounts) -> F1s:
    """Estimate both F1s from counts, each of which belongs to one of `units`."""
    exact, overlap = (
        bootstrap.estimate(Ratio.of(units, counts.matched(n), counts.spans)) for n in F1S
    )
    return {"f1_exact": exact, "f1_overlap": overlap}


def span_arithmetic(selection: Selection) -> dict[str, float] | None:
    """Return the counts behind F1 = 2 × matches / spans compared, if there are any."""
    counts = span_panel(selection).per_meeting
    if not counts.spans.any():
        return None
    return {
        "label_pairs": len(counts.spans),
        "spans_compared": int(counts.spans.sum()),
        "exact_matches": int(counts.exact.sum()),
        "overlapping_matches": int(counts.overlap.sum()),
    }


def span_categories(selection: Selection, top: int | None) -> tuple[SpanCategory, ...]:
    """Measure the `top` most used categories, in their order."""
    panel, names = span_panel(selection), selection.scale.categories
    used = np.bincount(panel.sets.marks(selection.labels.categories)[1], minlength=len(names))
    categories, objects, counts = panel.per_category()
    bootstrap, entries = bootstrap_of(selection.options), []
    for code in sorted(np.argsort(-used, kind="stable")[:top].tolist()):
        own = slice(*np.searchsorted(categories, [code, code + 1]))
        entries.append(
            SpanCategory(
                category=names[code],
                spans=int(used[code]),
                **f1_fields(bootstrap, panel.units(objects[own]), counts.take(own)),
                outcomes=outcomes_of(counts.take(own), per_crossing=1),
            )
        )
    return tuple(entries)


def span_reviewers(selection: Selection, top: int | None) -> SpanReviewers:
    """Measure each reviewer against all colleagues."""
    panel, labels, names = span_panel(selection), selection.labels, selection.reviewer_names
    screen, bootstrap = screen_reviewers(panel), bootstrap_of(selection.options)
    flagged, excess = screen.flagged.tolist(), screen.excess.round(12).tolist()
    order = sorted(range(len(names)), key=lambda at: (not flagged[at], -excess[at], names[at]))
    spans = np.bincount(labels.reviewers, panel.sets.sizes[labels.categories])
    meetings = panel.meetings_of_reviewers()

    def member(code: int) -> SpanReviewer:
        own = meetings[code]
        return SpanReviewer(
            reviewer=names[code],
            labels=int(labels.per_reviewer[code]),
            spans=int(spans[code]),
            **f1_fields(bootstrap, panel.units(panel.objects[own]), panel.per_meeting.take(own)),
            flags=("outlier",) * flagged[code],
            **screen.figures(code),
        )

    f1s = panel_f1s(selection)
    return SpanReviewers(
        **basis_fields(selection),
        **f1s,
        headline=selection.headline,
        kappa=f1s["f1_exact"],
        revised=revised_estimate(selection, selection.headline),
        members=tuple(map(member, order[:top])),
        total_reviewers=len(names),
        outliers=sum(flagged),
        accuracy=accuracies(selection.history, selection.rounds[-1], selection.options),
    )


@dataclass(frozen=True, kw_only=True)
class SpanCategories(CategoriesBasis[SpanCategory]):
    """A span question's categories. A boundary is two categories on the same words."""

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "category": category.category,
                "spans": category.spans,
                **f1_columns(category.f1_exact, category.f1_overlap),
                **outcome_columns(category.outcomes),
            }
            for category in self.categories
        ]

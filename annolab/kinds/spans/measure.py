"""A span question: F1 between reviewers, and the ways in which their marks differ."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.kinds.agreement import AgreementBasis, counts_of, part_row, shared_fields
from annolab.render.result import json_key, plain
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1S, Bootstrap, Ratio
from annolab.stats.screen import screen_reviewers
from annolab.stats.span_panel import SpanPanel, Tally
from annolab.study.accuracy import Accuracy, accuracy_columns
from annolab.study.estimates import bootstrap_of, estimates, revised_estimate
from annolab.study.results import Basis, flat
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

    def rows(self) -> list[dict[str, Any]]:
        if self.by is not None:
            return [part_row(part) for part in self.by]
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
class SpanReviewers(Basis):
    """A span question's reviewers: the flagged first, then by how far they stand apart."""

    headline: str
    f1_exact: Estimate
    f1_overlap: Estimate
    revised: Estimate | None
    members: tuple[SpanReviewer, ...] = field(metadata=json_key("reviewers"))
    total_reviewers: int
    outliers: int
    accuracy: tuple[Accuracy, ...]

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        return self.f1_exact

    def rows(self) -> list[dict[str, Any]]:
        scores = accuracy_columns(self.accuracy)
        return [
            {
                "reviewer": one.reviewer,
                "labels": one.labels,
                "spans": one.spans,
                **f1_columns(one.f1_exact, one.f1_overlap),
                "excess": one.excess,
                "p_holm": one.p_holm,
                "flags": " ".join(one.flags),
                **scores.get(one.reviewer, {}),
            }
            for one in self.members
        ]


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


def outcomes_of(counts: Tally, *, per_crossing: int = 2) -> Outcomes:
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


def f1_fields(bootstrap: Bootstrap, units: Ints, counts: Tally) -> dict[str, Any]:
    """Estimate both F1s from counts, each of which belongs to one of `units`."""
    return {n: bootstrap.estimate(Ratio.of(units, counts.matched(n), counts.spans)) for n in F1S}


def span_agreement_fields(selection: Selection) -> dict[str, Any]:
    """Return the keywords that `SpanAgreement` adds to a `Basis`."""
    panel, times = span_panel(selection), selection.labels.per_category
    f1s = estimates(panel, F1S, selection.options)
    return {
        **shared_fields(selection, f1s[selection.headline]),
        "spans": int(times @ panel.sets.sizes),
        **f1s,
        "outcomes": outcomes_of(panel.per_meeting),
        "nothing_marked": int(times[panel.sets.sizes == 0].sum()),
    }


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


def span_reviewers_fields(selection: Selection, top: int | None) -> dict[str, Any]:
    """Return the keywords that `SpanReviewers` adds to a `Basis`."""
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

    return {
        "headline": selection.headline,
        **estimates(panel, F1S, selection.options),
        "revised": revised_estimate(selection, selection.headline),
        "members": tuple(map(member, order[:top])),
        "total_reviewers": len(names),
        "outliers": sum(flagged),
    }

"""What the agreement on any kind has: a headline, and its parts by field or by round."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.core.errors import InputError
from annolab.core.study import Study
from annolab.core.text import fold, natural_key, suggest
from annolab.stats.diagnostics import count_unanimous
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels, code_labels
from annolab.study.estimates import BasisFields, basis_fields, headline_estimate, revised_estimate
from annolab.study.hierarchy import Level, levels_of
from annolab.study.own_pass import OwnPass, latest_own_passes
from annolab.study.results import Basis, flat
from annolab.study.selection import Selection
from annolab.study.target import Standing, standing, unless_remembered

_MOST_VALUES = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """The objects that share a value of a field (`None` if they lack it), or a round."""

    value: str | None
    objects: int
    reviewers: int
    labels: int
    coefficient: str
    agreement: float | None
    kappa: Estimate


@dataclass(frozen=True, kw_only=True)
class AgreementBasis(Basis):
    """What the agreement on any type of question has: a headline, and its parts."""

    headline: str
    unanimous: int  # pairable objects on which everyone gave the same answer
    revised: Estimate | None  # the headline with changed and late labels, if there are any
    prefilled: int  # labels that began from a model's prediction
    standing: Standing  # the headline beside the team's target
    own_passes: tuple[OwnPass, ...]  # where no object has two labels, and a round repeats another
    levels: tuple[Level, ...]  # of a hierarchy, from its top
    classic: Any = None  # figures by name with irrCAC's intervals, unless the kind has its own
    by: tuple[Part, ...] | None = None
    by_round: tuple[Part, ...] | None = None  # where rounds are pooled
    explanation: Any = None  # the kind's own steps, if they were asked for

    if TYPE_CHECKING:  # each kind adds its own figures, which only the labels decide

        def __getattr__(self, name: str) -> Any: ...

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        raise NotImplementedError

    def rows(self) -> list[dict[str, Any]]:
        return self.figure_rows() if self.by is None else list(map(part_row, self.by))

    def figure_rows(self) -> list[dict[str, Any]]:
        """Return a row for each figure of the whole panel."""
        return [{"coefficient": self.headline, **flat(self.kappa), **counts_of(self)}]


@dataclass(frozen=True, kw_only=True)
class AlphaAgreement(AgreementBasis):
    """The agreement on a kind that has nothing but a distance."""

    alpha: Estimate

    @property
    def kappa(self) -> Estimate:
        return self.alpha


class AgreementFields(BasisFields):
    headline: str
    unanimous: int
    revised: Estimate | None
    prefilled: int
    standing: Standing
    own_passes: tuple[OwnPass, ...]
    levels: tuple[Level, ...]


def counts_of(counted: Basis | Part) -> dict[str, int]:
    """Spread what a figure rests on over the columns of a table."""
    size = counted.counted if isinstance(counted, Basis) else counted
    return {"objects": size.objects, "reviewers": size.reviewers, "labels": size.labels}


def part_row(part: Part) -> dict[str, Any]:
    """Write one value of `--by` as a row."""
    return {
        "by": part.value,
        "coefficient": part.coefficient,
        **flat(part.kappa),
        **counts_of(part),
    }


def agreement_fields(selection: Selection, kappa: Estimate) -> AgreementFields:
    """Return the keywords for an `AgreementBasis`, given the headline figure."""
    history, options = selection.history, selection.options
    alone = not selection.labels.n_pairable
    return {
        **basis_fields(selection),
        "headline": selection.headline,
        "unanimous": count_unanimous(selection.panel),
        "revised": revised_estimate(selection, selection.headline),
        "prefilled": selection.n_prefilled,
        "standing": unless_remembered(selection, standing(selection, kappa, options.target)),
        "own_passes": latest_own_passes(history, selection.rounds[-1], options) if alone else (),
        "levels": () if alone else levels_of(selection, kappa),
    }


def by_field(selection: Selection, field: str) -> tuple[Part, ...]:
    """Measure the objects that have each value."""
    labels = selection.labels
    if not labels.n_labels:
        return ()
    values = _values(selection.study, labels.object_ids, field)
    codes = (values.codes + 1).astype(np.int16)[labels.objects]
    runs = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    parts = _parts(selection, [None, *values.values], runs)
    return tuple(sorted(parts, key=lambda p: (p.value is None, natural_key(p.value or ""))))


def by_round(selection: Selection) -> tuple[Part, ...] | None:
    """Measure what each round adds to a pool."""
    if len(selection.rounds) < 2:
        return None
    runs = np.split(np.arange(selection.labels.n_labels), np.cumsum(selection.round_sizes)[:-1])
    return tuple(_parts(selection, [round_.name for round_ in selection.rounds], runs))


def _parts(selection: Selection, values: Sequence[str | None], runs: Sequence[Ints]) -> list[Part]:
    """Use the whole selection's scale, and one coefficient that suits every part."""
    parts = {
        value: _take(selection.labels, rows)
        for value, rows in zip(values, runs, strict=True)
        if len(rows)
    }
    name = selection.kind.measure.headline(selection.labels, list(parts.values()))
    found = []
    for value, own in parts.items():
        kappa = headline_estimate(selection.narrowed(own), name)
        found.append(
            Part(
                value=value,
                objects=own.n_objects,
                reviewers=own.n_reviewers,
                labels=own.n_labels,
                coefficient=name,
                agreement=kappa.pa,
                kappa=kappa,
            )
        )
    return found


def _take(labels: CodedLabels, rows: Ints) -> CodedLabels:
    objects = labels.objects[rows]
    return code_labels(
        objects,
        labels.reviewers[rows],
        labels.categories[rows],
        labels.n_categories,
        groups=None if labels.groups is None else labels.groups[objects],
    )


def _values(study: Study, objects: Ints, field: str) -> Column[str]:
    fields = {n: c for n, column in study.fields(objects).items() if (c := column.compact()).values}
    # Files of one study may spell a header differently.
    named = [column for name, column in fields.items() if fold(name) == fold(field)]
    if not named:
        raise InputError(
            f'These objects have no field "{field}".',
            suggest(field, fields) or "A field is a column with one value for each object.",
        )
    stacked = Column.concat(named)
    values = Column(stacked.codes.reshape(len(named), -1).max(axis=0), stacked.values)
    if len(values.values) > _MOST_VALUES:
        raise InputError(
            f'"{field}" has {len(values.values):,} different values, too many to split by.',
            f"Choose a field with at most {_MOST_VALUES:,}.",
        )
    return values

"""The figures of ratings that have no names, such as a table of counts per category."""

from dataclasses import dataclass
from typing import Any

from annolab.core.errors import InputError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.ingest.record.receipt import Receipt
from annolab.ingest.record.view import reading_summary
from annolab.render.blocks import Block, Paragraph, Table, view
from annolab.stats.estimates import Estimate
from annolab.study import layout
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Report, flat
from annolab.study.selection import Selection

_NAMELESS = ("alpha", "alpha_masi", "alpha_jaccard", "fleiss", "percent")
_WHY = (
    "There is no Conger's kappa, and there are no pairs or flags: they need to know who gave "
    "each label."
)


@dataclass(frozen=True, kw_only=True)
class UnnamedQuestion(Basis):
    """The coefficients that are the same whoever gave which label."""

    headline: str
    coefficients: dict[str, Estimate]

    def rows(self) -> list[dict[str, Any]]:
        return [{"coefficient": name, **flat(found)} for name, found in self.coefficients.items()]


@dataclass(frozen=True, kw_only=True, repr=False)
class UnnamedReport(Report[UnnamedQuestion]):
    """What `check` finds in ratings that have no names."""

    receipt: Receipt


def check_unnamed(study: Study, options: AnalysisOptions, receipt: Receipt) -> UnnamedReport:
    """Measure the last round."""
    last = find_rounds(study, [])

    def analyse(selection: Selection) -> UnnamedQuestion:
        found = selection.kind.measure.agreement(selection)
        every = getattr(found, "coefficients", {found.headline: found.kappa})
        coefficients = {name: every[name] for name in _NAMELESS if name in every}
        if not coefficients:
            cause = f"Agreement on {selection.kind.name} answers needs the reviewers' names."
            raise InputError(cause, "For scores, --type ordinal gives a weighted alpha.")
        return UnnamedQuestion(
            **basis_fields(selection), headline=next(iter(coefficients)), coefficients=coefficients
        )

    questions = each_question(study, last, options, analyse, any_type=True)
    return UnnamedReport(
        **report_fields(last, options), questions=questions, stored=False, receipt=receipt
    )


@view.register
def _(report: UnnamedReport) -> list[Block]:
    def body(one: UnnamedQuestion) -> list[Block]:
        rows = [
            [layout.coefficient_title(one, name), *layout.estimate_cells(found, 2)]
            for name, found in one.coefficients.items()
        ]
        table = Table(["", "value", layout.interval_header(report.level)], rows, "lrr")
        return [table, *layout.paragraph([layout.reasons(list(one.coefficients.values()))])]

    screen = layout.screen(report, body)
    return [Paragraph(reading_summary(report.receipt), "note"), *screen, Paragraph(_WHY, "note")]

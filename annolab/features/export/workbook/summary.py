"""The workbook's first sheet: kappa by each route."""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING
from annolab.features.export.workbook.compute import Audit
from annolab.features.export.workbook.sheets import Book, block
from annolab.render import words
from annolab.render.words import UNDEFINED
from annolab.study import layout


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    """What the other sheets add up to."""

    chance: float  # the mean over pairs
    pooled: float
    variance: float


class _Steps:
    """Lines of a title, a live figure and an explanation, each figure under a name."""

    def __init__(self, book: Book) -> None:
        self.book, self.sheet, self.row = book, book.sheets["Kappa"], 2

    def heading(self, text: str) -> None:
        self.sheet.headers(self.row + 1, [text, "", ""])
        self.row += 2

    def add(self, title: str, name: str, formula: str, value: float | str, why: str = "") -> None:
        style = "answer" if name.startswith("kappa") else "share"
        self.sheet.text(self.row, 0, title)
        self.sheet.formula(self.row, 1, formula, value, "count" if type(value) is int else style)
        self.sheet.text(self.row, 2, why, "note")
        self.book.name(name, "Kappa", block(self.row, 1))
        self.row += 1

    def kappa(self, name: str, chance: str, value: float | None) -> None:
        formula = f'IF(1-{chance}<1E-12,"{UNDEFINED}",(observed-{chance})/(1-{chance}))'
        why = "(observed − chance) / (1 − chance)"
        self.add("Conger's kappa", name, formula, UNDEFINED if value is None else value, why)


def product(audit: Audit, first: str, second: str) -> str:
    """Spell the sum of two ranges' products, category by category or through the weights."""
    weighted = first if audit.weights == "identity" else f"MMULT({first},weights)"
    return f"SUMPRODUCT({weighted},{second})"


def write_summary(book: Book, audit: Audit, totals: Totals) -> None:
    """Write the sheet that opens first."""
    steps, sheet = _Steps(book), book.sheets["Kappa"]
    sheet.worksheet.set_column(0, 0, 40)
    sheet.worksheet.set_column(1, 1, 12)
    sheet.worksheet.set_column(2, 2, 80)
    sheet.worksheet.set_landscape()
    sheet.worksheet.fit_to_pages(1, 1)
    title = layout.dotted(
        audit.round_name, audit.question, layout.weights_title(audit.weights) or "unweighted"
    )
    kind = "labels with later changes" if audit.revised else "labels as first given"
    sheet.text(0, 0, f"Conger's kappa: {title}", "title")
    sheet.text(1, 0, f"From the {kind}. Edit one on the Labels sheet, and all follows.", "note")
    stray = '"Some labels are not categories, and count as missing: see the 0s on the Codes sheet."'
    sheet.formula(2, 0, f'IF(COUNTIF(label_codes,0)=0,"",{stray})', "", "warning")
    _observed(steps, audit)
    _by_pairs(steps, audit, totals)
    _by_pooling(steps, audit, totals)
    if audit.weights == "identity":
        _by_kappas(steps, audit)
    _exported(steps, audit)


def _observed(steps: _Steps, audit: Audit) -> None:
    pairable = (audit.matrix != MISSING).sum(axis=1) > 1
    steps.heading("Observed agreement")
    steps.add("Reviewers", "panel", 'COUNTIF(workloads,">0")', len(audit.reviewers))
    why = "An object with one label is left out."
    if audit.keep_singles:
        why = "An object with one label counts only towards its reviewer's shares."
    objects = int(pairable.sum())
    steps.add(
        "Objects with two labels or more", "pairable", "COUNT(object_agreement)", objects, why
    )
    why = "The mean over those objects (Objects sheet)."
    value = float(audit.agreement[pairable].mean())
    steps.add("Observed agreement", "observed", "AVERAGE(object_agreement)", value, why)


def _by_pairs(steps: _Steps, audit: Audit, totals: Totals) -> None:
    steps.heading("Route 1: pair by pair")
    why = "The mean over pairs of reviewers, each from their own shares (Pairs sheet)."
    steps.add("Chance agreement", "chance_by_pairs", "AVERAGE(pair_chances)", totals.chance, why)
    steps.kappa("kappa_by_pairs", "chance_by_pairs", audit.kappa.value)


def _by_pooling(steps: _Steps, audit: Audit, totals: Totals) -> None:
    plain, spread = audit.weights == "identity", totals.variance / len(audit.reviewers)
    steps.heading("Route 2: pooled shares less the variance")
    formula = product(audit, "pooled_shares", "pooled_shares")
    why = "The sum of the squared mean shares" if plain else "The mean shares' weighted products"
    steps.add("Pooled chance", "pooled_chance", formula, totals.pooled, f"{why} (Shares sheet).")
    variance = f"{product(audit, 'share_gaps', 'share_gaps')}/(panel-1)"
    why = "The variances of the shares" if plain else "The weighted covariances of the shares"
    formula = f"{'SUM(variances)' if plain else variance}/panel"
    why += ", summed and divided by the number of reviewers."
    steps.add("Spread between reviewers", "spread", formula, spread, why)
    formula, why = "pooled_chance-spread", "Pooled chance less the spread."
    steps.add("Chance agreement", "chance_by_pooling", formula, totals.pooled - spread, why)
    steps.kappa("kappa_by_pooling", "chance_by_pooling", audit.kappa.value)


def _by_kappas(steps: _Steps, audit: Audit) -> None:
    steps.heading("From the pairs' own kappas")
    whole = 'COUNTIF(label_codes,">0")=ROWS(label_codes)*panel'
    mean = f'IFERROR(SUMPRODUCT(pair_kappas,pair_weights)/SUM(pair_weights),"{UNDEFINED}")'
    value: float | str = "n/a"
    if not np.any(audit.matrix == MISSING):
        value = UNDEFINED if audit.kappa.value is None else audit.kappa.value
    why = "Each weighted by 1 − its chance. This equals Conger's kappa only if no label is missing."
    steps.add("Their weighted mean", "mean_of_pairs", f'IF({whole},{mean},"n/a")', value, why)


def _exported(steps: _Steps, audit: Audit) -> None:
    steps.heading("As exported")
    sheet, row, value = steps.sheet, steps.row, audit.kappa.value
    sheet.text(row, 0, "annolab's figure")
    if value is None:
        sheet.text(row, 1, UNDEFINED)
    else:
        sheet.number(row, 1, value)
    why = "A fixed number, to compare with." if value is not None else audit.kappa.undefined
    sheet.text(row, 2, words.sentence((why or "").rstrip(".")), "note")
    if audit.headline == "alpha":
        text = "Workloads are uneven, so annolab's screens lead with Krippendorff's alpha instead."
        sheet.text(row + 1, 2, text, "note")

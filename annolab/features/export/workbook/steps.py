"""A workbook in which every step from the labels to Conger's kappa is a live formula.

Categories are matched once, on the Codes sheet, by EXACT. COUNTIF and MATCH would read labels
such as `>5`, `*` or `=1+1` as conditions, so they only ever see the codes.
"""

import io
from itertools import combinations
from math import nan

import numpy as np
from xlsxwriter import Workbook

from annolab.core.access import Access
from annolab.core.columns import MISSING, Floats, Ints
from annolab.features.export.workbook.compute import Audit
from annolab.features.export.workbook.sheets import TOP, Book, block, cell
from annolab.features.export.workbook.summary import Totals, product, write_summary
from annolab.render.files import FilePath, Written, replacing, require_suffix

_SHEETS = ["Kappa", "Labels", "Shares", "Pairs", "Objects", "Codes", "Categories"]


def write_workbook(output: FilePath, audit: Audit, access: Access) -> Written:
    """Write the XLSX file."""
    require_suffix(output, ".xlsx")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        book = Book(workbook, _SHEETS)
        _categories(book, audit)
        _labels(book, audit)
        _objects(book, audit)
        shares = _shares(book, audit)
        chance = shares @ audit.weight_matrix @ shares.T
        _pairs(book, audit, chance)
        mean = shares.mean(axis=0)
        gaps = shares - mean
        totals = Totals(
            pooled=float(mean @ audit.weight_matrix @ mean),
            variance=float((gaps @ audit.weight_matrix * gaps).sum() / (len(shares) - 1)),
            chance=float(chance[np.triu_indices(len(shares), 1)].mean()),
        )
        write_summary(book, audit, totals)
    with replacing(output, access) as scratch:
        scratch.write_bytes(file.getvalue())
    return Written(file=str(output), kind="workbook", round_name=audit.round_name)


def _counts(codes: Ints, size: int) -> Ints:
    return np.bincount(codes[codes != MISSING], minlength=size)


def _categories(book: Book, audit: Audit) -> None:
    sheet, size = book.sheets["Categories"], len(audit.categories)
    weighted = audit.weights != "identity"
    note = "Each category's number on the Codes sheet"
    note += f", and the credit that two labels earn ({audit.weights} weights)." if weighted else "."
    sheet.begin("Categories", note, ["category", "code", *audit.categories * weighted])
    for at, name in enumerate(audit.categories):
        sheet.text(TOP + at, 0, name)
        sheet.number(TOP + at, 1, at + 1, "count")
        for column, weight in enumerate(audit.weight_matrix[at].tolist() * weighted, 2):
            sheet.number(TOP + at, column, weight)
    book.name("category_names", "Categories", block(TOP, 0, size))
    book.name("codes", "Categories", block(TOP, 1, size))
    if weighted:
        book.name("weights", "Categories", block(TOP, 2, size, size))
        sheet.text(TOP + size, 0, "code", "header")
        for code in range(1, size + 1):
            sheet.number(TOP + size, code + 1, code, "count")
        book.name("codes_across", "Categories", block(TOP + size, 2, 1, size))


def _labels(book: Book, audit: Audit) -> None:
    labels, codes = book.sheets["Labels"], book.sheets["Codes"]
    headers, (n, r) = ["object", *audit.reviewers], audit.matrix.shape
    labels.begin("Labels", "Change, add or clear a label, and every sheet follows.", headers)
    labels.worksheet.set_column(1, r, 14, labels.styles["text"])
    codes.begin("Codes", "The labels as numbers; 0 is a label that is not a category.", headers)
    for row, (name, given) in enumerate(
        zip(audit.objects, audit.matrix.tolist(), strict=True), TOP
    ):
        labels.text(row, 0, name)
        codes.text(row, 0, name)
        for column, code in enumerate(given, 1):
            if code != MISSING:
                labels.text(row, column, audit.categories[code])
            label = f"TRIM(Labels!{cell(row, column)})"
            found = f"SUMPRODUCT(EXACT(LOWER(TRIM(category_names)),LOWER({label}))*codes)"
            value = nan if code == MISSING else code + 1
            codes.formula(row, column, f'IF({label}="","",{found})', value, "count")
    choices = {"validate": "list", "source": "=category_names", "error_type": "warning"}
    labels.worksheet.data_validation(TOP, 1, TOP + n - 1, r, choices)
    book.name("label_codes", "Codes", block(TOP, 1, n, r))


def _objects(book: Book, audit: Audit) -> None:
    sheet, (n, r), q = book.sheets["Objects"], audit.matrix.shape, len(audit.categories)
    note = "Agreement is the share of an object's pairs of labels that match. It takes two labels."
    if audit.weights != "identity":
        note = "Agreement is the mean credit of an object's pairs of labels. It takes two labels."
    sheet.begin("Objects", note, ["object", "labels", "agreement", *audit.categories])
    for at, name in enumerate(audit.objects):
        row, counts = TOP + at, _counts(audit.matrix[at], q).tolist()
        size, own, given = cell(row, 1), block(row, 3, 1, q), block(row, 1, 1, r)
        sheet.text(row, 0, name)
        sheet.formula(row, 1, f"SUM({own})", sum(counts), "count")
        matching = f"({product(audit, own, own)}-{size})/({size}*({size}-1))"
        value = audit.agreement[at] if sum(counts) > 1 else nan
        sheet.formula(row, 2, f'IF({size}<2,"",{matching})', value)
        for code, count in enumerate(counts, 1):
            sheet.formula(row, 2 + code, f"COUNTIF(Codes!{given},{code})", count, "count")
    book.name("object_agreement", "Objects", block(TOP, 2, n))


def _shares(book: Book, audit: Audit) -> Floats:
    """Write three tables, one under another: shares, counts, and gaps from the mean share."""
    sheet, (n, r), q = book.sheets["Shares"], audit.matrix.shape, len(audit.categories)
    where = "any object" if audit.keep_singles else "objects with two labels or more"
    note = f"Each reviewer's share of each category, over their labels on {where}."
    # An edit can leave an object with one label.
    paired = "" if audit.keep_singles else f',Objects!{block(TOP, 1, n)},">1"'
    sheet.begin("Shares", note, ["reviewer", "labels", *audit.categories])
    counts = np.array([_counts(column, q) for column in audit.matrix.T])
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    mean_row, counts_top, gaps_top = TOP + r, TOP + r + 4, TOP + 2 * r + 6
    sheet.headers(counts_top - 1, ["counts", "", *audit.categories])
    sheet.headers(gaps_top - 1, ["share less the mean", "", *audit.categories])
    for at, name in enumerate(audit.reviewers):
        for top in (TOP, counts_top, gaps_top):
            sheet.text(top + at, 0, name)
        total = cell(TOP + at, 1)
        own = block(counts_top + at, 2, 1, q)
        sheet.formula(TOP + at, 1, f"SUM({own})", counts[at].sum(), "count")
        for code in range(q):
            column = code + 2
            counted = f"COUNTIFS(Codes!{block(TOP, at + 1, n)},{code + 1}{paired})"
            sheet.formula(counts_top + at, column, counted, counts[at, code], "count")
            share = f"IF({total}=0,0,{cell(counts_top + at, column)}/{total})"
            sheet.formula(TOP + at, column, share, shares[at, code])
            gap = f"IF({total}=0,0,{cell(TOP + at, column)}-{cell(mean_row, column)})"
            sheet.formula(gaps_top + at, column, gap, shares[at, code] - shares[:, code].mean())
    sheet.text(mean_row, 0, "mean (pooled share)", "header")
    sheet.text(mean_row + 1, 0, "sample variance", "header")
    for column, own_shares in enumerate(shares.T, 2):
        sheet.formula(mean_row, column, f"SUM({block(TOP, column, r)})/panel", own_shares.mean())
        variance = f"SUMSQ({block(gaps_top, column, r)})/(panel-1)"
        sheet.formula(mean_row + 1, column, variance, own_shares.var(ddof=1))
    book.name("workloads", "Shares", block(TOP, 1, r))
    book.name("pooled_shares", "Shares", block(mean_row, 2, 1, q))
    book.name("variances", "Shares", block(mean_row + 1, 2, 1, q))
    book.name("share_gaps", "Shares", block(gaps_top, 2, r, q))
    return shares


def _pairs(book: Book, audit: Audit, chance: Floats) -> None:
    sheet, (n, r), q = book.sheets["Pairs"], audit.matrix.shape, len(audit.categories)
    note = (
        "Cohen's kappa uses the objects that both labelled. The team's chance term (last column) "
        "uses each reviewer's overall shares; with no label missing, the two chances are equal."
    )
    headers = ["reviewer", "with", "objects", "observed", "chance", "Cohen's kappa"]
    sheet.begin("Pairs", note, [*headers, "weight (1 − chance)", "chance for the team"], frozen=2)
    pairs = audit.pairs
    members = zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)
    figures = np.column_stack([pairs.objects, pairs.agreement, pairs.chance, pairs.kappa])
    measured = dict(zip(members, figures.tolist(), strict=True))
    for row, (first, second) in enumerate(combinations(range(r), 2), TOP):
        a, b = (f"Codes!{block(TOP, code + 1, n)}" for code in (first, second))
        shared, seen, expected = (cell(row, column) for column in (2, 3, 4))
        objects, agreement, own_chance, kappa = measured.get((first, second), (0, nan, nan, nan))
        other, credit = (
            ("codes", "") if audit.weights == "identity" else ("codes_across", "*weights")
        )
        matches = f"SUMPRODUCT(COUNTIFS({a},codes,{b},{other}){credit})"
        margins = f'SUMPRODUCT(COUNTIFS({a},codes,{b},">0")*COUNTIFS({a},">0",{b},{other}){credit})'
        cohen = f'IF(1-{expected}<1E-12,"",({seen}-{expected})/(1-{expected}))'
        sheet.text(row, 0, audit.reviewers[first])
        sheet.text(row, 1, audit.reviewers[second])
        sheet.formula(row, 2, f'COUNTIFS({a},">0",{b},">0")', objects, "count")
        steps = {
            f"{matches}/{shared}": agreement,
            f"{margins}/{shared}^2": own_chance,
            cohen: kappa,
            f"1-{expected}": 1 - own_chance,
        }
        for column, (formula, value) in enumerate(steps.items(), 3):
            sheet.formula(row, column, f'IF({shared}=0,"",{formula})', value)
        idle = "*".join(f"Shares!{cell(TOP + code, 1)}" for code in (first, second))
        both = product(audit, *(f"Shares!{block(TOP + g, 2, 1, q)}" for g in (first, second)))
        sheet.formula(row, 7, f'IF({idle}=0,"",{both})', chance[first, second])
    for name, column in {"pair_kappas": 5, "pair_weights": 6, "pair_chances": 7}.items():
        book.name(name, "Pairs", block(TOP, column, r * (r - 1) // 2))

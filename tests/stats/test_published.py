"""Small tables from the literature, against their figures as printed.

A table has a string for each rater and a character for each object; a dot is a missing label.
"""

import pytest

from annolab.stats.coefficients import Panel
from annolab.stats.estimates import estimate
from annolab.stats.labels import code_labels
from annolab.stats.weights import family_distance, rank_distance

# Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin
# 76(5), 378–382, table 1. It gives counts, so here a string is a patient's votes for depression,
# personality disorder, schizophrenia, neurosis and other.
FLEISS_1971 = """
    00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031
    00501 30012 51000 02040 10203 00006 01050 02013 20040 10041 05010 40002 02040 10500 00006
"""
# Conger, A. J. (1980). Integration and generalization of kappas for multiple raters. Psychological
# Bulletin 88(2), 322–328. The table and figures are as others quote them, not from the paper.
CONGER_1980 = ["aaaaabbbcc", "aaaababccc", "abbcaabbbc", "ccccaabbbc"]
# Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability. University of Pennsylvania,
# Annenberg School for Communication: four observers, with missing data.
KRIPPENDORFF_2011 = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
# Gwet, K. L. (2019). irrCAC: computing chance-corrected agreement coefficients. R package, overview
# vignette, `cac.raw4raters`. It is Krippendorff's table, but the third rater gives the last label.
GWET_2019 = ["123321412...", "1233224125..", ".33323422513", "12332441251."]


def coded(raters, categories):
    cells = [
        (row, rater, categories.index(label))
        for rater, labels in enumerate(raters)
        for row, label in enumerate(labels)
        if label != "."
    ]
    return code_labels(*zip(*cells, strict=True), len(categories))


def test_fleiss_1971():
    patients = [
        "".join(category * int(votes) for category, votes in zip("dpsno", counts, strict=True))
        for counts in FLEISS_1971.split()
    ]
    found = estimate(Panel(coded(zip(*patients, strict=True), "dpsno")), "fleiss")
    assert round(found.value, 3) == 0.430


@pytest.mark.parametrize(("name", "printed"), [("conger", 0.263), ("fleiss", 0.247)])
def test_conger_1980(name, printed):
    assert round(estimate(Panel(coded(CONGER_1980, "abc")), name).value, 3) == printed


@pytest.mark.parametrize(
    ("scale", "printed"),
    [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)],
)
def test_krippendorff_2011(scale, printed):
    labels = coded(KRIPPENDORFF_2011, "12345")
    family = {"nominal": "identity", "interval": "quadratic"}.get(scale, scale)
    distance = rank_distance(labels) if scale == "ordinal" else family_distance(family, 5)
    assert round(estimate(Panel(labels, distance), "alpha").value, 3) == printed


@pytest.mark.parametrize(
    ("name", "value", "se", "lower"),
    [
        ("percent", 0.81818, 0.12561, 0.542),
        ("gwet", 0.77544, 0.14295, 0.461),
        ("fleiss", 0.76117, 0.15302, 0.424),
        ("conger", 0.76282, 0.14917, 0.435),
        ("bp", 0.77273, 0.14472, 0.454),
    ],
)
def test_gwet_2019(name, value, se, lower):
    found = estimate(Panel(coded(GWET_2019, "12345")), name, method="classic")
    assert (round(found.value, 5), round(found.se, 5)) == (value, se)
    assert (round(found.ci[0], 3), found.ci[1]) == (lower, 1)

import json

import pytest

from tests.stats.support import REFERENCE

OWN = {case["id"]: case for case in REFERENCE["cases"]}
PUBLISHED = ["fleiss_1971", "krippendorff_12x4", "gwet_raw4raters", "conger_1980"]


@pytest.fixture(params=[*OWN, *PUBLISHED])
def case(request):
    """Each simulated reference case, then irrCAC's full output on `test_published`'s tables."""
    if request.param in OWN:
        return OWN[request.param]
    path = request.getfixturevalue("shared") / "reference" / "published.json"
    return next(one for one in json.loads(path.read_text())["cases"] if one["id"] == request.param)

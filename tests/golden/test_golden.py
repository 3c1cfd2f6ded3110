"""Screens and JSON change only on purpose. `python -m tests.golden.record` records them anew."""

import pytest

from tests.golden.record import KEPT, READING, record


@pytest.mark.parametrize("kind", ["demo", *READING])
def test_screens_and_json_are_as_recorded(kind):
    for name, text in record(kind, everything=False).items():
        assert text == (KEPT / name).read_text(encoding="utf-8")

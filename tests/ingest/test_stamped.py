"""Forms that annolab writes are known again, whatever was done to them."""

import csv
import io

import openpyxl
import pytest

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.sheet_stamp import SheetStamp
from annolab.ingest.files.sources import Source
from annolab.ingest.stamped import is_stamped, read_stamped
from annolab.render.workbooks import FormColumn, form_bytes

STAMP = SheetStamp(
    purpose="test", project="p", round_id=2, round_name='Wöche  "2"; a,b', details={"n": [1]}
)
TEXTS = ["=1+1", "007", "<r>a & b</r>", "http://example.org", "{=A1}"]
COLUMNS = [
    FormColumn(header="text", cells=TEXTS),
    FormColumn(header="tone", choices=["a, b", "=c"]),
]


def form():
    return form_bytes("Form", COLUMNS, STAMP, {"Help": [["what", "why"], ["=A1", None]]})


def saved(book):
    book.save(output := io.BytesIO())
    return Source.of("other name.xlsx", output.getvalue())


def test_text_stays_text_and_lists_hold_any_category():
    book = openpyxl.load_workbook(io.BytesIO(form()))
    assert [cell.value for cell in book["Form"]["A"][1:]] == TEXTS
    assert not [c for tab in book for row in tab.rows for c in row if c.data_type == "f"]
    (rule,) = book["Form"].data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B2:B6", "Lists!$B$1:$B$2")
    assert [cell.value for cell in book["Lists"]["B"]] == ["a, b", "=c"]


def test_the_stamp_survives_other_columns_tabs_and_formats():
    book = openpyxl.load_workbook(io.BytesIO(form()))
    book["Form"].insert_cols(1)
    book["Form"]["A1"], book["Form"]["A2"] = "mine", "x"
    book["Form"].title = "Done"
    book.create_sheet("Scratch", 0)["A1"] = "to do"
    csv.writer(text := io.StringIO(), delimiter=";").writerows(book["Done"].values)
    for source in (saved(book), Source.of("a.csv", text.getvalue().encode())):
        assert is_stamped(source, "test")
        assert not is_stamped(source, "labels")
        stamp, sheet = read_stamped(source, ReadOptions())
        assert stamp == STAMP
        assert sheet.columns[sheet.header.index("text")].to_list() == TEXTS


def test_a_copied_tab_is_refused():
    book = openpyxl.load_workbook(io.BytesIO(form()))
    book.copy_worksheet(book["Form"])
    with pytest.raises(InputError, match='more than once: "Form", "Form Copy"'):
        read_stamped(saved(book), ReadOptions())

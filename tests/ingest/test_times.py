import random
from datetime import UTC, datetime

import pytest

from tests.ingest.helpers import answers, lines, load, refusal, workbook

MOMENT = datetime(2026, 3, 14, 21, 30, tzinfo=UTC)


def timed(*times):
    rows = [[str(i), "ana", f"x{i}", f'"{time}"'] for i, time in enumerate(times)]
    return "id,rater,label,time\n" + lines(rows)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T21:30:00Z",
        "2026-03-14 23:30:00+02:00",
        "2026-03-14 21:30:00 UTC",
        "2026/03/14 21:30",
        "14/03/2026 21:30",
        "3/14/26 9:30 PM",
        "14.03.2026 21:30:00",
        "14-Mar-2026 21:30",
        "March 14th, 2026 at 9:30 pm",
        "Sat Mar 14 14:30:00 PDT 2026",
        "2026/03/14 10:30:00 PM GMT+1",
        "2026-03-14 16:30:00 EST-0500",
        "14/03/2026 22:30 BST",
        "Sat Mar 14 2026 22:30:00 GMT+0100 (Central European Standard Time)",
        "14 Mar 2026 9:30 pm",
        "14/03/2026 21:30:00.000",
        "20260314213000",
        "2026年3月14日:21:30",
        "46095.8958333333",
        str(int(MOMENT.timestamp())),
        str(int(MOMENT.timestamp()) * 1000),
    ],
)
def test_spellings(spelling):
    assert load(timed(spelling)).labels.times[0] == pytest.approx(MOMENT.timestamp(), abs=0.01)


def test_a_workbooks_dates():
    rows = [["id", "rater", "label", "time"], [1, "ana", "x", MOMENT.replace(tzinfo=None)]]
    assert load(workbook({"S": rows})).labels.times[0] == pytest.approx(
        MOMENT.timestamp(), abs=0.01
    )


def test_day_and_month_are_never_guessed():
    april = datetime(2026, 4, 3, tzinfo=UTC).timestamp()
    assert "--time-format" in refusal(timed("03/04/2026"))
    assert load(timed("03/04/2026"), time_format="%d/%m/%Y").labels.times[0] == april
    assert load(timed("03/04/2026", "13/04/2026")).labels.times[0] == april
    assert "cannot be read" in refusal(timed("13/04/2026", "04/14/2026"))


def test_a_bad_time_is_refused_but_a_column_of_durations_is_no_time():
    assert 'line 3: The time "soon"' in refusal(timed("2026-03-14", "soon"))
    assert load(timed("12.5", "3")).reading.ignored_columns == ("time",)


@pytest.mark.parametrize("cell", ["14/03/2026 09:30 IST", "14 Okt 2026", "31/02/2026", "14/3/202"])
def test_a_column_of_times_that_cannot_be_read_is_not_dropped(cell):
    assert f'"{cell}" cannot be read' in refusal(timed(cell))


def test_a_short_year_may_be_of_the_last_century():
    assert load(timed("14/03/99")).labels.times[0] == datetime(1999, 3, 14, tzinfo=UTC).timestamp()


def test_since_and_until_divide_the_labels():
    content = timed("2026-03-13", "2026-03-14", "2026-03-15")
    assert answers(load(content, until="2026-03-14")) == ["x0"]
    table = load(content, since="2026-03-14")
    assert (answers(table), table.reading.skipped) == (["x1", "x2"], {"outside the period": 1})
    assert "no time" in refusal(timed("2026-03-13", ""), since="2026-03-14")


@pytest.mark.parametrize(
    ("written", "option"),
    [
        ("%Y-%m-%dT%H:%M:%SZ", None),
        ("%Y%m%d%H%M%S", None),
        ("%d/%m/%Y %H:%M:%S", None),
        ("%b %d, %Y %I:%M:%S %p", None),
        ("%d/%m/%Y %I:%M:%S %p", "%d/%m/%Y %I:%M:%S %p"),
        ("%Y:%m:%d %H:%M:%S", "%Y:%m:%d %H:%M:%S"),
    ],
)
def test_every_second_of_many_times_is_kept(written, option):
    seconds = random.Random(0).sample(range(1_773_400_000, 1_773_600_000), 300)
    cells = [datetime.fromtimestamp(second, UTC).strftime(written) for second in seconds]
    table = load(timed(*cells), categories=[f"x{i}" for i in range(300)], time_format=option)
    assert table.labels.times.tolist() == seconds

"""Rule 5: no guessing at the clock."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import annolab
from annolab.core.columns import Column
from annolab.ingest.times import zone_offsets
from tests.labels import write
from tests.store.weeks import expected, figures, sheet, stop, weeks

W1, W2, _ = weeks()


def closed_without_cy(project):
    project.ingest(sheet("a.csv", [row for row in W1 if row[1] != "cy"], "time"), round="w1")
    project.round_close("w1")


def by_cy(moment):
    return sheet("b.csv", [(*row[:3], moment) for row in W1 if row[1] == "cy"], "time")


@pytest.mark.parametrize(
    ("zone", "seconds", "late"), [("America/Los_Angeles", 60, 60), ("Asia/Tokyo", -3600, 0)]
)
def test_lateness_that_depends_on_the_zone_asks_for_it(project, zone, seconds, late):
    closed_without_cy(project)
    moment = (datetime.now(UTC) + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone))
    name = by_cy(moment.replace(tzinfo=None))
    assert "timezone=" in stop(project.ingest, name, round="w1")
    assert project.ingest(name, round="w1", timezone=zone, dry_run=True).late == late
    assert project.ingest(by_cy(moment.isoformat()), round="w1", dry_run=True).late == late
    Path("annolab.toml").write_text(f'timezone = "{zone}"')
    with annolab.open() as configured:
        assert configured.ingest(by_cy(moment.replace(tzinfo=None)), round="w1").late == late


@pytest.mark.parametrize(("hours", "late"), [(15, 60), (-13, 0)])
def test_lateness_that_every_zone_agrees_on_needs_none(project, hours, late):
    closed_without_cy(project)
    moment = datetime.now(UTC).replace(tzinfo=None) + timedelta(hours=hours)
    assert project.ingest(by_cy(moment), round="w1").late == late


def test_labels_loaded_with_no_zone_are_known_again_once_it_is_given(project):
    project.ingest(sheet("a.csv", W1, "time"), round="w1")
    project.ingest(sheet("b.csv", W1 + W2, "time"), round="w2", timezone="Asia/Tokyo")
    assert figures(project) == expected(w1=W1, w2=W2)


def test_times_follow_their_zones_summer_and_winter():
    times = ["2026-01-15 12:00", "2026-07-15 12:00", "2026-07-15T12:00Z", "2026-07-15"]
    name = write("a.csv", [(i, "ana", "A", time) for i, time in enumerate(times)], "time")
    assert [t.hour for t in annolab.read(name, timezone="Europe/Berlin")["time"]] == [11, 10, 12, 0]
    assert annolab.read(name, timezone="-03:30")["time"][0].minute == 30


@pytest.mark.parametrize(
    ("times", "cut", "asks"),
    [
        ("2026-03-01 {}:30", "2026-03-01T12:00", False),
        ("2026-03-01 {}:30", "2026-03-01T03:00Z", True),
        ("2026-03-01T{}:30+09:00", "2026-03-01T12:00", True),
        ("2026-03-01T{}:30+09:00", "2026-03-01T03:00Z", False),
    ],
)
def test_a_period_asks_only_where_one_side_lacks_a_zone(times, cut, asks):
    name = write("a.csv", [(hour, "ana", "A", times.format(hour)) for hour in (11, 12)], "time")
    if asks:
        assert "timezone=" in stop(annolab.read, name, since=cut)
    zone = "Asia/Tokyo" if asks else None
    assert list(annolab.read(name, since=cut, timezone=zone)["object"]) == ["12"]


@pytest.mark.parametrize(
    ("text", "has_zone"),
    [
        ("2026-03-14T09:30:00.123456Z", True),
        ("2026-03-14 09:30:00+01:00", True),
        ("Sat Feb 22 05:53:21 PST 2020", True),
        ("14 Mar 2026 9:30 pm GMT+1", True),
        ("20260314T093000Z", True),
        ("1773480600", True),
        ("1773480600123", True),
        ("2026-03-14", False),
        ("14-03-2026 09:30", False),
        ("3/14/26 9:30 pm", False),
        ("20260314093000", False),
        ("46095.39583", False),
    ],
)
def test_which_spellings_have_a_zone(text, has_zone):
    assert (zone_offsets(Column.of([text])) is None) == has_zone


@pytest.mark.parametrize("zone", ["Mars/Base", "../x", "+25:00", "Europe"])
def test_an_unknown_zone_is_refused(run, zone):
    name = sheet("a.csv", W1, "time")
    assert "not a time zone" in run("check", name, f"--timezone={zone}", code=2).stderr
    Path("annolab.toml").write_text(f'timezone = "{zone}"')
    assert "annolab.toml" in run("check", name, code=1).stderr


@pytest.mark.parametrize(("answer", "late"), [("late", 60), ("blind", 0)])
def test_a_rows_time_says_nothing_of_a_cell_filled_in_afterwards(project, answer, late):
    def wide(filled):
        rows = [
            (a[0], a[3], a[2], b[2], c[2] if filled else "")
            for a, b, c in zip(W1[::3], W1[1::3], W1[2::3], strict=True)
        ]
        return write("a.csv", rows, columns=("id", "time", "rater1", "rater2", "rater3"))

    project.ingest(wide(filled=False), round="w1")
    project.round_close("w1")
    question = stop(project.ingest, wide(filled=True), round="w1")
    assert f"{answer}=True" in question
    assert "timezone=" not in question
    receipt = project.ingest("a.csv", round="w1", **{answer: True})
    assert (receipt.added, receipt.late) == (60 - late, late)

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.dates import parse_iso
from connections.formats.text import date_text, number_text

PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (42.0, "42"),
        (-0.0, "0"),
        (-12.5, "-12.5"),
        (0.1 + 0.2, "0.30000000000000004"),
        (1e16, "10000000000000000"),
        (2.0**68, "295147905179352830000"),
        (1e21, "1e+21"),
        (1.5e-6, "0.0000015"),
        (-1.5e-7, "-1.5e-7"),
        (float("nan"), "NaN"),
        (float("-inf"), "-Infinity"),
    ],
)
def test_numbers_are_written_as_javascript_does(value, text):
    assert number_text(value) == text


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(allow_nan=False))
def test_a_written_number_reads_back(value):
    assert float(number_text(value)) == value


@pytest.mark.parametrize(
    ("moment", "text"),
    [
        (datetime(2024, 3, 31, tzinfo=PARIS), "2024-03-31"),
        (datetime(2024, 3, 31, 10, tzinfo=PARIS), "2024-03-31T10:00:00+02:00"),
        (datetime(2024, 3, 31, 10, 0, 0, 120000, tzinfo=UTC), "2024-03-31T10:00:00.120Z"),
        (datetime(987, 3, 31, 0, 0, 0, 1, tzinfo=UTC), "0987-03-31T00:00:00.000001Z"),
        (datetime(2024, 3, 31, 10), "2024-03-31T10:00:00"),
        (datetime(1900, 1, 1, 10, tzinfo=PARIS), "1900-01-01T09:50:39Z"),
        (datetime(2024, 11, 3, fold=1, tzinfo=ZoneInfo("America/Havana")), "2024-11-03T00:00:00-05:00"),
    ],
)
def test_dates_are_written_in_their_own_zone(moment, text):
    assert date_text(moment) == text


@settings(derandomize=True, deadline=None, database=None)
@given(st.datetimes(datetime(1800, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)))
def test_a_written_date_reads_back(moment):
    read = parse_iso(date_text(moment.astimezone(PARIS)))
    assert read.replace(tzinfo=read.tzinfo or PARIS).astimezone(UTC) == moment

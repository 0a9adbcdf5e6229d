import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.dates import date_pattern, parse_iso

ZONES = st.integers(-14 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))
MOMENTS = st.datetimes(datetime(1602, 1, 1), datetime(9998, 1, 1), timezones=ZONES)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-31", "2024-03-31T00:00:00"),
        ("20240331", "2024-03-31T00:00:00"),
        ("2024-03-31Z", "2024-03-31T00:00:00+00:00"),
        ("2024-03-31 10:05", "2024-03-31T10:05:00"),
        ("2024-03-31T10:05:06,123456789 -0130", "2024-03-31T10:05:06.123456-01:30"),
        ("2024-03-31T10:05:06.5+02", "2024-03-31T10:05:06.500000+02:00"),
        ("20240331T100506Z", "2024-03-31T10:05:06+00:00"),
    ],
)
def test_iso_forms(text, moment):
    assert parse_iso(text).isoformat() == moment


@pytest.mark.parametrize(
    "text",
    ["", "2024-3-1", "2024-W01-1", "2024-03-31T10", "2024111", "2024-03-31\n", "２０２４-03-31", "20240331T10:05"],
)
def test_other_forms_are_not_iso(text):
    with pytest.raises(ValueError, match="ISO 8601"):
        parse_iso(text)


@pytest.mark.parametrize("text", ["2023-02-29", "0000-01-01", "2024-03-31T24:00", "2024-03-31T10:00+01:60"])
def test_impossible_iso_dates(text):
    with pytest.raises(ValueError, match="There is no"):
        parse_iso(text)


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("", "2024-03-31", "2024-03-31T00:00:00"),
        ("MM/dd/yyyy", "03/04/2024", "2024-03-04T00:00:00"),
        ("d.M.yy", "3.11.99", "2099-11-03T00:00:00"),
        ("dMMyyyy", "3112024", "2024-11-03T00:00:00"),
        ("yyyy-MM", "2024-11", "2024-11-01T00:00:00"),
        ("EEE, dd-MMM-uuuu", "sun, 31-MAR-2024", "2024-03-31T00:00:00"),
        ("MMMM d, yyyy h:mm a", "March 1, 2024 12:05 am", "2024-03-01T00:05:00"),
        ("yyyyMMdd h 'o''clock' a", "20240301 12 o'clock PM", "2024-03-01T12:00:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-03-01T10:00:00.250Z", "2024-03-01T10:00:00.250000+00:00"),
        ("filetime", "133801632000000000", "2025-01-01T00:00:00+00:00"),
        ("generalized", "20260331220000.0Z", "2026-03-31T22:00:00+00:00"),
        ("generalized", "2026033122.5-0500", "2026-03-31T22:30:00-05:00"),
    ],
)
def test_patterns_read(pattern, text, moment):
    assert date_pattern(pattern).parse(text).isoformat() == moment


@pytest.mark.parametrize(
    ("pattern", "text", "reason"),
    [
        ("MM/dd/yyyy", "25/04/2024", "no such date"),
        ("dd/MM/yyyy", "1/02/2024", "does not fit"),
        ("dd/MM/y", "01/02/20", "does not fit"),
        ("dd/MM/yyyy", "01/02/2024 10:00", "does not fit"),
        ("yyyyMMdd", "2024111", "does not fit"),
        ("EEE yyyyMMdd", "Mon 20240331", "Sunday"),
        ("yyyyMMdd hh a", "20240331 13 PM", "1 to 12"),
        ("yyyyMMdd HH a", "20240331 13 AM", "does not agree"),
        ("yyyyMMdd MMM", "20240331 Apr", "two different"),
        ("dd/MM", "01/02", "lacks the year"),
        ("filetime", "-1", "not a FILETIME"),
        ("filetime", "9223090561878065151", "9999"),
        ("filetime", "9223372036854775808", "9999"),
        ("generalized", "2026-03-31", "not a generalized"),
    ],
)
def test_patterns_are_strict(pattern, text, reason):
    with pytest.raises(ValueError, match=reason):
        date_pattern(pattern).parse(text)


@pytest.mark.parametrize("text", ["0", "9223372036854775807", "9223372032559808511", "9223090561878065152"])
def test_filetime_never_is_empty(text):
    assert date_pattern("filetime").parse(text) is None


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("YYYY-MM-dd", "Write yyyy"),
        ("yyyy-MM-DD", "Write dd"),
        ("dd/mm/yyyy", "Write MM"),
        ("dd/mm/yyyy HH:mm", "Write MM"),
        ("dd/MM/yyyy HH:MM", "Write mm"),
        ("dd/MM/yyyy HH:mm:SS", "Write ss"),
        ("dd/MM/yyyy hh:mm", "Write HH"),
        ("yyyy-MM-ddTHH:mm", "single quotes"),
        ("yyyy 'at", "never closed"),
        ("%Y-%m-%d", "strftime"),
        ("yyyy[-MM]", "[ is not supported"),
        ("ddd/MM/yyyy", "too many"),
        ("dMyyyy", "fixed width"),
        ("--", "no date letters"),
    ],
)
def test_a_bad_pattern_gets_a_hint(pattern, hint):
    with pytest.raises(ValueError, match=re.escape(hint)):
        date_pattern(pattern)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("EEEE d MMMM yy, h:mm a", "Friday 1 March 24, 12:05 AM"),
        ("HH:mm:ss.SS X x Z XXX", "00:05:06.78 Z +00 +0000 Z"),
        ("generalized", "20240301000506.789Z"),
    ],
)
def test_patterns_write(pattern, text):
    assert date_pattern(pattern).format(datetime(2024, 3, 1, 0, 5, 6, 789000, UTC)) == text


@pytest.mark.parametrize(
    "pattern", ["filetime", "generalized", "yyyyMMddHHmmssSSSSSSX", "E d MMM y h:m:s.SSSSSSSSS a xxx"]
)
@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(moment=MOMENTS)
def test_what_a_pattern_writes_it_reads(pattern, moment):
    assert date_pattern(pattern).parse(date_pattern(pattern).format(moment)) == moment


@settings(derandomize=True, deadline=None, database=None)
@given(MOMENTS)
def test_iso_agrees_with_python(moment):
    assert parse_iso(moment.isoformat()).isoformat() == moment.isoformat()

import io

import pytest

from connections.formats.fixed_width import FixedWidthReader
from connections.formats.records import BadRecord, FormatError

COLUMNS = [("id", 1, 3), ("name", 4, 5), ("dept", 9, 4)]


def read(text, columns=COLUMNS, **options):
    data = text.encode(options.get("encoding", "utf-8"))
    table = []
    for item in FixedWidthReader(lambda: io.BytesIO(data), columns=columns, **options):
        if isinstance(item, BadRecord):
            table.append(item)
            continue
        rows = zip(item.numbers.to_pylist(), *(column.to_pylist() for column in item.columns.values()), strict=True)
        table += [(*row, item.short[index]) if index in item.short else row for index, row in enumerate(rows)]
    return table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_positions_count_characters(encoding):
    assert read("ID NAME DEPT\r\n001Zoë  Ops \r\n\r\n002     Risk", skip_lines=1, encoding=encoding) == [
        (2, "001", "Zoë", "Ops"),
        (4, "002", None, "Risk"),
    ]


def test_padding_can_be_kept():
    assert read("1  Ann  Ops \n", trim=False) == [(1, "1  ", "Ann  ", "Ops ")]


def test_columns_may_overlap_and_leave_gaps():
    assert read("2024-03xxA\n", [("grade", 10, 1), ("month", 1, 7), ("year", 1, 4)]) == [(1, "2024-03", "2024", "A")]


def test_a_line_is_short_only_if_a_whole_column_is_missing():
    assert read("001Ann  IT\n002Bob\n") == [
        (1, "001", "Ann", "IT"),
        (2, "002", "Bob", None, "2 cells, but `columns` has 3."),
    ]


def test_text_beyond_the_last_column_is_surplus():
    assert read("001Ann  Ops    \n002Robert Risk\n") == [
        (1, "001", "Ann", "Ops"),
        BadRecord(2, "14 characters, but the last column ends at 12."),
    ]


@pytest.mark.parametrize("line", ["001Zoe\u0308  Risk", "001Zoe\u0308 Risk"])
def test_a_full_line_shows_how_a_separate_accent_was_counted(line):
    assert read(line) == [(1, "001", "Zoë", "Risk")]


@pytest.mark.parametrize("line", ["001Zoe\u0308 IT", "001Ann\tOps"])
def test_uncertain_positions_are_not_guessed(line):
    [record] = read(line)
    assert "uncertain" in record.reason


@pytest.mark.parametrize("columns", [[], [("id", 0, 3)], [("id", 1, 0)], [("id", 1, 1), ("id", 2, 1)]])
def test_bad_columns_are_refused(columns):
    with pytest.raises(FormatError, match="name"):
        read("", columns)

"""Finding and checking a source's files."""

import os

import pytest
import xlsxwriter

from lines.engine.errors import LineError
from tests.lines.engine.support import AS_OF, chain


@pytest.fixture
def read(bench):
    """Reads among three files, which are 1, 30 and 5 hours old."""
    for name, content, hours in (("b.csv", "ID,extra\n2,x\n", 1), ("a.csv", "id\n1\n", 30), ("c.csv", "id\n3\n", 5)):
        bench.write(name, content)
        os.utime(bench.files / name, (AS_OF.timestamp() - hours * 3600,) * 2)
    bench.write("~$a.csv", "lock")
    return lambda path, **settings: bench.run(chain({"type": "csv_source", "path": path, **settings}))


def test_all_files_are_read_in_name_order_and_their_columns_match_by_name(read):
    result = read("*.csv", files="all", min_files=3, file_attribute="file")
    assert result.records == [
        {"id": "1", "file": "a.csv"},
        {"id": "2", "extra": "x", "file": "b.csv"},
        {"id": "3", "file": "c.csv"},
    ]
    assert sorted(file.name for file in result.context.inputs) == ["a.csv", "b.csv", "c.csv"]


def test_the_newest_file_is_the_last_modified(read):
    assert read("?.csv", files="newest", max_age_hours=2).column("ID") == ["2"]


@pytest.mark.parametrize(
    ("path", "settings", "message"),
    [
        ("*.csv", {}, "matches 3 files: a.csv, b.csv, c.csv"),
        ("*.csv", {"files": "all", "min_files": 4}, "4 files are needed"),
        ("*.csv", {"files": "all", "max_age_hours": 24}, "a.csv has an age of 30.0 hours"),
        ("*.csv", {"files": "all", "required_columns": ["extra"]}, 'a.csv has no column "extra"'),
        ("a.csv", {"min_size_kb": 0.5}, "a.csv has a size of 5 bytes"),
        ("aa.csv", {}, 'There is no file "aa.csv". Did you mean "a.csv"'),
        ("*.txt", {"files": "all"}, "There is no file"),
        ("b.csv", {"file_attribute": "extra"}, 'has a column "extra"'),
    ],
)
def test_checks(read, path, settings, message):
    with pytest.raises(LineError, match=message):
        read(path, **settings)


def test_a_path_stays_inside_its_folder(bench, read):
    outside = bench.root / "outside.csv"
    outside.write_text("id\n9\n")
    (bench.files / "link.csv").symlink_to(outside)
    for path in ("../outside.csv", "../*.csv", str(outside), "link.csv"):
        with pytest.raises(LineError, match="is outside"):
            read(path)


def test_an_empty_file_among_several_fails_the_run(bench, read):
    bench.write("d.csv", "")
    with pytest.raises(LineError, match=r"d\.csv.*the file is empty"):
        read("*.csv", files="all")


@pytest.mark.parametrize("nothing", ["", "\ufeff\r\n"])
@pytest.mark.parametrize(
    ("source", "record"),
    [
        ({"type": "json_source"}, '{"dn": "cn=%s"}\n'),
        ({"type": "ldif_source"}, "dn: cn=%s\nsn: x\n\n"),
        ({"type": "fixed_width_source", "columns": [{"name": "dn", "start": 1, "width": 9}]}, "cn=%s\n"),
    ],
)
def test_an_empty_file_with_no_header_to_miss_holds_the_deletions(bench, source, record, nothing):
    line = chain({**source, "path": "*.dat", "files": "all"}, {"type": "data_filter", "unique": ["dn"]})
    bench.write("a.dat", "".join(record % number for number in range(20)))
    bench.write("b.dat", record % "b")
    assert bench.run(line).context.notes == []
    bench.write("b.dat", nothing)
    result = bench.run(line)
    assert result.context.notes == ["b.dat is empty. Check that its export worked."]
    assert result.holds == ["It would delete 1 record after an empty file was read (b.dat)."]


def test_a_workbook_says_which_sheets_were_not_read(bench):
    with xlsxwriter.Workbook(bench.files / "in.xlsx") as workbook:
        workbook.add_worksheet("Cover").write_column(0, 0, ["Staff export", "Made on Monday"])
        workbook.add_worksheet("Staff").write_column(0, 0, ["id", "1"])
        workbook.add_worksheet("Lists").hide()
    source = {"type": "excel_source", "path": "in.xlsx"}
    caveat = 'Only the first sheet of in.xlsx, "Cover", is read. Set `sheet` to that one, or to "Staff".'
    assert bench.run(chain(source)).context.notes == [caveat]
    with pytest.raises(LineError, match=f'no column "id".*{caveat}'):
        bench.run(chain({**source, "required_columns": ["id"]}))
    chosen = bench.run(chain({**source, "sheet": "Staff"}))
    assert (chosen.records, chosen.context.notes) == ([{"id": "1"}], [])


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("csv_source", 'id,name\n1,Ann\n2,"Bo'),
        ("json_source", '[{"id": 1}, {"id": 2}'),
        ("json_source", '{"id": 1}\n{"id": 2}\n{"id"'),
        ("xml_source", '<all><r id="1"/><r id="2"/>'),
        ("excel_source", "PK\x03\x04\x14\x00"),
    ],
)
def test_a_file_that_ends_early_is_not_taken_as_whole(bench, kind, content):
    with pytest.raises(LineError, match=r"in\.dat"):
        bench.read(kind, "in.dat", content)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("json", '[{"id": "Zoe\u0308", "tags": ["e\u0301", "x"]}, {"id": "b"}]'),
        ("xml", "<all><one id='Zoe\u0308'><tags>e\u0301</tags><tags>x</tags></one><one id='b'/></all>"),
    ],
)
def test_accents_are_the_same_however_they_were_saved(bench, kind, content):
    records = bench.read(f"{kind}_source", f"in.{kind}", content).records
    assert records == [{"id": "Zo\u00eb", "tags": ["\u00e9", "x"]}, {"id": "b"}]

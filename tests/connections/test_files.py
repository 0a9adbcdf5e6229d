from datetime import UTC, datetime

import openpyxl
import pytest

from connections.errors import AccessError
from tests.connections.support import access, read, write


@pytest.fixture
def folder(tmp_path):
    return access("csv", path=str(tmp_path))


@pytest.fixture
def book(tmp_path):
    made = openpyxl.Workbook()
    people = made.active
    people.title = "People"
    for row in [("id", "name", "end"), (1, "Ann", datetime(2024, 1, 31)), (2, "Bob"), (3, "Cy")]:
        people.append(row)
    people["B4"].font = openpyxl.styles.Font(bold=True)
    made.create_sheet("Sites").append(["site"])
    made["Sites"].append(["0042"])
    made.save(tmp_path / "b.xlsx")
    return tmp_path / "b.xlsx"


@pytest.mark.parametrize(("path", "tables"), [("", ["C_a", "C_b"]), ("a.csv", ["C_a"]), ("*.txt", ["C_c"])])
def test_each_file_is_a_table(tmp_path, path, tables):
    for name in ("a.csv", "b.CSV", "c.txt", ".hidden.csv"):
        (tmp_path / name).write_text("id\n")
    assert access("csv", path=str(tmp_path / path)).tables() == tables


def test_a_missing_table_is_no_empty_one(folder, tmp_path):
    (tmp_path / "People.csv").write_text("id\n")
    with pytest.raises(AccessError, match='Did you mean "C_People"'):
        read(folder, "C_people")


def test_a_missing_folder_is_named(tmp_path):
    [finding] = access("folder", path=str(tmp_path / "gone")).test()
    assert not finding.good
    assert "gone cannot be opened" in finding.message


@pytest.mark.parametrize(("deactivated", "writing"), [("export", False), ("fulfill", True)])
def test_only_the_deactivated_part_is_refused(tmp_path, deactivated, writing):
    connection = access("folder", path=str(tmp_path), deactivated=deactivated)
    assert connection.folder(writing=not writing).root == tmp_path
    with pytest.raises(AccessError, match=f"{deactivated} is deactivated"):
        connection.folder(writing=writing)


@pytest.mark.parametrize(
    ("operation", "after"),
    [
        ("upsert", "ID,name,note\n1,Ann, kept \n2,Bo,x\n3,Cyd,\n"),
        ("delete", "ID,name,note\n1,Ann, kept \n"),
        ("replace", "ID,name,note\n3,Cy,\n2,Bo,\n3,Cyd,\n"),
    ],
)
def test_writing_a_file_twice_is_writing_it_once(folder, tmp_path, operation, after):
    (tmp_path / "t.csv").write_text("ID,name,note\n1,Ann, kept \n2,Bob,x\n")
    for _ in range(2):
        write(folder, "C_t", operation, "id name", ("3", "Cy"), (2.0, "Bo"), ("3", "Cyd"))
        assert (tmp_path / "t.csv").read_text() == after


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", "\ufeff"), ("utf-16", ""), ("cp1252", "")])
def test_a_file_keeps_its_form(tmp_path, encoding, mark):
    path = tmp_path / "t.csv"
    path.write_bytes(f"{mark}Export\r\nid;name\r\n1;Zoé\r\n".encode(encoding))
    path.chmod(0o640)
    write(access("csv", path=str(path), encoding=encoding, skip_lines=1), "C_t", "upsert", "id name", ("2", "a;b"))
    assert path.read_bytes() == f'{mark}Export\r\nid;name\r\n1;Zoé\r\n2;"a;b"\r\n'.encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640


def test_formulas_are_escaped_once_and_new_columns_added(folder, tmp_path):
    write(folder, "C_new", "upsert", "id", ("=1+1",))
    write(folder, "C_new", "upsert", "id n", ("=1+1", -1.0))
    assert (tmp_path / "new.csv").read_text() == "id,n\n'=1+1,-1\n"


@pytest.mark.parametrize(
    ("text", "cause"), [("id\n1\n2\n3,4\n", "line 4"), ("key\n1\n", "no key column id"), ("id\n1\n", "has no 'Ω'")]
)
def test_a_failed_write_leaves_the_file_alone(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(AccessError, match=cause):
        write(access("csv", path=str(tmp_path), encoding="cp1252", separator=","), "C_t", "upsert", "id", ("Ω",))
    assert (tmp_path / "t.csv").read_text() == text
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("table", ["C_../out", "C_.hidden", "C_", "C_other", "t"])
def test_a_line_writes_only_the_connection_s_files(tmp_path, table):
    with pytest.raises(AccessError):
        write(access("csv", path=str(tmp_path / "t.csv")), table, "replace", "id", ("1",))
    assert not list(tmp_path.iterdir())


def test_each_sheet_is_a_table_and_real_dates_shift(book):
    step = {"type": "TransformDate", "table": "C_People", "column": "end", "added_days": 1}
    connection = access("excel", step, path=str(book))
    assert connection.tables() == ["C_People", "C_Sites"]
    assert read(connection, "C_People")[0] == {"id": "1", "name": "Ann", "end": "2024-02-01"}


def test_writing_a_sheet_keeps_the_rest_of_the_workbook(book):
    connection = access("excel", path=str(book))
    for _ in range(2):
        write(connection, "C_People", "delete", "id", ("2",))
        rows = [("1", "=A1", None), (0.1 + 0.2, "Di", datetime(2025, 5, 6, tzinfo=UTC))]
        write(connection, "C_People", "upsert", "id name end", *rows)
    assert read(connection, "C_People") == [
        {"id": "1", "name": "=A1"},
        {"id": "3", "name": "Cy"},
        {"id": "0.3", "name": "Di", "end": "2025-05-06"},
    ]
    assert read(connection, "C_Sites") == [{"site": "0042"}]
    assert openpyxl.load_workbook(book)["People"]["B3"].font.bold


def test_a_workbook_and_its_sheets_are_made_as_needed(tmp_path):
    connection = access("excel", path=str(tmp_path / "new.xlsx"))
    write(connection, "C_A", "replace", "id", ("1",), ("2",))
    write(connection, "C_B", "upsert", "id", ("9",))
    write(connection, "C_A", "replace", "id", ("3",))
    assert [read(connection, table) for table in connection.tables()] == [[{"id": "3"}], [{"id": "9"}]]


def test_a_workbook_with_formulas_is_left_alone(book):
    edited = openpyxl.load_workbook(book)
    edited["Sites"]["A3"] = "=1+1"
    edited.save(book)
    before = book.read_bytes()
    with pytest.raises(AccessError, match="formula in Sites!A3"):
        write(access("excel", path=str(book)), "C_People", "upsert", "id", ("9",))
    assert book.read_bytes() == before

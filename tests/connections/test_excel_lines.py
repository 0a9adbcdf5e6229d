"""A line reads a workbook in the same way from its own files and through a connection."""

import gzip

import pytest

from connections.errors import AccessError
from tests.connections.formats.workbooks import archive, workbook
from tests.connections.support import access, chain, run, source, stored, write

pytestmark = pytest.mark.usefixtures("installed")


def fill(book, sheet):
    code = book.add_format({"num_format": "000-00"})
    sheet.write_row("A2", [42, 42], code)
    sheet.write_row("A3", [7, 7], code)
    sheet.write_formula("D3", "=NA()", None, "#N/A")


BOOK = workbook(["ID", "Gross\npay", "dept", "site\xa0name"], [None, None, "Ops", "Oslo"], merges=["C2:C3"], edit=fill)
FILES = {
    "b.xlsx": BOOK,
    "b.xlsx.gz": gzip.compress(BOOK),
    "b.zip": archive({"notes.txt": "x", "b.xlsx": BOOK}),
}
ATTRIBUTES = [
    {"name": "id"},
    {"name": "pay", "column": "gross pay", "type": "Number"},
    {"name": "site", "column": "Site name"},
]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("package", ["folder", "excel"])
def test_cells_reach_the_line_as_they_are_shown(tmp_path, package, name):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / name).write_bytes(FILES[name])
    member = "*.xlsx" if name == "b.zip" else ""
    if package == "excel":
        stored("X", package, path=str(folder / name), member=member)
        component = source("X_Staff")
    else:
        stored("X", package, path=str(folder))
        component = {"type": "excel_source", "connection": "X", "path": name, "member": member}

    done = run(chain({**component, "attributes": ATTRIBUTES}))

    assert done.output == [
        {"id": "000-42", "pay": 42, "site": "Oslo", "dept": "Ops"},
        {"id": "000-07", "pay": 7, "dept": "Ops"},
    ]
    assert done.events == {"conversion error": 1}


def test_a_packed_workbook_is_not_written(tmp_path):
    path = tmp_path / "b.xlsx.gz"
    path.write_bytes(FILES[path.name])
    with pytest.raises(AccessError, match="read but not written"):
        write(access("excel", path=str(path)), "C_Staff", "delete", "id", ["7"])
    assert path.read_bytes() == FILES[path.name]

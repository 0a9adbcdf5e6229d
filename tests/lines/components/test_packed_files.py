import gzip
import io
import zipfile
from pathlib import Path

import pytest

from connections.formats import packed
from lines.engine.errors import LineError
from tests.lines.components.test_text_exports import CLEAN, STAFF

SAMPLES = Path(__file__).parents[2] / "connections/formats/samples"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for day, (name, content) in enumerate(members.items(), 1):
            archive.writestr(zipfile.ZipInfo(name, (2024, 4, day, 0, 0, 0)), content, method)
    return data.getvalue()


@pytest.mark.parametrize("kind", CLEAN)
def test_every_text_format_may_be_packed(bench, kind):
    text, settings = CLEAN[kind]
    data = text.encode("utf-16")
    assert bench.read(kind, "in.gz", gzip.compress(data), **settings).records == STAFF
    members = {"out/": "", "out/in": data, "__MACOSX/out/._in": "x"}
    assert bench.read(kind, "in.ZIP", zipped(members), **settings).records == STAFF


@pytest.mark.parametrize("name", ["staff.xls", "staff.ods"])
def test_so_may_a_workbook(bench, name):
    data = (SAMPLES / name).read_bytes()
    plain = bench.read("excel_source", "in", data).records
    assert plain
    assert bench.read("excel_source", "in.gz", gzip.compress(data)).records == plain
    assert bench.read("excel_source", "in.zip", zipped({"a": data, "b": "x"}), member="a").records == plain


ARCHIVE = zipped({"hr\\b[1].csv": "id\n2\n", "hr\\a.csv": "id\n1\n", "notes.txt": "id\nx\n"})


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"member": "B[1].CSV"}, ["2"]),
        ({"member": "hr/a*"}, ["1"]),
        ({"member": "*.csv", "files": "newest"}, ["1"]),
        ({"member": "*.csv", "files": "all", "min_files": 2}, ["1", "2"]),
    ],
)
def test_members_are_chosen_as_files_are(bench, settings, ids):
    assert bench.read("csv_source", "in.zip", ARCHIVE, **settings).column("id") == ids


LONG = b"id\n" + b"".join(b"%d\n" % number for number in range(5000))


@pytest.mark.parametrize(
    ("name", "content", "settings", "message"),
    [
        ("in.zip", ARCHIVE, {}, "has 3 files to choose from"),
        ("in.zip", ARCHIVE, {"member": "c.csv"}, 'no "c.csv".*notes.txt'),
        ("in.zip", ARCHIVE, {"member": "*.csv", "files": "all", "min_files": 3}, "3 files are needed"),
        ("in.zip", zipped({}), {}, "archive is empty"),
        ("in.zip", zipped({"a.csv": "a,b\n1,2\n1,2,3\n"}), {}, "in.zip/a.csv, line 3"),
        ("in.zip", ARCHIVE[:-30], {}, "damaged or cut short"),
        ("in.zip", zipped({"a": LONG}, zipfile.ZIP_STORED).replace(b"\n4999", b"\n4998"), {}, "damaged or cut short"),
        ("in.zip", zipped({"a": LONG}, zipfile.ZIP_BZIP2), {}, "unusual method"),
        ("in.zip", b"<html><body>Sign in</body></html>", {}, "HTML page"),
        ("in.gz", gzip.compress(LONG, mtime=0)[:-100], {}, "damaged or cut short"),
        ("in.gz", gzip.compress(gzip.compress(LONG, mtime=0), mtime=0), {}, "packed twice"),
        ("in.csv", ARCHIVE, {}, "end its name with .zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_unpacked_says_why(bench, name, content, settings, message):
    with pytest.raises(LineError, match=message):
        bench.read("csv_source", name, content, **settings)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.zip", zipped({"a": LONG})),
        ("in.gz", gzip.compress(LONG)),
        ("in.gz", gzip.compress(LONG) + gzip.compress(b"")),
    ],
    ids=["zip", "gzip", "gzip that claims little"],
)
def test_the_unpacked_size_has_a_limit(bench, monkeypatch, name, content):
    monkeypatch.setattr(packed, "MAX_UNPACKED_BYTES", len(LONG))
    assert len(bench.read("csv_source", name, content).records) == 5000
    monkeypatch.setattr(packed, "MAX_UNPACKED_BYTES", len(LONG) - 1)
    with pytest.raises(LineError, match="unpacks to more than"):
        bench.read("csv_source", name, content)


def test_an_empty_file_is_noticed_inside_its_packing(bench):
    assert "an empty file" in bench.read("ldif_source", "in.gz", gzip.compress(b"")).context.lost

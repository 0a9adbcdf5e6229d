import io

import pyarrow as pa
import pytest

from connections.formats import sparse
from connections.formats.json import JsonReader
from connections.formats.ldif import LdifReader
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, BadRecord, FormatError
from connections.formats.xml import XmlReader


def ldif(records):
    return "".join("dn: cn=a\n" + "".join(f"{k}: {v}\n" for k, v in record.items()) + "\n" for record in records)


def xml(records):
    items = ("<u>" + "".join(f"<{k}>{v}</{k}>" for k, v in record.items()) + "</u>\n" for record in records)
    return f"<r>{''.join(items)}</r>"


def json_lines(records):
    return "".join("{" + ",".join(f'"{k}":"{v}"' for k, v in record.items()) + "}\n" for record in records)


def json_array(records):
    return "[" + ",".join(json_lines(records).splitlines()) + "]"


@pytest.fixture(params=[(LdifReader, ldif), (XmlReader, xml), (JsonReader, json_lines), (JsonReader, json_array)])
def reader_of(request):
    reader, write = request.param

    def make(records, saved_as="utf-8", **options):
        data = write(records).encode(saved_as)
        return reader(lambda: io.BytesIO(data), **options)

    return make


def test_many_records_come_in_bounded_batches(reader_of, monkeypatch):
    monkeypatch.setattr(sparse, "BATCH_RECORDS", 4)
    reader = reader_of([{"a": 1}] * 9 + [{"late": 1}])
    batches = list(reader)
    assert [len(rows.numbers) for rows in batches] == [4, 4, 2]
    assert all(list(rows.columns) == list(reader.columns) for rows in batches)
    assert batches[0].columns["late"].null_count == 4
    assert batches[0].columns["late"].type == batches[2].columns["late"].type
    assert batches[0].numbers.type == pa.int64()
    assert list(reader) == batches


def test_large_records_make_smaller_batches(reader_of, monkeypatch):
    monkeypatch.setattr(sparse, "BATCH_CHARACTERS", 1_500)
    assert [len(rows.numbers) for rows in reader_of([{"a": "x" * 1_000}] * 4)] == [2, 2]


def test_too_many_names(reader_of):
    with pytest.raises(FormatError, match="2,000 different attributes"):
        reader_of([{f"a{n}": 1} for n in range(MAX_COLUMNS + 1)])


def test_too_long_a_value(reader_of):
    with pytest.raises(FormatError, match="longer than 10,000,000"):
        reader_of([{"a": "x" * (MAX_CELL_CHARACTERS + 1)}])


def test_too_large_a_record(reader_of, monkeypatch):
    monkeypatch.setattr(sparse, "MAX_RECORD_CHARACTERS", 1_000)
    with pytest.raises(FormatError, match="One record holds more"):
        reader_of([{"a": "x" * 600, "b": "x" * 600_000}])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_encoding_can_be_set(reader_of, encoding):
    [rows] = reader_of([{"a": "é€"}], encoding, encoding=encoding.removesuffix("-sig"))
    assert rows.columns["a"][0].as_py() in ("é€", ["é€"])


@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8"}, {"encoding": "cp1252"}])
def test_a_byte_order_mark_overrules_the_setting(reader_of, saved_as, options):
    [rows] = reader_of([{"a": "é€"}], saved_as, **options)
    assert rows.columns["a"][0].as_py() in ("é€", ["é€"])


@pytest.mark.parametrize(
    ("saved_as", "options"),
    [
        ("cp1252", {}),
        ("utf-16-le", {"encoding": "cp1252"}),
        ("utf-8", {"encoding": "nonesuch"}),
        ("utf-8", {"encoding": "hex"}),
    ],
)
def test_a_wrong_encoding_names_the_setting(reader_of, saved_as, options):
    with pytest.raises(FormatError, match="`encoding`"):
        reader_of([{"a": "été"}], saved_as, **options)


def test_bad_records_keep_their_place():
    records = [sparse.Record(1, {}, 0), BadRecord(2, "Bad."), sparse.Record(3, {}, 0)]
    before, bad, after = sparse.in_batches({}, records)
    assert (before.numbers.to_pylist(), bad.number, after.numbers.to_pylist()) == ([1], 2, [3])


@pytest.mark.parametrize("values", [{"b": "1"}, {"a": ["1"]}])
def test_a_file_that_changes_after_the_scan_is_refused(values):
    with pytest.raises(FormatError, match="changed while"):
        list(sparse.in_batches({"a": False}, [sparse.Record(1, values, 1)]))

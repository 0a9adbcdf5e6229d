"""Text files as programs write them give the records of a clean file, and say where 0.1.0 read them otherwise."""

import pytest

from connections.formats.csv import CsvReader
from lines.engine.errors import LineError
from tests.connections.formats.support import records
from tests.lines.engine.support import add, chain, update

STAFF = [{"id": "1", "dept": "Ops"}, {"id": "2", "dept": "Légal"}]
NO_RECORDS = {"rows that are no records"}
NEWLY_READ = {"numbers and dates that it could not read"}
SPANS = [{"name": "id", "start": 1, "width": 3}, {"name": "dept", "start": 4, "width": 6}]
CLEAN = {
    "csv_source": ("id,dept\r\n1,Ops\r\n2,Légal\r\n", {}),
    "fixed_width_source": ("1  Ops\r\n2  Légal\r\n", {"columns": SPANS}),
    "json_source": ('[{"id": 1, "dept": "Ops"},\r\n{"id": 2, "dept": "Légal"}]\r\n', {}),
    "xml_source": ("<a>\r\n<b id='1' dept='Ops'/>\r\n<b id='2' dept='Légal'/></a>\r\n", {}),
    "ldif_source": (
        "dn: id=1\r\nid: 1\r\ndept: Ops\r\n\r\ndn: id=2\r\nid: 2\r\ndept: Légal\r\n",
        {"attributes": [{"name": "id"}, {"name": "dept"}], "query": "SELECT id, dept FROM dataset"},
    ),
}


@pytest.mark.parametrize("kind", CLEAN)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\x1a"), ("utf-16-le", ""), ("utf-16-be", "")])
def test_every_format_honours_the_marks_at_both_ends(bench, kind, encoding, end):
    text, settings = CLEAN[kind]
    assert bench.read(kind, "in", f"\ufeff{text}{end}".encode(encoding), **settings).records == STAFF


@pytest.mark.parametrize("kind", ["csv_source", "json_source"])
def test_a_marked_file_that_was_cut_short_is_not_blamed_on_the_setting(bench, kind):
    with pytest.raises(LineError, match=r"marked as UTF-16.*cut short"):
        bench.read(kind, "in", CLEAN[kind][0].encode("utf-16")[:-1])


@pytest.mark.parametrize(("declared", "saved"), [("utf-8", "utf-16"), ("utf-16", "utf-16"), ("utf-16", "utf-8-sig")])
def test_a_mark_overrules_what_xml_declares(bench, declared, saved):
    text = f"<?xml version='1.0' encoding='{declared}'?>{CLEAN['xml_source'][0]}"
    assert bench.read("xml_source", "in", text.encode(saved)).records == STAFF


@pytest.mark.parametrize("kind", CLEAN)
def test_a_clean_file_has_no_corrections(bench, kind):
    text, settings = CLEAN[kind]
    assert bench.read(kind, "in", text, **settings).context.corrections == set()


@pytest.mark.parametrize("kind", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_web_page_is_named(bench, kind, encoding):
    page = "\n<!DOCTYPE html>\n<html><body><p>Sign in</p><p>again</p></body></html>"
    with pytest.raises(LineError, match="HTML page"):
        bench.read(kind, "in", page.encode(encoding), **CLEAN[kind][1])


LISTINGS = {
    "PowerShell": ('#TYPE System.Management.Automation.PSCustomObject\n"id","dept"\n"1","Ops"\n"2","Légal"\n', set()),
    "PowerShell, saved by Excel": ("#TYPE Selected.System.Object;\nid;dept\n1;Ops\n2;Légal\n", set()),
    "PowerShell, joined": ("#TYPE A.B\nid,dept\n1,Ops\n#TYPE A.B\nid,dept\n2,Légal\n", NO_RECORDS),
    "joined": ('\ufeffid,dept\n1,Ops\n\x1a\ufeff"ID", Dept\n2,Légal\n\x1a', NO_RECORDS),
    "end of file": ("id,dept\n1,Ops\n2,Légal\x1a", NO_RECORDS),
    "sqlcmd": ("id,dept\n--,----\n1,Ops\n2,Légal\n\n(2 rows affected)\n", NO_RECORDS),
    "sqlcmd, padded": ("id   |dept  \n-----|------\n    1|Ops   \n    2|Légal \n\n(2 rows affected)\n", NO_RECORDS),
    "sqlcmd, saved by Excel": ("id;dept\n--;----\n1;Ops\n2;Légal\n;\n(2 rows affected);\n", NO_RECORDS),
    "psql": (" id | dept\n----+------\n  1 | Ops\n  2 | Légal\n(2 rows)\n", NO_RECORDS),
    "mysql": ("+--+-----+\n|id|dept |\n+--+-----+\n|1 |Ops  |\n|2 |Légal|\n+--+-----+\n", NO_RECORDS),
    "SAP, two pages": (
        "".join(
            f"03.04.2024  List  {n}\n----------\n|id|dept |\n|--------|\n|{n} |{dept:5}|\n----------\n\n"
            for n, dept in ((1, "Ops"), (2, "Légal"))
        ),
        NO_RECORDS,
    ),
    "formulas": ('id,dept\n="1",Ops\n"=""2""",="Légal"\n', {"formula cells"}),
    "formulas as headings": ('="id",="dept"\n1,Ops\n2,Légal\n', {"formulas as headings"}),
    "odd spaces": ("id\u00a0,\u202fdept\n1\u00a0,Ops\n2,Légal\n", set()),
}


@pytest.mark.parametrize("name", LISTINGS)
def test_what_programs_print_around_a_table_is_no_record(bench, name):
    text, corrections = LISTINGS[name]
    result = bench.read("csv_source", "in", text)
    assert (result.records, result.raised, result.context.corrections) == (STAFF, [], corrections)


@pytest.mark.parametrize("size", [7, 23, 64])
def test_it_is_none_wherever_a_block_ends(bench, size):
    bench.write("in", "id,dept\n--,----\n1,Ops\n\ufeffid,dept\n--,----\n2,Légal\n(2 rows affected)\n\x1a")
    assert records(CsvReader(lambda: (bench.files / "in").open("rb"), block_bytes=size)) == STAFF


def test_values_that_only_resemble_those_stay(bench):
    text = "id,dept\n1,---\n-,-\nid,Ops\n=A1,X'41'\n3,Microsoft.Teams\n4,\"a\nid,dept\n\"\n"
    result = bench.read("csv_source", "in", text)
    assert result.column("dept") == ["---", "-", "Ops", "X'41'", "Microsoft.Teams", "a\nid,dept"]
    assert result.context.corrections == set()


def test_a_second_header_in_another_order_fails(bench):
    with pytest.raises(LineError, match=r"line 3: .*second header"):
        bench.read("csv_source", "in", "id,dept\n1,Ops\ndept,id\nLaw,2\n")


def test_a_rule_that_a_line_skips_costs_it_no_record(bench):
    assert bench.read("csv_source", "in", "id,dept\n--,----\n1,Ops\n2,Légal\n", skip=1).records == STAFF


def test_a_fixed_width_listing(bench):
    text = "id dept\n-- ------\n1  Ops\n\nid dept\n-- ------\n2  Légal\n\n(2 rows affected)\n"
    result = bench.read("fixed_width_source", "in", text, columns=SPANS, skip_lines=1)
    assert (result.records, result.context.corrections) == (STAFF, NO_RECORDS)


def test_csvde_cells_read_as_in_ldif(bench):
    text = "DN,sn,memberOf,objectSid\nX'434e3dc3a9',X'42c3a9',a;X'c3a9',X'010100000000000512000000'\n"
    result = bench.read("csv_source", "in", text)
    assert result.records == [{"DN": "CN=é", "sn": "Bé", "memberOf": "a;é", "objectSid": "S-1-5-18"}]
    assert result.context.corrections == {"hexadecimal cells"}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("csv_source", "id,of\n1,System.Object[]\n"),
        ("csv_source", "id,of\n1,System.Collections.Generic.List`1[System.String]\n"),
        ("csv_source", 'id,of\n1,"System.Collections.Generic.Dictionary`2[System.String,System.Object]"\n'),
        ("json_source", '[{"id": 1, "of": ["a", "System.Collections.Hashtable"]}]'),
        ("xml_source", "<a><b id='1' of='System.String[]'/></a>"),
    ],
)
def test_a_type_name_is_an_event_unless_its_column_is_ignored(bench, kind, text):
    result = bench.read(kind, "in", text)
    assert (result.records, [event.name for event in result.events]) == ([{"id": "1"}], ["conversion error"])
    assert result.context.corrections == {"type names"}
    assert bench.read(kind, "in", text, ignored_columns=["OF"]).raised == []


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#VALEUR!", "#¡VALOR!"])
def test_an_error_that_a_spreadsheet_saved_as_text_is_an_event(bench, error):
    result = bench.read("csv_source", "in", f"id,of\n1,{error}\n2,#NA team\n3,#1\n")
    assert result.records == [{"id": "1"}, {"id": "2", "of": "#NA team"}, {"id": "3", "of": "#1"}]
    assert ([event.name for event in result.events], result.context.corrections) == (
        ["conversion error"],
        {"error cells"},
    )


@pytest.mark.parametrize(
    ("text", "declared", "value"),
    [
        ("1 234,50-", {"type": "Number"}, -1234.5),
        ("\u22121\u2009234", {"type": "Number"}, -1234),
        ("/Date(1712102400000+0200)/", {"type": "Date"}, "2024-04-03T00:00:00Z"),
        ("/Date(-62135596800000)/", {"type": "Date"}, "0001-01-01T00:00:00Z"),
        ("2024-04-03\u00a010:00", {"type": "Date"}, "2024-04-03T10:00:00Z"),
        ("3/4/2024 1:05\u202fPM", {"type": "Date", "format": "M/d/yyyy h:mm a"}, "2024-03-04T13:05:00Z"),
    ],
)
def test_numbers_and_dates_as_programs_write_them(bench, text, declared, value):
    marks = {"decimal_mark": ",", "thousands_mark": " "}
    result = bench.read("csv_source", "in", f"id;v\n1;{text}\n", attributes=[{"name": "v", **declared}], **marks)
    assert (result.column("v"), result.context.corrections) == ([value], NEWLY_READ)


@pytest.mark.parametrize("text", ["-", "-5-", "+5-", "5--"])
def test_a_minus_too_many_is_no_number(bench, text):
    result = bench.read("csv_source", "in", f"id,v\n1,{text}\n", attributes=[{"name": "v", "type": "Number"}])
    assert (result.raised, result.context.corrections) == ([("conversion error", 2)], set())


def test_macros_and_actions_read_them_too(bench):
    actions = [add("n", "{dataset.a.toString()}", type="Number"), add("d", "{dataset.b.toString()}", type="Date")]
    result = bench.through(
        "a,b\n5-,/Date(0)/\n", update(*actions, {"action": "to_date", "attribute": "b", "new_name": "e"})
    )
    assert [result.records[0][name] for name in "nde"] == [-5, "1970-01-01T00:00:00Z", "1970-01-01T00:00:00Z"]
    assert result.context.corrections == NEWLY_READ


SECRETS = {
    "csv_source": "DN,ms-Mcs-AdmPwd,msFVE-RecoveryPassword,userPassword\nCN=a,x,y,z\n",
    "json_source": '[{"DN": "CN=a", "ms-Mcs-AdmPwd": "x", "msLAPS-EncryptedPassword": [1, 2]}]',
    "xml_source": "<a><b><DN>CN=a</DN><ms-Mcs-AdmPwd>x</ms-Mcs-AdmPwd></b></a>",
    "ldif_source": "dn: CN=a\nms-Mcs-AdmPwd: x\nmsLAPS-Password;binary:: eQ==\nntPwdHistory: z\n",
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_directorys_secrets_are_left_out_unless_declared(bench, kind):
    result = bench.read(kind, "in", SECRETS[kind])
    assert (list(result.records[0].values()), result.context.corrections) == (["CN=a"], {"passwords"})
    declared = bench.read(kind, "in", SECRETS[kind], attributes=[{"name": "pw", "column": "MS-MCS-ADMPWD"}])
    assert sorted(declared.records[0].values()) == ["CN=a", "x"]


def test_a_password_that_was_always_left_out_is_no_correction(bench):
    assert bench.read("ldif_source", "in", "dn: CN=a\nuserPassword: x\n").context.corrections == set()


def test_a_table_keeps_a_password_that_the_line_uses_or_that_is_no_directorys(bench):
    assert bench.through("dn,userPassword\nCN=a,x\n", update(add("p", "{dataset.userPassword}"))).column("p") == ["x"]
    assert bench.through("id,userPassword\n1,x\n").column("userPassword") == ["x"]


def test_a_declared_column_is_found_in_any_spelling(bench):
    result = bench.read("csv_source", "in", 'id,"COST\nCenter"\n1,7\n', attributes=[{"name": "Cost center"}])
    assert result.records == [{"id": "1", "Cost center": "7"}]


def test_files_that_spell_a_heading_differently_have_one_column(bench):
    bench.write("a.csv", "id,Cost\u00a0center\n1,7\n")
    bench.write("b.csv", "ID,CostCenter\n2,8\n")
    result = bench.run(chain({"type": "csv_source", "path": "*.csv", "files": "all"}))
    assert result.records == [{"id": "1", "Cost center": "7"}, {"id": "2", "Cost center": "8"}]
    assert result.context.corrections == {"headings that differ in their spelling"}

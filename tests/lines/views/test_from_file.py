import gzip
from pathlib import Path

import pytest

from lines.engine.errors import LineError
from lines.models import Line, Run
from lines.views.from_file import survey as surveying
from lines.views.from_file.first_look import first_guess, line_name
from tests.connections.formats.workbooks import staff_xlsb
from tests.lines.components.test_packed_files import SAMPLES, zipped
from tests.lines.components.test_text_exports import LISTINGS
from tests.lines.views.support import MONDAY, file, run_on, text_of

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def survey(tmp_path):
    def of(content, name="a.csv", key=(), **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return surveying.survey(path, first_guess(path, settings), list(key))

    return of


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ("name,EmployeeID\nAda,1\nBob,2", ["EmployeeID"]),
        ("id,mail\n1,a@x\n,b@x", ["mail"]),
        ("id,mail\n1,a@x\n 1 ,b@x", ["mail"]),
        ("Row,name\n1,Ada\n2,Bob", ["name"]),
        ("amount,day,name\n1.5,2024-01-01,Ada\n2.5,2024-01-02,Bob", ["name"]),
        ("app,account,role\n7,23,a\n72,3,a\n7,3,a", ["app", "account"]),
        ("at,user_id,group_id\n2024-01-01,1,1\n2024-01-02,1,2\n2024-01-03,2,1", ["user_id", "group_id"]),
        ("a,b\n1,1\n1,1", []),
        ("a,b", []),
    ],
)
def test_the_proposed_key_is_unique_filled_and_likely_to_last(survey, table, key):
    assert survey(table)["proposed_key"] == key


def test_a_chosen_key_is_judged(survey):
    found = survey("a,b,c\n1,x,p\n1,x,q\n,,r\n1,,s\n,,t\n1,x,u", key=["0", "1"])
    assert (found["key"], found["repeated_keys"], found["missing_keys"]) == (["a", "b"], 2, 2)


@pytest.mark.parametrize(
    ("values", "types"),
    [
        (["1", "-2.5", "0.5", ""], ["Number"]),
        (["42", "0042"], []),
        (["+3312345678"], []),
        (["12E4"], []),
        (["9007199254740993"], []),
        ([*map(str, range(100)), "n/a"], []),
        (["Yes", "no"], ["Boolean"]),
        (["2024-04-03", "2024-04-03T10:00:00Z"], ["Date"]),
        (["13/04/2024", "01/02/2024"], ["d/M/yyyy"]),
        (["03/04/2024"], ["d/M/yyyy", "M/d/yyyy"]),
        (["03.04.2024 09:30"], ["d.M.yyyy H:mm"]),
        (["30.02.2024"], []),
        (["20240403101500.0Z"], ["generalized"]),
        (["/Date(1712102400000)/"], ["Date"]),
        (["4/13/2024 1:05:00\u202fPM"], ["M/d/yyyy h:mm:ss a"]),
        (["12.50-"], ["Number"]),
        ([""], []),
    ],
)
def test_a_type_is_proposed_only_if_every_value_fits(survey, values, types):
    found = survey("id,value\n" + "".join(f"{number},{value}\n" for number, value in enumerate(values)))
    assert [kind.get("format", kind["type"]) for kind in found["columns"][1]["types"]] == types


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_is_shown_in_its_encoding(survey, encoding):
    assert survey("id;prénom\r\n1;Zoé\r\n".encode(encoding))["rows"] == [("1", "Zoé")]


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("accounts.json", "?type=json_source&record_path=users"),
        (SAMPLES / "staff.xls", ""),
        (SAMPLES / "staff.ods", ""),
        ("contracts.xml", ""),
        ("directory.ldif", ""),
        ("rights.xlsx", ""),
    ],
)
def test_every_format_gives_a_line_that_runs(sandbox, editor, name, reading):
    address = upload(editor, (EXAMPLES / name).read_bytes(), Path(name).name) + reading
    shown = editor.get(address).context
    types = {f"type-{at}": "0" for at, column in enumerate(shown["found"]["columns"]) if column["types"]}
    editor.post(address, shown["form"].initial | types)
    run = run_on(Line.objects.get(), None)
    unreadable = sum(column.get("unreadable", 0) for column in shown["found"]["columns"])
    assert (run.error, sum(run.events.values())) == ("", unreadable)
    assert run.summary()["changes"]["diff"]["new"] == shown["found"]["records"] > 0


@pytest.mark.parametrize(
    ("name", "content", "settings", "message"),
    [
        ("a.csv", "a,b\n1,2\n1,2,3\n", {}, "a.csv, line 3: 3 cells"),
        ("a.csv", "Staff\nMay\na,b\n1,2\n", {"skip_lines": 1}, "a.csv, line 2: This line looks like a title"),
        ("a.csv", "a,b\n", {"encoding": "nope"}, 'There is no encoding "nope"'),
        ("a.xlsx", "a,b\n", {}, "a.xlsx: "),
        ("a.xls", "<html><table><tr><td>1", {}, "HTML page"),
        ("a.json", '{"@odata.nextLink": "x", "value": [{"a": 1}]}', {}, "@odata.nextLink"),
        ("a.json", '{"a": [{"a": 1}], "b": [{"b": 1}]}', {}, "arrays found: a, b"),
        ("a.json", "[]", {}, "a.json has no records"),
        ("a.xml", "<a/>", {"record_path": "[["}, "path"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(survey, name, content, settings, message):
    with pytest.raises(LineError, match=message):
        survey(content, name, **settings)


def test_a_large_file_is_judged_by_its_start_and_says_so(survey, monkeypatch):
    monkeypatch.setattr(surveying, "MOST_RECORDS", 10)
    found = survey("id,note\n" + "".join(f"{number},{'x' * 1000}\n" for number in range(10_000)))
    assert not found["whole"]
    assert 10 <= found["records"] < 10_000


@pytest.mark.parametrize(
    "name", ["hr.csv", "hr-2024-11-26.csv", "hr_20241126_0300.csv", "hr 26.11.2024.xlsx", "hr-20241126.csv.gz"]
)
def test_a_line_is_named_without_the_files_date(name):
    assert line_name(Path(name)) == "hr"


def upload(client, content, name="Staff {1}.CSV"):
    return client.post("/new-line/from-file/", {"file": file(name, content)}).url


def test_the_line_has_only_the_types_that_were_chosen(sandbox, editor, home):
    address = upload(editor, "Staff list\nid,pay,day,seen\n1,10,13/04/2024,x\n2,20,14/04/2024,y\n")
    assert "Proposed key: id." in text_of(editor.get(address))
    editor.post(address, {"name": "HR", "key": "0", "compared": ["1", "2"], "type-2": "0"})
    line = Line.objects.get(pk="hr")
    source, changes = line.published.document["components"]
    assert source["attributes"] == [{"name": "day", "type": "Date", "format": "d/M/yyyy"}]
    assert (changes["unique"], changes["carried"]) == (["id"], ["seen"])
    assert not Run.objects.exists()
    assert run_on(line, None).summary()["changes"]["diff"]["new"] == 2
    assert list(home.glob("spill/upload-*")) == []
    assert "no longer here" in text_of(editor.get(address, follow=True))


def test_a_file_with_no_header_is_pointed_out_and_given_names(sandbox, editor):
    address = upload(editor, b"1,Zo\xe9\n2,Bob\n")
    text = text_of(editor.get(address))
    assert "The header looks like a record" in text
    assert "cp1252 is a guess" in text
    address += "?type=csv_source&encoding=cp1252&columns=id,+name"
    page = editor.get(address)
    assert "2 records" in text_of(page)
    assert "looks like a record" not in text_of(page)
    assert b'value="id, name"' in page.content
    editor.post(address, {"name": "HR", "key": "0"})
    assert run_on(Line.objects.get(), None).summary()["changes"]["diff"]["new"] == 2


def test_a_key_that_repeats_is_taken_only_when_confirmed(sandbox, editor):
    address, given = upload(editor, MONDAY + b"4,Ada\n"), {"name": "HR", "run": ""}
    assert "Tick the column" in text_of(editor.post(address, given))
    assert "1 record repeats a key" in text_of(editor.post(address, given | {"key": "1"}))
    assert not Line.objects.exists()
    answer = editor.post(address, given | {"key": "1", "accepts_key": "on"})
    assert answer.url == Run.objects.get().get_absolute_url()


def test_an_upload_is_its_senders_alone(editor, signed_in):
    other = signed_in("editor", name="other")
    assert "no longer here" in text_of(other.get(upload(editor, MONDAY), follow=True))


@pytest.mark.parametrize("name", LISTINGS)
def test_a_programs_listing_is_read_as_csv(survey, name):
    assert survey(LISTINGS[name][0], "a.txt")["rows"] == [("1", "Ops"), ("2", "Légal")]


def test_a_binary_workbook_is_read_in_an_archive(survey):
    found = survey(zipped({"STAFF.XLSB": staff_xlsb()}), "a.zip")
    assert found["source"]["type"] == "excel_source"
    assert found["rows"] == survey((SAMPLES / "staff.xls").read_bytes(), "a.xls")["rows"]


PEOPLE = [("7", "Ada Byron", "Ops"), ("12", "Bob", "Law and tax")]
HEADINGS = ["Id", "Full name", "Dept"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Id  Full name  Dept\n7   Ada Byron  Ops\n12  Bob        Law and tax\n", HEADINGS),
        ("Staff list\n\nId  Full name  Dept\n7   Ada Byron  Ops\n12  Bob        Law and tax\n", HEADINGS),
        ("\nId Full name Dept\n-- --------- ----\n 7 Ada Byron Ops\n12 Bob       Law and tax\n\n", HEADINGS),
        (
            "Id    Full name  Dept       \n----- ---------- -----------\n    7 Ada Byron  Ops        \n"
            "   12 Bob        Law and tax\n\n(2 rows affected)\n",
            HEADINGS,
        ),
        ("7   Ada Byron  Ops\n12  Bob        Law and tax\n", ["column_1", "column_2", "column_3"]),
    ],
)
def test_the_columns_of_a_fixed_width_file_are_proposed(survey, text, names):
    found = survey(text.encode("utf-16"), "a.txt")
    assert ([column["name"] for column in found["columns"]], found["rows"]) == (names, PEOPLE)


@pytest.mark.parametrize(
    "text", ["id,  name\n1,   Ada\n2,   Bob\n", "name\nAda Byron\nBob Marley\n", "a\tb  c\n1\t2  3\n"]
)
def test_spaces_alone_make_no_fixed_width_file(survey, text):
    assert survey(text, "a.txt")["source"]["type"] == "csv_source"


def made(editor, address, **changes):
    """The source of the line that the page makes, and its first run."""
    editor.post(address, editor.get(address).context["form"].initial | changes)
    line = Line.objects.get()
    return line.published.document["components"][0], run_on(line, None)


def test_positions_can_be_typed(sandbox, editor):
    address = upload(editor, "001Ada\n002Bob\n", "hr.dat") + "?type=fixed_width_source&positions="
    assert "is not a name with a first and a last position" in text_of(editor.get(address + "id+3-1"))
    source, run = made(editor, address + "id+1-3,%0D%0Aname,+first+4-6")
    assert source["columns"] == [
        {"name": "id", "start": 1, "width": 3},
        {"name": "name, first", "start": 4, "width": 3},
    ]
    assert run.summary()["changes"]["diff"]["new"] == 2


def test_a_packed_export_loses_its_secrets_and_type_names(sandbox, editor):
    text = "#TYPE A.B\nDN,of,mail,ms-Mcs-AdmPwd\nCN=a,System.Object[],a,hunter2\nCN=b,System.Object[],b,hunter2\n"
    address = upload(editor, gzip.compress(text.encode("utf-16")), "pcs-2024-04-03.csv.gz")
    shown = text_of(editor.get(address))
    assert "2 unreadable cells" in shown
    assert "hunter2" not in shown
    source, run = made(editor, address)
    assert (source["path"], source["ignored_columns"], run.events) == ("pcs.csv.gz", ["of"], {})
    assert run.summary()["changes"]["diff"]["new"] == 2


ARCHIVE = {
    "staff_20240403.csv": "id,name\n" + "".join(f"{number},Somebody\n" for number in range(9)),
    "page-1.json": '{"@odata.nextLink": "x", "value": [{"id": 1}]}',
    "page-2.json": '{"value": [{"id": 2, "mail": ["a"]}]}',
}


@pytest.mark.parametrize(("reading", "member", "count"), [("", "staff_*.csv", 9), ("?member=*.json", "*.json", 2)])
def test_an_archives_member_is_chosen(sandbox, editor, reading, member, count):
    address = upload(editor, zipped(ARCHIVE), "hr.zip")
    refused = text_of(editor.get(address + "?member=page-1.json"))
    assert "@odata.nextLink" in refused
    assert "All 2 .json files together" in refused
    source, run = made(editor, address + reading)
    assert (source["member"], run.summary()["changes"]["diff"]["new"]) == (member, count)

import io

import openpyxl
import pytest

from tests.lines.reports.support import content_of, decide, exported, night, nights, people, publish, report, text_of

TYPED = {"attributes": [{"name": "groups", "multivalued": True, "separator": "|"}, {"name": "end", "type": "Date"}]}
MONDAY = """id,name,room,groups,end
001,ada,10,staff|vpn,2030-01-01
002,Émile,9,staff,2031-05-01
003,Zoe,100,staff,
004,Ben,7,staff,2029-01-01
005,Cy,8,staff,
"""
TUESDAY = """id,name,room,groups,end
001,ada,10,admins|staff,2030-01-01
002,Émile,11,staff,2031-05-01
003,Zoe,2,staff,2028-02-03
005,Cy,8,staff,
006,Dan,,staff,
"""


@pytest.fixture
def run():
    return nights(publish(source=TYPED), MONDAY, TUESDAY)


def listed(client, address, **query):
    response = client.get(address, query)
    assert response.status_code == 200
    return [record.change.key["id"] for record in response.context["page"]]


def test_the_summary_has_the_counts_the_attributes_and_the_rest_singly(reviewer, run):
    text = text_of(reviewer.get(report(run)))
    assert "1 new 3 changed 1 deleted 1 unchanged" in text
    assert "Changed most room 2 groups 1 end 1" in text
    assert "002 Émile 9 → 11" in text
    assert "usually" not in text


def test_the_usual_leaves_out_first_empty_and_uncommitted_runs(reviewer):
    line = publish()
    nights(line, people(100), people(101), people(103), "id,name,site\n")
    night(line, people(500), dry_run=True)
    text = text_of(reviewer.get(report(nights(line, people(106), people(146)))))
    assert "40 new Unusual usually 2" in text
    assert text.count("Unusual") == 1


def test_slow_erosion_shows_in_the_size_of_the_base(reviewer):
    response = reviewer.get(report(nights(publish(), *(people(size) for size in (100, 97, 94, 91)))))
    assert "Number of records 100 → 91 records" in text_of(response)
    assert [slot.marks[0].y for slot in response.context["base_chart"].slots] == [10, 41.3, 72.7, 104]


def test_a_quiet_night_has_every_page(reviewer):
    run = nights(publish(), people(3), people(3))
    assert "Nothing is new, changed or deleted." in text_of(reviewer.get(report(run)))
    assert "No record is deleted." in text_of(reviewer.get(report(run, "deleted")))
    assert "new id 002" in text_of(reviewer.get(report(run, "history"), {"key": "002"}))
    assert reviewer.get(report(run, "records/0")).status_code == 404


def test_each_kind_has_its_list(reviewer, run):
    kinds = {kind: listed(reviewer, report(run, kind)) for kind in ("new", "changed", "deleted")}
    assert kinds == {"new": ["006"], "changed": ["001", "002", "003"], "deleted": ["004"]}
    assert "004 Ben 7 staff 2029-01-01" in text_of(reviewer.get(report(run, "deleted")))


def test_a_list_shows_what_it_gained_and_lost(reviewer, run):
    assert "001 ada groups − vpn + admins" in text_of(reviewer.get(report(run, "changed")))


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"attribute": "room"}, ["002", "003"]),
        ({"attribute": "name"}, []),
        ({"q": " éMILE "}, ["002"]),
        ({"q": "VPN"}, ["001"]),
        ({"q": "2028-02"}, ["003"]),
        ({"q": ".*"}, []),
        ({"q": "\0"}, []),
        ({"q": "zoe", "attribute": "groups"}, []),
        ({"sort": "id", "order": "desc"}, ["003", "002", "001"]),
        ({"sort": "room"}, ["003", "001", "002"]),
        ({"sort": "end", "order": "desc"}, ["002", "001", "003"]),
        ({"sort": "groups", "order": "desc"}, ["002", "003", "001"]),
        ({"sort": "name"}, ["001", "002", "003"]),
        ({"sort": "name", "q": "nobody"}, []),
        ({"sort": "unknown", "page": "x", "state": "unknown"}, ["001", "002", "003"]),
    ],
)
def test_the_page_and_its_export_follow_the_filters(reviewer, run, query, ids):
    assert listed(reviewer, report(run, "changed"), **query) == ids
    assert [row["id"] for row in exported(reviewer, report(run, "changed"), **query)] == ids


def test_a_list_of_one_attribute_s_changes_can_be_sorted_by_it(reviewer, run):
    assert b"sort=room" in reviewer.get(report(run, "changed"), {"attribute": "room"}).content


def test_an_export_has_every_page(reviewer):
    run = night(publish(), people(120))
    assert listed(reviewer, report(run, "new"), page=3)[0] == "101"
    assert len(exported(reviewer, report(run, "new"), page=3)) == 120


def test_the_export_has_the_values_before_and_what_a_list_gained_and_lost(reviewer, run):
    rows = {row["id"]: row for row in exported(reviewer, report(run))}
    assert [rows["001"][f"groups ({part})"] for part in ("before", "added", "removed")] == [
        "staff|vpn",
        "admins",
        "vpn",
    ]
    columns = ["Change", "Changed attributes", "room", "room (before)", "Position"]
    assert [rows["003"][name] for name in columns] == ["changed", "room|end", "2", "100", "hr.csv, line 4"]
    assert (rows["004"]["Change"], rows["004"]["name"], len(rows)) == ("deleted", "Ben", 5)


def test_text_stays_text_in_an_export(reviewer):
    values = ["00042", "=1+1", "@SUM(A1)", "+33 1 23", "1e5", "03/04", "http://example.com", 'a,"b"\nc']
    run = night(publish(), [{"id": str(n), "=name": value, "Change": "mine"} for n, value in enumerate(values)])
    decide(reviewer, run, "flagged", "=2+2", row=0)

    book = openpyxl.load_workbook(io.BytesIO(content_of(reviewer.get(report(run), {"export": "xlsx"}))))
    columns = {heading.value: cells for heading, *cells in book.active.columns}
    assert [cell.value for cell in columns["=name"]] == values
    assert (columns["Comment"][0].value, columns["Change"][0].value, columns["Change_"][0].value) == (
        "=2+2",
        "new",
        "mine",
    )
    assert {cell.data_type for row in book.active for cell in row if cell.value is not None} == {"s"}

    rows = exported(reviewer, report(run))
    assert [row["'=name"] for row in rows] == ["00042", "'=1+1", "'@SUM(A1)", "'+33 1 23", *values[4:]]
    assert rows[0]["Comment"] == "'=2+2"


def test_what_a_sheet_cannot_hold_is_refused_and_not_cut(reviewer):
    run = night(publish(), people(1, note="x" * 40_000))
    assert "an Excel cell holds 32,767" in text_of(reviewer.get(report(run), {"export": "xlsx"}), 409)
    assert len(exported(reviewer, report(run))[0]["note"]) == 40_000


def test_an_address_that_names_nothing_is_not_found(reviewer, run):
    other = report(run).replace(f"/runs/{run.pk}/", f"/runs/{run.pk - 1}/")
    for address in (other, report(run, "records/5"), f"{report(run)}?export=pdf", f"{report(run, 'new')}?pattern=x"):
        assert reviewer.get(address).status_code == 404


def test_a_damaged_table_is_named_and_not_shown_as_no_changes(reviewer, run):
    run.change_sets.get().table().path.write_bytes(b"damaged")
    for page in ("", "changed", "records/0", "history"):
        assert "Restore it from a backup" in text_of(reviewer.get(report(run, page)), 409)


def test_an_encrypted_run_is_shown_and_leaves_no_value_on_the_disk(reviewer):
    run = nights(publish(encrypt=True), people(9, site="Timbuktu"), people(9, site="Zanzibar"))
    assert "site Timbuktu → Zanzibar" in text_of(reviewer.get(report(run)))
    stored = list(run.folder.glob("*.parquet"))
    assert any("patterns" in path.name for path in stored)
    assert not any(b"Zanzibar" in path.read_bytes() for path in stored)

"""Exports as programs write them, through a connection."""

import gzip
from contextlib import closing

import pytest

from connections.errors import AccessError
from connections.preview import preview
from connections.tables import Reading
from tests.connections.support import access, chain, ldap_settings, read, run, source, stored, target, write
from tests.lines.components.test_packed_files import zipped
from tests.lines.components.test_text_exports import LISTINGS, STAFF
from tests.lines.engine.support import add, update
from tests.servers import Slapd


@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing_is_read(tmp_path, name):
    (tmp_path / "t.csv").write_text(LISTINGS[name][0], "utf-8")
    assert read(access("csv", path=str(tmp_path)), "C_t") == STAFF


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.csv.gz", gzip.compress(b"id\n1\n")), ("t.zip", zipped({"a.csv": "id\n1\n", "b": ""}))],
    ids=["gzip", "zip"],
)
def test_a_packed_file_is_read_but_never_written(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    connection = access("csv", path=str(tmp_path / name), member="a.csv")
    assert read(connection, "C_t") == [{"id": "1"}]
    with pytest.raises(AccessError, match="only read"):
        write(connection, "C_t", "upsert", "id", ["2"])
    assert (tmp_path / name).read_bytes() == content


def test_writing_keeps_what_reading_sets_aside(tmp_path):
    text = '\ufeff#TYPE A.B\r\nid,of\r\n"=""01""",System.Object[]\r\n"=""02""",a\r\n'
    (tmp_path / "t.csv").write_bytes(text.encode("utf-16-le"))
    write(access("csv", path=str(tmp_path)), "C_t", "delete", "id", ["02"])
    assert (tmp_path / "t.csv").read_bytes().decode("utf-16-le") == text.removesuffix('"=""02""",a\r\n')


def test_a_preview_hides_secrets_and_explains_unreadable_cells(tmp_path):
    (tmp_path / "t.csv").write_text("DN,of,msLAPS-Password\nCN=a,System.Object[],x\n")
    shown = preview(access("csv", path=str(tmp_path)), "C_t")
    assert shown.before.columns == shown.after.columns == ["DN", "of"]
    assert shown.after.rows[0].cells[1][0].startswith('Unreadable: "System.Object[]"')


@pytest.mark.usefixtures("installed")
def test_a_heading_in_another_spelling_keeps_its_name_and_is_compared(tmp_path):
    stored("F", "csv", path=str(tmp_path))
    label = update(add("label", "{dataset['Cost center']}"))
    line = chain(source("F_t"), label, {"type": "data_filter", "unique": ["id"]})
    (tmp_path / "t.csv").write_text("id,Cost center\n1,a\n2,b\n")
    run(line)
    (tmp_path / "t.csv").write_text('ID,"COST\nCENTER"\n1,a\n2,c\n')
    done = run(line)
    assert done.status == "succeeded"
    assert done.change_sets.get().changed_attributes == {"Cost center": 1, "label": 1}


class DirectoryWithLaps(Slapd):
    def _configuration(self):
        path = super()._configuration()
        attribute = "attributetype ( 1.3.6.1.4.1.32473.1 NAME 'msLAPS-Password' SUP description )"
        path.write_text(path.read_text().replace("modulepath", f"{attribute}\nmodulepath"))
        return path


def test_a_live_directorys_laps_password_is_left_out():
    entry = f"dn: cn=pc,{Slapd.BASE}\nobjectClass: device\nobjectClass: extensibleObject\ncn: pc\nmsLAPS-Password: x\n"
    with DirectoryWithLaps(entry) as slapd:
        connection = access("ldap", **ldap_settings(slapd, tables=[{"name": "pcs", "filter": "(cn=pc)"}]))
        with closing(connection.read("C_pcs", Reading())) as table:
            assert (sorted(table.reader.columns), table.reader.corrections) == (
                ["cn", "dn", "objectclass"],
                {"passwords"},
            )
        assert read(connection, "C_pcs", declared=["msLAPS-Password"])[0]["mslaps-password"] == ["x"]


ENDS = ["0001-01-01T00:00:00+09:00", "9999-12-31T23:59:59-05:00"]


@pytest.mark.usefixtures("installed")
def test_the_first_and_last_moment_are_written_to_a_database(tmp_path, postgresql):
    postgresql.execute("CREATE TABLE ends (id text, at timestamptz)")
    stored("F", "csv", path=str(tmp_path))
    stored("D", "sql", url=postgresql.url(), tables=[{"name": "t", "table": "ends"}])
    (tmp_path / "t.csv").write_text(f"id,at\n1,{ENDS[0]}\n2,{ENDS[1]}\n")
    dated = {"attributes": [{"name": "at", "type": "Date"}]}
    written = run(chain(source("F_t", **dated), target("D_t", operation="replace"), time_zone="America/New_York"))
    assert [record["at"] for record in written.output] == ENDS
    assert postgresql.execute("SELECT count(*) FROM ends WHERE at IN (%s, %s)", ENDS) == [(2,)]

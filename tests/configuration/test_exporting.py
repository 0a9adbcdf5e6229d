import pytest

from collectorweb.models.audit import AuditEntry
from configuration.folder.naming import paths_of
from configuration.kinds.ledger import SavedQueries
from configuration.references import variable_for
from connections.models import Connection
from ledger.models import SavedQuery
from lines.models import Line
from tests.configuration.support import (
    PLAIN,
    another_installation,
    apply,
    command,
    connect,
    contents,
    edit,
    export,
    publish,
    put,
)

AWKWARD_NAMES = ["Sales", "sales", "../up", "a/b", "CON", "nul.x", "é", "e", "人", ".", "end.", "x.cases", "n" * 100]


def test_any_name_gets_a_portable_file_of_its_own(folder, tmp_path):
    with another_installation():
        SavedQuery.objects.bulk_create(SavedQuery(name=name, sql="SELECT 1") for name in AWKWARD_NAMES)
        first = export(folder)
    files = [path.name for path in (folder / "queries").iterdir()]
    assert len({name.lower() for name in files}) == len(AWKWARD_NAMES)
    assert all(name.isascii() and len(name) <= 85 and name[0].isalnum() for name in files)
    assert not {"CON.yaml", "nul.x.yaml", "Sales.yaml", "sales.yaml"} & set(files)
    assert "e.yaml" in files
    apply(folder)
    assert sorted(SavedQuery.objects.values_list("name", flat=True)) == sorted(AWKWARD_NAMES)
    assert export(tmp_path / "again") == first


def test_a_name_cannot_take_the_file_that_was_made_up_for_another():
    made_up = paths_of(SavedQueries(), ["a b"])["a b"].removeprefix("queries/").removesuffix(".yaml")
    assert len(set(paths_of(SavedQueries(), ["a b", made_up]).values())) == 2


def test_names_that_look_alike_do_not_share_a_secret():
    names = ["hr-team", "hr_team", "hr.team", "HR-team", "hr--team", "hr-team-"]
    assert len({variable_for("destination", name, "url") for name in names}) == len(names)
    assert variable_for("destination", "hr-team", "url") == "DESTINATION_HR_TEAM__URL"


def test_over_an_earlier_export_it_drops_what_is_gone_and_leaves_other_files(folder):
    publish(PLAIN)
    SavedQuery.objects.create(name="old", sql="SELECT 1")
    export(folder)
    theirs = {
        "README.md": "Ours",
        ".github/workflows/apply.yaml": "on: push",
        "lines/notes.txt": "Later",
        "lines/new.yaml": PLAIN.replace("plain", "new"),
        "schemas/other.json": "{}",
    }
    for place, text in theirs.items():
        put(folder, place, text)
    untouched_at = (folder / "lines/plain.yaml").stat().st_mtime_ns
    SavedQuery.objects.all().delete()
    printed = command("export_all", folder).text
    assert f"Removed {folder}/queries/old.yaml" in printed
    assert "lines/new.yaml is left alone" in printed
    assert not (folder / "queries").exists()
    assert {place: (folder / place).read_text() for place in theirs} == theirs
    assert (folder / "lines/plain.yaml").stat().st_mtime_ns == untouched_at
    assert str(AuditEntry.objects.first()).endswith(f"exported the set-up to {folder}")


@pytest.mark.parametrize("place", ["lines/plain.yaml", "lines/mine.yml"])
def test_a_file_by_hand_stays_while_it_is_true_and_is_never_overwritten(folder, place):
    put(folder, place, f"# A comment of mine\n{PLAIN}")
    apply(folder)
    before = export(folder)
    assert [name for name in before if name.startswith("lines/")] == [place]
    assert before[place].startswith(b"# A comment of mine")
    publish(PLAIN.replace("First", "Second"))
    result = command("export_all", folder)
    assert (result.code, f"{place} is in the way" in result.text) == (1, True)
    assert contents(folder) == before


def test_it_writes_through_no_link(folder, tmp_path):
    publish(PLAIN)
    elsewhere = export(tmp_path / "elsewhere")
    folder.mkdir()
    (folder / "lines").symlink_to(tmp_path / "elsewhere/lines")
    publish(PLAIN.replace("First", "Second"))
    assert "lines is in the way" in command("export_all", folder).text
    assert contents(tmp_path / "elsewhere") == elsewhere


def test_a_file_in_place_of_the_folder_is_named(folder):
    folder.write_text("")
    assert command("export_all", folder) == (1, f"Nothing was exported.\n{folder} cannot be written: File exists.")


def test_drafts_are_left_out_and_named(folder):
    line = publish(PLAIN).line
    line.replace_draft(line.draft() | {"name": "Unpublished"})
    Line.objects.create(id="sketch")
    assert "not published: plain, sketch." in command("export_all", folder).text
    assert [path.name for path in (folder / "lines").iterdir()] == ["plain.yaml"]
    assert "First name" in (folder / "lines/plain.yaml").read_text()


def test_a_secret_that_cannot_be_read_is_not_passed_over(folder):
    connect("db", "sql", {"url": "postgresql://hr:word@db.example.org/hr"})
    export(folder)
    Connection.objects.update(secrets="sealed with another key")
    edit(folder / "connections/db.yaml", "The db", "Database")
    for name in ("export_all", "apply"):
        result = command(name, folder)
        assert (result.code, 'The secrets of "db" cannot be read' in result.text) == (1, True)

import pytest

from collectorweb.models import Membership, Silo, Team
from connections.models import Connection
from lines.models import Line
from tests.configuration.support import PLAIN, apply, edit, editor, publish, put, refused
from tests.operations.support import LEDGER_LINE, give, run_here

SHARE = "format: 1\nid: share\nconnector: files\npackage: folder\nsettings: {path: /srv/share}"


@pytest.fixture
def hr(folder):
    """A team whose line has loaded its silo."""
    put(folder, "collectorweb.yaml", "format: 1")
    put(folder, "lines/people.yaml", LEDGER_LINE)
    put(folder, "users/eve.yaml", "format: 1\nname: eve")
    put(folder, "teams/hr.yaml", "format: 1\nname: HR\nmembers: {eve: [editor]}\nlines: [people]\n")
    apply(folder)
    line = Line.objects.get()
    line.uploads.mkdir(parents=True)
    give(line, "clerk")
    assert run_here(line).status == "succeeded"
    return Team.objects.get()


def teams_of(model):
    return {str(row): str(row.team) for row in model.objects.all()}


def test_what_the_files_know_nothing_of_stays_in_its_team(hr, folder):
    assert teams_of(Silo) == {"hr": "HR"}
    Line.objects.filter(pk=publish(PLAIN, editor()).line_id).update(team=hr)
    Membership.objects.create(team=hr, user=editor("sam"), role="viewer", origin="claim")
    assert apply(folder).endswith("Nothing to change.\n")
    edit(folder / "teams/hr.yaml", "[editor]", "[reviewer]")
    apply(folder)
    assert sorted(map(str, Membership.objects.all())) == ["eve as reviewer in HR", "sam as viewer in HR"]
    assert {*teams_of(Line).values(), *teams_of(Silo).values()} == {"HR"}


def test_a_line_that_goes_with_its_file_keeps_its_history_in_the_team(hr, folder):
    (folder / "lines/people.yaml").unlink()
    edit(folder / "teams/hr.yaml", "lines: [people]", "description: Empty")
    apply(folder, "--remove")
    assert (Line.objects.get().archived, teams_of(Line), teams_of(Silo)) == (True, {"people": "HR"}, {"hr": "HR"})
    (folder / "teams/hr.yaml").unlink()
    assert 'Team "HR" has no file, but stays. It still has 1 ' in apply(folder, "--remove")


def test_a_line_goes_to_another_team_with_its_silo_and_to_everyone_with_a_warning(hr, folder):
    put(folder, "teams/pay.yaml", "format: 1\nname: Pay\nlines: [people]")
    assert "teams/hr.yaml: Line 4, lines: This cannot hold together" in refused(folder)
    edit(folder / "teams/hr.yaml", "lines: [people]", "")
    assert "Everyone" not in apply(folder)
    assert (teams_of(Line), teams_of(Silo)) == ({"people": "Pay"}, {"hr": "Pay"})
    edit(folder / "teams/pay.yaml", "lines: [people]", "")
    assert "teams/pay.yaml: Everyone with a role will see these" in apply(folder)
    assert (teams_of(Line), teams_of(Silo)) == ({"people": "None"}, {})


def test_the_publisher_must_be_an_editor_in_the_lines_team(hr, folder):
    edit(folder / "lines/people.yaml", "start:", "name: People\nstart:")
    assert "sam is no editor in HR" in refused(folder, "--publisher", editor("sam"))
    apply(folder, "--publisher", "eve")
    assert Line.objects.get().published.author.username == "eve"


def test_a_team_goes_in_one_apply_with_its_last_connection(folder):
    put(folder, "collectorweb.yaml", "format: 1")
    put(folder, "connections/share.yaml", SHARE)
    put(folder, "teams/ops.yaml", "format: 1\nname: Ops\nconnections: [share]")
    apply(folder)
    assert teams_of(Connection) == {"share": "Ops"}
    for place in ("connections/share.yaml", "teams/ops.yaml"):
        (folder / place).unlink()
    assert "Applied 3 changes." in apply(folder, "--remove", "--remove-most")
    assert not Team.objects.exists()

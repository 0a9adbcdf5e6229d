import io
import zipfile

from lxml import html

from collectorweb.models import Team, Token
from connections.models import Connection
from ledger.models import SavedQuery
from teams.members import set_member
from tests.configuration.support import PLAIN, contents, publish


def changed(client):
    return html.fromstring(client.get("/set-up/").content).xpath("//*[@id='changed']//li/text()")


def test_the_page_and_the_api_give_what_the_command_writes(in_step, folder, signed_in, client):
    admin = signed_in("admin")
    by_page = admin.get("/set-up/download/").getvalue()
    with zipfile.ZipFile(io.BytesIO(by_page)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents(folder)
    token = Token.issue(admin.user, "copy", read_only=True)
    assert client.get("/api/set-up/", headers={"Authorization": f"Bearer {token}"}).getvalue() == by_page

    Connection.objects.update(secrets="sealed with another key")
    for address in ("/set-up/", "/set-up/download/"):
        assert "cannot be read" in admin.get(address).text


def test_the_page_lists_what_has_changed_since_the_files_were_applied(in_step, signed_in):
    admin = signed_in("admin")
    assert changed(admin) == []
    publish(PLAIN.replace("First", "Second"), in_step)
    SavedQuery.objects.update(name="Renamed")
    assert changed(admin) == [
        'Edited: line "plain"',
        'Added: saved query "Renamed"',
        'Removed: saved query "Who is in Sales?"',
    ]


def test_an_admin_of_one_team_gets_no_export(in_step, signed_in, client):
    team_admin = signed_in("editor")
    set_member(None, Team.objects.get(), team_admin.user.username, ["admin"])
    headers = {"Authorization": f"Bearer {Token.issue(team_admin.user, 'copy')}"}
    answers = [
        team_admin.get("/set-up/"),
        team_admin.get("/set-up/download/"),
        client.get("/api/set-up/", headers=headers),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3

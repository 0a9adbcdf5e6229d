"""What a line sees, and where a new one goes."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collectorweb.dependants import WouldStop, asking_first
from collectorweb.models import Membership, Team
from collectorweb.sight import Sight, seeing
from connections.models import Connection, Connector
from lines.editor.palette import palette
from lines.engine.errors import InvalidLine
from lines.models import Line, Run
from lines.runs.readiness import Readiness
from notifications.models import Destination
from teams.moving import Move, move
from tests.ledger.support import publish, run

CSV = {"type": "csv_source", "path": "in.csv"}
FILES = {"in.csv": "id\n1\n"}
JSON = "application/json"


def document(line_id, source=CSV):
    return {"format": 1, "id": line_id, "start": "in", "components": [{"id": "in", **source}]}


def obstacles(line_id):
    return " ".join(each.message for each in Readiness().obstacles(Line.objects.get(pk=line_id)))


def again(revision):
    revision.line.refresh_from_db()
    return run(revision, FILES)


@pytest.fixture
def share(home, db, tmp_path):
    (tmp_path / "in.csv").write_text("id\n1\n")
    connection = Connection(identifier="Share", connector=Connector.objects.create(identifier="S"), package="folder")
    connection.put_settings({"path": str(tmp_path)})
    connection.save()
    return connection


def test_a_line_loses_a_called_line_that_moves_to_a_team(red):
    publish("shared", [CSV], end="c0")
    caller = publish("caller", [{"type": "line_source", "line": "shared"}])
    assert again(caller).status == "succeeded"
    move(red, lines=["shared"])
    assert 'There is no line "shared"' in again(caller).error
    assert 'There is no published revision of a line "shared"' in obstacles("caller")
    with pytest.raises(InvalidLine, match="There is no line"):
        publish("other", [{"type": "line_source", "line": "shared"}])
    move(red, lines=["caller"])
    assert (again(caller).status, obstacles("caller")) == ("succeeded", "")


def test_a_line_loses_a_connection_that_moves_unless_its_team_sees_all(red, share):
    revision = publish("reader", [CSV | {"connection": "Share"}])
    assert again(revision).status == "succeeded"
    move(red, connections=["Share"])
    assert "There is no such connection" in again(revision).error
    assert 'There is no connection "Share"' in obstacles("reader")
    move(Team.objects.create(name="All", sees_every_team=True), lines=["reader"])
    assert again(revision).status == "succeeded"


def test_a_teams_connection_takes_a_role_in_that_team(red, blue, share, member):
    move(red, connections=["Share"])
    people = {
        "granted": member("granted", (red, "editor")),
        "not granted": member("plain", (red, "editor")),
        "admin": member("boss", (red, "admin")),
        "editor elsewhere": member("guest", (red, "viewer"), (blue, "admin"), outside=["editor"]),
    }
    share.editors.set([people["granted"].user, people["editor elsewhere"].user])
    assert [who for who, client in people.items() if Connection.usable_by(client.user)] == ["granted", "admin"]


def test_the_palette_offers_only_what_the_line_sees(red):
    packaged, line = publish("shared", [CSV], end="c0"), publish("open", [CSV]).line
    Line.objects.filter(pk="shared").update(packaged=packaged)
    assert "line:shared" in [entry.key for entry in palette(line)]
    move(red, lines=["shared"])
    assert "line:shared" not in [entry.key for entry in palette(line)]


def test_a_stop_in_another_team_is_counted_and_not_named(red):
    publish("shared", [CSV], end="c0")
    publish("secret", [{"type": "line_source", "line": "shared"}])
    move(red, lines=["secret"])
    with pytest.raises(WouldStop) as stop, seeing(Sight(frozenset())), asking_first(""):
        Line.objects.filter(pk="shared").update(published=None)
    assert [(each.kind, each.name, each.url) for each in stop.value.stopped] == [("line", "of another team", "")]
    assert "secret" not in repr(stop.value.stopped)


def test_a_destination_hears_of_the_lines_that_its_team_sees(red, blue):
    publish("secret", [CSV])
    everywhere = Team.objects.create(name="All", sees_every_team=True)
    for name, team in {"open": None, "red": red, "blue": blue, "all": everywhere}.items():
        Destination.objects.create(name=name, team=team, topics=["failed"])
    assert len(Destination.following("secret")) == 4
    assert Move(red, [("line", "secret")]).warnings() == [
        f'The destination "{name}" will no longer hear of 1 line.' for name in ("blue", "open")
    ]
    move(red, lines=["secret"])
    assert [each.name for each in Destination.following("secret")] == ["all", "red"]


def test_a_new_line_gets_the_team_that_its_editor_chooses(red, blue, member):
    one, both = member("one", (red, "editor"), (blue, "viewer")), member("both", (red, "editor"), outside=["editor"])
    one.post("/new-line/", {"name": "a"})
    assert "Select a valid choice" in one.post("/new-line/", {"name": "b", "team": blue.pk}).text
    assert "This field is required" in both.post("/new-line/", {"name": "c"}).text
    both.post("/new-line/", {"name": "d", "team": "none"})
    both.post("/lines/a/duplicate/", {"name": "copy"})
    assert dict(Line.objects.values_list("id", "team")) == {"a": red.pk, "copy": red.pk, "d": None}


def test_the_api_makes_a_line_in_a_team(red, blue, member):
    one, two = member("one", (red, "editor"), (blue, "viewer")), member("two", (red, "editor"), (blue, "editor"))
    assert one.put("/api/lines/a/draft/", document("a"), JSON).json()["team"] == "Red"
    assert one.put("/api/lines/b/draft/?team=blue", document("b"), JSON).status_code == 403
    assert "Blue, Red" in two.put("/api/lines/b/draft/", document("b"), JSON).json()["detail"].replace(" and", ",")
    assert two.put("/api/lines/b/draft/?team=blue", document("b"), JSON).json()["team"] == "Blue"
    assert two.put("/api/lines/b/draft/?team=red", document("b"), JSON).status_code == 409


def test_no_way_of_sending_a_line_reaches_another_teams(sandbox, red, blue, member):
    revision = publish("secret", [CSV])
    run(revision, {"in.csv": "hidden_heading\n1\n"})
    move(red, lines=["secret"])
    editor = member("eve", (blue, "editor"), outside=["editor"])

    def statuses(line_id):
        sent = document(line_id)
        file = SimpleUploadedFile("line.yaml", json.dumps(sent).encode())
        editor.post("/new-line/import/", {"file": file, "team": blue.pk, "replaces": "on", "publish": "on"})
        puts = [editor.put(f"/api/lines/{line_id}/{part}/", sent, JSON) for part in ("document", "draft")]
        return [answer.status_code for answer in (*puts, editor.post("/api/validate/", sent, JSON))]

    assert statuses("secret") == statuses("SECRET") == [409, 409, 409]
    Membership.objects.create(team=red, user=editor.user, role="viewer")
    assert statuses("secret") == [403, 403, 403]
    assert list(Line.objects.values_list("id", "published", "version")) == [("secret", revision.pk, 1)]


def test_the_editors_process_sees_as_the_line_does(sandbox, red, member):
    publish("shared", [CSV], end="c0")
    move(red, lines=["shared"])
    editor, sent = member("eve", (red, "editor"), outside=["editor"]), {"type": "line_source", "line": "shared"}
    refused = editor.put("/api/lines/open/document/", document("open", sent), JSON)
    assert 'There is no line "shared"' in refused.json()["detail"]
    assert editor.put("/api/lines/own/document/?team=Red", document("own", sent), JSON).status_code == 200


def test_a_running_line_is_not_moved(red, signed_in):
    revision = publish("busy", [CSV])
    Run.objects.create(line=revision.line, revision=revision, status="running")
    answer = signed_in("admin").post("/api/teams/move/", {"team": "Red", "lines": ["busy"]}, JSON)
    assert (answer.status_code, Line.objects.get().team) == (409, None)

"""Before a change, what it would stop; and after it, what the list of lines says."""

import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from collectorweb import registry
from collectorweb.dependants import Dependant, Obstacle, WouldStop, all_dependants, asking_first
from connections.audit import history_of
from connections.exchange.exporting import export_xml
from connections.models import Connection
from lines.models import Line, Revision, Run
from lines.runs.claim import claim
from lines.runs.execution import Execution
from operations.models import Schedule
from tests.connections.support import chain, publish, run, source, sqlite, stored, target
from tests.pages import Form, words

TABLES = [{"name": "people", "table": "people"}, {"name": "copy", "table": "copy"}]
NIGHTLY = chain(source("HR_people"), target("HR_copy", operation="replace"), id="nightly")


@pytest.fixture
def eve(signed_in):
    return signed_in("editor", name="eve")


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.fixture
def hr(home, eve):
    sqlite(home / "hr.db", "CREATE TABLE people (id)", "CREATE TABLE copy (id)", "INSERT INTO people VALUES (1)")
    connection = stored("HR", "sql", url=f"sqlite:///{home}/hr.db", tables=TABLES)
    connection.editors.add(eve.user)
    Schedule.objects.create(line=publish(NIGHTLY, eve.user).line, cron="0 3 * * *")
    return connection


def stopped():
    return sorted(f"{each.kind} {each.url.split('/')[2]}" for each in all_dependants() if each.obstacles)


def imported(hr):
    hr.deactivation = 1
    return {"configuration": SimpleUploadedFile("c.xml", export_xml([hr]))}


def hiding_rows(hr):
    step = {"": "WhereValue", "-WhereValue-column": "id", "-WhereValue-value": "1"}
    return {"settings-transformations": "a", **{f"settings-transformations-a{end}": text for end, text in step.items()}}


CHANGES = {
    "deactivated": ("/connections/{hr}/edit/", "Save", {"deactivation": "2"}, "fulfill is deactivated"),
    "table": ("/connections/{hr}/edit/", "Save", {"settings-tables": ["", "1"]}, "not one of its tables"),
    "secret": ("/connections/{hr}/edit/", "Save", {"settings-password": "env:NOT_SET"}, "NOT_SET"),
    "grant": ("/connections/{hr}/", "Save editors", {"editors": []}, "not granted to eve"),
    "transformation": ("/connections/{hr}/transformations/", "Save transformations", hiding_rows, "hides some rows"),
    "import": ("/connections/import/", "Import", imported, "export is deactivated"),
    "user": ("/users/{eve}/", "Save", {"is_active": []}, "eve, who published this line, is deactivated"),
    "role": ("/users/{eve}/", "Save", {"roles": ["viewer"]}, "is no longer an editor"),
}


@pytest.mark.parametrize(("page", "button", "typed", "cause"), CHANGES.values(), ids=CHANGES)
def test_a_change_asks_first_and_what_it_names_really_stops(hr, eve, admin, page, button, typed, cause):
    form = Form(admin.get(page.format(hr=hr.pk, eve=eve.user.pk)), button)
    entries = history_of(None).count()
    asked = form.send(admin, typed(hr) if callable(typed) else typed)
    assert "This change would stop 1 line and 1 schedule" in words(asked)
    assert cause in words(asked)
    assert (stopped(), history_of(None).count()) == ([], entries)

    Form(asked, "Make the change anyway").send(admin)
    assert stopped() == ["line nightly", "schedule nightly"]
    assert cause in words(admin.get("/lines/"))
    eve.user.refresh_from_db()
    assert run(NIGHTLY, eve.user).status == "failed"


def test_a_harmless_change_asks_nothing_even_of_a_line_that_is_broken(hr, admin):
    for _ in ("runs", "is broken"):
        assert Form(admin.get(f"/connections/{hr.pk}/edit/"), "Save").send(admin, {"name_1": _}).status_code == 302
        hr.editors.clear()


def test_a_confirmation_holds_only_for_the_list_that_was_seen_and_keeps_the_password(hr, eve, admin):
    typed = {"deactivation": "1", "settings-password": "hush-hush"}
    asked = Form(admin.get(f"/connections/{hr.pk}/edit/"), "Save").send(admin, typed)
    publish(chain(source("HR_people"), id="newer"), eve.user)
    again = Form(asked, "Make the change anyway").send(admin)
    assert "The list has changed" in words(again)
    assert "2 lines" in words(again)
    assert b"hush-hush" not in asked.content + again.content
    Form(again, "Make the change anyway").send(admin)
    assert Connection.objects.get().opened_secrets() == {"password": "hush-hush"}


def test_archiving_names_the_schedules_that_follow_however_far(hr, eve):
    for name, leader in (("second", "nightly"), ("third", "second")):
        Schedule.objects.create(line=publish(chain(source("HR_people"), id=name)).line, after_id=leader)
    Schedule.objects.create(line_id="nightly", cron="0 4 * * *", enabled=False)
    assert "would stop 3 schedules" in words(Form(eve.get("/lines/nightly/"), "Archive").send(eve))
    assert not Line.objects.filter(archived=True)


def test_another_editor_takes_a_line_over_once_it_is_granted(hr, eve, signed_in):
    bob = signed_in("editor", name="bob")
    line = Line.objects.get()
    line.replace_draft(line.draft() | {"name": "Unfinished"})
    hr.editors.clear()
    assert b"/lines/nightly/take-over/" in bob.get("/lines/").content
    assert b"/take-over/" not in signed_in("viewer").get("/lines/").content
    assert "you may not use HR" in words(bob.get("/lines/nightly/take-over/"))
    assert "You may not use HR" in words(bob.post("/lines/nightly/take-over/", {"revision": 1}, follow=True))

    hr.editors.add(bob.user)
    form = Form(bob.get("/lines/nightly/take-over/"), "Take it over")
    assert "is now at revision 1" in words(form.send(bob, {"revision": "7"}, follow=True))
    form.send(bob)
    line.refresh_from_db()
    assert (stopped(), line.published.author, line.draft()["name"]) == ([], bob.user, "Unfinished")


@pytest.fixture
def called(hr, eve):
    """A next revision of a line that another calls, which drops the variable of the call."""
    publish(chain(source("HR_people"), id="called", variables={"site": ""}), eve.user)
    publish(chain({"type": "line_source", "line": "called", "variables": {"site": "x"}}, id="caller"), eve.user)
    return chain(source("HR_people"), id="called")


def test_the_api_goes_on_as_ever_and_tells_or_asks_first_if_told_to(called, api):
    client, address = api("admin"), "/api/lines/called/document/"
    asked = client.put(f"{address}?ask_first=true", called)
    assert (asked.status_code, asked.json()["code"], stopped()) == (409, "would_stop", [])
    assert [each["id"] for each in asked.json()["stopped"]] == ["caller"]
    assert client.put(f"{address}?confirm=other", called).status_code == 409
    for query in (f"?confirm={asked.json()['confirmation']}", ""):
        assert client.put(address + query, called).json()["stopped"] == asked.json()["stopped"]
        assert 'has no variable "site"' in client.get("/api/lines/caller/").json()["obstacles"][0]
        assert client.put(address, called | {"variables": {"site": ""}}).json()["stopped"] == []
    assert client.post("/api/lines/caller/take-over/", {"revision": 1}).json()["author"] == "admin"


def test_the_editor_and_the_import_page_ask_and_the_command_warns(called, eve, sandbox, tmp_path):
    line = Line.objects.get(pk="called")
    line.replace_draft(called)
    answer = eve.post("/lines/called/edit/publish/", {"version": line.version}).json()
    assert answer["stops"][0].startswith('The line "caller" cannot run.')
    file = SimpleUploadedFile("called.yaml", json.dumps(called).encode())
    asked = Form(eve.get("/new-line/import/"), "Import and publish").send(eve, {"file": file, "replaces": "on"})
    assert ("would stop 1 line" in words(asked), stopped()) == (True, [])
    Form(asked, "Make the change anyway").send(eve)
    assert (stopped(), line.revisions.count()) == (["line caller"], 2)

    publish(called | {"variables": {"site": ""}})
    (tmp_path / "called.yaml").write_text(json.dumps(called))
    call_command("import_line", tmp_path / "called.yaml", stdout=StringIO(), stderr=(warnings := StringIO()))
    assert warnings.getvalue().startswith('Warning: The line "caller" cannot run.')


CALLS = {
    "sound": ({"variables": {"site": "x"}}, {"variables": {"site": ""}}),
    "no variable": ({"variables": {"site": "x"}}, {}),
    "no end": ({}, {"end": ""}),
    "takes input": ({}, {"components": [{"id": "c1", "type": "input_source"}]}),
    "circle": ({}, {"components": [{"id": "c1", "type": "line_source", "line": "caller"}]}),
}


@pytest.mark.parametrize("case", CALLS)
def test_a_caller_has_an_obstacle_exactly_if_its_run_fails(hr, case):
    call, next_revision = CALLS[case]
    publish(chain(source("HR_people"), id="called", variables={"site": ""}))
    caller = publish(chain({"type": "line_source", "line": "called", **call}, id="caller"))
    # Publishing refuses some of these, but two that are published at once can still lead to them.
    document = chain(source("HR_people"), id="called") | next_revision
    Revision.objects.filter(line="called").update(text=json.dumps({k: v for k, v in document.items() if v != ""}))
    claim(started := Run.objects.create(line=caller.line, revision=caller))
    Execution(started).carry_out()
    started.refresh_from_db()
    assert "fault of its own" not in started.error
    assert ("line caller" in stopped()) == (started.status == "failed") == (case != "sound"), started.error


def test_no_example_has_an_obstacle(db, home):
    call_command("import_line", *Path(__file__).parents[2].glob("examples/*.yaml"), stdout=StringIO())
    assert (len(all_dependants()) > 5, stopped()) == (True, [])


def campaigns():
    obstacles = [] if Connection.objects.exists() else [Obstacle("It has no connection.")]
    return [Dependant("campaign", "1", "Spring", "/", obstacles)]


def test_another_app_adds_its_own_dependants(db, home, monkeypatch):
    monkeypatch.setattr(registry, "dependants", [f"{__name__}.campaigns"])
    connection = stored("HR", "folder", path="/srv")
    with pytest.raises(WouldStop, match='campaign "Spring"'), asking_first(""):
        connection.delete()
    assert Connection.objects.exists()


@pytest.mark.parametrize(
    ("path", "asks"), [("staff.csv", True), ("p*.csv", False), ("", False), ("people.csv.gz", False)]
)
def test_a_csv_connection_asks_if_its_path_no_longer_fits_a_table(db, home, admin, path, asks):
    connection = stored("Files", "csv", path=f"{home}/people.csv")
    publish(chain(source("Files_people")))
    answer = Form(admin.get(f"/connections/{connection.pk}/edit/"), "Save").send(
        admin, {"settings-path": f"{home}/{path}"}
    )
    assert answer.status_code == (200 if asks else 302)
    assert ("would stop 1 line" in answer.text) == asks

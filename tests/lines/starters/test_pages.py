"""New line: what it asks, who may do what, and where it leads."""

import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collectorweb import registry
from connections.audit import history_of
from connections.models import Connection
from lines.models import Line, Run
from lines.starters.about import NeededConnection
from lines.starters.catalogue import find_starter
from lines.starters.connecting import judge
from tests.connections.support import stored
from tests.ledger.support import rows_of
from tests.lines.starters.support import STARTERS, columns_page, connect, create_and_run, execute, load_file, start
from tests.lines.starters.vendors import SECRET, Okta
from tests.pages import Form, words
from tests.web_servers import WebServer

OKTA = f"{STARTERS}okta/"
SIGN_IN = {"type": "header", "header": "Authorization", "prefix": "SSWS", "key": SECRET}


@pytest.fixture(scope="module")
def okta():
    with WebServer() as server:
        server.answer = Okta(server.url)
        server.answer.add_user("00u1", "ada")
        yield server.settings("/api/v1", sign_in=SIGN_IN)


def test_an_admin_gives_only_the_server_and_the_key_and_comes_back(admin, okta):
    stored("Okta", "folder", path="/nowhere")
    assert "There is none yet" in words(admin.get(OKTA))
    page = admin.get(f"{OKTA}new-connection/")
    assert "Read-only Administrator" in words(page)
    form = Form(page, "Save")
    [key] = [name for name in form.fields if "sign_in" in name and name.endswith("-key")]
    typed = {f"settings-{name}": okta[name] for name in ("base_url", "ca_certificate")} | {key: SECRET}
    back = form.send(admin, typed, follow=True)
    assert back.redirect_chain == [(f"{OKTA}?connection=Okta2", 302)]
    assert "differs" not in words(back)

    waiting = Form(back, "Create and run").send(admin, follow=True)
    assert "waiting for a worker" in words(waiting)
    address = waiting.wsgi_request.path
    assert "waiting for a worker" in words(admin.get(address, headers={"HX-Request": "true"}))
    assert execute(Run.objects.get()).status == "succeeded"
    onward = admin.get(address, headers={"HX-Request": "true"}).headers["HX-Redirect"]
    assert onward == "/ledger/"
    assert "The line Okta was made and has run" in words(admin.get(onward))


def test_the_missing_tables_are_added_once_and_the_rest_is_kept(admin, okta):
    own = [{"name": "apps", "path": "apps"}, {"name": "okta-groups", "path": "groups", "query": {"q": "IT"}}]
    stored("Org", "http", **okta, tables=own)
    page = admin.get(OKTA)
    assert "It lacks the tables okta-users, okta-members." in words(page)
    assert "okta-groups differs from this starter's in: Query, Paging." in words(page)
    assert "Create and run" not in words(page)
    assert "Added to Org: okta-users, okta-members." in words(Form(page, "Add the tables").send(admin, follow=True))
    assert "Org has them." in words(admin.post(f"{OKTA}add-tables/", {"connection": "Org"}, follow=True))
    connection = Connection.objects.get()
    assert connection.settings["tables"][:2] == own
    assert SECRET not in str(connection.settings)
    assert [change[0] for entry in history_of(None).filter(actor="admin-editor") for change in entry.changes] == [
        "Tables"
    ]
    assert start(admin, "okta").records == 1


def test_tables_are_not_added_to_a_connection_of_another_kind_or_one_that_is_gone(admin):
    stored("Files", "folder", path="/nowhere")
    for identifier in ("Files", "Gone", "\0"):
        assert "no longer here" in words(admin.post(f"{OKTA}add-tables/", {"connection": identifier}, follow=True))


def test_an_editor_is_told_what_to_ask_for_and_uses_only_what_is_granted(editor, okta):
    ready, bare = connect("okta", "Hidden", **okta), stored("Bare", "http", **okta)
    bare.editors.add(editor.user)
    text = words(editor.get(OKTA))
    assert f"Please open http://testserver{OKTA} and choose “New connection”" in text
    assert "tick editor among the editors" in text
    assert "Ask an admin to press Add the tables beside Bare" in text
    assert "Hidden" not in text
    assert okta["base_url"] not in text
    for identifier in ("Hidden", "Bare"):
        assert "was not made" in words(editor.post(OKTA, {"name": "Okta", "connection": identifier}))
    assert not Line.objects.exists()
    ready.editors.add(editor.user)
    assert start(editor, "okta").revision.author == editor.user


def test_a_connection_that_cannot_be_read_says_why(admin, okta):
    connect("okta", "Off", **okta, deactivation=1)
    stored("Unfinished", "http")
    text = words(admin.get(OKTA))
    assert "its export is deactivated" in text
    assert "Its settings are incomplete" in text
    assert "Create and run" not in text


def test_two_systems_give_two_silos_and_no_line_is_replaced(admin, okta):
    for identifier in ("First", "Second"):
        connect("okta", identifier, **okta)
    stale = admin.get(OKTA)
    assert "This field is required" in words(Form(admin.get(OKTA), "Create and run").send(admin))
    runs = [start(admin, "okta", connection=identifier) for identifier in ("First", "Second")]
    assert rows_of("SELECT silo, login FROM accounts ORDER BY silo") == [("okta", "ada"), ("okta-2", "ada")]
    assert runs[1].revision.document["components"][0]["table"] == "Second_okta-users"
    assert 'already a line "okta"' in words(Form(stale, "Create and run").send(admin, {"connection": "Second"}))
    assert Line.objects.get(pk="okta").revisions.count() == 1


def test_a_first_run_that_fails_leads_to_its_cause(admin, okta):
    connect("okta", "Org", **okta | {"sign_in": SIGN_IN | {"key": "wrong"}})
    run = create_and_run(admin, admin.get(OKTA))
    text = words(admin.get(f"{OKTA}runs/{run.pk}/", follow=True))
    assert "Once the cause below is mended" in text
    assert "401" in text


def test_the_events_of_a_first_run_are_pointed_out(sandbox, editor):
    page = columns_page(editor, "hr-file", "id,Status\n1,Active\n,Active\n")
    run = create_and_run(editor, page, {"name": "<b>HR</b>"})
    onward = editor.get(f"{STARTERS}hr-file/runs/{run.pk}/", follow=True)
    assert "Read its run, which has 1 event “missing key”." in words(onward)
    assert "The line <b>HR</b> was made" in words(onward)
    assert "no longer here" in words(editor.get(page.wsgi_request.path, follow=True))


def test_people_and_accounts_together_lead_on_to_matching_them(sandbox, admin, okta):
    connect("okta", "Org", **okta)
    alone = admin.get(f"{OKTA}runs/{start(admin, 'okta').pk}/", follow=True)
    assert "match the accounts" not in words(alone)
    run = load_file(admin, "hr-file", "id,Status\n1,Active\n")
    both = admin.get(f"{STARTERS}hr-file/runs/{run.pk}/", follow=True)
    assert '<a href="/ledger/owners/">match the accounts with people</a>' in both.text


def test_a_line_that_plans_changes_needs_a_connection_that_allows_them(db):
    needed = NeededConnection(identifier="Directory", package="ldap", writes=True, applies=["disable"])
    servers = [{"host": "127.0.0.1", "base_dn": "dc=example"}]
    allowing = {"servers": servers, "allow_changes": True, "login": "cn=a", "password": "b"}
    allowing["allowed_subtrees"] = ["dc=example"]
    assert "Changes are turned off" in judge(needed, stored("Off", "ldap", servers=servers)).obstacle
    assert '"disable"' in judge(needed, stored("Other", "ldap", **allowing, allowed_operations=["move"])).obstacle
    assert "fulfill is deactivated" in judge(needed, stored("Reads", "ldap", **allowing, deactivation=2)).obstacle
    assert judge(needed, stored("On", "ldap", **allowing)).is_ready


LINE = """
format: 1
id: known
variables: {input: known.ldif, site: ""}
start: in
components: [{id: in, type: ldif_source, path: "{config.input}"}]
"""
ABOUT = """
{title: Known, summary: Reads LDIF., file: {label: An export},
 variables: [{name: site, label: Site, choices: made_up_starters.sites, when_none: Add a site first.}]}
"""


@pytest.fixture
def sites(tmp_path, monkeypatch):
    """Registers a starter that knows its file's layout, and asks for one of these."""
    (package := tmp_path / "made_up_starters").mkdir()
    for name, text in {
        "__init__.py": "SITES = []\nsites = SITES.copy",
        "known.yaml": LINE,
        "known.about.yaml": ABOUT,
    }.items():
        (package / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "starter_packages", ["made_up_starters"])
    assert find_starter("known")
    return __import__("made_up_starters").SITES


def test_a_file_of_a_known_layout_is_tried_before_there_is_a_line(sandbox, editor, sites, home):
    def send(name, content):
        return Form(editor.get(f"{STARTERS}known/"), "Create and run").send(
            editor, {"file": SimpleUploadedFile(name, content)}
        )

    assert "Add a site first." in words(editor.get(f"{STARTERS}known/"))
    sites.append("Oslo")
    assert "The line was not made. staff.csv, line 1" in words(send("staff.csv", b"id,name\n1,Ada\n"))
    assert not Line.objects.exists()
    assert send("Export 3.LDIF.gz", gzip.compress(b"dn: cn=Zo\xe9\ncn: Zo\xe9\n")).status_code == 302
    run = execute(Run.objects.get())
    assert (run.status, run.records, run.variables) == ("succeeded", 1, {"input": "known.ldif.gz", "site": "Oslo"})
    assert editor.get(f"{STARTERS}known/runs/{run.pk}/").url == run.get_absolute_url()
    assert list(home.glob("spill/upload-*")) == []

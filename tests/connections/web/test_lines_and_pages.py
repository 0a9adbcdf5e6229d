"""An HTTP connection in lines and on the admin's pages."""

import json
import subprocess
import sys
from io import StringIO

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from django.core import serializers
from django.core.management import call_command

from connections.audit import described_settings, history_of
from connections.exchange.exporting import export_settings, export_xml
from connections.exchange.importing import import_connections
from connections.models import Connection
from tests.connections.support import chain, run, source, stored
from tests.connections.watch import Watch
from tests.connections.web.support import PEOPLE, paged, table
from tests.pages import Form, words
from tests.servers import PASSWORD
from tests.web_servers import Reply

pytestmark = pytest.mark.usefixtures("installed")

BEARER = {"type": "bearer", "token": PASSWORD}
DIFF = {"type": "data_filter", "unique": ["id"], "hold": False}


def test_a_read_that_is_cut_short_deletes_nobody(server, tmp_path):
    server.answer = whole = paged("cursor", total=len(PEOPLE))
    watch = Watch("http", server.settings(tables=[table("cursor")], sign_in=BEARER), "id", tmp_path)
    assert watch.count == len(PEOPLE)
    for reply, cause in [
        (Reply(f"No {PASSWORD}", 503), "The server failed"),
        (Reply({"value": PEOPLE}, cut=30), "connection was lost"),
        ({"value": [], "meta": {"after": 3}}, "repeats a cursor"),
        ({"value": []}, '"total" is 10'),
    ]:
        server.answer = lambda asked, reply=reply: reply if asked.query else whole(asked)
        watch.fails(cause)
    server.answer = whole
    watch.recovers()


@pytest.mark.parametrize(
    "steps", [[], [{"type": "WhereValue", "column": "isActive", "operator": "Equals", "value": "true"}]]
)
def test_lists_of_objects_are_compared_as_whole_items(server, steps):
    def changed(*mails):
        items = [{"type": kind, "value": value} for kind, value in mails]
        server.answer = lambda asked: {"value": [{"id": 1, "isActive": True, "mails": items}]}
        done = run(chain(source("C_people"), DIFF))
        assert done.status == "succeeded", done.error
        counts = done.summary()["changes"]["c2"]
        assert sum(counts.values()) == 1
        return counts["changed"]

    stored("C", "http", *steps, **server.settings(tables=[table()]))
    changed(("work", "a"), ("home", "b"))
    assert changed(("home", "b"), ("work", "a")) == 0
    assert changed(("home", "a"), ("work", "b")) == 1


def test_numbers_keep_their_digits_and_a_transformation_minds_letter_case(server):
    server.answer = lambda asked: '{"value": [{"id": 12345678901234567890123, "Pay": 1.50}]}'
    connection = stored("C", "http", **server.settings(tables=[table()]))
    attributes = [{"name": "id"}, {"name": "Pay", "type": "Number"}]
    done = run(chain(source("C_people", attributes=attributes, decimal_mark=",")))
    assert done.output == [{"id": "12345678901234567890123", "Pay": 1.5}], done.error
    connection.transformations = [{"type": "WhereValue", "column": "pay", "operator": "Equals", "value": "1.50"}]
    connection.save()
    assert 'Did you mean "Pay"?' in run(chain(source("C_people"))).error


def test_nested_secrets_are_sealed_kept_replaced_rotated_and_never_shown(server, signed_in):
    server.answer = paged(None)
    admin = signed_in("admin")
    proxy = {"url": server.url, "login": "me", "password": "proxy-Pa55"}
    page = stored("C", "http", **server.settings(tables=[table()], sign_in=BEARER, proxy=proxy)).get_absolute_url()
    form = {"name_1": "C", "connector": "C", "deactivation": 0}
    typed = form | {"settings-sign_in": "bearer", "settings-sign_in-bearer-token": "new-Pa55"}
    seen = [
        admin.post(f"{page}edit/", form, follow=True),
        refused := admin.post(f"{page}edit/", typed | {"name_1": ""}),
    ]
    assert Connection.objects.get().opened_secrets() == {"sign_in.token": PASSWORD, "proxy.password": "proxy-Pa55"}

    seen.append(Form(refused, "Save").send(admin, {"name_1": "C"}, follow=True))
    call_command("rotate_key", stdout=StringIO())
    assert Connection.objects.get().opened_secrets() == {"sign_in.token": "new-Pa55", "proxy.password": "proxy-Pa55"}
    seen += [admin.get(page + part) for part in ["", "edit/", "history/", "export/xml/", "export/settings/"]]
    assert {response.status_code for response in seen} == {200}
    assert ["Sign in, Token", "(hidden)", "(replaced)"] in history_of(None).first().changes
    rows = serializers.serialize("json", [*Connection.objects.all(), *history_of(None)])
    assert not any("Pa55" in text for text in [rows, *(response.text for response in seen)])


@pytest.mark.parametrize("package", ["http", "scim"])
def test_an_export_imports_again_and_keeps_only_the_secrets_that_still_apply(server, package):
    sign_in = {"type": "basic", "login": "me", "password": PASSWORD}
    connection = stored("C", package, **server.settings(sign_in=sign_in))
    xml, settings = export_xml([connection]), export_settings([connection])
    assert import_connections(xml, settings, None, None).notes == []
    assert Connection.objects.get().readable_settings() == connection.readable_settings()

    changed = json.loads(settings)
    changed["Connections"]["C"]["Collectorweb"]["sign_in"] = {"type": "bearer"}
    assert import_connections(xml, json.dumps(changed).encode(), None, None).notes == []
    assert Connection.objects.get().secrets == ""
    assert "token is missing" in Connection.objects.get().access().test()[0].message


def test_the_pickers_offer_tables_and_the_lists_of_an_answer(server, signed_in):
    index = {"value": [{"url": "groups", "kind": "EntitySet"}, {"url": "me", "kind": "Singleton"}]}
    answers = {"/v1/": index, "/v1/groups": {"value": [{"id": "g"}]}, "/v1/groups/g": {"data": {"members": []}}}
    server.answer = lambda asked: answers[asked.path]
    tables = [table(parent="groups", path="groups/{id}"), table(name="groups", path="groups")]
    page, admin = stored("C", "http", **server.settings(tables=tables)).get_absolute_url(), signed_in("admin")

    def offered(setting):
        return words(admin.post(f"{page}edit/", {"choose": json.dumps(["tables", 0, setting])}))

    assert offered("path") == "groups"
    assert offered("record_path") == "data.members" + "The answer is itself one record"
    answers["/v1/"] = Reply("", 404)
    assert "does not list its tables" in offered("path")


def test_the_test_reports_each_table_and_a_refused_sign_in(server):
    connection = stored("C", "http", **server.settings(tables=[table(), table(name="gone", path="gone")]))
    server.answer = lambda asked: {"value": PEOPLE} if asked.path == "/v1/people" else Reply("", 404)
    assert [finding.good for finding in connection.access().test()] == [True, True, False]
    server.answer = lambda asked: Reply("expired", 401)
    assert [(finding.good, finding.details) for finding in connection.access().test()] == [
        (False, "Status 401: expired")
    ]


def test_a_certificate_is_described_by_its_fingerprint(server):
    start = x509.load_pem_x509_certificate(server.certificate.encode()).fingerprint(hashes.SHA256())[:8]
    shown = described_settings(stored("C", "http", **server.settings()))
    assert shown["CA certificate"] == f"(certificate {start.hex(':').upper()}…)"


def test_declaring_the_packages_loads_no_web_library():
    code = "import sys, connections.packages.http, connections.packages.scim; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"urllib3", "authlib", "joserfc"} & set(loaded)

import logging
from io import StringIO

import pytest
from cryptography.fernet import Fernet
from django.apps import apps
from django.core import serializers
from django.core.management import CommandError, call_command

from collectorweb.keys import KEY_FILE, KEY_VARIABLE
from connections.models import Connection
from lines.models import ChangeSet
from tests.connections.support import chain, run, source, stored, target
from tests.servers import PASSWORD

pytestmark = pytest.mark.usefixtures("installed")

ONE = [{"name": "q", "query": "SELECT 1 AS id", "table": "nowhere"}]
ENCRYPTED = chain(source("Db_q"), {"type": "data_filter", "unique": ["id"], "encrypt": True})


@pytest.fixture
def url(postgresql):
    return f"postgresql://tester@127.0.0.1:{postgresql.port}/postgres"


def rotate():
    call_command("rotate_key", stdout=(output := StringIO()))
    return output.getvalue()


def unchanged():
    done = run(ENCRYPTED)
    assert done.status == "succeeded", done.error
    return done.summary()["changes"]["c2"]["unchanged"]


def test_a_password_is_nowhere_to_be_seen(url, postgresql, signed_in, home, caplog):
    caplog.set_level(logging.DEBUG)
    admin = signed_in("admin")
    page = stored("Db", "sql", tables=ONE).get_absolute_url()
    form = {"name_1": "Db", "connector": "Db", "deactivation": 0}
    seen = [admin.post(f"{page}edit/", form | {"settings-url": postgresql.url()}, follow=True)]
    connection = Connection.objects.get()
    assert (connection.settings["url"], connection.opened_secrets()) == (url, {"password": PASSWORD})
    line = chain(source("Db_q"), target("Db_q", keys=["id"]))
    assert "has no table" in run(line).deliveries.get().error

    form |= {"settings-url": url, "settings-password": "wrong-Pa55"}
    seen += [admin.post(f"{page}edit/", form | more, follow=True) for more in ({"test": 1}, {"name_1": ""}, {})]
    failed = run(line)
    assert "refused the login or password" in failed.error
    seen.append(admin.post(f"{page}test/"))
    parts = ["", "edit/", "history/", "tables/rows/?table=Db_q", "transformations/", "export/xml/", "export/settings/"]
    seen += [
        admin.get(address) for address in ["/connections/", f"/runs/{failed.pk}/", *(page + each for each in parts)]
    ]

    assert {response.status_code for response in seen} == {200}
    assert "(replaced)" in admin.get(f"{page}history/").text
    rows = serializers.serialize("json", [row for model in apps.get_models() for row in model._base_manager.all()])
    files = [file.read_text("latin-1") for file in home.rglob("*") if file.is_file()]
    texts = [rows, caplog.text, repr(Connection.objects.get().access().package), *files, *(each.text for each in seen)]
    assert [text for text in texts if "Pa55" in text] == []


def test_a_password_may_come_from_the_environment(url, monkeypatch):
    assert stored("Db", "sql", url=url, password="env:DB_PASSWORD", tables=ONE).secrets == ""
    assert "DB_PASSWORD, which `password` names, is not set" in run(chain(source("Db_q"))).error
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    assert run(chain(source("Db_q"))).output == [{"id": "1"}]


def test_after_a_rotation_the_new_key_alone_opens_secrets_and_bases(url, home):
    stored("Db", "sql", url=url, password=PASSWORD, tables=ONE)
    first = run(ENCRYPTED)
    old = (home / KEY_FILE).read_text()
    assert "Encrypted 5 values" in rotate()  # Two are the keys of the kept inputs.
    new, previous = (home / KEY_FILE).read_text().split()
    assert previous == old.strip()
    (home / KEY_FILE).write_text(new)
    assert unchanged() == 1
    assert ChangeSet.objects.get(run=first).table().count() == 1
    (home / KEY_FILE).write_text(old)
    assert "encrypted with another master key" in run(ENCRYPTED).error


def test_a_key_from_the_environment_is_rotated_in_steps(url, monkeypatch):
    old, new = (Fernet.generate_key().decode() for _ in range(2))
    monkeypatch.setenv(KEY_VARIABLE, old)
    stored("Db", "sql", url=url, password=PASSWORD, tables=ONE)
    run(ENCRYPTED)
    with pytest.raises(CommandError, match="Put this new key"):
        rotate()
    monkeypatch.setenv(KEY_VARIABLE, f"{new} {old}")
    rotate()
    monkeypatch.setenv(KEY_VARIABLE, new)
    assert unchanged() == 1


def test_a_secret_whose_key_is_lost_is_reported_and_can_be_entered_again(url, home, signed_in):
    connection = stored("Db", "sql", url=url, password=PASSWORD, tables=ONE)
    (home / KEY_FILE).write_bytes(Fernet.generate_key())
    with pytest.raises(CommandError, match=f"connection {connection.pk}"):
        rotate()
    admin, page = signed_in("admin"), connection.get_absolute_url()
    assert "enter the password again" in admin.get(page).text
    admin.post(f"{page}edit/", {"name_1": "Db", "connector": "Db", "deactivation": 0, "settings-password": PASSWORD})
    assert run(chain(source("Db_q"))).output == [{"id": "1"}]

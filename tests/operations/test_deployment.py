"""`serve` behind a TLS proxy, and what the commands say of a setting or a database that cannot be right."""

import http.client
import re
import signal
import socket
from contextlib import closing
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from tests.operations.processes import Installation, eventually
from tests.programs import free_port

pytestmark = pytest.mark.slow

HOST = "collector.example.org"


def ask(port, path, form=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode()
        return answer


def test_check_deploy_is_clean_with_an_https_address(tmp_path):
    with Installation(tmp_path, COLLECTOR_URL=f"https://{HOST}") as installation:
        assert "no issues (0 silenced)" in installation.command("check", "--deploy", "--fail-level=WARNING")


def test_serve_behind_a_proxy(installation, settings):
    port = free_port()
    server = installation.start("serve", "--port", port, variables={"COLLECTOR_URL": f"https://{HOST}"})
    password = re.search(r"password (\S+)", server.stdout.readline())[1]
    eventually(lambda: ask(port, "/health/").status == 200)
    plain = ask(port, "/lines/")
    assert (plain.status, plain.headers["Location"]) == (301, f"https://{HOST}/lines/")
    assert ask(port, "/sign-in/", Host="other.example.org", X_Forwarded_Proto="https").status == 400

    proxied = {"Host": HOST, "X_Forwarded_Proto": "https", "Origin": f"https://{HOST}"}
    page = ask(port, "/sign-in/", **proxied)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    proxied["Cookie"] = page.headers["Set-Cookie"].partition(";")[0]
    form = {"username": "admin", "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]}

    def sign_in(password, addresses):
        return ask(port, "/sign-in/", form | {"password": password}, X_Forwarded_For=addresses, **proxied)

    # The proxy adds the last address. Those before it are whatever the browser sent.
    assert [sign_in("wrong", f"198.51.100.{n}, 192.0.2.1").status for n in range(5)] == [200, 200, 200, 200, 429]
    welcome = sign_in(password, "192.0.2.2")
    (session,) = [cookie for cookie in welcome.headers.get_all("Set-Cookie") if cookie.startswith("sessionid")]
    assert (welcome.status, "Secure" in session, "HttpOnly" in session) == (302, True, True)
    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0


def test_a_port_in_use_is_named_before_the_first_password_is_spent(transactional_db, home):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="Choose another --port"):
        call_command("serve", "--port", taken.getsockname()[1])
    assert not User.objects.exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("COLLECTOR_URL", HOST),
        ("COLLECTOR_WORKERS", "0"),
        ("COLLECTOR_RUN_HOURS", "1,5"),
        ("COLLECTOR_KEEP_DAYS", "-1"),
        ("COLLECTOR_KEEP_EVIDENCE_DAYS", "7y"),
        ("COLLECTOR_KEEP_DAYS", "9999999"),
        ("COLLECTOR_TIME_ZONE", "Paris"),
        ("COLLECTOR_LOG_LEVEL", "loud"),
        ("COLLECTOR_HOME", "/dev/null/data"),
        ("DATABASE_URL", "mysql://user:secret@127.0.0.1/collector"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    with Installation(tmp_path) as installation:
        printed = installation.command("apply_retention", code=1, variables={name: value})
    assert (name in printed, "secret" in printed) == (True, False)


def test_a_database_of_a_newer_version_is_not_used(db, home):
    MigrationRecorder.Migration.objects.create(app="lines", name="9999_later")
    with pytest.raises(CommandError, match="newer Collectorweb"):
        call_command("apply_retention")


def test_a_data_folder_without_its_database_is_not_used(tmp_path):
    (tmp_path / "runs/1").mkdir(parents=True)
    with Installation(tmp_path) as installation:
        assert "do not belong together" in installation.command("apply_retention", code=1)

import pytest

from connections.models import Connection
from notifications.models import Destination
from tests.configuration.support import SECRETS, another_installation, apply, build_everything, edit, export, refused

DATABASE = "connections/HR-DB.yaml"
REFERENCE = "  password: secret:CONNECTION_HR_DB__PASSWORD\n"


def password():
    return Connection.find("HR-DB").opened_secrets().get("password")


def test_every_missing_secret_is_named_and_nothing_else_is_blamed(folder):
    with another_installation():
        build_everything()
        export(folder)
    assert refused(folder, "--check", code=0).endswith("The files have no errors.\n")
    errors = [line for line in refused(folder).splitlines() if line.startswith("Error")]
    assert sorted(error.split("The secret ")[1].split()[0] for error in errors) == sorted(SECRETS)
    assert errors[0].startswith(f"Error: {DATABASE}: Line 14, settings, password: The secret CONNECTION_HR_DB__")


def test_a_variable_that_the_server_is_to_read_is_named_if_it_is_not_set(in_step, folder):
    edit(folder / "connections/AD.yaml", "env:AD_PASSWORD", "env:NEW_PASSWORD")
    assert "connections/AD.yaml: The secret NEW_PASSWORD is not set here." in apply(folder)


def test_stored_secrets_outlast_other_edits(in_step, folder):
    edit(folder / DATABASE, "timeout: 60", "timeout: 90")
    edit(folder / "destinations/iam.yaml", "iam@example.org", "team@example.org")
    edit(folder / "destinations/hook.yaml", "held, ", "")
    assert "Applied 3 changes." in apply(folder)
    assert password() == "db-secret"
    hook, iam = Destination.objects.all()
    assert [*iam.opened_secrets().values(), *hook.opened_secrets().values()] == list(SECRETS.values())[2:5]
    assert [line.pk for line in hook.lines.all()] == ["legacy", "staff"]


@pytest.mark.parametrize(
    ("place", "old", "new"),
    [
        (DATABASE, "secret:CONNECTION_HR_DB__PASSWORD", "secret:CONNECTION_OKTA__SIGN_IN_KEY"),
        (DATABASE, "hr@db", "hr:hunter2@db"),
        ("connections/okta.yaml", "secret:CONNECTION_OKTA__SIGN_IN_KEY", "hunter2"),
        ("destinations/hook.yaml", "secret:DESTINATION_HOOK__URL", "https://example.org/hunter2"),
    ],
)
def test_a_file_holds_only_its_own_reference(in_step, folder, secrets_given, place, old, new):
    edit(folder / place, old, new)
    printed = refused(folder)
    assert "A file holds no secret." in printed
    assert "hunter2" not in printed


def test_a_secret_is_dropped_only_with_leave(in_step, folder):
    edit(folder / DATABASE, REFERENCE, "")
    assert "Its stored secret `password` would be lost" in refused(folder, "--remove", "--overwrite", code=4)
    apply(folder, "--replace-secrets")
    assert password() is None


def test_a_secret_is_replaced_only_with_leave(in_step, folder, monkeypatch):
    monkeypatch.setenv("CONNECTION_HR_DB__PASSWORD", "newer")
    assert "CONNECTION_HR_DB__PASSWORD differs from the stored secret, which stays." in refused(folder, code=0)
    printed = apply(folder, "--replace-secrets")
    assert "The secret `password` is replaced from CONNECTION_HR_DB__PASSWORD." in printed
    assert ("newer" in printed, password()) == (False, "newer")
    assert refused(folder, "--replace-secrets", code=0) == "Nothing to change.\n"


def test_no_secret_goes_to_another_address_unasked(in_step, folder, secrets_given):
    edit(folder / DATABASE, "db.example.org", "db.example.net")
    edit(folder / "connections/AD.yaml", "dc1.", "dc2.")
    edit(folder / "connections/okta.yaml", "settings:", "settings:\n  proxy: {url: 'http://proxy.example.net'}")
    edit(folder / "destinations/iam.yaml", "security: tls", "security: none")
    printed = refused(folder, "--overwrite", "--replace-secrets", code=4)
    assert [line.split()[1:5] for line in printed.splitlines() if "would go to another address" in line] == [
        ["connections/AD.yaml:", "Its", "secret", "AD_PASSWORD"],
        [f"{DATABASE}:", "Its", "secret", "`password`"],
        ["connections/okta.yaml:", "Its", "secret", "`sign_in.key`"],
        ["destinations/iam.yaml:", "Its", "secret", "`password`"],
    ]
    apply(folder, "--move-secrets")
    assert password() == "db-secret"


def test_a_new_address_with_a_new_secret_moves_nothing(in_step, folder, monkeypatch):
    edit(folder / DATABASE, "db.example.org", "db.example.net")
    monkeypatch.setenv("CONNECTION_HR_DB__PASSWORD", "for the new server")
    apply(folder, "--replace-secrets")
    assert password() == "for the new server"


def test_a_webhooks_header_does_not_follow_a_new_url_unasked(in_step, folder, monkeypatch):
    monkeypatch.setenv("DESTINATION_HOOK__URL", "https://hooks.example.net/other")
    assert "Its secret `authorization` would go to another address" in refused(folder, "--replace-secrets", code=4)

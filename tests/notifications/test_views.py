import ssl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.management import call_command

from collectorweb.keys import KEY_FILE
from notifications.models import Destination
from tests.notifications.conftest import Mailbox
from tests.programs import free_port
from tests.servers import certificate


def tried(admin, destination):
    return admin.post(f"/destinations/{destination.pk}/test/", follow=True).text


def test_send_test_reaches_a_mail_server(admin, destination, mailbox):
    assert "accepted the test message" in tried(admin, destination(mailbox.url))
    [message] = mailbox.messages
    assert (message["Subject"], message["To"]) == ("Test from Collectorweb", "iam@example.org")
    assert "https://collector.example.org/" in message.get_body(["plain"]).get_content()


@pytest.fixture
def guarded_mailbox(tmp_path):
    """Takes mail only after STARTTLS and a sign-in. Its certificate is self-signed."""
    mailbox, context = Mailbox(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    mailbox.passwords, mailbox.certificate = [], tmp_path / "mail.pem"
    mailbox.certificate.write_text("".join(certificate()))
    context.load_cert_chain(mailbox.certificate)

    def sign_in(server, session, envelope, mechanism, login):
        mailbox.passwords.append(login.password)
        return AuthResult(success=login.password == b"open&#%sesame", handled=False)

    guards = {"tls_context": context, "require_starttls": True, "authenticator": sign_in, "auth_required": True}
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, ready_timeout=60, **guards)
    controller.start()
    yield mailbox
    controller.stop()


def test_a_password_goes_only_to_a_mail_server_that_is_trusted(admin, destination, guarded_mailbox, monkeypatch):
    url = guarded_mailbox.url.replace("mailto:", "mailtos:") + "&user=collector&pass="
    team = destination(url + "open%26%23%25sesame")
    assert "has a certificate that is not trusted" in tried(admin, team)
    assert guarded_mailbox.passwords == []
    monkeypatch.setenv("SSL_CERT_FILE", str(guarded_mailbox.certificate))
    assert "accepted the test message" in tried(admin, team)
    assert "refused the sign-in" in tried(admin, destination(url + "wrong", "other"))
    assert len(guarded_mailbox.messages) == 1


def test_the_address_is_neither_stored_as_text_nor_shown_again(admin, destination, webhook):
    team = destination(webhook.url)
    refused = admin.post("/destinations/new/", {"name": "team", "url": webhook.url}).text
    assert "Another destination has this name." in refused
    for text in (str(list(Destination.objects.values())), refused, admin.get(team.get_absolute_url()).text):
        assert "opensesame" not in text


def test_saving_without_an_address_keeps_it(admin, destination, webhook):
    team = destination(webhook.url)
    admin.post(team.get_absolute_url(), {"url": "", "topics": ["held"]})
    tried(admin, team)
    assert (Destination.objects.get().topics, len(webhook.messages)) == (["held"], 1)


@pytest.mark.parametrize("url", ["iam@example.org", "nosuch://opensesame", "json://", "mailto://[opensesame"])
def test_an_unusable_address_is_refused(admin, url, capfd):
    page = admin.post("/destinations/new/", {"name": "team", "url": url}).text
    assert "This is not an Apprise URL" in page
    assert "opensesame" not in page + capfd.readouterr().err
    assert not Destination.objects.exists()


def test_a_failure_names_its_cause_but_not_the_address(admin, destination, webhook):
    webhook.status = 403
    page = tried(admin, destination(webhook.url))
    assert "answered with HTTP status 403" in page
    assert "opensesame" not in page
    closed = destination(f"json://127.0.0.1:{free_port()}/opensesame", "closed")
    assert "could not be reached" in tried(admin, closed)


def test_the_address_survives_the_loss_of_the_old_key_after_a_rotation(admin, destination, webhook, home):
    team = destination(webhook.url)
    call_command("rotate_key")
    new, old = (home / KEY_FILE).read_text().split()
    (home / KEY_FILE).write_text(new)
    assert "accepted" in tried(admin, team)
    (home / KEY_FILE).write_text(old)
    assert "encrypted with another master key" in tried(admin, team)

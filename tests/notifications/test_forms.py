"""The plain forms. Mail goes to a real SMTP server; Slack and Teams are a webhook on loopback."""

import re
import ssl
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from notifications.models import Destination
from notifications.sending import Message, send
from tests.notifications.conftest import Mailbox
from tests.programs import free_port
from tests.servers import certificate

PASSWORD = " open&#%sesame"
MAIL = {
    "kind": "mail",
    "name": "team",
    "host": "127.0.0.1",
    "security": "none",
    "sender": "collector@example.org",
    "recipients": "iam@example.org; o'neil+hr@example.org",
}


class PickyMailbox(Mailbox):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"


@pytest.fixture
def mail_server(tmp_path):
    """Starts one that asks for a password and has a self-signed certificate, unless its security is "none"."""
    (pem := tmp_path / "mail.pem").write_text("".join(certificate()))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)

    def start(security):
        mailbox = PickyMailbox()
        mailbox.passwords, mailbox.certificate = [], pem

        def sign_in(server, session, envelope, mechanism, login):
            mailbox.passwords.append(login.password.decode())
            return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

        options = {
            "none": {},
            "starttls": {"tls_context": context, "require_starttls": True, "authenticator": sign_in},
            "tls": {"ssl_context": context, "auth_require_tls": False, "authenticator": sign_in},
        }[security]
        controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, ready_timeout=60, **options)
        controller.start()
        running.callback(controller.stop)
        mailbox.form = MAIL | {"port": mailbox.port, "security": security}
        return mailbox

    with ExitStack() as running:
        yield start


def tried(admin, form, url="/destinations/new/"):
    page = admin.post(url, form | {"test": ""}).text
    assert "sesame" not in page
    return page


def carried(page):
    return {"typed_secrets": re.search(r'name="typed_secrets" value="(.*?)"', page)[1]}


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_is_sent_with_a_password_only_to_a_trusted_server(admin, mail_server, security, monkeypatch):
    mailbox = mail_server(security)
    form = mailbox.form | {"user": "collector", "password": PASSWORD}
    assert "has a certificate that is not trusted" in tried(admin, form)
    assert mailbox.passwords == []
    monkeypatch.setenv("SSL_CERT_FILE", str(mailbox.certificate))
    assert "refused the sign-in" in tried(admin, form | {"password": "wrong"})
    assert "accepted the test message. It is not saved yet." in tried(admin, form)
    assert (len(mailbox.messages), Destination.objects.exists()) == (1, False)


def test_a_mail_carries_any_text_to_every_recipient(admin, mail_server):
    mailbox = mail_server("none")
    admin.post("/destinations/new/", mailbox.form)
    send(Destination.objects.get(), Message("Départs <b>\r\nBcc: x@example.org", "Zoë\n.\n" + "long " * 300))
    [mail] = mailbox.messages
    assert (mail["Subject"], mail["Bcc"]) == ("Départs <b> Bcc: x@example.org", None)
    assert mail["To"] == "iam@example.org, o'neil+hr@example.org"
    assert mail.get_content().splitlines() == ["Zoë", ".", "long " * 300]


def test_a_mail_that_fails_says_what_to_do(admin, mail_server):
    open_to_all, guarded = mail_server("none"), mail_server("starttls")
    faults = {
        "does not offer STARTTLS": open_to_all.form | {"security": "starttls"},
        "did not agree on TLS": open_to_all.form | {"security": "tls"},
        "offers no sign-in": open_to_all.form | {"user": "collector", "password": PASSWORD},
        "only over an encrypted connection": guarded.form | {"security": "none"},
        "could not be reached": MAIL | {"port": free_port()},
        "nobody@example.org (SMTP status 550)": open_to_all.form | {"recipients": "nobody@example.org"},
    }
    assert [words for words, form in faults.items() if words not in tried(admin, form)] == []
    assert open_to_all.messages == []
    assert "The others got" in tried(admin, open_to_all.form | {"recipients": "nobody@example.org, iam@example.org"})


def test_a_stored_password_is_kept_but_never_sent_elsewhere(admin):
    form = MAIL | {"user": "collector", "security": "tls"}
    admin.post("/destinations/new/", form | {"password": PASSWORD})
    url = Destination.objects.get().get_absolute_url()
    page = admin.get(url).text
    assert ("sesame" in page + str(list(Destination.objects.values())), "Stored." in page) == (False, True)
    assert admin.post(url, form | {"recipients": "other@example.org"}).status_code == 302
    assert Destination.objects.get().opened_secrets() == {"password": PASSWORD}
    for change in ({"host": "localhost"}, {"port": 2525}, {"security": "none"}):
        assert "Enter it again" in tried(admin, form | change, url)
    admin.post(url, form | {"user": ""})
    assert Destination.objects.get().opened_secrets() == {}


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"host": "smtp://mail.example.org:25"}, "Give only the server"),
        ({"recipients": "iam@example.org, hr"}, "is not a mail address"),
        ({"recipients": " , "}, "from 1 to 50 addresses"),
        ({"user": "collector"}, "A user needs a password"),
        ({"password": PASSWORD}, "A password needs a user"),
        ({"user": "collector", "password": "sésame"}, "Only unaccented"),
        ({"kind": "slack", "url": "hooks.example.org/sesame"}, "Give the whole URL"),
        ({"kind": "teams", "url": "https://[sesame"}, "Give the whole URL"),
        ({"kind": "webhook", "url": "https://hooks", "authorization": "a\r\nHost: b"}, "Only unaccented"),
    ],
)
def test_a_wrong_setting_is_refused(admin, given, error):
    page = admin.post("/destinations/new/", MAIL | given).text
    assert (error in page, "sesame" in page, Destination.objects.exists()) == (True, False, False)


def test_a_typed_secret_outlasts_a_mistake_and_a_test(admin, webhook):
    form = {"kind": "webhook", "name": "two words"}
    url = f"{webhook.address}?sig=a%2Fb+c&-x=1"
    page = admin.post("/destinations/new/", form | {"url": url, "authorization": "Bearer sesame"}).text
    page = tried(admin, form | {"name": "team"} | carried(page))
    assert (webhook.last.path, webhook.last.headers["Authorization"]) == (url[url.index("/hook") :], "Bearer sesame")
    admin.post("/destinations/new/", form | {"name": "team"} | carried(page))
    team = Destination.objects.get()
    assert team.opened_secrets() == {"url": url, "authorization": "Bearer sesame"}
    admin.post(team.get_absolute_url(), {"url": webhook.address})
    assert Destination.objects.get().opened_secrets() == {"url": webhook.address}


def test_chats_get_their_own_documents_in_which_text_stays_text(destination, webhook):
    page = "https://collector.example.org/runs/1/"
    message = Message("<!channel> [a](b)", f"*2* records & more\n\n{page}", warning=True)
    for kind in ("slack", "teams", "webhook"):
        send(destination(webhook.address, kind, kind=kind), message)
    slack, teams, plain = webhook.messages
    assert slack == {"text": f"&lt;!channel&gt; [a](b)\n\n*2* records &amp; more\n\n{page}", "mrkdwn": False}
    card = teams["attachments"][0]["content"]
    runs = [(run["type"], run["text"]) for block in card["body"] for run in block["inlines"]]
    assert (runs, card["actions"][0]["url"]) == (
        [("TextRun", message.subject), ("TextRun", "*2* records & more")],
        page,
    )
    assert plain == {"title": message.subject, "message": message.body, "type": "warning"}


def test_an_apprise_url_becomes_a_plain_destination_under_its_name(admin, destination, webhook):
    url = destination(webhook.url).get_absolute_url()
    assert "This field is required" in admin.post(url, {"kind": "slack"}).text
    admin.post(url, {"kind": "slack", "url": webhook.address})
    assert list(Destination.objects.values_list("name", "kind", "service")) == [("team", "slack", "Slack")]

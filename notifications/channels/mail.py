"""Plain-text mail, through an SMTP server."""

import smtplib
import socket
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Any

from notifications.channels import UNTRUSTED, Message, NotSent

PORTS = {"starttls": 587, "tls": 465, "none": 25}


def send_mail(settings: dict[str, Any], password: str, message: Message, seconds: float) -> None:
    try:
        with closing(_connect(settings, seconds)) as server:
            _secure_and_sign_in(server, settings, password)
            refused = server.send_message(_mail(settings, message), settings["sender"], settings["recipients"])
            with suppress(OSError):  # The server has taken the mail, whatever becomes of the goodbye.
                server.quit()
    except OSError as error:
        raise NotSent(_cause(error)) from None
    if refused:
        raise NotSent(f"{_refusal_of(refused)} The others got the message.")


def _connect(settings: dict[str, Any], seconds: float) -> smtplib.SMTP:
    host, port = settings["host"], settings["port"] or PORTS[settings["security"]]
    if settings["security"] == "tls":
        return smtplib.SMTP_SSL(host, port, timeout=seconds, context=ssl.create_default_context())
    return smtplib.SMTP(host, port, timeout=seconds)


def _secure_and_sign_in(server: smtplib.SMTP, settings: dict[str, Any], password: str) -> None:
    server.ehlo_or_helo_if_needed()
    if settings["security"] == "starttls":
        if not server.has_extn("starttls"):
            raise NotSent("does not offer STARTTLS, so nothing was sent. Check its port and its encryption.")
        server.starttls(context=ssl.create_default_context())
        server.ehlo()
    if settings["user"]:
        if not server.has_extn("auth"):
            raise NotSent("offers no sign-in. Choose an encrypted connection, or leave the user empty.")
        server.login(settings["user"], password)


def _mail(settings: dict[str, Any], message: Message) -> EmailMessage:
    mail = EmailMessage()
    mail["Subject"] = message.subject
    mail["From"] = f"Collectorweb <{settings['sender']}>"
    mail["To"] = ", ".join(settings["recipients"])
    mail["Date"] = formatdate(usegmt=True)
    mail["Message-ID"] = make_msgid(domain=settings["sender"].rpartition("@")[2])
    mail["Auto-Submitted"] = "auto-generated"  # Nobody's out-of-office reply answers it.
    mail.set_content(message.body, cte="quoted-printable")
    return mail


def _cause(error: OSError) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return UNTRUSTED
        case ssl.SSLError():
            return "did not agree on TLS. Port 465 usually has TLS from the start, and 587 has STARTTLS."
        case smtplib.SMTPAuthenticationError():
            return "refused the sign-in. Check the user and the password."
        case smtplib.SMTPRecipientsRefused():
            return _refusal_of(error.recipients)
        case smtplib.SMTPResponseException(smtp_code=530):
            return "takes mail only over an encrypted connection or after a sign-in. Check those settings."
        case smtplib.SMTPSenderRefused():
            return f"refused the sender (SMTP status {error.smtp_code}). Use an address that may send through it."
        case smtplib.SMTPResponseException():
            return f"did not accept the message (SMTP status {error.smtp_code}). Its own log will say why."
        case socket.gaierror():
            return "could not be reached, as the name of its server is not known. Check the spelling."
    return "could not be reached, or broke off. Check its server, its port and its encryption."


def _refusal_of(recipients: dict[str, tuple[int, bytes]]) -> str:
    named = ", ".join(f"{address} (SMTP status {code})" for address, (code, _) in recipients.items())
    return f"refused to deliver to {named}. Correct or remove that."

"""Tells the audit log how a connection or connector was changed, without any secret."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from collectorweb.audit import HIDDEN, AuditKind, record
from collectorweb.forms.shapes import label_of
from collectorweb.keys import WrongKey
from collectorweb.models import AuditEntry
from connections.models import Connection, Connector
from connections.settings.secrets import with_secrets

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----\s*")


@contextmanager
def audited(subject: Connection | Connector, user: User | None, action: str = "") -> Iterator[None]:
    """Records how the stored connection or connector differs at the end. The caller saves or deletes it inside."""
    with transaction.atomic():
        before, old_secrets = _stored(subject)
        yield
        after, new_secrets = _stored(subject)
        changes = [[name, before.get(name, ""), after.get(name, "")] for name in before | after]
        changes = [change for change in changes if change[1] != change[2]]
        replaced = [name for name in old_secrets.keys() & new_secrets.keys() if old_secrets[name] != new_secrets[name]]
        changes += [[_label(place), HIDDEN, "(replaced)"] for place in sorted(replaced)]
        if changes:
            verb = action or ("changed" if before and after else "created" if after else "deleted")
            record(AuditKind.SETTING, f"{verb} the {type(subject).__name__.lower()}", subject, by=user, changes=changes)


def history_of(connection: Connection | None) -> QuerySet[AuditEntry]:
    """The audit log's entries on one connection, or else on all connections and connectors."""
    entries, of_a_connection = AuditEntry.objects.filter(kind=AuditKind.SETTING), Q(action__endswith=" the connection")
    if connection:
        own = entries.filter(of_a_connection, subject=connection.identifier)
        namesake = own.filter(action="deleted the connection").first()  # It may have been another team's.
        return own.filter(pk__gt=namesake.pk) if namesake else own
    return entries.filter(of_a_connection | Q(action__endswith=" the connector"))


def described_settings(connection: Connection) -> dict[str, str]:
    """The settings that are not at their defaults, as labels and text."""
    settings = with_secrets(connection.settings, dict.fromkeys(_secrets(connection), HIDDEN))
    known = connection.package_type.model_fields if connection.package_is_installed else settings
    names = [name for name in known if name in settings]
    return {label_of(name): _text(settings[name]) for name in names}


def _stored(subject: Connection | Connector) -> tuple[dict[str, str], dict[str, str]]:
    stored = type(subject).objects.filter(pk=subject.pk).first() if subject.pk else None
    if stored is None:
        return {}, {}
    facts = {"Identifier": stored.identifier}
    facts |= {"Name" if number == "1" else f"Name {number}": name for number, name in stored.display_names.items()}
    if not isinstance(stored, Connection):
        return facts, {}
    steps = (f"{n}. {step.table or 'Every table'}: {step.sentence()}" for n, step in enumerate(stored.steps(), 1))
    facts |= {
        "Connector": stored.connector.identifier,
        "Package": stored.package_title,
        "Deactivated": stored.deactivated or "",
        **described_settings(stored),
        "Transformations": "\n".join(steps),
        "Editors": ", ".join(sorted(editor.username for editor in stored.editors.all())),
    }
    return facts, _secrets(stored)


def _secrets(connection: Connection) -> dict[str, str]:
    try:
        return connection.opened_secrets()
    except WrongKey:
        return {}


def _label(place: str) -> str:
    return ", ".join(str(int(step) + 1) if step.isdigit() else label_of(step) for step in place.split("."))


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{label_of(name)}: {_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ("\n" if any(isinstance(item, dict) or "," in str(item) for item in value) else ", ").join(
            map(_text, value)
        )
    return ("yes" if value else "no") if isinstance(value, bool) else _CERTIFICATE.sub(_fingerprint, str(value))


def _fingerprint(certificate: re.Match[str]) -> str:
    """The start of the SHA-256 fingerprint, which tells a certificate from the next in far less room."""
    try:
        return f"(certificate {sha256(b64decode(certificate[1])).digest()[:8].hex(':').upper()}…)"
    except ValueError:
        return certificate[0]

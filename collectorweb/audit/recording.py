"""Writes an entry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import models, transaction

from collectorweb.audit import origins
from collectorweb.models.audit import AuditEntry, AuditKind

HIDDEN = "(hidden)"
"""Stands for a secret in a change."""
LONGEST_NAME = 500
LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Secret:
    """A setting of which `differences` says only that it was set, replaced or removed."""

    value: object = field(repr=False)

    def __str__(self) -> str:
        return HIDDEN


def record(
    kind: AuditKind,
    action: str,
    subject: models.Model | str = "",
    *,
    by: User | str | None = None,
    changes: Iterable[Sequence[object]] = (),
    details: str = "",
    url: str = "",
) -> AuditEntry:
    """Adds an entry within the caller's transaction, so a change that is taken back leaves none.

    It reads as "`by` `action` `subject`": ada, "approved the plan", "12 for AD". `by` is whoever is signed in unless
    it is given, and `url` is a model's own page. Each of `changes` is a label, the value before, and the value after.
    """
    origin = origins.current()
    actor = origin.user if by is None else by
    if not url and getattr(subject, "pk", None) is not None and hasattr(subject, "get_absolute_url"):
        url = subject.get_absolute_url()
    entry = AuditEntry(
        kind=kind,
        actor=_storable(actor or "", LONGEST_NAME),
        actor_number=None if actor is None or isinstance(actor, str) else actor.pk,
        way=origin.way,
        source=_storable(origin.source, LONGEST_NAME),
        action=_storable(action, LONGEST_NAME),
        subject=_storable(subject, LONGEST_NAME),
        url=_storable(url, LONGEST_TEXT),
        details=_storable(details, LONGEST_TEXT),
        changes=[[_storable(as_text(part), LONGEST_TEXT) for part in change] for change in changes],
    )
    with transaction.atomic():
        entry.save()
    origin.recorded.add(kind)
    return entry


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> list[list[str]]:
    """The `changes` between two states, each given as values by their labels."""
    changes = []
    for label in {**before, **after}:
        old, new = before.get(label), after.get(label)
        if as_text(old) != as_text(new):
            changes.append([label, as_text(old), as_text(new)])
        elif isinstance(new, Secret) and old != new:
            changes.append([label, HIDDEN, "(replaced)"])
    return changes


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case set() | frozenset():
            return ", ".join(sorted(map(as_text, value)))
        case list() | tuple():
            return ", ".join(map(as_text, value))
        case dict():
            return "; ".join(f"{name}: {as_text(item)}" for name, item in value.items())
    return str(value)


def _storable(value: object, longest: int) -> str:
    """PostgreSQL takes neither a NUL nor half of a surrogate pair, and no deed may fail for its entry."""
    text = str(value).replace("\0", "\ufffd").encode(errors="replace").decode()
    return text if len(text) <= longest else text[: longest - 1] + "…"

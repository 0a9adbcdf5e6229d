"""Shows whether entries were changed or removed behind the product's back, and removes those past their time.

Each entry's digest covers the digests of the entries before it. Whoever can write to the database can also compute
them all anew, which shows only against a digest that was noted elsewhere, as every export does.
"""

from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings
from django.db import models, transaction

from collectorweb.audit.recording import record
from collectorweb.models.audit import AuditEntry, AuditKind, digest_of

_REMOVED = "removed old entries of the audit log"
_MOST_FAULTS = 100
_NEAR = 100
"""An entry follows only those that are nearer to it than this."""


@dataclass
class Verdict:
    entries: int = 0
    newest_digest: str = ""
    faults: list[str] = field(default_factory=list)


def verify(noted_digest: str = "") -> Verdict:
    """`noted_digest` is that of an entry which must still be there."""
    verdict, known, noted_is_there = Verdict(), _last_digests_of_removed(), not noted_digest
    for entry in AuditEntry.objects.order_by("pk").iterator():
        if entry.digest != digest_of(entry):
            verdict.faults.append(f"Entry {entry.pk} was changed.")
        elif not known.issuperset(entry.follows):
            verdict.faults.append(f"An entry before entry {entry.pk} was removed or replaced.")
        del verdict.faults[_MOST_FAULTS:]
        known.add(entry.digest)
        noted_is_there |= entry.digest == noted_digest
        verdict.entries, verdict.newest_digest = verdict.entries + 1, entry.digest
    if not noted_is_there:
        verdict.faults.append("No entry has the digest that you gave. Unless it is past its time, the log was changed.")
    return verdict


@transaction.atomic
def remove_old(now: datetime) -> None:
    """The entry that says so keeps the digests that the remaining ones follow."""
    oldest_kept = AuditEntry.objects.filter(at__gte=now - settings.KEEP_AUDIT_FOR).order_by("pk").first()
    old = AuditEntry.objects.filter(pk__lt=oldest_kept.pk) if oldest_kept else AuditEntry.objects.all()
    if (last := old.first()) is None:
        return
    next_ones = AuditEntry.objects.filter(pk__gt=last.pk).order_by("pk")[:_NEAR]
    followed = {digest for entry in next_ones for digest in entry.follows}
    digests = [digest for digest in old.values_list("digest", flat=True)[:_NEAR] if digest in followed or not followed]
    details = f"{old.count():,} of them, up to number {last.pk}."
    record(AuditKind.OPERATION, _REMOVED, details=details, changes=[["Last digests", " ".join(digests), ""]])
    models.QuerySet(AuditEntry).filter(pk__lte=last.pk).delete()


def _last_digests_of_removed() -> set[str]:
    removals = AuditEntry.objects.filter(kind=AuditKind.OPERATION, action=_REMOVED)
    return {digest for entry in removals for _, digests, _ in entry.changes for digest in digests.split()}


def note_restore() -> None:
    record(AuditKind.OPERATION, "restored this installation from a backup", details="Later entries are not in it.")

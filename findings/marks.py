"""Editors mark the groups and permissions that are privileged. Each function raises `Refused`."""

from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.roles import Role, require_role_for_silo
from collectorweb.sight import seeing_every_team
from findings.audited import record_mark
from findings.evaluation import evaluate_soon
from findings.models import Mark
from findings.policy import Catalogue
from findings.policy import current_marks as current
from findings.policy import unknown_marks as unknown
from ledger.reading import Ledger

__all__ = ["current", "mark", "unknown", "unmark"]

MAX_MARKS = 2_000
MAX_REASON_CHARACTERS = 500


def mark(user: User | None, concept: str, silo: str, record_id: str, reason: str = "") -> Mark:
    """What is marked already stays as it is."""
    if len(reason) > MAX_REASON_CHARACTERS or "\0" in reason:
        raise Refused(f"The reason must be text of at most {MAX_REASON_CHARACTERS} characters.", "invalid")
    if not (record := Catalogue(Ledger.at()).with_key(concept, silo, record_id)):
        raise Refused(f'The silo "{silo}" has no {concept} "{record_id}". Mark a group or a permission.', "not_found")
    require_role_for_silo(user, record.silo, Role.EDITOR)
    with seeing_every_team():
        count = current().count()
    if count >= MAX_MARKS:
        raise Refused(f"There are {MAX_MARKS:,} marks already, which is the limit. Remove some.")
    about = {"name": record.name, "reason": reason.strip(), "author": user}
    made, is_new = Mark.objects.get_or_create(
        concept=record.kind, silo=record.silo, record_id=record.id, removed_at=None, defaults=about
    )
    if is_new:
        evaluate_soon()
    return made


def unmark(user: User | None, mark: Mark) -> None:
    """The findings about it are withdrawn."""
    require_role_for_silo(user, mark.silo, Role.EDITOR)
    if current().filter(pk=mark.pk).update(removed_at=timezone.now(), removed_by=user):
        record_mark(user, "took the mark as privileged from", mark)
        evaluate_soon()

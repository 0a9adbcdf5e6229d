"""What editors do to checks, from pages, the API and commands alike. Each raises `Refused`, or `InvalidCheck`."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collectorweb.bounding.sights import require_whole_ledger
from collectorweb.errors import Problem, Refused
from findings.checks.documents import InvalidCheck, data_of, definition_of
from findings.checks.revisions import add_revision, install_builtin, shipped, tuned, tuning_of
from findings.declaration import CheckDefinition
from findings.evaluation import WAITS_FOR_LEAVE, evaluate_soon
from findings.history import Changes
from findings.models import Check, CheckRevision, Event, State
from findings.sensitive import require_open_check
from findings.signals import findings_changed
from lines.runs.signals import announce

MAX_CHECKS = 200
ENCRYPTED_WARNING = (
    "This check reads an encrypted load. Its findings are stored in the database, which is not encrypted, with every "
    "column of its query and the name of each owner. So they are also in backups, exports and evidence packs."
)

Change = CheckRevision.Change


def all_checks() -> QuerySet[Check]:
    install_builtin()
    return Check.objects.select_related("revision", "evaluation")


def waits_for_leave(check: Check) -> bool:
    """Whether it is not checked because it reads an encrypted load."""
    return check.not_checked == WAITS_FOR_LEAVE


@transaction.atomic
def save_check(user: User | None, definition: CheckDefinition, seen: int | None = None, on: bool = True) -> Check:
    """Makes, edits or tunes a check. `seen` is the revision that the user saw, or 0 if it must be new.

    `on` is for a new check only.
    """
    require_whole_ledger("A check")
    install_builtin()
    definition = definition_of(data_of(definition))
    check, is_new = Check.objects.get_or_create(id=definition.id, defaults={"enabled": on})
    check.lock()
    require_open_check(check.id, data_of(definition), check.builtin)
    if is_new and Check.objects.count() > MAX_CHECKS:
        raise Refused(f"There are {MAX_CHECKS} checks already, which is the limit. Use the id of one that is off.")
    if seen == 0 and not is_new:
        raise Refused(f'There is already a check "{check.id}". Choose another id.', "conflict")
    if seen and check.revision and seen != check.revision.number:
        by = f" by {check.revision.author}" if check.revision.author else ""
        raise Refused(f'"{check}" was changed{by} after you opened it. Open it again to see how.', "conflict")
    if check.builtin:
        check.tuning = tuning_of(definition)
        definition = tuned(shipped(check.id), check.tuning)
    if is_new or data_of(definition) != check.current.document:
        _require_owner(definition, None if is_new else check.definition)
        add_revision(check, Change.CREATED if is_new else Change.EDITED, user, definition, **_leave(check, definition))
        evaluate_soon()
    return check


def copy_check(user: User | None, check: Check, new_id: str) -> Check:
    """The copy is off, or it would open every finding a second time."""
    title = f"{check.title[:190]} (copy)"
    return save_check(user, definition_of(check.current.document | {"id": new_id, "title": title}), seen=0, on=False)


def reset_check(user: User | None, check: Check) -> Check:
    if not check.builtin:
        raise Refused(f'"{check}" is not built in, so it has no tuning. Restore one of its revisions instead.')
    return save_check(user, shipped(check.id))


@transaction.atomic
def switch_check(user: User | None, check: Check, on: bool) -> Check:
    """Switching it off withdraws its findings. They come back with their age, due date and waiver."""
    require_whole_ledger("A check")
    check.lock()
    if check.enabled == on:
        return check
    require_open_check(check.id, check.current.document, check.builtin)
    add_revision(check, Change.SWITCHED_ON if on else Change.SWITCHED_OFF, user, check.definition, enabled=on)
    if on:
        evaluate_soon()
        return check
    now = timezone.now()
    changes = Changes(now, author=user, revision=check.revision)
    for number in check.findings.filter(state__in=[State.OPEN, State.WAIVED]).values_list("pk", flat=True):
        changes.close(number, Event.Kind.WITHDRAWN, "The check was switched off.")
    changes.write()
    announce(findings_changed, check=check)
    return check


@transaction.atomic
def allow_encrypted(user: User | None, check: Check, allowed: bool) -> Check:
    """For admins, who have read `ENCRYPTED_WARNING`. Taking it back removes nothing that is stored."""
    check.lock()
    if check.current.reads_encrypted != allowed:
        add_revision(check, Change.ENCRYPTED, user, check.definition, reads_encrypted=allowed)
        evaluate_soon()
    return check


def _leave(check: Check, definition: CheckDefinition) -> dict[str, bool]:
    """An admin agreed to store the columns of one query, and not those of any other."""
    return {"reads_encrypted": False} if check.revision and check.definition.sql != definition.sql else {}


def _require_owner(definition: CheckDefinition, before: CheckDefinition | None) -> None:
    name = definition.owner_user
    is_changed = before is None or before.owner_user != name
    if name and is_changed and not User.objects.filter(username=name, is_active=True).exists():
        raise InvalidCheck(
            [Problem(f'There is no active user "{name}". Correct it, or leave it out.', ("owner_user",))]
        )

"""What needs a person. The inbox, the notifications and the retention all ask here."""

from enum import StrEnum

from django.db.models import Exists, OuterRef, Q, QuerySet

from lines.models import ChangeSet, Delivery, Run
from lines.reports.flags import open_flags

WARNING_EVENTS = ("empty input", "columns changed")


class Reason(StrEnum):
    HELD = "held"
    FAILED = "failed"
    UNDELIVERED = "undelivered"
    WARNING = "warning"
    """It committed with one of the `WARNING_EVENTS` or with a key whose records disagree, and is not signed off."""
    UNSIGNED = "unsigned"
    """It committed with something to read, and is not signed off."""
    FLAGGED = "flagged"
    """It has a flag that nobody has cleared."""


def reasons_for(run: Run) -> list[Reason]:
    """Why a run is in the inbox, the most pressing first. It is empty for a run that is not."""
    return [reason for reason in Reason if runs_for(reason).filter(pk=run.pk).exists()]


def runs_for(reason: Reason) -> QuerySet[Run]:
    runs = Run.objects.filter(dry_run=False)
    unsigned = runs.filter(sign_off=None)
    committed = unsigned.filter(status=Run.Status.SUCCEEDED)
    disputes = ChangeSet.objects.filter(run=OuterRef("pk"), disputed_keys__gt=0)
    warned = Q(events__has_any_keys=WARNING_EVENTS) | Exists(disputes)
    match reason:
        case Reason.HELD:
            return runs.filter(status=Run.Status.HELD)
        case Reason.FAILED:
            # A run that fails early has no scope yet, so its variables stand in for one.
            alike = Q(scope=OuterRef("scope")) | Q(variables=OuterRef("variables"))
            mended = runs.filter(alike, line=OuterRef("line"), pk__gt=OuterRef("pk"), status=Run.Status.SUCCEEDED)
            return unsigned.filter(~Exists(mended), status=Run.Status.FAILED)
        case Reason.UNDELIVERED:
            return runs.filter(pk__in=failed_deliveries().values("run"))
        case Reason.WARNING:
            return committed.filter(warned)
        case Reason.UNSIGNED:
            compared = ChangeSet.objects.filter(run=OuterRef("pk"))
            changes = Exists(compared.exclude(new=0, changed=0, deleted=0))
            only_events = ~Exists(compared) & ~Q(events={})
            return committed.filter(changes | only_events).exclude(warned)
        case Reason.FLAGGED:
            return runs.filter(pk__in=open_flags().values("change_set__run"))


def failed_deliveries() -> QuerySet[Delivery]:
    """Those that were tried and have not arrived, whether or not another attempt is to come."""
    retrying = Q(status=Delivery.Status.PENDING) & ~Q(error="")
    return Delivery.objects.filter(retrying | Q(status=Delivery.Status.FAILED))


def awaiting_sign_off() -> QuerySet[Run]:
    return runs_for(Reason.WARNING) | runs_for(Reason.UNSIGNED)

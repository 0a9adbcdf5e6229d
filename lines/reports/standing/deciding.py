"""Making, ending and listing standing decisions."""

from contextlib import suppress
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Q, QuerySet, Sum, When
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.sensitive.names import unmasked
from lines.engine.tables import UnreadableTable
from lines.models import ChangeSet, Run
from lines.models.review import Decision
from lines.models.standing import StandingDecision
from lines.reports.patterns.pattern import Pattern
from lines.reports.review import Review, locked, why_closed
from lines.reports.standing.covering import cover
from lines.reports.standing.fitting import expectation_of
from lines.reports.wording import comparison_name

MAX_DAYS = 731


def make(review: Review, pattern: Pattern, reason: str, until: date, author: User) -> StandingDecision:
    """Also accepts the pattern in its own report, and covers the later reports that wait for sign-off."""
    change_set, run, today = review.change_set, review.change_set.run, timezone.localdate()
    expected = expectation_of(pattern, review.changes)
    if expected is None:
        raise Refused("These changes follow no pattern that a later run could repeat.")
    if run.dry_run:
        raise Refused(f"Run {run.pk} was a dry run, so there is nothing to decide.")
    latest = today + timedelta(days=MAX_DAYS)
    if not today <= until <= latest:
        raise Refused(f"Choose a last day from today to {latest}.")
    place = {"path": change_set.path, "scopes_text": change_set.scopes_text}
    with transaction.atomic():
        run.line.lock()
        for other in run.line.standing_decisions.in_force().filter(until__gte=until, **place):
            if other.expectation == expected:
                raise Refused(f"{other.author} has already said that this is expected, until {other.until}.")
        decision = run.line.standing_decisions.create(
            comparison=comparison_name(change_set),
            origin=run,
            sealed_expectation=expected.sealed(),
            reason=reason,
            author=author,
            until=until,
            **place,
        )
        if pattern.id not in review.expected and not why_closed(locked(run)):
            review.decide(pattern, Decision.Verdict.ACCEPTED, reason, author)
    waiting = run.line.runs.filter(pk__gt=run.pk, committed_at__isnull=False, sign_off=None)
    for later in ChangeSet.objects.filter(run__in=waiting, **place).select_related("run"):
        with suppress(UnreadableTable), unmasked():  # Its own report says so.
            cover(later, decision)
    return decision


@transaction.atomic
def end(decision: StandingDecision, author: User) -> int:
    """Gives the number of reports, not yet signed off, in which its changes are to be reviewed again."""
    decision.refresh_from_db(from_queryset=StandingDecision.objects.select_for_update(no_key=True))
    if decision.state != "in force":
        raise Refused(f"This standing decision has already {decision.state}.")
    decision.ended_by, decision.ended_at = author, timezone.now()
    decision.save()
    # A sign-off that is under way finishes first.
    runs = list(Run.objects.select_for_update(no_key=True).filter(pk__in=decision.coverages.values("change_set__run")))
    return decision.coverages.filter(change_set__run__in=runs, change_set__run__sign_off=None).update(withdrawn=True)


def with_totals() -> QuerySet[StandingDecision]:
    """Those in force first. Each has `covered`, its number of changes in the runs that are kept."""
    in_force = Q(pk__in=StandingDecision.objects.in_force().values("pk"))
    return (
        StandingDecision.objects.select_related("line", "author", "ended_by")
        .prefetch_related("coverages__change_set__run")
        .annotate(covered=Sum("coverages__count", filter=Q(coverages__withdrawn=False), default=0))
        .order_by(Case(When(in_force, then=0), default=1), "-pk")
    )

"""Says what has entered the inbox.

Errors, reasons for a hold, scopes, file names and the names of events can all quote a record, so none of them is told.
"""

from django.utils.timezone import localtime

from collectorweb.declarations.wording import counted
from lines.models import Delivery, Run
from lines.reports.inbox import WARNING_EVENTS, Reason, reasons_for
from lines.reports.stages import stages_of
from lines.reports.wording import compared_with, component_name, path_name
from notifications.links import link
from notifications.models import Destination, Topic
from notifications.notices import post
from operations.models import Schedule

_TOPICS = {
    Reason.HELD: Topic.HELD,
    Reason.FAILED: Topic.FAILED,
    Reason.WARNING: Topic.INPUT,
    Reason.UNSIGNED: Topic.REPORT,
}
_HEADLINES = {
    Topic.HELD: "is held for a reviewer",
    Topic.FAILED: "failed",
    Topic.INPUT: "had an unusual input",
    Topic.REPORT: "waits for sign-off",
}


def tell_of_run(listeners: list[Destination], run: Run) -> None:
    topics = _topics(run)
    if any(topic in destination.topics for destination in listeners for topic in topics):
        headline = f"{run.line}: run {run.pk} {_HEADLINES[topics[0]]}"
        body = [f"{headline}.", "", *_counts(run), "", link(run.get_absolute_url())]
        post(listeners, topics, headline, "\n".join(body))


def tell_of_delivery(listeners: list[Destination], delivery: Delivery) -> None:
    run = delivery.run
    body = (
        f'"{component_name(run, delivery.component)}" could not deliver {counted(delivery.records, "record")} in '
        f"{counted(delivery.attempts, 'attempt')}. The line's later deliveries wait for this one.\n\n"
    )
    subject = f"{run.line}: a delivery of run {run.pk} failed"
    post(listeners, [Topic.UNDELIVERED], subject, body + link(run.get_absolute_url()))


def tell_of_missed_run(listeners: list[Destination], schedule: Schedule) -> None:
    subject = f"{schedule.line}: a scheduled run did not happen"
    body = f"{schedule.line} should have run on {localtime(schedule.missed_at):%Y-%m-%d at %H:%M %Z}.\n\n"
    post(listeners, [Topic.MISSED], subject, body + link(schedule.line.get_absolute_url()))


def _topics(run: Run) -> list[Topic]:
    """The most urgent first."""
    reasons = reasons_for(run)
    topics = [topic for reason, topic in _TOPICS.items() if reason in reasons]
    # The inbox lists such a run once, but someone who follows only reports must hear of its changes too.
    if Reason.WARNING in reasons and run.change_sets.exclude(new=0, changed=0, deleted=0).exists():
        topics.append(Topic.REPORT)
    return topics


def _counts(run: Run) -> list[str]:
    if run.status == Run.Status.FAILED:
        return ["Nothing was changed. The run's page gives the cause."]
    changes = [
        f"{path_name(run, path)}: " + ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
        for path, counts in run.summary()["changes"].items()
    ]
    if first := run.change_sets.exclude(base=None).first():
        changes.append(f"Compared with {compared_with(first, name_the_file=False)}.")
    if expected := stages_of([run])[run.pk].expected:
        changes.append(f"Standing decisions cover {counted(expected, 'change')}.")
    warnings = [f"Warning: {name}" for name in WARNING_EVENTS if name in run.events]
    if disputed := sum(found.disputed_keys for found in run.change_sets.all()):
        warnings.append(f"Warning: {counted(disputed, 'key')} not compared, because records of one key disagree")
    return [*warnings, f"{counted(run.records, 'record')}, {counted(sum(run.events.values()), 'event')}", *changes]

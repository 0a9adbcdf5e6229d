"""The reports as rows for a spreadsheet. Values go as text, so that 0042 stays 0042."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from datetime import datetime
from functools import cache, partial

from django.utils import timezone

from lines.engine.columns import Mask
from lines.models import Run
from lines.models.review import SignOff
from lines.reports.events import Event
from lines.reports.review import Review, Reviewed
from lines.reports.rollbacks import undone_runs
from lines.reports.rows import Value
from lines.reports.trail import Entry
from lines.reports.wording import compared_with, comparison_name, component_name

Sheet = tuple[list[str], Iterator[Sequence[Value]]]
"""The headings, and the rows."""

_DECIDED = ["Pattern", "Decision", "Comment", "Decided by", "Decided at"]
_OF_THE_RUN = ["Run status", "Approved or rejected by", "Approved or rejected at", "Signed off by", "Signed off at"]
_AT_THE_END = ["Expected changes", "Comparison", "Compared with", "Cause"]


def changes_sheet(review: Review, kind: str, records: Iterable[Reviewed]) -> Sheet:
    """A row for each record. What changed in it has the old value beside it, and a list what it gained and lost."""
    changes, of_the_run = review.changes, _of_the_run(review.change_set.run)
    about = [comparison_name(review.change_set), compared_with(review.change_set)]
    changed = review.change_set.changed_attributes if kind in ("", "changed") else {}
    layout = [
        (name, part)
        for name in changes.names(kind)
        for part in ("", "before", "added", "removed")[
            : 1 if not changed.get(name) else 4 if changes.is_list(name) else 2
        ]
    ]

    def row(record: Reviewed) -> list[Value]:
        change, standing = record.change, record.expected.values() if record.state == "expected" else []
        decisions = [(each.comment, each.author, each.at) for each in record.decisions]
        decisions += [(each.reason, each.author, each.at) for each in standing]
        differences = {difference.attribute: difference for difference in change.differences}
        return [
            change.kind,
            list(differences),
            *(
                getattr(differences.get(name), part, "") if part else change.values.get(name, "")
                for name, part in layout
            ),
            change.position,
            [pattern.text for pattern in record.patterns if not pattern.is_rest],
            record.state,
            [comment for comment, _, _ in decisions if comment],
            list(dict.fromkeys(str(author) for _, author, _ in decisions)),
            [moment_text(at) for _, _, at in decisions],
            *of_the_run,
            [f"{found.text} ({by.author}, until {by.until}: {by.reason})" for found, by in record.expected.items()],
            *about,
            record.cause.text if record.cause else "",
        ]

    attributes = [f"{name} ({part})" if part else name for name, part in layout]
    headings = ["Change", "Changed attributes", *attributes, "Position", *_DECIDED, *_OF_THE_RUN, *_AT_THE_END]
    return headings, map(row, records)


def events_sheet(run: Run, names: list[str], events: Iterable[Event], is_new: Mask | None) -> Sheet:
    """`is_new` is None if there is no run to compare with."""
    step = cache(partial(component_name, run))

    def row(event: Event) -> list[Value]:
        new = "" if is_new is None else "yes" if is_new[event.row] else "no"
        values = (event.values.get(name, "") for name in names)
        return [event.name, event.component, event.message, event.position, new, *values, step(event.component)]

    return ["Event", "Component", "Message", "Position", "New", *names, "Step"], map(row, events)


def trail_sheet(entries: Iterable[Entry]) -> Sheet:
    rows = ([moment_text(entry.at), *astuple(entry)[1:]] for entry in entries)
    return ["When", "Who", "Decision", "Subject", "Comment", "Comparison"], rows


def _of_the_run(run: Run) -> list[str]:
    signed = SignOff.objects.filter(run=run).first()
    status = "dry run" if run.dry_run else "rolled back" if run.pk in undone_runs(run) else run.status
    decided = [str(run.decided_by or ""), moment_text(run.decided_at) if run.decided_at else ""]
    return [status, *decided, *([str(signed.author), moment_text(signed.at)] if signed else ["", ""])]


def moment_text(at: datetime) -> str:
    return timezone.localtime(at).isoformat(timespec="seconds")

"""How every page shows a run's status, its counts, a moment and a duration."""

from collections import Counter
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html

from lines.models import Run

register = template.Library()

_LOOKS = {
    "queued": ("secondary", "hourglass-split"),
    "running": ("primary", "arrow-repeat"),
    "succeeded": ("success", "check-circle"),
    "held": ("warning", "pause-circle"),
    "failed": ("danger", "x-circle"),
    "cancelled": ("secondary", "slash-circle"),
    "rejected": ("secondary", "hand-thumbs-down"),
    "superseded": ("secondary", "skip-forward"),
}


@register.inclusion_tag("runs/status.html")
def run_status(run: Run) -> dict[str, Any]:
    colour, icon = _LOOKS[run.status]
    return {"run": run, "colour": colour, "icon": icon}


@register.inclusion_tag("runs/counts.html")
def change_counts(run: Run) -> dict[str, int]:
    """The sums over a run's comparisons. For a list of runs, prefetch `change_sets`."""
    sums: Counter[str] = Counter()
    for change_set in run.change_sets.all():
        sums.update(change_set.counts)
    return {**sums, "compared": bool(sums)}


@register.simple_tag
def moment(value: datetime | None) -> str:
    if value is None:
        return ""
    local = timezone.localtime(value)
    shown = local.isoformat(timespec="seconds"), f"{local:%Y-%m-%d %H:%M:%S %Z}", f"{local:%Y-%m-%d %H:%M}"
    return format_html('<time datetime="{}" title="{}">{}</time>', *shown)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 59.5:
        return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def elapsed(run: Run) -> str:
    if run.started_at is None:
        return ""
    return duration(((run.finished_at or timezone.now()) - run.started_at).total_seconds())


@register.filter
def megabytes(size: int) -> str:
    return f"{size >> 20:,} MB"

from typing import Any

from django import template
from django.conf import settings
from django.db.models import Count, Sum

from collectorweb.errors import Refused
from lines.models import Line
from replays.models import KeptContent, KeptRun

register = template.Library()


@register.inclusion_tag("replays/verdict.html")
def replay_verdict(line: Line) -> dict[str, Any]:
    from replays.drafts import require_nothing_hidden  # Arrow takes long to import.
    from replays.reading import Outcome

    try:
        require_nothing_hidden(line, line.draft())
        return {"outcome": Outcome.latest_of(line), "has_runs": line.runs.filter(committed_at__isnull=False).exists()}
    except Refused as refusal:
        return {"withheld": str(refusal)}


@register.simple_tag
def kept_inputs() -> dict[str, Any]:
    stored = KeptContent.objects.aggregate(bytes=Sum("size", default=0), files=Count("pk"))
    return {**stored, "runs": KeptRun.objects.count(), "days": settings.KEEP_INPUTS_FOR.days}

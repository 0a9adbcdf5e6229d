"""Whether a run has its inputs."""

from django.conf import settings
from django.utils import timezone

from collectorweb.declarations.wording import counted
from lines.models import Run
from replays.models import KeptRun


def why_not_kept(run: Run) -> str:
    """A sentence, or nothing if they are kept."""
    if KeptRun.objects.filter(run=run).exists():
        return ""
    if run.is_active:
        return f"Run {run.pk} has not ended yet."
    if run.status == Run.Status.CANCELLED:
        return f"Run {run.pk} was cancelled, and so kept no inputs."
    for revision in filter(None, (run.revision, *run.called.all(), run.line.published)):
        if not revision.document.get("keep_inputs", True):
            return f'Run {run.pk} has no kept inputs, as the line "{revision.line_id}" has keep_inputs off.'
    if not settings.KEEP_INPUTS_FOR:
        return "This installation keeps no inputs (COLLECTOR_KEEP_INPUT_DAYS is 0)."
    if run.finished_at and run.finished_at < timezone.now() - settings.KEEP_INPUTS_FOR:
        days = counted(settings.KEEP_INPUTS_FOR.days, "day")
        return f"Inputs are kept for {days} (COLLECTOR_KEEP_INPUT_DAYS), and run {run.pk} is older."
    return f"Run {run.pk} has no kept inputs: it is of an earlier release, or could not keep them. Run the line again."

"""How far a run has come, as its page and the editor show it."""

from typing import Any

from django.utils import timezone

from lines.components import component_type
from lines.models import Run
from lines.models.masking import for_reader

_LOG_BYTES_SHOWN = 50_000
_LONG_WAIT_SECONDS = 20


def progress_shown(run: Run) -> dict[str, Any]:
    queued = run.status == Run.Status.QUEUED
    return {
        "run": run,
        "components": [item | _kind_of(item["type"]) for item in run.components],
        "seconds": sum(item["seconds"] for item in run.components),
        "ahead": run.line.runs.filter(status=Run.Status.RUNNING).first() if queued else None,
        "waited_long": queued and (timezone.now() - run.queued_at).total_seconds() > _LONG_WAIT_SECONDS,
        **_end_of_log(run),
    }


def _kind_of(name: str) -> dict[str, Any]:
    model = component_type(name)
    return {"kind": model.title_for({"type": name}), "is_source": model.family == "source"}


def _end_of_log(run: Run) -> dict[str, Any]:
    try:
        with run.log_file.open("rb") as file:
            cut = file.seek(max(0, run.log_file.stat().st_size - _LOG_BYTES_SHOWN)) > 0
            log = file.read(_LOG_BYTES_SHOWN).decode(errors="ignore")
            shown = for_reader("lines.sensitive.texts.run_log", run, log)
            return {"log": shown, "log_is_cut": cut and shown is log}
    except FileNotFoundError:
        return {"log": ""}

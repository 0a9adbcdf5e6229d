from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.http import urlencode

from lines.models import ChangeSet, Run
from lines.models.review import Decision
from lines.reports import rivals, stages, wording
from lines.reports.flags import open_flags
from lines.reports.inbox import WARNING_EVENTS
from lines.reports.rollbacks import undone_runs

if TYPE_CHECKING:
    from lines.reports.changes import Difference

register = template.Library()
register.filter(wording.comparison_name)
register.filter(wording.compared_with)
register.filter(wording.component_name)
register.filter(wording.path_name)
register.filter(wording.plain_reason)
register.filter(rivals.rivals_of)
register.filter(rivals.superseding_commit)

_COMPARISONS_SHOWN = 200
_EVENTS_SHOWN = 8
_FLAGS_SHOWN = 20


@register.inclusion_tag("reports/panel.html", takes_context=True)
def run_reports(context: template.Context, run: Run) -> dict[str, Any]:
    """A run's counts, its explanation if the brake spoke, and what is left to decide."""
    from lines.engine.errors import LineError
    from lines.reports.diagnosis.causes import diagnose
    from lines.reports.review import review_status

    change_sets = list(run.change_sets.all())
    if len(change_sets) > _COMPARISONS_SHOWN:
        change_sets = [found for found in change_sets if found.file]
    events = sorted(run.events.items(), key=lambda item: (item[0] not in WARNING_EVENTS, -item[1]))
    last = run.line.commits.filter(scope=run.scope, compared_nothing=False).last()
    panel = {name: context.get(name) for name in ("request", "roles", "csrf_token")} | {
        "run": run,
        "change_sets": change_sets,
        "lookalikes": [found for found in change_sets if found.lookalike_keys],
        "moves_on": any(found.next_base_id for found in change_sets),
        "events": events[:_EVENTS_SHOWN],
        "more_events": len(events[_EVENTS_SHOWN:]),
        "warning_events": WARNING_EVENTS,
        "undone": run.pk in undone_runs(run),
        "moved_since": bool(run.committed_at and last and last.run_id != run.pk and last.at > run.committed_at),
    }
    try:
        panel["review_status"] = review_status(run)
        panel["causes"] = diagnose(run) if run.holds else []
    except LineError as error:
        panel["trouble"] = str(error)
    return panel


@register.filter
def with_stages(runs: Iterable[Run]) -> list[tuple[Run, stages.Stage]]:
    found = stages.stages_of(listed := list(runs))
    return [(run, found[run.pk]) for run in listed]


@register.filter
def flags_of(run: Run) -> list[Decision]:
    return list(open_flags().filter(change_set__run=run)[:_FLAGS_SHOWN])


@register.filter
def single_texts(key: Mapping[str, str]) -> Mapping[str, str]:
    from lines.reports import history

    return history.single_texts(key)


@register.filter
def key_query(key: Mapping[str, str]) -> str:
    return urlencode({"key": list(single_texts(key).values())}, doseq=True)


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `mapping.items` would find a user's attribute of that name first."""
    return list(mapping.items())


@register.filter
def once_per_item(differences: list["Difference"]) -> list["Difference"]:
    """Aligned lists gain and lose the same whole items, so the first speaks for all."""
    return [each for each in differences if each.parts[:1] in ((), (each.attribute,))]


@register.filter
def with_repeated_keys(change_sets: Iterable[ChangeSet]) -> list[ChangeSet]:
    return [found for found in change_sets if found.disputed_keys or found.settled_keys]


@register.filter
def as_key(key: Mapping[str, str]) -> str:
    from lines.reports.review import key_text

    return key_text(key)


@register.filter
def at(mapping: Mapping[str, Any], name: str) -> Any:
    return mapping.get(name, "")


@register.filter
def is_list(value: object) -> bool:
    return isinstance(value, list)


@register.simple_tag(takes_context=True)
def sort_state(context: template.Context, name: str) -> dict[str, str]:
    """For a column's heading: its `aria-sort`, and the `order` that a click asks for."""
    asked = context["request"].GET
    if asked.get("sort") != name:
        return {"now": "", "next": "asc"}
    return (
        {"now": "descending", "next": "asc"} if asked.get("order") == "desc" else {"now": "ascending", "next": "desc"}
    )

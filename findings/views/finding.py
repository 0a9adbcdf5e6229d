"""One finding's page."""

from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_GET

from collectorweb.roles import Request, requires
from findings.fixing.following import follow
from findings.models import Event, Finding, Handover, Progress
from findings.views.actions import offered_for
from findings.views.common import show
from ledger.concepts import HELD, Concept
from lines.views.common import PAGE_SIZE

_MOST_PATHS = 50
_SHOWN_ELSEWHERE = {"access", "path", "about", "silo", "id", "identity_silo", "identity", "severity", "owner_silo"}
_WITH_A_PAGE = {concept.value for concept in Concept if not concept.is_link}


@requires()
@require_GET
def finding(request: Request, pk: int) -> HttpResponse:
    related = ("of_check__revision", "of_check__evaluation", "waiver__author", "fixed_by__line")
    found = get_object_or_404(Finding.objects.select_related(*related), pk=pk)
    events = found.events.select_related("author", "run__line", "waiver").order_by("-pk")
    last_change = events.exclude(state="").first()
    return show(
        request,
        "finding",
        "list",
        finding=found,
        check=found.of_check,
        took=found.closed_at and found.closed_at - found.opened_at,
        paths=_paths(found)[:_MOST_PATHS],
        more_paths=max(0, len(found.paths) - _MOST_PATHS),
        last_change=last_change,
        waiver_ended=last_change and last_change.kind == Event.Kind.WAIVER_ENDED,
        handover=_handover(found),
        records=_records(found),
        facts=[
            (name, value) for name, value in found.facts.items() if name not in _SHOWN_ELSEWHERE and value is not None
        ],
        page=Paginator(events, PAGE_SIZE).get_page(request.GET.get("page")),
        actions=[action for action in offered_for(request.user, found) if action.name != "comment"],
    )


def _handover(found: Finding) -> Handover | None:
    current = found.handovers.filter(is_current=True).select_related("fix__line", "fix__author")
    handover = current.first()
    if handover and handover.progress in (Progress.RUNNING, Progress.HELD) and handover.fix.line_id:
        follow(handover.fix.line_id)
        return current.first()
    return handover


def _paths(found: Finding) -> list[tuple[str, str]]:
    """Each with the address at which the ledger shows its steps, while the data has it."""
    addresses = {}
    for held in [] if found.closed_at else found.access:
        asked = {name: held.get(name) for name in ("silo", "id", "account_silo", "account")}
        if held.get("kind") in HELD and all(asked.values()):
            addresses[held.get("path")] = f"{reverse('ledger_record', args=[held['kind'], 'ways'])}?{urlencode(asked)}"
    return [(path, addresses.get(path, "")) for path in found.paths]


def _records(found: Finding) -> list[dict[str, Any]]:
    """Those of the ledger that it is about, as `ledger_value` takes them."""
    places = [
        (found.concept, found.silo, found.record_id),
        (Concept.IDENTITY.value, found.identity_silo, found.identity),
    ]
    names = {"account": found.facts.get("login"), "identity": found.facts.get("person") or found.facts.get("holder")}
    return [
        {"concept": concept, "silo": silo, "id": key, "name": str(names.get(concept) or key), "found": True}
        for concept, silo, key in dict.fromkeys(places)
        if concept in _WITH_A_PAGE and silo and key
    ]

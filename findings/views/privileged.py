"""The groups and permissions that are marked as privileged."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires
from findings import marks
from findings.forms import MarkForm
from findings.models import Mark
from findings.views.common import explanations_shown, show
from ledger.concepts import HELD
from ledger.queries.search import search
from ledger.reading import Ledger
from lines.views.common import PAGE_SIZE

_MOST_OFFERED = 10


@requires(in_any_team=True)
@require_GET
def privileged(request: Request) -> HttpResponse:
    sought = request.GET.get("q", "").replace("\0", "").strip()
    page = Paginator(marks.current().select_related("author"), PAGE_SIZE).get_page(request.GET.get("page"))
    try:
        of_the_ledger = _of_the_ledger(Ledger.at(), sought)
    except Explained as error:
        of_the_ledger = {"trouble": str(error)}
    return show(request, "privileged", "privileged", page=page, search=sought, **of_the_ledger)


def _of_the_ledger(ledger: Ledger, sought: str) -> dict[str, Any]:
    found, marked = search(ledger, sought, HELD), set(marks.current().values_list("concept", "silo", "record_id"))
    offered = [(row["name"], (row["kind"], row["silo"], row["id"]) in marked) for row in found[:_MOST_OFFERED]]
    return {"offered": offered, "not_offered": len(found) - len(offered), "unknown": set(marks.unknown(ledger))}


@requires(Role.EDITOR, in_any_team=True)
@require_POST
def mark(request: Request) -> HttpResponse:
    form = MarkForm(request.POST)
    with explanations_shown(request):
        if not form.is_valid():
            raise Refused(" ".join(f"{form[name].label}: {faults[0]}" for name, faults in form.errors.items()))
        made = marks.mark(request.user, **form.cleaned_data)
        messages.success(request, f'"{made}" is marked as privileged.')
    return redirect(_back(request))


@requires(Role.EDITOR, in_any_team=True)
@require_POST
def unmark(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Mark, pk=pk)
    with explanations_shown(request):
        marks.unmark(request.user, found)
        messages.success(request, f'"{found}" is no longer marked as privileged.')
    return redirect(_back(request))


def _back(request: Request) -> str:
    """The buttons are also on the ledger's pages."""
    asked = request.POST.get("next", "")
    return asked if asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None) else reverse("privileged")

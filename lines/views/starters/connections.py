"""What an admin does for a starter's connection, without leaving the starter."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from collectorweb.declarations.wording import listed
from collectorweb.roles import Request, Role, requires
from connections.views.editing import edit_page
from lines.starters.about import NeededConnection
from lines.starters.catalogue import Starter
from lines.starters.connecting import add_tables, prefilled
from lines.views.common import refusals_shown
from lines.views.starters.common import advice_of, starter_or_404


@requires(Role.ADMIN)
def new_connection(request: Request, starter: str) -> HttpResponse:
    found = starter_or_404(starter)
    advice = "\n".join(text for text, _ in advice_of(found))
    return edit_page(request, prefilled(_needed(found)), reverse("starter", args=[starter]), advice)


@requires(Role.ADMIN)
@require_POST
def add_missing_tables(request: Request, starter: str) -> HttpResponse:
    needed, identifier = _needed(starter_or_404(starter)), request.POST.get("connection", "")
    with refusals_shown(request):
        added = add_tables(needed, identifier, request.user)
        messages.success(request, f"Added to {identifier}: {listed(added)}." if added else f"{identifier} has them.")
    return redirect(f"{reverse('starter', args=[starter])}?{urlencode({'connection': identifier[:500]})}")


def _needed(starter: Starter) -> NeededConnection:
    if starter.about.connection is None:
        raise Http404
    return starter.about.connection

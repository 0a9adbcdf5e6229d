"""The list of connections, one connection, and the history."""

from collections import defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import listed
from collectorweb.dependants import Use, asking_first, uses_of
from collectorweb.models import AuditEntry
from collectorweb.roles import Request, Role, requires
from connections.audit import audited, described_settings, history_of
from connections.errors import AccessError
from connections.forms import EditorsForm
from connections.models import Connection, Connector
from connections.packages import PACKAGES

_ENTRIES_PER_PAGE = 30


@requires(Role.ADMIN)
def connections(request: Request) -> HttpResponse:
    users = defaultdict(list, {name: _users(uses) for name, uses in uses_of(Kind.CONNECTION).items()})
    groups = [
        (
            connector,
            [(each, *_state(each), users[each.identifier.lower()]) for each in connector.connections.all()],
        )
        for connector in Connector.objects.prefetch_related("connections__editors")
    ]
    packages = [(key, each.icon, each.title(), each.summary()) for key, each in PACKAGES.items()]
    return render(request, "connections/list.html", {"groups": groups, "packages": packages})


@requires(Role.ADMIN)
def connection(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Connection, pk=pk)
    context = {
        "connection": found,
        "fault": _state(found)[1],
        "settings": described_settings(found),
        "steps": found.steps(),
        "editors": EditorsForm(found),
        "uses": uses_of(Kind.CONNECTION)[found.identifier.lower()],
    }
    return render(request, "connections/overview.html", context)


@requires(Role.ADMIN)
@require_POST
def grant(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Connection, pk=pk)
    form = EditorsForm(found, request.POST)
    if form.is_valid():
        with asking_first(request.POST.get("confirm", "")), audited(found, request.user):
            found.editors.set(form.cleaned_data["editors"])
        messages.success(request, f"Editors who may use it: {listed(map(str, form.cleaned_data['editors']))}.")
    else:
        messages.error(request, "One of those people is no longer an editor, so nothing was saved. Choose again.")
    return redirect(found)


@requires(Role.ADMIN)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Connection, pk=pk)
    with audited(found, request.user):
        if names := dict.fromkeys(use.name for use in uses_of(Kind.CONNECTION)[found.identifier.lower()]):
            messages.error(request, f"{found} cannot be deleted while it is used by {listed(names)}.")
            return redirect(found)
        found.delete()
    messages.success(request, f"{found} was deleted.")
    return redirect("connections")


@requires(Role.ADMIN)
def history(request: Request) -> HttpResponse:
    return render(request, "connections/all_history.html", _page(request, history_of(None)))


@requires(Role.ADMIN)
def connection_history(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Connection, pk=pk)
    entries = history_of(found)
    return render(request, "connections/history.html", {"connection": found, **_page(request, entries)})


def _page(request: Request, entries: QuerySet[AuditEntry]) -> dict[str, object]:
    return {"page": Paginator(entries, _ENTRIES_PER_PAGE).get_page(request.GET.get("page"))}


def _users(uses: list[Use]) -> list[Use]:
    """One for each line, however often it uses the connection."""
    return list({use.url: use for use in uses}.values())


def _state(found: Connection) -> tuple[str, AccessError | None]:
    """Where its data is, or else why its settings cannot be used. No server is contacted."""
    try:
        return found.access().package.place(), None
    except AccessError as error:
        return "", error

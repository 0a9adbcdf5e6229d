"""Creating and changing connectors and connections."""

from django.contrib import messages
from django.db.models import ProtectedError
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collectorweb.dependants import asking_first
from collectorweb.forms import DeclarationForm
from collectorweb.roles import Request, Role, requires
from connections.access import Access, Finding
from connections.audit import audited
from connections.errors import AccessError
from connections.exchange.importing import connector_named
from connections.forms import ConnectionForm, NamedForm
from connections.models import Connection, Connector
from connections.packages import PACKAGES
from connections.packages.base import Package
from connections.settings.sql import password_apart
from connections.views.choosing import choices_page


@requires(Role.ADMIN)
def new(request: Request, package: str) -> HttpResponse:
    if package not in PACKAGES:
        raise Http404
    return edit_page(request, Connection(package=package))


@requires(Role.ADMIN)
def edit(request: Request, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk)
    try:
        connection.require_package()
    except AccessError:
        return redirect(connection)  # Its page says why.
    return edit_page(request, connection)


@requires(Role.ADMIN)
@require_POST
def test(request: Request, pk: int) -> HttpResponse:
    try:
        findings = get_object_or_404(Connection, pk=pk).access().test()
    except AccessError as error:
        findings = [Finding.of_failure("Settings", error)]
    return _findings(request, findings)


@requires(Role.ADMIN)
def connector(request: Request, pk: int | None = None) -> HttpResponse:
    found = Connector() if pk is None else get_object_or_404(Connector, pk=pk)
    form = NamedForm(found, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with audited(found, request.user):
            form.fill()
            found.save()
        messages.success(request, f"The connector {found} was saved.")
        return redirect("connections")
    return render(request, "connections/connector.html", {"connector": found, "form": form})


@requires(Role.ADMIN)
@require_POST
def delete_connector(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Connector, pk=pk)
    try:
        with audited(found, request.user):
            found.delete()
    except ProtectedError:
        messages.error(request, f"The connector {found} has connections. Move or delete them first.")
    else:
        messages.success(request, f"The connector {found} was deleted.")
    return redirect("connections")


def edit_page(request: Request, connection: Connection, back_to: str = "", advice: str = "") -> HttpResponse:
    """`back_to` is the address of a page that sent the admin here. After a save it gets `connection` in its query."""
    posted = _posted(request, connection) if request.method == "POST" else None
    form = ConnectionForm(connection, posted)
    settings = DeclarationForm(
        connection.package_type, connection.readable_settings(), posted, check=connection.pk is not None
    )
    if "choose" in request.POST:
        return choices_page(request, settings)
    if "test" in request.POST:
        return _test_unsaved(request, connection, form, settings)
    if form.is_valid() and settings.is_valid() and settings.instance:
        with asking_first(request.POST.get("confirm", "")), audited(connection, request.user):
            form.fill()
            connection.connector = connector_named(form.cleaned_data["connector"], request.user)
            connection.deactivation = form.cleaned_data["deactivation"]
            connection.put_settings(settings.instance.to_data())
            connection.save()
        messages.success(request, f"{connection} was saved.")
        return redirect(f"{back_to}?connection={connection}" if back_to else connection)
    context = {
        "connection": connection,
        "form": form,
        "settings": settings,
        "connectors": Connector.objects.all(),
        "picked": connection.package_type.picked,
        "back_to": back_to,
        "advice": advice,
    }
    return render(request, "connections/edit.html", context)


def _posted(request: Request, connection: Connection) -> QueryDict:
    """A password that was pasted inside a database's URL must not be drawn with it."""
    posted = request.POST.copy()
    if connection.package == "sql" and "settings-url" in posted:
        for name, value in password_apart({"url": posted["settings-url"]}).items():
            posted[f"settings-{name}"] = value
    return posted


def _test_unsaved(
    request: Request, connection: Connection, form: ConnectionForm, settings: DeclarationForm[Package]
) -> HttpResponse:
    if not (settings.is_valid() and settings.instance):
        return _findings(request, [Finding("Settings", False, "Correct the marked settings first.")], settings.marks())
    form.is_valid()
    connection.deactivation = form.cleaned_data.get("deactivation", connection.deactivation)
    identifier = form.cleaned_data.get("identifier", "New")
    access = Access(identifier, settings.instance, connection.steps(), connection.deactivated)
    return _findings(request, access.test(), settings.marks())


def _findings(request: Request, findings: list[Finding], marks: str = "") -> HttpResponse:
    context = {"findings": findings, "good": all(finding.good for finding in findings), "marks": marks}
    return render(request, "connections/findings.html", context)

"""A connection's tables and transformations, with previews."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collectorweb.dependants import asking_first
from collectorweb.forms import DeclarationForm
from collectorweb.roles import Request, Role, requires
from connections.audit import audited
from connections.errors import AccessError
from connections.models import Connection
from connections.preview import preview
from connections.transformations.declarations import Transformations


@requires(Role.ADMIN)
def tables(request: Request, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk)
    names, fault = _tables(connection)
    chosen = request.GET.get("table") or next(iter(names), "")
    context = {"connection": connection, "tables": names, "fault": fault, "chosen": chosen}
    return render(request, "connections/tables.html", context)


@requires(Role.ADMIN)
def rows(request: Request, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk)
    return render(request, "connections/rows.html", _preview(connection, request.GET.get("table", "")))


@requires(Role.ADMIN)
def transformations(request: Request, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk)
    names, fault = _tables(connection)
    form = _form(request, connection, names)
    if form.is_valid() and form.instance:
        with asking_first(request.POST.get("confirm", "")), audited(connection, request.user):
            connection.transformations = [step.to_data() for step in form.instance.transformations]
            connection.save(update_fields=["transformations"])
        messages.success(request, "The transformations were saved. They apply from the next run on.")
        for problem in form.problems:
            messages.warning(request, problem.message)
        return redirect("connection_transformations", pk)
    named = [step.table for step in connection.steps() if step.table in names]
    context = {"connection": connection, "form": form, "tables": names, "fault": fault, "chosen": named[:1]}
    return render(request, "connections/transformations.html", context)


@requires(Role.ADMIN)
@require_POST
def before_and_after(request: Request, pk: int) -> HttpResponse:
    """Previews the transformations as they are in the form, saved or not."""
    connection = get_object_or_404(Connection, pk=pk)
    form = _form(request, connection, _tables(connection)[0])
    context: dict[str, Any] = {"fault": AccessError("Correct the marked settings to see the preview.")}
    if form.instance:
        context = _preview(connection, request.POST.get("table", ""), form.instance)
    return render(request, "connections/before_and_after.html", context | {"marks": form.marks()})


def _form(request: Request, connection: Connection, names: list[str]) -> DeclarationForm[Transformations]:
    form = DeclarationForm(
        Transformations,
        {"transformations": connection.transformations},
        request.POST if request.method == "POST" else None,
        suggest=lambda path, kind: names if path[-1] == "table" else None,
    )
    for at, step in enumerate(form.instance.transformations if form.instance and names else ()):
        if step.table and not any(connection.access().same_table(step.table, name) for name in names):
            message = f'There is no table "{step.table}" now, so transformation {at + 1} applies to nothing.'
            form.add_problem(("transformations", at, "table"), message, warning=True)
    return form


def _tables(connection: Connection) -> tuple[list[str], AccessError | None]:
    try:
        return connection.access().tables(), None
    except AccessError as error:
        return [], error


def _preview(connection: Connection, table: str, unsaved: Transformations | None = None) -> dict[str, Any]:
    try:
        access = connection.access()
        access = replace(access, transformations=unsaved.transformations) if unsaved else access
        shown = preview(access, table, transformed_first=unsaved is not None)
        return {"preview": shown, "transformed": bool(access.steps(table))}
    except AccessError as error:
        return {"fault": error}

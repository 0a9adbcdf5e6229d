"""Writing a check beside its live result, and importing one."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.declarations.wording import listed
from collectorweb.errors import Explained, Refused
from collectorweb.forms.shapes import labelled
from collectorweb.roles import Request, Role, requires
from findings.checks.documents import STARTER, check_yaml, parse_check
from findings.forms import ImportForm
from findings.models import Check, CheckRevision
from findings.querying.readable import EARLIER
from findings.reports.revisions import differences, merged
from findings.saving import all_checks, save_check
from findings.trying import describe_check_views, try_check
from findings.views.check_forms import CheckForm, TuningForm
from findings.views.common import find_check, number_in, show
from ledger.reading import Ledger
from ledger.views.page import day_in

_ROWS_SHOWN = 25


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def edit(request: Request, check_id: str = "") -> HttpResponse:
    check = find_check(check_id) if check_id else None
    form, seen = _form(request, check)
    if definition := form.definition():
        try:
            saved = save_check(request.user, definition, seen.number if seen else 0)
        except Explained as error:
            if error.code == "conflict" and seen:
                return _after_a_conflict(request, find_check(check_id), form, seen)
            if error.code == "conflict":
                form.controls.add_problem(("id",), str(error))
            else:
                form.show(error)
        else:
            messages.success(request, "Nothing has changed." if saved.current == seen else f"Saved as {saved.current}.")
            return redirect(saved)
    return _editor(request, check, form, seen)


@requires(Role.EDITOR)
@require_POST
def trial(request: Request, check_id: str = "") -> HttpResponse:
    """The part of the editor that shows what the check would find."""
    form, _ = _form(request, find_check(check_id) if check_id else None)
    found: dict[str, Any] = {}
    if definition := form.definition():
        try:
            day = day_in(request.POST.get("day", ""))
            found = {"day": day, "trial": try_check(definition, day, _ROWS_SHOWN)}
        except Explained as error:
            found = {"trouble": str(error), "busy": error.code == "busy"}
    controls = form.controls
    faults = [(labelled(controls.model, controls.data, fault.path), fault.message) for fault in controls.problems]
    return show(request, "checks/trial", "checks", marks=controls.marks(), faults=faults, **found)


def _form(request: Request, check: Check | None) -> tuple[CheckForm, CheckRevision | None]:
    """With the revision from which the person started."""
    posted = request.POST if request.method == "POST" else None
    if check is None:
        return CheckForm(parse_check(STARTER.encode()), posted, is_new=True), None
    seen = check.revisions.filter(number=number_in(request.POST.get("seen")) or 0).first() or check.current
    return (TuningForm if check.builtin else CheckForm)(seen.definition, posted), seen


def _after_a_conflict(request: Request, check: Check, form: CheckForm, seen: CheckRevision) -> HttpResponse:
    """The form again, with both people's changes in it."""
    mine = form.definition()
    assert mine
    values, clashes = merged(*map(form.values_of, (seen.definition, mine, check.definition)))
    again = type(form)(check.definition, values=values)
    for name in clashes:
        again.controls.add_problem((name,), "You both changed this. This is yours.", warning=True)
    return _editor(
        request,
        check,
        again,
        check.current,
        conflict=True,
        differences=differences(seen.definition, check.definition),
        clashes=listed(labelled(again.controls.model, values, (name,)) for name in clashes) if clashes else "",
    )


def _editor(
    request: Request, check: Check | None, form: CheckForm, seen: CheckRevision | None, **more: Any
) -> HttpResponse:
    views = []
    with suppress(Explained):  # The live result says what is wrong with the ledger.
        views = [] if check and check.builtin else describe_check_views(Ledger.at())
    shown = {"views": views, "listed_views": [view for view in views if not view["name"].startswith(EARLIER)]}
    return show(request, "checks/edit", "checks", check=check, form=form.controls, seen=seen, **shown, **more)


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def import_check(request: Request) -> HttpResponse:
    """A file is shown first, and saved by a second form, which holds its text."""
    form = ImportForm(request.POST, request.FILES) if "file" in request.FILES else ImportForm()
    try:
        if "text" in request.POST:
            definition = parse_check(request.POST["text"].replace("\r\n", "\n").encode())
            saved = save_check(request.user, definition, number_in(request.POST.get("seen")) or 0)
            messages.success(request, f"Imported as {saved.current}.")
            return redirect(saved)
        if form.is_valid():
            return _what_it_changes(request, form.cleaned_data["file"].read())
        if request.method == "POST" and not form.is_bound:
            raise Refused("Choose a file.")
    except Explained as error:
        return show(request, "checks/import", "checks", form=ImportForm(), refusal=str(error))
    return show(request, "checks/import", "checks", form=form)


def _what_it_changes(request: Request, content: bytes) -> HttpResponse:
    definition = parse_check(content)
    check = all_checks().filter(pk=definition.id).first()
    return show(
        request,
        "checks/import_differences",
        "checks",
        check=check,
        definition=definition,
        text=check_yaml(definition),
        differences=differences(check.definition if check else None, definition),
    )

"""The list of checks, a check's page and its revisions, and the buttons on them."""

from itertools import zip_longest

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from collectorweb.errors import Explained
from collectorweb.roles import Request, Role, requires
from findings import saving
from findings.checks.documents import check_yaml
from findings.fixing.handing import why_not_fix
from findings.forms import CopyForm
from findings.models import Check, CheckRevision
from findings.reports.counts import count_findings
from findings.reports.revisions import changed_settings, differences
from findings.views.common import explanations_shown, find_check, number_in, show
from lines.views.common import PAGE_SIZE

_EVALUATIONS_SHOWN = 10


@requires()
@require_GET
def check_list(request: Request) -> HttpResponse:
    rows = sorted(count_findings(saving.all_checks()).by_check, key=lambda row: row.check.title.casefold())
    return show(request, "checks/list", "checks", rows=rows)


@requires()
@require_GET
def check_page(request: Request, check_id: str) -> HttpResponse:
    check = find_check(check_id)
    return show(
        request,
        "checks/check",
        "checks",
        tab="overview",
        check=check,
        definition=check.definition,
        counts=count_findings([check]).by_check[0],
        page=Paginator(check.evaluations.select_related("revision"), _EVALUATIONS_SHOWN).get_page(
            request.GET.get("page")
        ),
        why_not_fix=why_not_fix(check),
        waits_for_leave=saving.waits_for_leave(check),
        encrypted_warning=saving.ENCRYPTED_WARNING,
    )


@requires()
@require_GET
def revisions(request: Request, check_id: str) -> HttpResponse:
    check = find_check(check_id)
    page = Paginator(check.revisions.select_related("author"), PAGE_SIZE).get_page(request.GET.get("page"))
    earlier = check.revisions.filter(number__lt=page[0].number)[:PAGE_SIZE]
    rows = [
        (revision, changed_settings(before.document, revision.document) if before else [])
        for revision, before in zip_longest(page, earlier)
    ]
    return show(request, "checks/revisions", "checks", tab="revisions", check=check, page=page, rows=rows)


@requires()
@require_GET
def revision(request: Request, check_id: str, number: int) -> HttpResponse:
    check = find_check(check_id)
    found = _revision(check, number)
    before = check.revisions.filter(number__lt=number).first()
    return show(
        request,
        "checks/revision",
        "checks",
        tab="revisions",
        check=check,
        revision=found,
        before=before,
        differences=differences(before.definition if before else None, found.definition),
        text=check_yaml(found.definition),
    )


@requires()
@require_GET
def export(request: Request, check_id: str, number: int) -> HttpResponse:
    text = check_yaml(_revision(find_check(check_id), number).definition)
    headers = {"Content-Disposition": f'attachment; filename="{check_id}.yaml"'}
    return HttpResponse(text, content_type="application/yaml; charset=utf-8", headers=headers)


@requires(Role.EDITOR)
@require_POST
def restore(request: Request, check_id: str, number: int) -> HttpResponse:
    check = find_check(check_id)
    found = _revision(check, number)
    with explanations_shown(request):
        saved = saving.save_check(request.user, found.definition, number_in(request.POST.get("seen")))
        messages.success(request, f"Restored {found} as {saved.current}.")
    return redirect(check)


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def copy(request: Request, check_id: str) -> HttpResponse:
    check = find_check(check_id)
    form = CopyForm(request.POST) if request.method == "POST" else CopyForm(initial={"id": f"{check_id[:59]}-copy"})
    if form.is_valid():
        try:
            made = saving.copy_check(request.user, check, form.cleaned_data["id"])
        except Explained as error:
            form.add_error("id", str(error))
        else:
            messages.success(request, "This is the copy. It is switched off until you switch it on.")
            return redirect("check_edit", made.pk)
    return show(request, "checks/copy", "checks", check=check, form=form)


@requires(Role.EDITOR)
@require_POST
def switch(request: Request, check_id: str) -> HttpResponse:
    check, on = find_check(check_id), "on" in request.POST
    with explanations_shown(request):
        saving.switch_check(request.user, check, on)
        messages.success(request, "Switched on." if on else "Switched off. Its findings are withdrawn, and not fixed.")
    return redirect(check)


@requires(Role.EDITOR)
@require_POST
def reset(request: Request, check_id: str) -> HttpResponse:
    check = find_check(check_id)
    with explanations_shown(request):
        saving.reset_check(request.user, check)
        messages.success(request, "The check has its built-in settings again.")
    return redirect(check)


@requires(Role.ADMIN)
@require_POST
def allow_encrypted(request: Request, check_id: str) -> HttpResponse:
    check, allowed = find_check(check_id), "allowed" in request.POST
    with explanations_shown(request):
        saving.allow_encrypted(request.user, check, allowed)
        messages.success(request, f"The check may {'now' if allowed else 'no longer'} read encrypted loads.")
    return redirect(check)


def _revision(check: Check, number: int) -> CheckRevision:
    return get_object_or_404(check.revisions.select_related("author"), number=number)

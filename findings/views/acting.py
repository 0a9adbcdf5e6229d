"""The page that shows the chosen findings, asks for what an action needs, and carries it out."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, requires
from findings.fixing.handing import why_not_fix
from findings.forms import ActionForm
from findings.models import Check
from findings.models.findings import FindingQuerySet
from findings.reports.folding import Folds
from findings.views.actions import Action
from findings.views.choosing import Choice, fingerprint
from findings.views.common import show

_FOLDS_SHOWN = 10
_CHANGED = (
    "The list has changed since this page was drawn, so nothing was done. These are the findings as they are now."
)


@require_http_methods(["GET", "POST"])
def act(request: Request, action: Action) -> HttpResponseBase:
    return requires(*action.roles)(_act)(request, action)


def _act(request: Request, action: Action) -> HttpResponse:
    choice, drawn_at = Choice(request), timezone.now()
    try:
        chosen = choice.findings()
    except Refused as error:
        messages.error(request, str(error))
        return redirect(choice.came_from)
    findings = action.among(chosen)
    seen = {"seen": fingerprint(findings), "seen_at": drawn_at.isoformat()}
    if request.method == "GET":
        return _page(request, action, choice, chosen, action.form(initial=seen))
    form = action.form(request.POST)
    try:
        if request.POST.get("seen", "") not in ("", seen["seen"]) or not findings.exists():
            raise Refused(_CHANGED)
        if not form.is_valid():
            return _page(request, action, choice, chosen, form)
        changed = action.perform(request.user, findings, form.cleaned_data)
    except Explained as error:
        return _page(request, action, choice, chosen, action.form(request.POST.dict() | seen), refusal=str(error))
    messages.success(request, action.done.format(counted(changed, "finding")) if changed else "It was so already.")
    return redirect(choice.came_from)


def _page(
    request: Request, action: Action, choice: Choice, chosen: FindingQuerySet, form: ActionForm, **more: Any
) -> HttpResponse:
    findings = action.among(chosen)
    all_folds = Folds(findings)
    count, folds = all_folds.findings, all_folds[:_FOLDS_SHOWN]
    checks = Check.objects.filter(pk__in=findings.values("of_check")) if action.name == "fix" else []
    fixing = [(check, why_not_fix(check)) for check in checks]
    return show(
        request,
        "act",
        "list",
        action=action,
        form=form,
        count=count,
        left_out=chosen.count() - count,
        folds=folds,
        not_shown=count - sum(fold.count for fold in folds),
        fixing=fixing,
        possible=count and not any(obstacle for _, obstacle in fixing),
        back=choice.came_from,
        **more,
    )

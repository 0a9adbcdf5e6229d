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
from findings.forms import ActionForm
from findings.models import Check
from findings.models.findings import FindingQuerySet
from findings.reports.folding import Folds
from findings.views.actions import Action
from findings.views.choosing import Choice, fingerprint
from findings.views.common import show

_FOLDS_SHOWN = 10
_CHANGED = "These findings have changed since you were shown them, so nothing was done. This is how they are now."


@require_http_methods(["GET", "POST"])
def act(request: Request, action: Action) -> HttpResponseBase:
    return requires(*action.roles, in_any_team=True)(_act)(request, action)


def _act(request: Request, action: Action) -> HttpResponse:
    choice, drawn_at = Choice(request), timezone.now()
    try:
        chosen = choice.findings()
    except Refused as error:
        messages.error(request, str(error))
        return redirect(choice.came_from)
    action.require_role(request.user, chosen)
    fitting = action.among(chosen)
    checks = _checks_with_obstacles(action, fitting)
    findings = fitting.exclude(of_check__in=[check for check, obstacle in checks if obstacle])
    seen = {"seen": fingerprint(findings), "seen_at": drawn_at.isoformat()}

    def page(form: ActionForm, refusal: str = "") -> HttpResponse:
        shown = {"action": action, "form": form, "refusal": refusal, "checks": checks, "back": choice.came_from}
        return show(request, "act", "list", left_out=chosen.count() - fitting.count(), **shown, **_summary(findings))

    if request.method == "GET":
        return page(action.form(initial=seen))
    form = action.form(request.POST)
    try:
        if request.POST.get("seen", "") not in ("", seen["seen"]) or not findings.exists():
            raise Refused(_CHANGED)
        if not form.is_valid():
            return page(form)
        changed = action.perform(request.user, findings, form.cleaned_data)
    except Explained as error:
        return page(action.form(request.POST.dict() | seen), str(error))
    messages.success(request, action.done.format(counted(changed, "finding")) if changed else "It was so already.")
    return redirect(choice.came_from)


def _checks_with_obstacles(action: Action, findings: FindingQuerySet) -> list[tuple[Check, str]]:
    """For an action that a check can stand in the way of: each check of these findings, with what does, if anything."""
    if action.obstacle is None:
        return []
    return [(check, action.obstacle(check)) for check in Check.objects.filter(pk__in=findings.values("of_check"))]


def _summary(findings: FindingQuerySet) -> dict[str, Any]:
    folds = Folds(findings)
    first = folds[:_FOLDS_SHOWN]
    return {"count": folds.findings, "folds": first, "not_shown": folds.findings - sum(fold.count for fold in first)}

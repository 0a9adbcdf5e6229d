"""What a reviewer does to a plan."""

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.views.common import refusals_shown
from lines.views.reports.common import back_to, posted_text
from plans import review
from plans.reports import choosing
from plans.reports.choosing import Verdict
from plans.reports.operations import Operations
from plans.undo import undo
from plans.views.common import choice_in, find_plan, number_in, plan_context


@requires(Role.REVIEWER)
@require_POST
def approve(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    with refusals_shown(request):
        review.approve(plan, request.user, number_in(request.POST, "version") or 0, posted_text(request, "reason"))
        messages.success(request, f"Plan {pk} is approved, with {counted(plan.pending, 'operation')}.")
    return redirect(plan)


@requires(Role.REVIEWER)
@require_POST
def reject(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    with refusals_shown(request):
        review.reject(plan, request.user, _reason(request))
        messages.success(request, f"Plan {pk} is rejected.")
    return redirect(plan)


@requires(Role.REVIEWER)
@require_POST
def stop(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    with refusals_shown(request):
        review.stop(plan, request.user)
    return redirect(plan)


@requires(Role.REVIEWER)
@require_POST
def resume(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    with refusals_shown(request):
        review.resume(plan, request.user)
    return redirect(plan)


@requires(Role.REVIEWER)
@require_POST
def try_again(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    with refusals_shown(request):
        review.try_again(plan, request.user)
    return redirect(plan)


@requires(Role.REVIEWER)
@require_POST
def decide(request: Request, pk: int, verdict: Verdict) -> HttpResponseBase:
    """On the operation at `position`, or on those of a sentence, a status and a search."""
    plan, position = find_plan(pk), number_in(request.POST, "position")
    if "position" in request.POST and (position is None or position >= plan.operations):
        raise Http404
    back = back_to(request, plan.get_absolute_url())
    with refusals_shown(request):
        reason = "" if verdict is Verdict.TAKE_IN else _reason(request)
        operations = Operations(plan)
        rows = operations.choose(choice_in(request.POST)) if position is None else np.array([position])
        done = choosing.decide(operations, rows, verdict, reason, request.user, number_in(request.POST, "count"))
        if "#" in back:
            return redirect(back)  # Its row shows what was done, and the reviewer goes on from there.
        messages.success(request, done)
    return redirect(back.partition("#")[0])


@requires(Role.REVIEWER)
@require_POST
def give_up(request: Request, pk: int) -> HttpResponseBase:
    """Dismisses all that a plan owes, which needs none of its tables."""
    plan = find_plan(pk)
    with refusals_shown(request):
        review.dismiss(plan, None, _reason(request), request.user)
        messages.success(request, f"Nothing of plan {pk} is outstanding any more.")
    return redirect(plan)


@requires(Role.REVIEWER)
def undo_page(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    if request.method == "POST":
        with refusals_shown(request):
            return redirect(undo(plan, request.user, posted_text(request, "reason")))
    return render(request, "plans/undo.html", plan_context(request, plan, "") | {"undos": plan.undos.all()})


def _reason(request: Request) -> str:
    if reason := posted_text(request, "reason"):
        return reason
    raise Refused("Give a reason. It is kept with the plan.")

"""What a reviewer decides, and an admin's rollback."""

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.models import Delivery, Run
from lines.models.review import Decision
from lines.reports import flags, review
from lines.reports.export import trail_sheet
from lines.reports.patterns.pattern import Pattern
from lines.reports.trail import trail_of
from lines.runs import bases, commit
from lines.runs.same_records import confirm_same_records
from lines.views.common import refusals_shown
from lines.views.reports.common import (
    back_to,
    explaining,
    find_change_set,
    find_pattern,
    find_run,
    page_of,
    posted_text,
)
from lines.views.reports.downloads import download


@requires(Role.REVIEWER)
@require_POST
def approve(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    with refusals_shown(request):
        commit.approve(run, request.user, _reason(request))
        messages.success(request, f"Run {run.pk} is approved, and its changes now count.")
    return redirect(run)


@requires(Role.REVIEWER)
@require_POST
def reject(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    with refusals_shown(request):
        commit.reject(run, request.user, _reason(request))
        messages.success(request, f"Run {run.pk} is rejected. Its changes do not count, and nothing was delivered.")
    return redirect(run)


@requires(Role.REVIEWER)
@require_POST
def same_records(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    with refusals_shown(request):
        again = confirm_same_records(run, request.user, _reason(request), Run.Trigger.PAGE)
        next_step = f"Run {again.pk} compares the input again." if again else "Run the line again to see what changed."
        messages.success(request, f"The records of run {run.pk} keep their history under their new keys. {next_step}")
        return redirect(again or run)
    return redirect(run)


@requires(Role.REVIEWER)
@require_POST
def sign_off(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    with refusals_shown(request):
        review.sign_off(run, request.user, posted_text(request, "comment"))
        done = "acknowledged" if run.status == Run.Status.FAILED else "signed off"
        messages.success(request, f"Run {run.pk} of {run.line} is {done}.")
        return redirect("inbox")
    return redirect(run)


@requires(Role.REVIEWER)
@require_POST
def decide(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set, verdict = find_change_set(pk, change_set_pk), request.POST.get("verdict", "")
    with refusals_shown(request):
        found = review.review_of(change_set)
        if found is None or verdict not in Decision.Verdict.values:
            raise Http404
        found.decide(_subject(request, found), verdict, posted_text(request, "comment"), request.user)
    back = back_to(request, reverse("run_changes", args=[pk, change_set_pk]))
    # At the anchor, a refusal's message would be out of sight.
    return redirect(back.partition("#")[0] if len(messages.get_messages(request)) else back)


@requires(Role.REVIEWER)
@require_POST
def clear_flag(request: Request, pk: int) -> HttpResponseBase:
    flag = get_object_or_404(Decision, pk=pk, verdict=Decision.Verdict.FLAGGED)
    with refusals_shown(request):
        flags.clear(flag, request.user, posted_text(request, "comment"))
        messages.success(request, "The flag is cleared.")
    return redirect(back_to(request, reverse("inbox")))


@requires()
@explaining
def trail(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    entries = trail_of(run)
    if "export" in request.GET:
        return download(f"{run.line_id}-run-{run.pk}-decisions", request.GET["export"], *trail_sheet(entries))
    return render(request, "reports/trail.html", {"run": run, "page": page_of(request, entries)})


@requires(Role.ADMIN)
def roll_back(request: Request, pk: int) -> HttpResponseBase:
    run = find_run(pk)
    if request.method == "POST":
        with refusals_shown(request):
            bases.roll_back(run, request.user, _reason(request))
            messages.success(request, f"The next run is compared with run {run.pk}. Deliveries were not undone.")
            return redirect(run)
    since = run.line.runs.filter(scope=run.scope)
    later = since.filter(committed_at__gt=run.committed_at) if run.committed_at else since.none()
    context = {
        "run": run,
        "page": page_of(request, later.prefetch_related("change_sets")),
        "deliveries": Delivery.objects.filter(run__in=later).exclude(status=Delivery.Status.DISCARDED).count(),
        "held": since.filter(status=Run.Status.HELD).count(),
    }
    return render(request, "reports/roll_back.html", context)


def _subject(request: Request, found: review.Review) -> Pattern | int:
    row = request.POST.get("row", "")
    if row.isdecimal() and len(row) < 19 and int(row) < len(found.changes):
        return int(row)
    return find_pattern(found, request.POST.get("pattern", ""))


def _reason(request: Request) -> str:
    if reason := posted_text(request, "reason"):
        return reason
    raise Refused("Give a reason. It is kept with the run.")

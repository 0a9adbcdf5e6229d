"""The list of runs, a run's page, and what can be done to a run and its deliveries."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from collectorweb.roles import Request, Role, requires
from lines.models import Delivery, Line, Run
from lines.reports.progress import progress_shown
from lines.runs import outbox, queue
from lines.sensitive.guards import require_readable_log
from lines.views.common import PAGE_SIZE, refusals_shown


class RunFilter(forms.Form):
    line = forms.ModelChoiceField(Line.objects.none(), required=False, empty_label="Any line")
    status = forms.ChoiceField(choices=[("", "Any status"), *Run.Status.choices], required=False)
    trigger = forms.ChoiceField(choices=[("", "Anything"), *Run.Trigger.choices], required=False, label="Started by")
    dry_run = forms.ChoiceField(
        choices=[("", "All runs"), ("False", "Real runs"), ("True", "Dry runs")], required=False, label="Kind"
    )
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.fields["line"].queryset = Line.objects.only("name")  # type: ignore[attr-defined]

    def runs(self) -> QuerySet[Run]:
        if not self.is_valid():
            return Run.objects.none()
        lookups = {"since": "queued_at__date__gte", "until": "queued_at__date__lte"}
        return Run.objects.filter(
            **{lookups.get(name, name): value for name, value in self.cleaned_data.items() if value}
        )


@requires()
@require_safe
def run_list(request: Request) -> HttpResponse:
    form = RunFilter(request.GET)
    runs = form.runs().select_related("line", "started_by").prefetch_related("change_sets")
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "runs/list.html", {"form": form, "page": page})


@requires()
@require_safe
def run_page(request: Request, pk: int) -> HttpResponse:
    run = _find(pk)
    context = {
        "line": run.line,
        "variables": list(run.variables.items()),
        "called": run.called.select_related("line").order_by("line_id"),
    }
    return render(request, "runs/run.html", context | progress_shown(run) | _deliveries(run))


@requires()
@require_safe
def run_progress(request: Request, pk: int) -> HttpResponse:
    run = _find(pk)
    if not run.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "runs/progress.html", progress_shown(run))


@requires()
@require_safe
def run_deliveries(request: Request, pk: int) -> HttpResponse:
    return render(request, "runs/deliveries.html", _deliveries(_find(pk)))


@requires()
@require_safe
def run_log(request: Request, pk: int) -> FileResponse:
    require_readable_log(run := _find(pk))
    try:
        file = run.log_file.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(file, as_attachment=True, filename=f"run-{pk}.log", content_type="text/plain; charset=utf-8")


@requires(Role.EDITOR)
@require_POST
def cancel_run(request: Request, pk: int) -> HttpResponse:
    run = _find(pk)
    with refusals_shown(request):
        queue.cancel(run)
    return redirect(run)


@requires(Role.EDITOR)
@require_POST
def retry_delivery(request: Request, pk: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=pk)
    with refusals_shown(request):
        outbox.retry(delivery)
        messages.success(request, f"{delivery} will be tried again now.")
    return redirect(delivery.run)


@requires(Role.ADMIN)
@require_POST
def discard_delivery(request: Request, pk: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=pk)
    with refusals_shown(request):
        outbox.discard(delivery, request.user)
        messages.success(request, f"Discarded {delivery}. The deliveries after it can go.")
    return redirect(delivery.run)


def _find(pk: int) -> Run:
    return get_object_or_404(Run.objects.select_related("line", "revision", "started_by"), pk=pk)


def _deliveries(run: Run) -> dict[str, Any]:
    deliveries = list(run.deliveries.select_related("discarded_by"))
    waiting = any(delivery.status in (Delivery.Status.PENDING, Delivery.Status.FAILED) for delivery in deliveries)
    first = outbox.undelivered(run.line_id).first() if waiting else None
    return {
        "run": run,
        "deliveries": deliveries,
        "blocker": first if first and first.run_id != run.pk and first.error else None,
        "under_way": first and first.status == Delivery.Status.PENDING and first.due_at <= timezone.now(),
    }

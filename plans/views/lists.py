"""The plans of all lines, those of one, and those that concern one record."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collectorweb.roles import Request, requires
from lines.models import Line
from lines.views.common import find_line
from lines.views.reports.common import page_of
from plans.models import Plan
from plans.reports.history import history_of
from plans.reports.listing import IN_THE_INBOX, listed_plans


class PlanFilter(forms.Form):
    line = forms.ChoiceField(required=False)
    connection = forms.ChoiceField(required=False)
    state = forms.ChoiceField(
        choices=[("", "Any with operations"), (IN_THE_INBOX, "Needs a person"), *Plan.State.choices], required=False
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        lines = Line.objects.filter(pk__in=Plan.objects.values("line")).only("name")
        connections = Plan.objects.order_by("connection").values_list("connection", "connection").distinct()
        self.fields["line"].choices = [("", "Any line"), *((line.pk, str(line)) for line in lines)]  # type: ignore[attr-defined]
        self.fields["connection"].choices = [("", "Any connection"), *connections]  # type: ignore[attr-defined]

    def plans(self) -> QuerySet[Plan]:
        return listed_plans(**self.cleaned_data) if self.is_valid() else Plan.objects.none()


class _HistoryQuestion(forms.Form):
    record = forms.CharField(max_length=1_000)
    line = forms.CharField(max_length=100, required=False)
    silo = forms.CharField(max_length=1_000, required=False, strip=False)
    day = forms.DateField(required=False)
    before = forms.IntegerField(min_value=1, max_value=2**62, required=False)


@requires()
@require_safe
def plan_list(request: Request) -> HttpResponse:
    form = PlanFilter(request.GET)
    context = {"form": form, "page": page_of(request, form.plans()), "any_plans": Plan.objects.exists()}
    return render(request, "plans/list.html", context)


@requires()
@require_safe
def line_plans(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    context = {"line": line, "page": page_of(request, listed_plans(line.pk)), "latest": line.plans.first()}
    return render(request, "plans/line.html", context)


@requires()
@require_safe
def record_history(request: Request) -> HttpResponse:
    question = _HistoryQuestion(request.GET)
    context: dict[str, Any] = {"question": question}
    if question.is_valid():
        history = history_of(**question.cleaned_data)
        context |= {"history": history, "page": page_of(request, history.entries)}
    return render(request, "plans/history.html", context)

"""Standing decisions: the form that makes one, their list, and ending one."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.models.standing import StandingDecision
from lines.reports.review import review_of
from lines.reports.standing import deciding
from lines.reports.standing.fitting import expectation_of
from lines.views.common import refusals_shown
from lines.views.reports.common import MAX_COMMENT_CHARACTERS, explaining, find_change_set, find_pattern, page_of

_USUAL_TERM = timedelta(days=183)


class StandingForm(forms.Form):
    reason = forms.CharField(
        label="Why is this expected?", max_length=MAX_COMMENT_CHARACTERS, widget=forms.Textarea({"rows": 3})
    )
    until = forms.DateField(
        label="Last day",
        help_text="At most two years from today. After that day, these changes are reviewed like any other.",
        initial=lambda: timezone.localdate() + _USUAL_TERM,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )


@requires(Role.REVIEWER)
@explaining
def make(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set = find_change_set(pk, change_set_pk)
    if (review := review_of(change_set)) is None:
        raise Http404
    pattern = find_pattern(review, request.GET.get("pattern", ""))
    form = StandingForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            made = deciding.make(review, pattern, form.cleaned_data["reason"], form.cleaned_data["until"], request.user)
        except Refused as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Later changes that fit this pattern are expected until {made.until}.")
            return redirect("run_changes", pk, change_set_pk)
    context = {"run": change_set.run, "change_set": change_set, "form": form}
    return render(
        request, "reports/standing/make.html", context | {"expected": expectation_of(pattern, review.changes)}
    )


@requires()
@require_safe
def every(request: Request) -> HttpResponseBase:
    return render(request, "reports/standing/list.html", {"page": page_of(request, deciding.with_totals(), 20)})


@requires()
@require_safe
def one(request: Request, pk: int) -> HttpResponseBase:
    decision = get_object_or_404(deciding.with_totals(), pk=pk)
    return render(request, "reports/standing/one.html", {"decision": decision})


@requires(Role.REVIEWER)
@require_POST
def end(request: Request, pk: int) -> HttpResponseBase:
    with refusals_shown(request):
        reopened = deciding.end(get_object_or_404(StandingDecision, pk=pk), request.user)
        again = f" Its changes are to be reviewed again in {counted(reopened, 'unsigned report')}." if reopened else ""
        messages.success(request, f"The standing decision has ended.{again}")
    return redirect(reverse("standing_decisions"))

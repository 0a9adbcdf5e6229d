"""Passing a question to someone who knows better, and taking it back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.errors import Refused
from reviews import handing
from reviews.models import Choice
from reviews.views.deciding.answering import context_of
from reviews.views.deciding.entering import Visit, for_a_reviewer
from reviews.views.deciding.forms import PassingForm


@require_http_methods(["GET", "HEAD", "POST"])
@for_a_reviewer
def pass_on(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    try:
        given = PassingForm(request.POST if request.method == "POST" else request.GET).values()
        question = visit.desk.question(number)
        row = None if given["item"] is None else visit.desk.item(given["item"])
    except Refused as error:
        messages.error(request, str(error))
        return redirect(visit.address)
    refusal = ""
    if request.method == "POST":
        try:
            return _pass_on(request, visit, number, given["to"], given["item"], given["note"])
        except Refused as error:
            refusal = f"Not passed on. {error}"
    round, name = visit.reviewer.round, given["name"] if visit.may_decide else ""
    found = handing.candidates(round, name, reviewer=visit.reviewer, question=number) if name else []
    context = context_of(visit, question=question, row=row, given=given, candidates=found, refusal=refusal)
    context["is_answered"] = (
        row.choice != Choice.UNDECIDED if row else question.kept + question.revoked == question.size
    )
    return render(request, "reviews/deciding/passing.html", context)


def _pass_on(request: HttpRequest, visit: Visit, number: int, to: str, item: int | None, note: str) -> HttpResponse:
    if not to:
        raise Refused("Choose who is to answer.", "invalid")
    handed = handing.pass_on(visit.reviewer, number, to, item=item, note=note, user=visit.user)
    stays = " Their own access stays with you, as nobody answers for themselves." if handed.own else ""
    messages.success(request, f"Passed on to {handed.to.name}.{stays}")
    return redirect(f"{visit.address}?show=open")


@require_POST
@for_a_reviewer
def take_back(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    try:
        handing.take_back(visit.reviewer, number, user=visit.user)
    except Refused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "The question is back with you.")
    return redirect(visit.address)

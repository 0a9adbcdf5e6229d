"""One reviewer as the campaign's owner sees them, or the items that have nobody."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires, roles_of
from findings.views.common import explanations_shown
from reviews import handing, links
from reviews.desk import Desk
from reviews.models import Reviewer, Round
from reviews.views.owning.following import address_of, show
from reviews.views.owning.lookup import (
    find_campaign,
    find_reviewer,
    find_reviewer_or_nobody,
    find_round,
)

_QUESTIONS_ON_A_PAGE = 50
_MAILS_SHOWN = 10


def desk_of(round: Round, reviewer: Reviewer | None) -> Desk:
    return Desk(reviewer) if reviewer else Desk(round=round)


@requires()
@require_safe
def reviewer(request: Request, pk: str, number: int, reviewer_number: int) -> HttpResponse:
    round = find_round(find_campaign(pk), number)
    person, name = find_reviewer_or_nobody(round, reviewer_number), request.GET.get("name", "")[:200].strip()
    try:
        desk = desk_of(round, person)
        page = Paginator(desk.questions(), _QUESTIONS_ON_A_PAGE).get_page(request.GET.get("page"))
        found = handing.candidates(round, name) if name and Role.REVIEWER in roles_of(request.user) else []
    except Explained as error:
        return show(request, "reviewer", round, reviewer=person, trouble=str(error))
    return show(
        request,
        "reviewer",
        round,
        reviewer=person,
        reviewer_number=reviewer_number,
        counts=desk.counts,
        page=page,
        name=name,
        candidates=found,
        mails=person.mails.order_by("-pk")[:_MAILS_SHOWN] if person else [],
        working_links=[link for link in person.links.all() if link.works] if person else [],
    )


@requires(Role.REVIEWER)
@require_POST
def reassign(request: Request, pk: str, number: int, reviewer_number: int) -> HttpResponse:
    round = find_round(find_campaign(pk), number)
    person = find_reviewer_or_nobody(round, reviewer_number)
    with explanations_shown(request):
        if not request.POST.get("to"):
            raise Refused("Choose who is to decide.")
        handed = handing.reassign(round, person, request.POST["to"], request.user)
        stayed = f" {counted(handed.own, 'item')} stayed, as nobody reviews their own access." if handed.own else ""
        messages.success(request, f"Gave {counted(handed.items, 'item')} to {handed.to}.{stayed}")
        return redirect(address_of(round))
    return redirect("round_reviewer", pk, number, reviewer_number)


@requires(Role.REVIEWER)
@require_POST
def send_again(request: Request, pk: str, number: int, reviewer_number: int) -> HttpResponse:
    person = find_reviewer(find_round(find_campaign(pk), number), reviewer_number)
    with explanations_shown(request):
        links.send_again(person, request.user)
        messages.success(request, f"A new mail to {person} goes out within a minute.")
    return redirect("round_reviewer", pk, number, reviewer_number)


@requires(Role.REVIEWER)
@require_POST
def withdraw(request: Request, pk: str, number: int, reviewer_number: int) -> HttpResponse:
    person = find_reviewer(find_round(find_campaign(pk), number), reviewer_number)
    with explanations_shown(request):
        links.withdraw(person, request.user)
        messages.success(request, f"No link that {person} was sent works any longer. Their answers stay.")
    return redirect("round_reviewer", pk, number, reviewer_number)

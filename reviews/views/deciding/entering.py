"""Who may open a reviewer's pages: the reviewer when signed in, the holder of their link, and onlookers with a role."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from collectorweb import sight
from collectorweb.errors import Explained
from collectorweb.roles import READING_METHODS, Scope, roles_in
from collectorweb.sensitive.marks import as_an_outsider
from reviews import links
from reviews.desk import Desk
from reviews.matching import reviewers_of
from reviews.models import Link, Reviewer

LINK_COOKIE = "review_link"
"""Holds the link's token, for one reviewer's addresses alone. It is no sign-in, and is looked up on each request."""
_NOT_THEIRS = "This review has ended, or you are signed in as someone else."
_SIGNED_OUT = "You are no longer signed in. Open the link in your mail in another tab, and then choose again here."


@dataclass
class Visit:
    reviewer: Reviewer
    user: User | None = None
    """Who decides here. None for the holder of a link, even if somebody is signed in on that browser."""
    only_looks: bool = False

    @cached_property
    def desk(self) -> Desk:
        return Desk(self.reviewer)

    @property
    def by_link(self) -> bool:
        return self.user is None and not self.only_looks

    @property
    def may_decide(self) -> bool:
        return not self.only_looks and self.reviewer.round.is_open

    @property
    def address(self) -> str:
        return reverse("review", args=[self.reviewer.pk])


def is_from_the_script(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def for_a_reviewer(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The view gets a `Visit` in place of the address's `pk`."""

    @login_not_required
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, pk: int, **path: Any) -> HttpResponse:
        reviewers_in_sight = Reviewer.objects.all()
        # A reviewer's questions are theirs, whichever team the access belongs to.
        with sight.seeing_every_team(), as_an_outsider():
            reviewer = Reviewer.objects.select_related("round__campaign__owner").filter(pk=pk).first()
            link = links.find(request.COOKIES[LINK_COOKIE]) if LINK_COOKIE in request.COOKIES else None
            if reviewer is None or (link and link.reviewer_id != pk):
                link = None
            if reviewer and isinstance(request.user, User) and reviewers_of(request.user).filter(pk=pk).exists():
                return _serve(view, request, Visit(reviewer, request.user), **path)
            if reviewer and link and link.works:
                return _serve(view, request, Visit(reviewer), **path)
            may_look = request.method in READING_METHODS and roles_in(request.user, Scope.ANY_TEAM)
            if reviewer and may_look and reviewers_in_sight.filter(pk=pk).exists():
                return _serve(view, request, Visit(reviewer, only_looks=True), **path)
            return dead_link(request, link) if link else _turn_away(request, pk, reviewer)

    return guarded


def _serve(view: Callable[..., HttpResponse], request: HttpRequest, visit: Visit, **path: Any) -> HttpResponse:
    """What is wrong with a round's files is for its owner, whose pages say it."""
    try:
        return view(request, visit, **path)
    except Explained:
        owner = visit.reviewer.round.campaign.owner
        if is_from_the_script(request):
            return JsonResponse({"refusal": f"There is a fault on our side. Tell {name_of(owner)}."}, status=409)
        return render(request, "reviews/deciding/unreadable.html", {"owner": owner}, status=409)


def dead_link(request: HttpRequest, link: Link) -> HttpResponse:
    """Says why it opens nothing, and whom to ask."""
    campaign = link.reviewer.round.campaign
    if not link.reviewer.round.is_open:
        why = "This review has ended."
    elif link.withdrawn_at or link.reviewer.has_left:
        why = "This link was withdrawn."
    else:
        why = "This link has expired."
    if is_from_the_script(request):
        return JsonResponse({"refusal": f"{why} Ask {name_of(campaign.owner)}."}, status=403)
    context = {"why": why, "owner": campaign.owner, "has_ended": not link.reviewer.round.is_open}
    return render(request, "reviews/deciding/dead_link.html", context, status=403)


def name_of(user: User) -> str:
    return user.get_full_name() or user.username


def _turn_away(request: HttpRequest, pk: int, reviewer: Reviewer | None) -> HttpResponse:
    """It names nobody, as anyone can try an address."""
    address, signed_in = reverse("review", args=[pk]), request.user.is_authenticated
    if is_from_the_script(request):
        return JsonResponse({"refusal": _NOT_THEIRS if signed_in else _SIGNED_OUT}, status=403)
    gets_no_link = reviewer and (reviewer.user_id or not reviewer.round.campaign.definition.personal_links)
    if gets_no_link and not signed_in and request.method in READING_METHODS:
        return redirect_to_login(address)
    return render(request, "reviews/deciding/turned_away.html", {"address": address}, status=403)

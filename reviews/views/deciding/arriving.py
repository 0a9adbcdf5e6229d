"""How a reviewer gets to their questions: from the list of their reviews, or by a personal link."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from collectorweb import sight
from collectorweb.roles import Request, roles_of
from reviews import links
from reviews.views.deciding.entering import LINK_COOKIE, dead_link
from reviews.views.waiting import reviews_of

_LONGEST_LINK = 2_000


@require_safe
def my_reviews(request: Request) -> HttpResponse:
    """Somebody who has one review, and nothing else to do here, goes straight to it."""
    reviews = reviews_of(request.user)
    if len(reviews) == 1 and not roles_of(request.user):
        return redirect("review", reviews[0][0].pk)
    return render(request, "reviews/deciding/mine.html", {"reviews": reviews})


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@sight.seeing_every_team()
def open_link(request: HttpRequest) -> HttpResponse:
    """The token follows the link's "#", so it is in no request until the page's script posts it."""
    token = request.POST.get("link", "")[:_LONGEST_LINK].rpartition("#")[2].strip(" \t\r\n<>.")
    link = links.find(token) if token else None
    if link is None:
        return render(request, "reviews/deciding/opening.html", {"unknown": request.method == "POST"})
    if not link.works:
        return dead_link(request, link)
    links.note_opened(link)
    address = reverse("review", args=[link.reviewer_id])
    response = redirect(address)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(LINK_COOKIE, token, path=address, secure=secure, httponly=True, samesite="Lax")
    return response


@login_not_required
@require_POST
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    """For a browser that others use too. The link itself goes on working."""
    response = render(request, "reviews/deciding/left.html")
    response.delete_cookie(LINK_COOKIE, path=reverse("review", args=[pk]), samesite="Lax")
    return response

"""Stands between the check against forgery and the view, for each form that a page posts."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.template.loader import render_to_string

from collectorweb.dependants import WouldStop
from collectorweb.submissions import form_ids
from collectorweb.submissions.expiry import held_page, not_sent, restore, signed_out
from collectorweb.submissions.holding import HeldForm
from collectorweb.submissions.once import Attempt


class SubmissionMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._get_response(request)
        if attempt := vars(request).get("attempt"):
            attempt.end(response)
        if request.method == "GET" and isinstance(response, HttpResponseNotAllowed):
            # A bookmark, or the way on from the sign-in page, may lead to the address of a form.
            response.content = render_to_string("submissions/only_a_form.html", request=request)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or not getattr(view, "login_required", True) or form_ids.is_from_a_script(request):
            return None
        if not restore(request):
            return not_sent(request)
        if not request.user.is_authenticated:
            return signed_out(request)
        if form_ids.sender_of(request) is None:
            return None
        attempt = Attempt(request)
        if (repeated := attempt.begin()) is None:
            vars(request)["attempt"] = attempt
        return repeated

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, WouldStop):
            return None
        held = HeldForm.of(request).model_copy(update={"owner": request.user.pk})
        return held_page(request, "dependants/ask.html", held, stop=error)

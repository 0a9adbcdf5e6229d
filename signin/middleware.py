"""Ends a session that lacks a required second factor, and leads someone without a role to their reviews."""

from collections.abc import Callable

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from collectorweb import sight
from collectorweb.roles import roles_of
from signin.factors import policy


class SignInMiddleware:
    """It goes by the policy and the roles as they are now. A form that is sent at that moment is held as usual."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        user = request.user
        if request.path_info not in sight.unbounded_paths and isinstance(user, User):
            if not request.session.get(policy.PASSED) and policy.is_required_of(user):
                auth.logout(request)
                messages.info(request, "Your account needs a second factor. Sign in again.")
            elif request.path_info == "/" and request.method == "GET" and not roles_of(user):
                return redirect("my_reviews")
        return self._get_response(request)

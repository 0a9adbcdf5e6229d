"""The way to the provider and back, for a sign-in and for an admin's test."""

import json
from datetime import timedelta
from typing import Any

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collectorweb.audit import AuditKind, origins, record
from collectorweb.audit.watching import compare_now
from collectorweb.errors import Refused
from collectorweb.models import AuditEntry
from collectorweb.roles import Request, Role, is_admin, requires
from collectorweb.submissions import holding
from collectorweb.submissions.expiry import after_sign_in, next_page, sign_in_page
from signin.models import Provider
from signin.oidc import accounts, client
from signin.oidc.claims import person_of

BY_PROVIDER = "by_provider"
"""In a session that the provider has opened."""
MOST_FAILURES_LOGGED = 50
_JOURNEYS = "journeys"
_MOST_JOURNEYS = 5


def callback_address(request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("sign_in_callback"))


@login_not_required
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    """A POST brings a form that waits for the sign-in."""
    provider = Provider.objects.filter(enabled=True).first()
    if provider is None:
        return _failed(request, "Single sign-on is switched off.")
    held = request.POST.get(holding.FIELD, "") if holding.HeldForm.posted_in(request) else ""
    try:
        url = _leave(request, provider, {"next": next_page(request), "held": held})
    except Refused as error:
        return _failed(request, str(error), held)
    if request.method != "POST":
        return redirect(url)
    # The policy's form-action also binds the redirects that follow a form, but not a page that leads on by itself.
    return render(request, "signin/leaving.html", {"provider": provider, "url": url})


@requires(Role.ADMIN)
@never_cache
@require_safe
def start_test(request: Request) -> HttpResponse:
    if (provider := Provider.objects.first()) is None:
        return redirect("sign_in_provider")
    try:
        return redirect(_leave(request, provider, {"is_test": True}))
    except Refused as error:
        return render(request, "signin/test.html", {"provider": provider, "error": error})


@login_not_required
@never_cache
@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    journeys = dict(request.session.get(_JOURNEYS, {}))
    journey, provider = journeys.pop(request.GET.get("state", ""), None), Provider.objects.first()
    if journey is None or provider is None:
        if request.user.is_authenticated:  # By the browser's Back button.
            return redirect("/")
        return _failed(
            request, "This sign-in was not started in this browser, or is over. Allow cookies for this site."
        )
    request.session[_JOURNEYS] = journeys
    if journey.get("is_test"):
        return _test_result(request, provider)
    try:
        return _sign_in(request, provider, journey)
    except Refused as error:
        _record_failure(provider, str(error))
        return _failed(request, str(error), journey["held"], journey["next"])


def _record_failure(provider: Provider, why: str) -> None:
    """Anyone can fail here at no cost, and must not fill the disk by it."""
    action, since = "failed to sign in with", timezone.now() - timedelta(minutes=15)
    lately = AuditEntry.objects.filter(at__gt=since, action=action, source=origins.current().source)
    if lately.count() < MOST_FAILURES_LOGGED:
        record(AuditKind.SIGN_IN, action, provider.name, by="", details=why)


def _leave(request: HttpRequest, provider: Provider, journey: dict[str, Any]) -> str:
    url, state = client.begin(request, provider, callback_address(request), is_test="is_test" in journey)
    earlier = list(request.session.get(_JOURNEYS, {}).items())[1 - _MOST_JOURNEYS :]  # Those of other tabs.
    request.session[_JOURNEYS] = dict([*earlier, (state, journey)])
    if not request.user.is_authenticated:
        request.session.set_expiry(3600)  # Anyone can start one, and Authlib forgets its state by then.
    return url


def _sign_in(request: HttpRequest, provider: Provider, journey: dict[str, Any]) -> HttpResponse:
    if not provider.enabled:
        raise Refused("Single sign-on is switched off.")
    user = accounts.user_for(provider, person_of(client.finish(request, provider), provider))
    compare_now(by=provider.name)
    if not user.is_active:
        raise Refused(f"The user {user} is deactivated here.")
    vars(request)["signed_in_with"] = provider.name
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session[BY_PROVIDER] = True
    request.session.set_expiry(timezone.now() + timedelta(hours=provider.session_hours))
    return after_sign_in(request, journey["held"], journey["next"])


def _test_result(request: HttpRequest, provider: Provider) -> HttpResponse:
    """It signs nobody in, and stores nothing."""
    if not is_admin(request.user):
        return _failed(request, "Only an admin can finish a test.")
    context: dict[str, Any] = {"provider": provider}
    try:
        claims = client.finish(request, provider)
        context["claims"] = [(name, _shown(value)) for name, value in sorted(claims.items())]
        context["person"] = person = person_of(claims, provider)
        context["known"] = accounts.known_user(provider, person)
        context["username"] = accounts.free_username(person.username)
    except Refused as error:
        context["error"] = error
    return render(request, "signin/test.html", context)


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def _failed(request: HttpRequest, why: str, held: str = "", then: str = "") -> HttpResponse:
    """The sign-in page again, which still holds the form that waits."""
    return sign_in_page(request, holding.HeldForm.opened(held), next=then or next_page(request), trouble=why)

"""A form that comes after its sign-in has ended, or after its token against forgery has changed."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme

from collectorweb.submissions import form_ids, holding
from collectorweb.submissions.holding import HeldForm, page_of


def next_page(request: HttpRequest) -> str:
    """Where a sign-in is to lead. It is always on this site."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if url_has_allowed_host_and_scheme(wanted, request.get_host(), request.is_secure()) else "/"


def after_sign_in(request: HttpRequest, sealed_form: str, then: str) -> HttpResponse:
    """Sends a held form on, if the person who filled it in is the one who has signed in."""
    held = HeldForm.opened(sealed_form)
    if held and held.owner == request.user.pk:
        return held_page(request, "submissions/sending.html", held)
    if sealed_form:
        why = "someone else had filled it in" if held else "it had waited for more than a day"
        messages.warning(request, f"The form was not sent, as {why}.")
    return HttpResponseRedirect(then)


def held_page(request: HttpRequest, template: str, held: HeldForm | None, **context: Any) -> HttpResponse:
    response = render(request, template, {"held": held, **context})
    add_never_cache_headers(response)
    return response


def restore(request: HttpRequest) -> bool:
    """Puts a held form back into the request that carries it. False if it cannot be, or is somebody else's."""
    if holding.FIELD not in request.POST:
        return True
    held = HeldForm.posted_in(request)
    if held is None or held.address != request.get_full_path():
        return False
    if request.user.is_authenticated and held.owner != request.user.pk:
        return False
    held.put_into(request)
    return True


def signed_out(request: HttpRequest) -> HttpResponse:
    """Signing in must not lead to the address of the form, which may take nothing but a POST."""
    if request.path == reverse("sign_out") or form_ids.sender_of(request) is None:
        return auth.redirect_to_login(page_of(request))
    return sign_in_page(request, HeldForm.of(request), next=page_of(request))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Offers to send a form again only if its id shows that this site drew it for this person."""
    # Django looks at the token and the cookie only once the request's origin has passed.
    from_here = reason.startswith(("CSRF token", "CSRF cookie")) and not form_ids.is_from_a_script(request)
    if from_here and request.path == reverse("sign_in"):
        return _sign_in_again(request)
    if from_here and restore(request) and (sender := form_ids.sender_of(request)):
        if not request.user.is_authenticated:
            return signed_out(request)
        if sender == request.user.pk:
            return held_page(request, "submissions/expired.html", HeldForm.of(request))
    return not_sent(request, reason)


def not_sent(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "submissions/not_sent.html", {"page": page_of(request), "reason": reason}, status=403)


def _sign_in_again(request: HttpRequest) -> HttpResponse:
    held, wanted = HeldForm.posted_in(request), next_page(request)
    if request.user.is_authenticated and held and held.owner == request.user.pk:
        return held_page(request, "submissions/expired.html", held)
    response = sign_in_page(request, held, next=wanted, expired=True, name=request.POST.get("username", "")[:150])
    response.status_code = 403
    return response


def sign_in_page(request: HttpRequest, held: HeldForm | None, name: str = "", **context: Any) -> HttpResponse:
    form = AuthenticationForm(request, initial={"username": name})
    return held_page(request, "registration/login.html", held, form=form, **context)

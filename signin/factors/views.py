"""A person's own second factor, and what an admin does about other people's."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.accounts.ending import end_sessions, revoke_tokens
from collectorweb.audit import AuditKind, record
from collectorweb.roles import Request, Role, requires
from collectorweb.submissions.once import acted
from signin.factors import codes, policy
from signin.factors.forms import CodeForm, EnrolWithPasswordForm, PolicyForm
from signin.models import Policy, ProvidedAccount, SecondFactor


@never_cache
@require_http_methods(["GET", "POST"])
def own(request: Request) -> HttpResponse:
    """It needs no role, as a reviewer of access may have none."""
    if ProvidedAccount.objects.filter(user=request.user).exists():
        messages.info(request, "You sign in through single sign-on, which looks after your second factor.")
        return redirect("/")
    factor = SecondFactor.objects.filter(user=request.user).first()
    return _manage(request, factor) if factor else _enrol(request)


def _enrol(request: Request) -> HttpResponse:
    form = EnrolWithPasswordForm(request.POST if "seed" in request.POST else None, request.user, request)
    if recovery_codes := form.enrolled():
        request.session[policy.PASSED] = True
        end_sessions([request.user], but=request.session.session_key)
        return _show(request, recovery_codes)
    return render(request, "signin/enrol.html", {"form": form})


def _manage(request: Request, factor: SecondFactor) -> HttpResponse:
    is_required, wanted = policy.is_required_of(request.user), request.POST.get("action")
    form = CodeForm(request.POST if wanted in ("renew", "remove") else None, request.user)
    if not form.is_valid():
        return render(request, "signin/factor.html", {"form": form, "factor": factor, "is_required": is_required})
    request.session[policy.PASSED] = True
    if wanted == "renew":
        return _show(request, codes.renew_recovery_codes(factor))
    factor.delete()
    del request.session[policy.PASSED]
    end_sessions([request.user], but=request.session.session_key)
    record(AuditKind.ROLE, "removed their second factor")
    then = " Sign in again to set up a new one." if is_required else ""
    messages.success(request, f"Your second factor is removed.{then}")
    return redirect("second_factor")


def _show(request: Request, recovery_codes: list[str]) -> HttpResponse:
    return acted(render(request, "signin/recovery_codes.html", {"recovery_codes": recovery_codes, "next": "/"}))


@requires(Role.ADMIN)
@require_POST
def reset(request: Request, pk: int) -> HttpResponse:
    """For someone who has lost both their phone and their recovery codes."""
    user = get_object_or_404(User, pk=pk)
    if user == request.user:
        return redirect("second_factor")
    if SecondFactor.objects.filter(user=user).delete()[0]:
        end_sessions([user])
        record(AuditKind.ROLE, "removed the second factor of the user", user)
    messages.success(request, f"{user} has no second factor now, and is signed out everywhere.")
    return redirect("user", pk)


@requires(Role.ADMIN)
@require_POST
def require(request: Request) -> HttpResponse:
    form = PolicyForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose who must have a second factor.")
        return redirect("sign_in_settings")
    wanted = form.cleaned_data["required_of"]
    without = policy.bound_by(wanted).filter(second_factor=None)
    if without.filter(pk=request.user.pk).exists():
        messages.error(request, "Nothing was changed. Set up your own second factor first, and then require it.")
        return redirect("second_factor")
    with transaction.atomic():
        Policy.require_of(wanted)
        for user in without if form.cleaned_data["revoke_tokens"] else ():
            revoke_tokens(user)
    then = " Whoever has none yet is signed out, and sets one up at the next sign-in." if without else ""
    messages.success(request, f"Saved.{then}")
    return redirect("sign_in_settings")

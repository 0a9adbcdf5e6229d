"""The pages on which an admin sets single sign-on up."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.accounts.ending import end_sessions
from collectorweb.roles import Request, Role, requires
from signin.factors import policy
from signin.factors.forms import PolicyForm
from signin.models import ClaimRule, Policy, ProvidedAccount, Provider
from signin.oidc.flow import callback_address
from signin.oidc.forms import ProviderForm, RuleForm

_FROM_NEXT_SIGN_IN = "It holds for each person from their next sign-in."


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def overview(request: Request) -> HttpResponse:
    """A POST adds a rule."""
    rule_form = RuleForm(request.POST if request.method == "POST" else None)
    if rule_form.is_valid():
        messages.success(request, f"{rule_form.save()}. {_FROM_NEXT_SIGN_IN}")
        return redirect("sign_in_settings")
    local = policy.bound_by(Policy.Required.EVERYONE)
    context = {
        "provider": Provider.objects.first(),
        "callback": callback_address(request),
        "provided_users": ProvidedAccount.objects.count(),
        "rules": ClaimRule.objects.select_related("team"),
        "rule_form": rule_form,
        "policy_form": PolicyForm(initial={"required_of": Policy.current().required_of}),
        "local_users": local.count(),
        "with_a_factor": local.exclude(second_factor=None).count(),
    }
    return render(request, "signin/settings.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def edit(request: Request) -> HttpResponse:
    stored = Provider.objects.first()
    users_here = ProvidedAccount.objects.filter(issuer=stored.issuer).count() if stored else 0
    form = ProviderForm(request.POST if request.method == "POST" else None, stored)
    if not form.is_valid():
        context = {"form": form, "callback": callback_address(request), "users_here": users_here}
        return render(request, "signin/provider.html", context)
    with transaction.atomic():
        provider = form.save()
        end_sessions(User.objects.exclude(provided_account=None).exclude(provided_account__issuer=provider.issuer))
    messages.success(request, "Saved. Test it now.")
    return redirect("sign_in_settings")


@requires(Role.ADMIN)
@require_POST
def switch(request: Request) -> HttpResponse:
    provider = get_object_or_404(Provider)
    provider.enabled = "on" in request.POST
    if not provider.enabled and ProvidedAccount.objects.filter(user=request.user).exists():
        messages.error(request, "You would shut yourself out. Sign in as a local admin to switch it off.")
        return redirect("sign_in_settings")
    provider.save(update_fields=["enabled"])
    if provider.enabled:
        messages.success(request, f"The sign-in page now offers {provider}.")
    else:
        end_sessions(User.objects.exclude(provided_account=None))
        messages.success(request, "Single sign-on is off, and its users are signed out.")
    return redirect("sign_in_settings")


@requires(Role.ADMIN)
@require_POST
def remove_rule(request: Request, pk: int) -> HttpResponse:
    ClaimRule.objects.filter(pk=pk).delete()
    messages.success(request, f"The rule is removed. {_FROM_NEXT_SIGN_IN}")
    return redirect("sign_in_settings")

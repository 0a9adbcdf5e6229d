"""Signing in with a password, and then with a code. Nobody is signed in until both are right.

Every step posts to the same address and carries any held form, so `submissions` treats them all as the sign-in page.
"""

from datetime import timedelta
from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from collectorweb.accounts.ending import end_sessions
from collectorweb.submissions import holding
from collectorweb.submissions.expiry import after_sign_in, held_page, next_page, sign_in_page
from collectorweb.submissions.holding import HeldForm
from signin.factors import policy
from signin.factors.forms import CodeForm, EnrolForm
from signin.models import ProvidedAccount, SecondFactor

TIME_FOR_A_CODE = timedelta(minutes=15)
_HALFWAY = "halfway"
_FEW_RECOVERY_CODES = 3


class PasswordForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if ProvidedAccount.objects.filter(user=user).exists():  # `changepassword` can give one a password.
            raise self.get_invalid_login_error()


class SignIn(LoginView):
    form_class = PasswordForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(held=HeldForm.posted_in(self.request), **context)

    def post(self, request: HttpRequest, *arguments: Any, **names: Any) -> HttpResponse:
        if "code" not in request.POST:
            return super().post(request, *arguments, **names)
        if user := _halfway_user(request):
            return _second_step(request, user, request.POST)
        return sign_in_page(request, HeldForm.posted_in(request), next=next_page(request), expired=True)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        request, user = self.request, form.get_user()
        if not (SecondFactor.objects.filter(user=user).exists() or policy.is_required_of(user)):
            _sign_in(request, user, "a password")
            return _go_on(request)
        request.session.cycle_key()
        until = (timezone.now() + TIME_FOR_A_CODE).timestamp()
        request.session[_HALFWAY] = {"user": user.pk, "password": user.get_session_auth_hash(), "until": until}
        return _second_step(request, user, None)


def _halfway_user(request: HttpRequest) -> User | None:
    """Whose password was right a moment ago, and is still theirs."""
    halfway = request.session.get(_HALFWAY)
    if not halfway or halfway["until"] < timezone.now().timestamp():
        return None
    user = User.objects.filter(pk=halfway["user"], is_active=True).first()
    return user if user and constant_time_compare(user.get_session_auth_hash(), halfway["password"]) else None


def _second_step(request: HttpRequest, user: User, posted: Any) -> HttpResponse:
    held, then = HeldForm.posted_in(request), next_page(request)
    if SecondFactor.objects.filter(user=user).exists():
        form = CodeForm(posted, user)
        if not form.is_valid():
            return held_page(request, "signin/code.html", held, form=form, next=then)
        _sign_in(request, user, f"a password and {form.kind_of_code}", passed=True)
        if (left := len(user.second_factor.recovery_digests)) <= _FEW_RECOVERY_CODES:
            messages.warning(request, f"Recovery codes left: {left}. Make new ones under Second factor, in your menu.")
        return _go_on(request)
    enrolment = EnrolForm(posted, user, request)
    if not (recovery_codes := enrolment.enrolled()):
        return held_page(request, "signin/enrol.html", held, form=enrolment, next=then, is_signing_in=True)
    end_sessions([user], but=request.session.session_key)
    _sign_in(request, user, "a password and a code", passed=True)
    own = held if held and held.owner == user.pk else None
    return held_page(request, "signin/recovery_codes.html", own, recovery_codes=recovery_codes, next=then)


def _sign_in(request: HttpRequest, user: User, how: str, passed: bool = False) -> None:
    vars(request)["signed_in_with"] = how
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.pop(_HALFWAY, None)
    request.session.set_expiry(None)  # Single sign-on may have been started in this session.
    request.session[policy.PASSED] = passed


def _go_on(request: HttpRequest) -> HttpResponse:
    return after_sign_in(request, request.POST.get(holding.FIELD, ""), next_page(request))

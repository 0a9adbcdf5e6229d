"""The page on which people make and revoke their tokens."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from collectorweb.accounts.people import provided_for
from collectorweb.models import Token
from collectorweb.roles import ACTING_ROLES, Request, Role, requires, roles_of
from collectorweb.submissions.once import acted


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as the nightly upload.")
    days = forms.TypedChoiceField(
        label="Expires",
        coerce=int,
        initial=365,
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
    )
    read_only = forms.BooleanField(required=False, label="It can only read")

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data)
        if provided_for(user):
            days = self.fields["days"]
            days.choices, days.initial = [(30, "In 30 days")], 30  # type: ignore[attr-defined]
            days.help_text = "This server does not learn that single sign-on has disabled you, so a token is short."
        if not roles_of(user) & ACTING_ROLES:
            # A viewer's token must not gain the right to write along with its owner.
            self.fields["read_only"].disabled = self.fields["read_only"].initial = True


@requires(*Role)
@never_cache
def tokens(request: Request) -> HttpResponse:
    form, text = TokenForm(request.user, request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        given = form.cleaned_data
        expires_at = timezone.now() + timedelta(given["days"]) if given["days"] else None
        # There is no redirect, since the token would have to wait for it in a cookie or the database.
        text = Token.issue(request.user, given["name"], read_only=given["read_only"], expires_at=expires_at)
        form = TokenForm(request.user)
    context = {"form": form, "new_token": text, "tokens": _revocable(request).select_related("user")}
    page = render(request, "api/tokens.html", context)
    return acted(page) if text else page


@requires(*Role)
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(_revocable(request), pk=pk)
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    messages.success(request, f'Revoked "{token}".')
    return redirect("tokens")


def _revocable(request: Request) -> QuerySet[Token]:
    kept = Token.objects.filter(revoked_at=None)
    return kept if Role.ADMIN in roles_of(request.user) else kept.filter(user=request.user)

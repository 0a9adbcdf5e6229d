from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collectorweb.accounts.forms import NewUserForm, UserForm, given_roles
from collectorweb.accounts.people import provided_for
from collectorweb.accounts.throttle import forget_wrong_attempts, locked_names
from collectorweb.audit import AuditKind, record
from collectorweb.dependants import asking_first
from collectorweb.roles import Request, Role, requires

_USERS_PER_PAGE = 100
_SEARCHED = ("username", "first_name", "last_name", "email")


@requires(Role.ADMIN)
@require_safe
def user_list(request: Request) -> HttpResponse:
    users = User.objects.prefetch_related("groups", "memberships__team").order_by("-is_active", "username")
    search, locked = request.GET.get("search", "").replace("\0", "")[:200], locked_names()
    for word in search.split():
        users = users.filter(Q(*((f"{field}__icontains", word) for field in _SEARCHED), _connector="OR"))
    page = Paginator(users, _USERS_PER_PAGE).get_page(request.GET.get("page"))
    people = [(user, _all_roles(user), user.username in locked) for user in page]
    return render(request, "registration/users.html", {"people": people, "page": page, "search": search})


def _all_roles(user: User) -> list[str]:
    return [*given_roles(user), *sorted({f"{held.role} in {held.team}" for held in user.memberships.all()})]


@requires(Role.ADMIN)
def new_user(request: Request) -> HttpResponse:
    form = NewUserForm(_posted(request))
    if form.is_valid():
        return _done(request, f"{form.save()} can now sign in.")
    return _form_page(request, form, "New user")


@requires(Role.ADMIN)
def edit_user(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = UserForm(_posted(request), user, request.user)
    if form.is_valid():
        with asking_first(request.POST.get("confirm", "")):
            form.save()
        return _done(request, f"{user} is saved.")
    return _form_page(request, form, user.username, person=user, provided=provided_for(user))


@requires(Role.ADMIN)
def set_password(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    if user == request.user:
        return redirect("password")
    if provided_for(user):
        messages.error(request, f"{user} signs in through single sign-on, and has no password here.")
        return redirect("user", pk)
    form = SetPasswordForm(user, _posted(request))
    if form.is_valid():
        _save_password(form)
        forget_wrong_attempts(user)
        record(AuditKind.ROLE, "set the password of the user", user)
        return _done(request, f"{user} has the new password, and is signed out everywhere.")
    return _form_page(request, form, f"New password for {user}")


@requires(Role.ADMIN)
@require_POST
def unlock(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    forget_wrong_attempts(user)
    record(AuditKind.ROLE, "unlocked the user", user)
    return _done(request, f"{user} can try to sign in again.")


def change_password(request: Request) -> HttpResponse:
    """It needs no role, as a reviewer of access may have none."""
    if provided_for(request.user):
        messages.info(request, "You sign in through single sign-on, and have no password here.")
        return redirect("/")
    form = PasswordChangeForm(request.user, _posted(request))
    if form.is_valid():
        update_session_auth_hash(request, _save_password(form))
        record(AuditKind.ROLE, "changed their password")
        return _done(request, "Your password is changed, and you are signed out everywhere else.", "/")
    return _form_page(request, form, "Change password", back="/")


def _save_password(form: Any) -> User:
    """Hashing takes a while, and to save the whole user would undo a deactivation in that time."""
    user: User = form.save(commit=False)
    user.save(update_fields=["password"])
    return user


def _posted(request: Request) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def _form_page(request: Request, form: Any, title: str, **context: Any) -> HttpResponse:
    page = {"form": form, "title": title, "back": reverse("users"), **context}
    return render(request, "registration/form.html", page)


def _done(request: Request, message: str, then: str = "users") -> HttpResponse:
    messages.success(request, message)
    return redirect(then)

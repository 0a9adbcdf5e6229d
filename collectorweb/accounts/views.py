from typing import Any

from axes.utils import reset
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collectorweb.accounts.forms import NewUserForm, UserForm, given_roles
from collectorweb.accounts.throttle import locked_names
from collectorweb.audit import AuditKind, record
from collectorweb.dependants import asking_first
from collectorweb.roles import Request, Role, requires


@requires(Role.ADMIN)
@require_safe
def user_list(request: Request) -> HttpResponse:
    users, locked = User.objects.prefetch_related("groups").order_by("-is_active", "username"), locked_names()
    people = [(user, given_roles(user), user.username in locked) for user in users]
    return render(request, "registration/users.html", {"people": people})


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
    return _form_page(request, form, user.username, person=user)


@requires(Role.ADMIN)
def set_password(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    if user == request.user:
        return redirect("password")
    form = SetPasswordForm(user, _posted(request))
    if form.is_valid():
        form.save()
        reset(username=user.username)
        record(AuditKind.ROLE, "set the password of the user", user)
        return _done(request, f"{user} has the new password, and is signed out everywhere.")
    return _form_page(request, form, f"New password for {user}")


@requires(Role.ADMIN)
@require_POST
def unlock(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    reset(username=user.username)
    record(AuditKind.ROLE, "unlocked the user", user)
    return _done(request, f"{user} can try to sign in again.")


@requires(*Role)
def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, _posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        record(AuditKind.ROLE, "changed their password")
        return _done(request, "Your password is changed, and you are signed out everywhere else.", "/")
    return _form_page(request, form, "Change password", back="/")


def _posted(request: Request) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def _form_page(request: Request, form: Any, title: str, **context: Any) -> HttpResponse:
    page = {"form": form, "title": title, "back": reverse("users"), **context}
    return render(request, "registration/form.html", page)


def _done(request: Request, message: str, then: str = "users") -> HttpResponse:
    messages.success(request, message)
    return redirect(then)

from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User

from collectorweb.accounts.people import provided_for
from collectorweb.roles import Role, set_roles

_ROLES = [
    (Role.VIEWER.value, "Viewer: reads and exports, and can change or decide nothing. For auditors"),
    (Role.REVIEWER.value, "Reviewer: signs off reports, and decides on held runs, plans, findings and owners"),
    (Role.EDITOR.value, "Editor: draws, publishes, schedules and runs lines, and writes checks"),
    (Role.ADMIN.value, "Admin: all of that, and connections, notifications and users"),
]


def given_roles(user: User) -> list[str]:
    """Those that the user was given, which a deactivated one keeps for later."""
    names = {group.name for group in user.groups.all()} | ({Role.ADMIN} if user.is_superuser else set())
    return [role.value for role in Role if role in names]


class _RolesForm(forms.ModelForm):  # type: ignore[type-arg]
    email = forms.EmailField(
        label="Mail address",
        max_length=254,
        required=False,
        help_text="Findings and reviews for the person with this address in the ledger come to this user.",
    )
    roles = forms.MultipleChoiceField(
        choices=_ROLES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They count for what belongs to no team, and each can read all of that. An admin has every team.",
    )

    def save(self, commit: bool = True) -> User:
        self.instance.is_superuser = False  # It would outrank the roles.
        user: User = super().save()
        set_roles(user, *map(Role, self.cleaned_data["roles"]))
        return user


class NewUserForm(_RolesForm, UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "first_name", "last_name", "email"]


class UserForm(_RolesForm):
    shown = forms.CharField(required=False, widget=forms.HiddenInput)
    """The access that the page began with: "active" or "inactive", and the roles."""

    class Meta:
        model = User
        fields = ["first_name", "last_name", "email", "is_active"]
        help_texts = {
            "is_active": "Deactivating ends their sessions and tokens for good. Their name stays on what they did."
        }

    field_order = ["first_name", "last_name", "email", "roles"]

    def __init__(self, data: Any, user: User, admin: User) -> None:
        roles = given_roles(user)
        shown = " ".join(["active" if user.is_active else "inactive", *roles])
        super().__init__(data, instance=user, initial={"roles": roles, "shown": shown})
        self._is_own = user == admin
        if provided := provided_for(user):
            for name in ["first_name", "last_name", "email", *["roles"] * provided.roles_follow_a_claim]:
                self.fields[name].disabled = True

    def _leave_what_was_not_touched(self) -> None:
        """A page that was open meanwhile must not give back what another admin has taken away."""
        given = self.cleaned_data
        state, *roles = given.get("shown", "").split(" ")
        if state and given["is_active"] == (state == "active"):
            given["is_active"] = self.initial["is_active"]
        if state and given.get("roles") == roles:
            given["roles"] = self.initial["roles"]

    def clean(self) -> dict[str, Any]:
        self._leave_what_was_not_touched()
        if self._is_own and not (self.cleaned_data["is_active"] and Role.ADMIN in self.cleaned_data.get("roles", ())):
            raise forms.ValidationError("You cannot take away your own access. Another admin can.")
        return self.cleaned_data

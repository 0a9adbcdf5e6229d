from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.http import HttpRequest

from collectorweb.errors import Refused
from collectorweb.sealing import seal_for, unseal_for
from signin.factors import codes
from signin.models import Policy

_CODE = {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}


class CodeForm(forms.Form):
    """To be valid uses the code up."""

    code = forms.CharField(
        max_length=40,
        widget=forms.TextInput({**_CODE, "autofocus": True}),
        help_text="The six digits in your authenticator app, or a recovery code.",
    )
    kind_of_code = ""

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self._user = user

    def clean_code(self) -> None:
        try:
            self.kind_of_code = codes.spend(self._user, self.cleaned_data["code"])
        except Refused as error:
            raise forms.ValidationError(str(error)) from None


class EnrolForm(forms.Form):
    """The seed travels sealed in the page, and is stored only once a code has shown that the app has it."""

    code = forms.CharField(
        label="The code that the app shows", max_length=40, widget=forms.TextInput({**_CODE, "inputmode": "numeric"})
    )

    def __init__(self, data: Any, user: User, request: HttpRequest) -> None:
        super().__init__(data)
        self._user, self._request = user, request
        purpose = f"{__name__} {user.get_session_auth_hash()} {user.pk}"
        self.seed = (unseal_for(purpose, self.data.get("seed", "")) or b"").decode() or codes.new_seed()
        self.sealed_seed = seal_for(purpose, self.seed.encode())

    @property
    def qr_code(self) -> str:
        return codes.qr_code(self.seed, self._user, self._request.get_host().partition(":")[0])

    @property
    def seed_to_type(self) -> str:
        return " ".join(self.seed[start : start + 4] for start in range(0, len(self.seed), 4))

    def enrolled(self) -> list[str]:
        """The recovery codes, or none if the form has errors."""
        try:
            return codes.enrol(self._user, self.seed, self.cleaned_data["code"]) if self.is_valid() else []
        except Refused as error:
            self.add_error("code", str(error))
            return []


class EnrolWithPasswordForm(EnrolForm):
    """Whoever finds a browser signed in must not be able to lock its owner out."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def clean_password(self) -> None:
        if not authenticate(self._request, username=self._user.username, password=self.cleaned_data["password"]):
            raise forms.ValidationError("This is not your password.")


class PolicyForm(forms.Form):
    required_of = forms.ChoiceField(label="Require it of", choices=Policy.Required, widget=forms.RadioSelect)
    revoke_tokens = forms.BooleanField(
        label="Also revoke the API tokens of those who must have one, and have none yet",
        required=False,
        help_text="Otherwise their tokens go on working, since a script cannot type a code.",
    )

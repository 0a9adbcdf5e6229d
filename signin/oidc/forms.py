import ssl
from typing import Any
from urllib.parse import urlsplit

from django import forms

from collectorweb.keys import seal
from collectorweb.models import Team
from collectorweb.roles import Role
from collectorweb.sealing import seal_for, unseal_for
from signin.models import ONLY_ROW, ClaimRule, Provider
from signin.oidc.client import is_safe_address


class ProviderForm(forms.ModelForm):  # type: ignore[type-arg]
    secret = forms.CharField(
        label="Client secret",
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is stored encrypted, and never shown again.",
    )
    session_hours = forms.IntegerField(
        label="Hours that a sign-in lasts",
        min_value=1,
        max_value=336,
        help_text="Someone whom the provider has disabled, or whose groups have changed, goes on until then.",
    )

    class Meta:
        model = Provider
        fields = (
            "name issuer client_id secret scopes roles_claim username_claim employee_id_claim trusts_mail "
            "session_hours ca_certificate"
        ).split()
        labels = {
            "client_id": "Client id",
            "roles_claim": "Claim for roles and teams",
            "username_claim": "Claim for a new user's name",
            "employee_id_claim": "Claim with the person's id in the ledger",
            "trusts_mail": "Trust mail addresses that the provider does not call verified",
            "ca_certificate": "CA certificate",
        }
        help_texts = {
            "name": "The sign-in page says “Sign in with” and this.",
            "issuer": "Exactly as the provider spells it, such as https://login.example.com/realms/staff.",
            "scopes": "Separated by spaces. Some providers send groups only for the scope groups.",
            "roles_claim": "Points lead inwards, as in realm_access.roles. Leave it empty to give roles by hand.",
            "employee_id_claim": "Optional. It lets a manager find their reviews without a mail address.",
            "trusts_mail": "Only if people cannot choose their own there: reviews and findings go by the address.",
            "ca_certificate": "As PEM text, if a private authority issued the provider's certificate.",
        }
        widgets = {"ca_certificate": forms.Textarea({"rows": 3, "class": "font-monospace"})}

    def __init__(self, data: Any, stored: Provider | None) -> None:
        super().__init__(data, instance=stored or Provider(pk=ONLY_ROW))
        self._stored_issuer = stored.issuer if stored else ""
        self._secret = self.data.get("secret", "").strip() or (
            unseal_for(__name__, self.data.get("typed_secret", "")) or b""
        ).decode(errors="replace")
        if self._secret or self.instance.client_secret:
            self.fields["secret"].widget.attrs["placeholder"] = "Kept. Type to replace it"

    @property
    def typed_secret(self) -> str:
        """For a hidden field, so that a mistake elsewhere does not mean typing it again."""
        return seal_for(__name__, self._secret.encode()) if self._secret and "secret" not in self.errors else ""

    def clean_issuer(self) -> str:
        issuer = str(self.cleaned_data["issuer"]).removesuffix("/.well-known/openid-configuration")
        if not is_safe_address(issuer) or "@" in urlsplit(issuer).netloc or set(issuer) & set("?# "):
            raise forms.ValidationError("An issuer starts with https://, and has no password, query or fragment.")
        return issuer

    def clean_scopes(self) -> str:
        if "openid" not in (scopes := self.cleaned_data["scopes"].split()):
            raise forms.ValidationError("The scopes must include openid.")
        return " ".join(scopes)

    def clean_ca_certificate(self) -> str:
        text = str(self.cleaned_data["ca_certificate"]).replace("\r", "")
        try:
            if text:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
        except (ssl.SSLError, TypeError, ValueError):
            raise forms.ValidationError(
                "This is no certificate. One starts with -----BEGIN CERTIFICATE-----."
            ) from None
        return text

    def clean(self) -> None:
        super().clean()
        if self._secret:
            self.instance.client_secret = seal(self._secret.encode())
        elif (
            self.instance.client_secret and self.cleaned_data.get("issuer", self._stored_issuer) != self._stored_issuer
        ):
            self.add_error("secret", "Type the secret again, since it would go to another issuer.")


class RuleForm(forms.Form):
    value = forms.CharField(label="Value in the claim", max_length=500)
    role = forms.ChoiceField(choices=[(role.value, role.value) for role in Role])
    team: "forms.ModelChoiceField[Team]" = forms.ModelChoiceField(None, required=False, empty_label="Outside teams")

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        teams = self.fields["team"].queryset = Team.objects.all()  # type: ignore[attr-defined]
        if not teams.exists():
            self.fields["team"].widget = forms.HiddenInput()

    def save(self) -> ClaimRule:
        return ClaimRule.objects.filter(**self.cleaned_data).first() or ClaimRule.objects.create(**self.cleaned_data)

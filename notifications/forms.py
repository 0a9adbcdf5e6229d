"""A form for each kind of destination. The API checks what it is sent with the same forms."""

import json
import re
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import urlsplit

from django import forms
from django.core.validators import RegexValidator, validate_email

from collectorweb.keys import WrongKey
from collectorweb.sealing import seal_for, unseal_for
from lines.models import Line
from notifications.models import Channel, Destination, Topic

DEFAULT_TOPICS = [topic.value for topic in Topic if topic != Topic.REPORT]
MAX_RECIPIENTS = 50

_plain_characters = RegexValidator(r"\A[ -~]*\Z", "Only unaccented letters, digits and punctuation can be sent here.")


class SecretField(forms.CharField):
    """It is never shown again. Left empty, it keeps its value."""

    def __init__(self, label: str, help_text: str = "", **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(label=label, help_text=help_text, max_length=4000, widget=widget, **options)


class DestinationForm(forms.ModelForm):  # type: ignore[type-arg]
    kind: ClassVar[Channel]

    topics = forms.MultipleChoiceField(
        label="Send a message when", choices=Topic, required=False, widget=forms.CheckboxSelectMultiple
    )
    lines = forms.ModelMultipleChoiceField(
        Line.objects.none(),
        label="Only for these lines",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it hears of every line that its team sees.",
    )

    class Meta:
        model = Destination
        fields = ["name", "topics", "lines", "open_to_targets"]
        labels = {"open_to_targets": "Lines and reviews may send their own messages here"}
        help_texts = {"name": "Lines refer to the destination by this name, such as hr-team."}
        error_messages = {"name": {"unique": "Another destination has this name."}}

    def __init__(self, data: Any, instance: Destination | None) -> None:
        super().__init__(data, instance=instance)
        self.fields["lines"].queryset = Line.objects.all()  # type: ignore[attr-defined]
        self.order_fields(["name", *self.own_names()])
        self._stored: dict[str, str] = {}
        if instance is None:
            self.initial["topics"] = DEFAULT_TOPICS
        else:
            self.fields["name"].disabled = True
        if instance and instance.kind == self.kind:
            self.initial = {**self.initial, **instance.settings}
            with suppress(WrongKey):
                self._stored = instance.opened_secrets()
        self._purpose = f"destination {self.instance.pk} {self.kind}"
        self._typed = self._typed_so_far()
        for name in self._stored | self._typed:
            self.fields[name].required = False
            state = "What you typed is kept" if name in self._typed else "Stored"
            self.fields[name].widget.attrs["placeholder"] = f"{state}. Leave this empty to keep it."

    @classmethod
    def own_names(cls) -> list[str]:
        """The settings and secrets of this kind."""
        return [name for name in cls.declared_fields if name not in DestinationForm.declared_fields]

    @property
    def typed_secrets(self) -> str:
        """For a hidden field, so that a test or a mistake elsewhere does not mean typing them again."""
        typed = {name: value for name, value in self._typed.items() if name not in self.errors}
        return seal_for(self._purpose, json.dumps(typed).encode()) if typed else ""

    def _typed_so_far(self) -> dict[str, str]:
        earlier = json.loads(unseal_for(self._purpose, self.data.get("typed_secrets", "")) or "{}")
        secrets = {name: field for name, field in self.fields.items() if isinstance(field, SecretField)}
        now = {name: field.to_python(self.data.get(name)) for name, field in secrets.items()}
        return {name: value for name in secrets if (value := now[name] or earlier.get(name))}

    def clean(self) -> None:
        super().clean()
        if any(name in self.errors for name in self.own_names()):
            return
        given, destination = self.cleaned_data, self.instance
        secrets = self._stored | self._typed
        settings = {name: given[name] for name in self.own_names() if not isinstance(self.fields[name], SecretField)}
        destination.service = self.check(settings, secrets)
        destination.kind, destination.settings = self.kind, settings
        destination.set_secrets(secrets)
        # Stored apart, so that deleting its last line does not turn a destination to all the others.
        destination.all_lines = not given.get("lines")

    def check(self, settings: dict[str, Any], secrets: dict[str, str]) -> str:
        """Adds errors, drops the secrets that are not wanted, and gives the service as the list may show it."""
        raise NotImplementedError


class RecipientsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        text = super().clean(self.prepare_value(value))
        addresses = list(dict.fromkeys(re.findall(r"[^\s,;]+", text)))
        if not 0 < len(addresses) <= MAX_RECIPIENTS:
            raise forms.ValidationError(f"Give from 1 to {MAX_RECIPIENTS} addresses. For more, use a mailing list.")
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(f'"{address}" is not a mail address such as iam@example.org.') from None
        return addresses


class MailForm(DestinationForm):
    kind = Channel.MAIL

    recipients = RecipientsField(
        label="To", max_length=4000, validators=[_plain_characters], help_text="Separate several addresses with commas."
    )
    sender = forms.EmailField(label="From", validators=[_plain_characters])
    host = forms.RegexField(
        r"\A(([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}\.?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:]*)\Z",
        label="Mail server",
        strip=True,
        max_length=253,
        error_messages={"invalid": "Give only the server's name, such as mail.example.org."},
    )
    security = forms.ChoiceField(
        label="Encryption",
        initial="starttls",
        choices=[
            ("starttls", "STARTTLS (port 587)"),
            ("tls", "TLS from the start (port 465)"),
            ("none", "None, for an internal relay (port 25)"),
        ],
    )
    port = forms.IntegerField(required=False, min_value=1, max_value=65535, help_text="Only if it is another.")
    user = forms.CharField(
        required=False,
        max_length=320,
        validators=[_plain_characters],
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="Leave it empty if the server needs no sign-in.",
    )
    password = SecretField("Password", required=False, strip=False, validators=[_plain_characters])

    def check(self, settings: dict[str, Any], secrets: dict[str, str]) -> str:
        moved = any(settings[name] != self.initial.get(name) for name in ("host", "port", "security", "user"))
        if not settings["user"]:
            secrets.pop("password", None)
            if self.cleaned_data["password"]:
                self.add_error("user", "A password needs a user.")
        elif "password" not in secrets:
            self.add_error("password", "A user needs a password.")
        elif moved and "password" not in self._typed:
            self.add_error("password", "Enter it again: a stored password goes only where it was entered for.")
        return f"Mail to {', '.join(settings['recipients'])}"[:100]


class _PostingForm(DestinationForm):
    def check(self, settings: dict[str, Any], secrets: dict[str, str]) -> str:
        if not _is_web_address(secrets["url"]):
            self.add_error("url", "Give the whole URL, starting with https://.")
        return self.kind.label


class SlackForm(_PostingForm):
    kind = Channel.SLACK

    url = SecretField("Webhook URL", "In your Slack app, add an incoming webhook for the channel, and copy its URL.")


class TeamsForm(_PostingForm):
    kind = Channel.TEAMS

    url = SecretField(
        "Workflow URL", "In Teams, add a workflow that posts to the channel when a webhook is called, and copy its URL."
    )


class WebhookForm(_PostingForm):
    kind = Channel.WEBHOOK

    url = SecretField("URL", "It gets a POST of JSON with title, message and type.")
    authorization = SecretField(
        "Authorization header",
        "If the receiver wants one, such as Bearer and a token. Entering the URL again clears it.",
        required=False,
        validators=[_plain_characters],
    )

    def check(self, settings: dict[str, Any], secrets: dict[str, str]) -> str:
        if "url" in self._typed and "authorization" not in self._typed:
            secrets.pop("authorization", None)
        return super().check(settings, secrets)


class AppriseForm(DestinationForm):
    kind = Channel.APPRISE

    url = SecretField(
        "Address",
        "An Apprise URL, such as ntfys://example.org/iam. In a password, write &amp;, # and % as %26, %23 and %25.",
    )

    def check(self, settings: dict[str, Any], secrets: dict[str, str]) -> str:
        from notifications.channels.apprise_urls import service_at  # Apprise takes long to import.

        service = service_at(secrets["url"])
        if service is None:
            self.add_error("url", "This is not an Apprise URL, or it lacks a part. See Apprise's documentation.")
            return ""
        return str(service.service_name)


FORMS: dict[str, type[DestinationForm]] = {
    form.kind: form for form in (MailForm, SlackForm, TeamsForm, WebhookForm, AppriseForm)
}


def _is_web_address(url: str) -> bool:
    """Django's validator refuses a host without a dot, which internal services often have."""
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and len(url.split()) == 1
    except ValueError:
        return False

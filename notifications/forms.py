from typing import Any

from django import forms

from collectorweb.keys import seal
from lines.models import Line
from notifications.models import Destination, Topic


class DestinationForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.CharField(
        label="Address",
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="An Apprise URL. It is stored encrypted, and never shown again.",
    )
    topics = forms.MultipleChoiceField(
        label="Send a message when", choices=Topic, required=False, widget=forms.CheckboxSelectMultiple
    )
    lines = forms.ModelMultipleChoiceField(
        Line.objects.all(),
        label="Only for these lines",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, it hears of every line.",
    )
    field_order = ["name", "url", "topics", "lines", "open_to_targets"]

    class Meta:
        model = Destination
        fields = ["name", "topics", "lines", "open_to_targets"]
        labels = {"open_to_targets": "Lines may send their own messages here, with a notification target"}
        help_texts = {"name": "Lines refer to the destination by this name, such as hr-team."}
        error_messages = {"name": {"unique": "Another destination has this name."}}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            self.fields["name"].disabled = True
            self.fields["url"].required = False
            self.fields["url"].help_text = f"Stored ({self.instance.service}). Leave this empty to keep it."
        else:
            self.initial["topics"] = [topic for topic in Topic if topic != Topic.REPORT]

    def clean_url(self) -> str:
        from notifications.sending import service_at  # Apprise takes long to import.

        url: str = self.cleaned_data["url"]
        if url:
            service = service_at(url)
            if service is None:
                raise forms.ValidationError("This is not an Apprise URL, or it lacks a part. See the examples.")
            self.instance.address, self.instance.service = seal(url.encode()), str(service.service_name)
        return url

    def clean_lines(self) -> Any:
        # Stored apart, so that deleting its last line does not turn a destination to all the others.
        self.instance.all_lines = not self.cleaned_data["lines"]
        return self.cleaned_data["lines"]

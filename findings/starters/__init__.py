"""The starter lines to which Fix can hand findings."""

from django.urls import reverse

from lines.models import Run


def check_on_leavers(run: Run) -> str:
    return reverse("check", args=["leavers"])

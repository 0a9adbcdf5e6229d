"""The starter line to which Fix can hand revoked access."""

from django.urls import reverse

from findings.checks.revisions import install_builtin
from lines.models import Run
from reviews.models import Revocation


def check_on_revoked_access(run: Run) -> str:
    """The line may be made before anything has been revoked."""
    install_builtin(wanted=Revocation.CHECK)
    return reverse("check", args=[Revocation.CHECK])

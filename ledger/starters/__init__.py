"""The starter lines that fill the ledger."""

from django.urls import reverse

from lines.models import Run


def filled_ledger(run: Run) -> str:
    """Where New line leads once the first run has committed."""
    return reverse("ledger")

"""The starter lines that fill the ledger."""

from django.urls import reverse

from ledger.concepts import Concept
from ledger.days import Day
from lines.models import Run
from lines.starters.about import Onward


def filled_ledger(run: Run) -> str | Onward:
    """Where New line leads once the first run has committed."""
    today = Day.at()
    if today.loads_of(Concept.IDENTITY) and today.loads_of(Concept.ACCOUNT):
        return Onward(reverse("ledger"), "match the accounts with people", reverse("ledger_owners"))
    return reverse("ledger")

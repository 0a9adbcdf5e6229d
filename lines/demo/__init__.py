"""Made-up data and lines, really run, so that a new installation has something to show."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from lines.models import Line

PARTS = ["lines.demo.hr.load", "lines.demo.orders.load", "lines.demo.ledger.load"]
"""Functions that each write their inputs, import their lines and run them."""


def load_demo(say: Callable[[str], None]) -> None:
    """Does nothing unless the installation has no lines."""
    if Line.objects.exists():
        return
    say("Loading the demo and running its lines…")
    for part in PARTS:
        import_string(part)()

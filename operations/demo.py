"""Made-up data and lines, really run, so that a new installation has something to show."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from collectorweb import registry
from lines.models import Line


def load_demo(say: Callable[[str], None]) -> None:
    """Does nothing unless the installation has no lines."""
    if Line.objects.exists():
        return
    say("Loading the demo and running its lines…")
    for part in registry.demo_parts:
        import_string(part)()

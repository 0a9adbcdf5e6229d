"""What the views of lines and runs share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from collectorweb.errors import Refused
from lines.editor.drafts import Conflict
from lines.editor.sandbox import Stopped
from lines.engine.errors import LineError
from lines.models import Line

PAGE_SIZE = 50
REFUSALS = (Refused, LineError, Conflict, Stopped)
"""Their messages are written for the person who asked."""


def find_line(line_id: str) -> Line:
    return get_object_or_404(Line.objects.select_related("published__author", "packaged"), pk=line_id)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Leaves the block at a refusal, whose reason the next page shows."""
    try:
        yield
    except REFUSALS as error:
        messages.error(request, str(error))

"""What the views of lines and runs share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from collectorweb.errors import Refused
from collectorweb.roles import Arguments, Request, View
from collectorweb.sensitive.refusal import Withheld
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


def explained_on(template: str, view: View[Arguments]) -> View[Arguments]:
    """Answers with the reason when a table cannot be read, or an export cannot be made."""

    @wraps(view)
    def explained(request: Request, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except Withheld:
            raise
        except (LineError, Refused) as error:
            return render(request, template, {"error": error, "pk": kwargs["pk"]}, status=409)

    return explained

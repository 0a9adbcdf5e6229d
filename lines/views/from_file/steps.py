"""The steps that a line from a file shares with a line from a starter."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from collectorweb.errors import Refused
from collectorweb.models import Team
from collectorweb.roles import Request
from lines.components.document import Data, LineFile
from lines.editor import sandbox
from lines.models import Line
from lines.runs.publishing import import_line
from lines.views.common import REFUSALS
from lines.views.from_file.forms import ReadingForm


def look_at(request: Request, path: Path, trial: str, **arguments: Any) -> Data:
    """What `lines/upload_rows.html` shows of an upload that is read as the address says.

    It has the survey as `found`, or else a `refusal` or a form with errors.
    """
    reading = ReadingForm(request.GET)
    context: Data = {"name": path.name, "reading": reading}
    if not reading.is_valid():
        return context
    given = reading.settings()
    try:
        found = sandbox.attempt(trial, Line(id=""), request.user, given, path=str(path), **arguments)
    except REFUSALS as error:
        return context | {"refusal": str(error)}
    source = found["source"]
    context |= {"reading": ReadingForm.showing(source), "members": found["members"]}
    context["guessed_encoding"] = "encoding" not in given and source.get("encoding")
    return context | ({"refusal": found["refused"]} if "refused" in found else {"found": found})


def publish_new(document: Data, author: User, team: Team | None) -> Line:
    """Never replaces a line. Raises `Refused` or `InvalidLine`."""
    with transaction.atomic():
        try:
            Line.objects.create(id=document["id"], name=document["name"], team=team)
        except IntegrityError:
            raise Refused(f'Someone has just made a line "{document["id"]}". Choose another id.') from None
        return import_line(LineFile(document), author).line

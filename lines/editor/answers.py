"""What the editor's actions share. Its scripts post forms, and get JSON."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from collectorweb.dependants import WouldStop
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import Data
from lines.editor import sandbox
from lines.editor.drafts import Conflict, Seen, Undecided, require_version
from lines.engine.errors import LineError
from lines.models import Line


def action(view: Callable[[Request, Line], Data]) -> Callable[..., Any]:
    """Refusals and questions are ordinary answers here, such as `{"refused": why}` and `{"conflict": who}`."""

    @requires(Role.EDITOR)
    @require_POST
    @wraps(view)
    def answer(request: Request, line_id: str) -> JsonResponse:
        try:
            return JsonResponse(view(request, get_object_or_404(Line, pk=line_id)))
        except Conflict as conflict:
            return JsonResponse({"conflict": str(conflict), "version": conflict.version})
        except Undecided as undecided:
            clashes = [asdict(clash) | {"key": clash.key} for clash in undecided.clashes]
            return JsonResponse({"clashes": clashes, "editor": undecided.editor})
        except WouldStop as stop:
            return JsonResponse({"stops": list(map(str, stop.stopped)), "confirmation": stop.confirmation})
        except (Refused, LineError, sandbox.Stopped) as refusal:
            return JsonResponse({"refused": str(refusal), "busy": isinstance(refusal, sandbox.Busy)})
        except ValidationError:
            return JsonResponse({"refused": "The editor does not send such a request. Reload the page."}, status=400)

    return answer


def seen(request: Request) -> Seen:
    return Seen.model_validate(request.POST.dict())


def current(request: Request, line: Line) -> Data:
    """The draft, if it is the one that the page shows."""
    with transaction.atomic():
        require_version(line, seen(request).version)
        return line.draft()

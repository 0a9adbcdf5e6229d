"""Notes each download, and each accepted request that would otherwise leave no entry."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.urls import ResolverMatch

from collectorweb.audit.origins import Origin
from collectorweb.audit.recording import record
from collectorweb.audit.routes import Noted, declared
from collectorweb.audit.watching import compare_now, watching
from collectorweb.models.audit import AuditKind, Way

_READING = ("GET", "HEAD", "OPTIONS")


class AuditMiddleware:
    """It comes last, so that it passes over a request that another has answered, such as a form's second sending."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        origin = Origin(Way.API if request.path_info.startswith("/api/") else Way.PAGE, request)
        with watching(origin):
            response = self._get_response(request)
            compare_now()
            if vars(request).get("reached_its_view") and request.resolver_match and request.method != "HEAD":
                _note(request, request.resolver_match, response, origin)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> None:
        vars(request)["reached_its_view"] = True


def _note(request: HttpRequest, match: ResolverMatch, response: HttpResponseBase, origin: Origin) -> None:
    routes = declared("ROUTES")
    for_method = routes.get(f"{request.method} {match.view_name}")
    entry = for_method or routes.get(match.view_name)
    if response.status_code == 200 and response.get("Content-Disposition", "").startswith("attachment"):
        if AuditKind.EXPORT not in origin.recorded:
            entry = routes.get(f"DOWNLOAD {match.view_name}", entry)
            if not (isinstance(entry, Noted) and entry.kind == AuditKind.EXPORT):
                entry = Noted(AuditKind.EXPORT, "downloaded", _braces_doubled(request.path))
            record(entry.kind, entry.action, entry.subject_from(match.kwargs), details=_file_name(response))
        return
    if request.method in _READING:
        entry = for_method if response.status_code == 200 else None
    elif origin.recorded or not _accepted(request, response):
        return
    elif entry is None:
        entry = Noted(AuditKind.OPERATION, f"sent a {request.method} to", _braces_doubled(request.path))
    if isinstance(entry, Noted) and not (entry.kind == AuditKind.EXPORT and "Location" in response):
        record(entry.kind, entry.action, entry.subject_from(match.kwargs))


def _accepted(request: HttpRequest, response: HttpResponseBase) -> bool:
    """A page refuses by showing its form again, or by leading on with an error's message."""
    if response.status_code >= 400:
        return False
    if "Location" in response and response.status_code >= 300:
        said = getattr(messages.get_messages(request), "_queued_messages", ())  # Reading them would use them up.
        return not any(message.level == messages.ERROR for message in said)
    is_page = response.get("Content-Type", "").startswith("text/html") and response.status_code == 200
    return not is_page or bool(vars(response).get("acted"))


def _file_name(response: HttpResponseBase) -> str:
    if isinstance(response, FileResponse) and response.filename:
        return str(response.filename)
    return response["Content-Disposition"].partition("=")[2].strip('"')


def _braces_doubled(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")

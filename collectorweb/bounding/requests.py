"""Bounds each request by its person's sight, and by the team of the thing that its address names."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from contextvars import Context, copy_context
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth.models import AnonymousUser, User
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse

from collectorweb import sight
from collectorweb.bounding.sights import sight_of
from collectorweb.models import Bounded, Team
from collectorweb.roles import Place, Scope, acting_in


class SightMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path_info in sight.unbounded_paths:
            return self._get_response(request)
        with ExitStack() as bounds:
            vars(request)["bounds"] = bounds
            bounds.enter_context(sight.seeing(sight_of(request.user)))
            response = self._get_response(request)
            if isinstance(response, StreamingHttpResponse) and not _is_a_file(response):
                response.streaming_content = _within(copy_context(), iter(response))
            return response

    def process_view(self, request: HttpRequest, *view_and_arguments: Any) -> None:
        if bounds := vars(request).get("bounds"):
            bounds.enter_context(acting_in(_place_of(request)))


def bound_to_caller(request: HttpRequest, user: User | AnonymousUser) -> None:
    """For the API, which learns of a token only after the middleware has run. It holds until the request ends."""
    bounds: ExitStack = vars(request)["bounds"]
    bounds.enter_context(sight.seeing(sight_of(user)))
    bounds.enter_context(acting_in(_place_of(request)))


def _place_of(request: HttpRequest) -> Place:
    match = request.resolver_match
    assert match
    route = match.route.removeprefix("api/")
    model = next((model for model in _models_with_addresses() if route.startswith(model.route_start)), None)
    if model is None or not Team._base_manager.exists():
        return None
    key = match.kwargs[model.route_start.rpartition(":")[2].rstrip(">/")]
    found = model.objects.filter(pk=key).first()
    return found.owning_team_id() if found else Scope.NOT_FOUND


@cache
def _models_with_addresses() -> list[type[Bounded]]:
    return [model for model in apps.get_models() if issubclass(model, Bounded) and model.route_start]


def _is_a_file(response: StreamingHttpResponse) -> bool:
    return isinstance(response, FileResponse) and response.file_to_stream is not None


def _within(context: Context, parts: Iterator[bytes]) -> Iterator[bytes]:
    while (part := context.run(next, parts, None)) is not None:
        yield part

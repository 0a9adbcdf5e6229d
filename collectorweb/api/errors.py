"""Every refusal has one form: a code, a sentence, and the problems behind it."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.settings import api_settings

from collectorweb.declarations.base import Path, describe
from collectorweb.dependants import Dependant, WouldStop
from collectorweb.errors import Explained, Problem

_STATUSES = {
    "invalid": status.HTTP_400_BAD_REQUEST,
    "permission_denied": status.HTTP_403_FORBIDDEN,
    "not_found": status.HTTP_404_NOT_FOUND,
    "busy": status.HTTP_429_TOO_MANY_REQUESTS,
}


@extend_schema_field({"type": "array", "items": {"type": ["string", "integer"]}})
class _PathField(serializers.ListField):
    pass


class ProblemSerializer(serializers.Serializer[Problem]):
    message = serializers.CharField()
    component = serializers.CharField(allow_blank=True)
    path = _PathField(help_text="The way to the setting, within the component if there is one. Indexes start at 0.")
    warning = serializers.BooleanField()
    line_number = serializers.IntegerField(allow_null=True, help_text="Where the setting stands in a YAML document.")


class DependantSerializer(serializers.Serializer[Dependant]):
    kind = serializers.CharField(help_text="Such as line or schedule.")
    id = serializers.CharField()
    name = serializers.CharField()
    url = serializers.CharField(help_text="Its page.")
    obstacles = serializers.SerializerMethodField(help_text="Why it cannot run, and what to do.")

    def get_obstacles(self, dependant: Dependant) -> list[str]:
        return [obstacle.message for obstacle in dependant.obstacles]


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="The kind of error. It stays the same when the sentence is reworded.")
    detail = serializers.CharField()
    problems = ProblemSerializer(many=True)
    stopped = DependantSerializer(many=True, required=False, help_text="With the code `would_stop`.")
    confirmation = serializers.CharField(required=False, help_text="With `would_stop`: send it as `confirm` to go on.")


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case exceptions.ValidationError():
            problems = list(_problems(error.detail, ()))
            # A sentence would put a capital on the name, which the caller must spell exactly.
            told = [": ".join(filter(None, [describe(problem.path), problem.message])) for problem in problems]
            return _refusal("invalid", "\n".join(told), problems)
        case WouldStop():
            return _refusal(error.code, str(error), stopped=error.stopped, confirmation=error.confirmation)
        case Explained():
            return _refusal(error.code, str(error), error.problems)
        case Http404():
            return _refusal("not_found", str(error) or "There is no such thing.")
        case PermissionDenied():
            return _refusal("permission_denied", str(error))
        case exceptions.APIException():
            response = _refusal(str(error.get_codes()), str(error.detail))
            response.status_code = error.status_code
            if header := getattr(error, "auth_header", None):
                response["WWW-Authenticate"] = header
            return response
    return None


def _refusal(code: str, detail: str, problems: Sequence[Problem] = (), **more: Any) -> Response:
    body = ErrorSerializer({"code": code, "detail": detail, "problems": problems, **more}).data
    return Response(body, _STATUSES.get(code, status.HTTP_409_CONFLICT))


def _problems(detail: Any, path: Path) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, path if name == api_settings.NON_FIELD_ERRORS_KEY else (*path, name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, path)
    else:
        yield Problem(str(detail), path)

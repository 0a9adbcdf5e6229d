"""Every refusal has one form: a sentence, and the problems behind it."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.settings import api_settings

from collectorweb.declarations.base import Path, describe
from collectorweb.errors import Explained, Problem

_STATUSES = {
    "invalid": status.HTTP_400_BAD_REQUEST,
    "not_found": status.HTTP_404_NOT_FOUND,
    "refused": status.HTTP_409_CONFLICT,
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


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    problems = ProblemSerializer(many=True)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case exceptions.ValidationError():
            problems = list(_problems(error.detail, ()))
            # A sentence would put a capital on the name, which the caller must spell exactly.
            told = [": ".join(filter(None, [describe(problem.path), problem.message])) for problem in problems]
            return _refusal("\n".join(told), status.HTTP_400_BAD_REQUEST, *problems)
        case Explained():
            return _refusal(str(error), _STATUSES[error.code], *error.problems)
        case Http404():
            return _refusal(str(error) or "There is no such thing.", status.HTTP_404_NOT_FOUND)
        case PermissionDenied():
            return _refusal(str(error), status.HTTP_403_FORBIDDEN)
        case exceptions.APIException():
            response = _refusal(str(error.detail), error.status_code)
            if header := getattr(error, "auth_header", None):
                response["WWW-Authenticate"] = header
            return response
    return None


def _refusal(detail: str, code: int, *problems: Problem) -> Response:
    return Response(ErrorSerializer({"detail": detail, "problems": problems}).data, code)


def _problems(detail: Any, path: Path) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, path if name == api_settings.NON_FIELD_ERRORS_KEY else (*path, name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, path)
    else:
        yield Problem(str(detail), path)

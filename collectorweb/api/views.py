"""What the API says of itself and of its caller."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as ApiRequest
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, operation
from collectorweb.roles import Request, Role, requires, roles_of


class CallerSerializer(serializers.Serializer[User]):
    username = serializers.CharField()
    roles = serializers.SerializerMethodField()

    def get_roles(self, user: User) -> list[Role]:
        return sorted(roles_of(user))


class Me(Endpoint):
    @operation("get_caller", returns=CallerSerializer, tag="account")
    def get(self) -> Response:
        """Get the name and roles that your token has"""
        return Response(CallerSerializer(self.user).data)


@cache
def description() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


class Description(Endpoint):
    @extend_schema(exclude=True)
    def get(self, request: ApiRequest) -> Response:
        return Response(description())


@requires()
@require_safe
def browse(request: Request) -> HttpResponse:
    return render(request, "api/browse.html")


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest) -> JsonResponse:
    """Django would redirect a missing slash, and a client would then turn its POST into a GET."""
    detail = "There is no such address. /api/ lists them, and all but those of files end with a slash."
    return JsonResponse({"code": "unknown_address", "detail": detail, "problems": []}, status=404)

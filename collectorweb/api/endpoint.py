"""One declaration gives an operation its roles, its checks of the request and its place in the OpenAPI description."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collectorweb.api.errors import ErrorSerializer
from collectorweb.bounding.requests import bound_to_caller
from collectorweb.bounding.sights import ledger_is_narrowed
from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.roles import Role, requires

DEFAULT_LIMIT = 100
MAX_LIMIT = 1000

_ERRORS = {
    400: "The request is not valid.",
    401: "There is no token, or it no longer works.",
    403: "Your roles, or the token, do not allow this.",
    404: "There is no such thing.",
    409: "It cannot be done as things stand. Nothing was changed.",
    415: "The body has another content type.",
    429: "Too many documents are being checked at once. Try again in a moment.",
}


class Input(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """Refuses a name that it does not know, since a misspelt `dry_run` must not start a real run."""
        known = list(self.fields)
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in known][:10]):
            hints = {name: did_you_mean(name[:100], known) or f" Known here: {listed(known)}." for name in unknown}
            raise serializers.ValidationError({name: f"This name is not known.{hint}" for name, hint in hints.items()})
        return super().to_internal_value(data)


class Paging(Input):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    offset = serializers.IntegerField(min_value=0, default=0)


class _Pages(LimitOffsetPagination):
    default_limit = DEFAULT_LIMIT


def text_filter(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=1000, help_text=help_text)


class Endpoint(APIView):
    pagination_class = _Pages
    query: dict[str, Any]
    body: dict[str, Any]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def perform_authentication(self, request: Request) -> None:
        super().perform_authentication(request)
        if request.auth:
            bound_to_caller(request._request, self.user)

    def page(
        self, items: Sequence[Any] | QuerySet[Any], serializer: type[serializers.Serializer[Any]], **more: Any
    ) -> Response:
        """`more` goes beside the page's count and results."""
        pages = _Pages()
        chosen = pages.paginate_queryset(items, self.request)
        return Response(pages.get_paginated_response(serializer(chosen, many=True).data).data | more)

    def finalize_response(self, request: Request, response: Any, *arguments: Any, **names: Any) -> Response:
        add_never_cache_headers(response)
        if request.successful_authenticator and ledger_is_narrowed():
            response["Collector-Narrowed"] = "silos"
        return super().finalize_response(request, response, *arguments, **names)


Handler = Callable[..., HttpResponseBase]


def operation(
    name: str,
    *roles: Role,
    returns: Any,
    query: type[Input] = Input,
    body: Any = None,
    tag: str = "",
    in_any_team: bool = False,
) -> Callable[[Handler], Handler]:
    """`returns` is the answer with 200, or answers by status. An `Input` is checked, and left in the view."""

    def declare(handler: Handler) -> Handler:
        @wraps(handler)
        def checked(view: Endpoint, request: Request, **path: Any) -> HttpResponseBase:
            def permitted(_: Any) -> HttpResponseBase:
                view.query = _valid(query, request.query_params.dict())
                if isinstance(body, type) and issubclass(body, Input):
                    view.body = _valid(body, request.data)
                return handler(view, **path)

            return requires(*roles, in_any_team=in_any_team)(permitted)(cast(Any, request))

        vars(checked)["roles"] = roles
        summary, _, more = (handler.__doc__ or "").partition("\n")
        codes = [400, 401, 403, 404, 409, *([415] if body else []), *([429] if Role.EDITOR in roles else [])]
        errors = {code: OpenApiResponse(ErrorSerializer, _ERRORS[code]) for code in codes}
        return extend_schema(
            operation_id=name,
            summary=summary,
            description=f"{' '.join(more.split())}\n\nRole: {' or '.join(roles) or 'any'}.".strip(),
            tags=[tag] if tag else None,
            parameters=[] if query is Input else [query],
            request=body,
            responses={**(returns if isinstance(returns, dict) else {200: returns}), **errors},
        )(checked)

    return declare


def _valid(kind: type[Input], data: Any) -> dict[str, Any]:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)

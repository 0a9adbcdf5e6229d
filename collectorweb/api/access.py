"""Who is calling."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from collectorweb.models import Token
from collectorweb.roles import Role, roles_of

_HOW = "Make a token at /tokens/, and send it as the header Authorization: Bearer TOKEN."
_USE_NOTED_EVERY = timedelta(minutes=1)


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, text = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = Token.find(text.strip())
        if token is None or not token.user.is_active:
            raise AuthenticationFailed(f"This token is not known, or its account is closed. {_HOW}", "token_unknown")
        if token.revoked_at:
            raise AuthenticationFailed(f"This token was revoked. {_HOW}", "token_revoked")
        if token.expired:
            raise AuthenticationFailed(f"This token has expired. {_HOW}", "token_expired")
        now = timezone.now()
        if token.used_at is None or now - token.used_at > _USE_NOTED_EVERY:
            Token.objects.filter(pk=token.pk).update(used_at=now)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasRole(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            raise NotAuthenticated(_HOW)
        if not roles_of(request.user):
            raise PermissionDenied("Your account has no role. Ask an admin for one.")
        # A question may be too long for an address. If a viewer may post it, it changes nothing.
        open_to_viewers = Role.VIEWER in getattr(getattr(view, str(request.method).lower(), None), "roles", ())
        reads = request.method in SAFE_METHODS or open_to_viewers
        if isinstance(request.auth, Token) and request.auth.read_only and not reads:
            raise PermissionDenied("This token can only read. Make another at /tokens/.", "token_read_only")
        return True

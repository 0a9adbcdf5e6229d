import pytest
from rest_framework.test import APIClient

from lines.models.tokens import Token
from tests.security.sandboxed import sandbox, world  # noqa: F401


@pytest.fixture
def api(sandbox, signed_in):  # noqa: F811
    """Gives a client that sends the token of someone with a role."""

    def client_with(*roles, **options):
        client = APIClient(enforce_csrf_checks=True)
        client.default_format = "json"
        client.user = signed_in(*roles).user
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.issue(client.user, 'test', **options)}")
        return client

    return client_with

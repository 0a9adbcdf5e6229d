from tests.connections.web.conftest import application, server, short_pauses  # noqa: F401

import pytest

from connections.drivers.web import transport
from tests.connections.web.changing import Application
from tests.web_servers import WebServer


@pytest.fixture
def server():
    with WebServer() as started:
        yield started


@pytest.fixture
def other():
    """A server of another origin."""
    with WebServer(lambda asked: []) as started:
        yield started


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_WAIT", 0.001)


@pytest.fixture
def application(server):
    server.answer = made = Application()
    return made

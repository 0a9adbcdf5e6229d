"""Fixtures for tests whose requests reach the editor's sandbox, which is another process."""

import pytest
from django.db import connection

from lines.editor.sandbox import stop_idle
from tests.security.world import build


@pytest.fixture
def sandbox(transactional_db, home, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{connection.settings_dict['NAME']}")
    yield
    stop_idle()


@pytest.fixture
def world(sandbox):
    return build()

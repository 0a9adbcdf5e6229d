import pytest

from lines.engine import code
from lines.engine.javascript import crew
from tests.lines.engine.support import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def three_cores(monkeypatch):
    """They share the JavaScript of as few as two records."""
    monkeypatch.setattr(code, "_RECORDS_WORTH_SHARING", 2)
    monkeypatch.setattr(crew, "thread_count", lambda: 3)

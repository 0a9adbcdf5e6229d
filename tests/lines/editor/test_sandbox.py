"""A draft's scripts run in another process, within limits."""

import threading

import pytest

from lines.editor import sandbox as editor_sandbox

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.mark.parametrize(
    ("limit", "words"), [("TIME_LIMIT_SECONDS", "time limit"), ("MEMORY_LIMIT_MB", "memory limit")]
)
def test_a_trial_is_stopped_at_a_limit_and_the_next_one_works(desk, monkeypatch, limit, words):
    desk.save("component:people", limit="a few")
    with monkeypatch.context() as patch:
        patch.setattr(editor_sandbox, limit, 0)
        assert words in desk.post("debug", limit=1)["refused"]
        own, unchecked = desk.post("inspect")["problems"]
    assert own["path"] == ["limit"]
    assert words in unchecked["message"]
    assert desk.post("inspect")["problems"] == [own]


def test_a_busy_server_says_so_at_once(desk, monkeypatch):
    monkeypatch.setattr(editor_sandbox, "_places", threading.Semaphore(0))
    assert desk.post("inspect")["busy"]

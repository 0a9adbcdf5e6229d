import json

import pytest

from lines.editor import sandbox as editor_sandbox
from lines.editor.trials.trial import carry_out
from lines.runs.uploads import store_upload
from tests.lines.editor.support import HR_LINE, MONDAY, Desk
from tests.lines.views.support import publish


@pytest.fixture
def desk(signed_in):
    """Ada's editor, open on a published line."""
    desk = Desk(signed_in("editor", name="ada"), publish(HR_LINE))
    store_upload(desk.line, "hr.csv", [MONDAY])
    return desk


@pytest.fixture
def in_this_process(monkeypatch):
    """test_sandbox.py starts the real one, which is too slow to do for each test."""
    monkeypatch.setattr(editor_sandbox, "_ask", lambda request: json.loads(json.dumps(carry_out(request))))

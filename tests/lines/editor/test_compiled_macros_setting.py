"""`COLLECTOR_COMPILED_MACROS=off` leaves every macro to JavaScript, wherever a line runs."""

import json

import pytest

from lines.editor import sandbox
from lines.editor.trials.trial import carry_out
from lines.engine.compiled.evaluation import Evaluation
from lines.models import Run
from tests.lines.editor.support import MONDAY
from tests.lines.views.support import run_on


@pytest.fixture(params=[True, False], ids=["on", "off"])
def follows_the_setting(request, settings, monkeypatch):
    """Gives a function that tells whether macros were compiled just if the setting is on."""
    settings.COMPILED_MACROS = request.param
    evaluated, value = [], Evaluation.value
    monkeypatch.setattr(Evaluation, "value", lambda *arguments: evaluated.append(True) or value(*arguments))
    monkeypatch.setattr(sandbox, "_ask", lambda request: json.loads(json.dumps(carry_out(request))))
    return lambda: bool(evaluated) is request.param


def test_in_a_run(transactional_db, desk, follows_the_setting):
    """Workers and `run_line` execute a run by the same code."""
    assert run_on(desk.line, MONDAY).status == Run.Status.SUCCEEDED
    assert follows_the_setting()


def test_in_a_preview(desk, follows_the_setting):
    desk.save("transition:0", condition="dataset.id != '2'")
    asked = {"path": '["condition"]', "kind": "expression", "value": "dataset.id == '1'", "test": ""}
    assert desk.post("preview", subject="transition:1", **asked)["text"]
    assert follows_the_setting()


def test_in_the_debugger(desk, follows_the_setting):
    assert desk.post("debug", limit=5)["read"] == 3
    assert follows_the_setting()

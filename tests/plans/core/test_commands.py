import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from plans.models import Plan
from tests.plans.core.support import configure, give, make_line, night


def command(*arguments, code=0):
    """Gives all that it printed."""
    printed, ended = StringIO(), 0
    try:
        call_command(*map(str, arguments), stdout=printed, stderr=printed)
    except SystemExit as ending:
        ended = ending.code
    assert ended == code, printed.getvalue()
    return printed.getvalue()


def test_a_plan_is_read_approved_and_undone_on_the_command_line(system):
    give(make_line(), {"ada": '"gone\nfor good"', "bob": "gone"})
    printed = command("run_line", "hr")
    number = Plan.objects.get().pk
    assert f'Plan {number} for "dir" (waiting for approval) has 2 operations: 2 to do.' in printed
    assert f"hr: Plan {number} " in command("show_plan")
    command("leave_out", number, 2, "--reason", "He stays")
    shown = command("show_plan", number)
    for words in ("This is version 2.", "1  To do: set ada", "title: clerk -> gone\\nfor good", "line: He stays"):
        assert words in shown
    with pytest.raises(CommandError, match="since you looked"):
        command("approve_plan", number, "--seen", 1)
    with pytest.raises(CommandError, match="has not been approved"):
        command("apply_plan", number)
    system.refusing = {"ada"}
    assert "1 failed" in command("approve_plan", number, "--seen", 2, code=4)
    system.refusing = set()
    assert "(applied)" in command("apply_plan", number)
    assert json.loads(command("show_plan", number, "--json"))["operations"][0]["read_back"] == {
        "title": ["gone\nfor good"]
    }
    assert "approve it with approve_plan" in command("undo_plan", number)
    command("approve_plan", Plan.objects.first().pk)
    assert system.titles["ada"] == "clerk"


def test_a_plan_is_rejected_with_a_reason(system):
    plan = night(make_line(), ada="gone")
    command("reject_plan", plan.pk, "--reason", "Wrong file")
    with pytest.raises(CommandError, match="rejected"):
        command("approve_plan", plan.pk)
    with pytest.raises(CommandError, match="There is no plan"):
        command("undo_plan", 10**30)


def test_run_line_applies_a_plan_that_goes_by_itself_and_tells_of_trouble(system):
    configure(unattended_operations=["set"])
    give(make_line(), {"ada": "gone", "bob": "gone"})
    system.refusing = {"bob"}
    summary = json.loads(command("run_line", "hr", "--json", code=4))
    assert [(each["state"], each["counts"]) for each in summary["plans"]] == [("troubled", {"done": 1, "failed": 1})]
    assert (summary["status"], "was not wholly applied" in summary["error"]) == ("succeeded", True)
    system.refusing = set()
    assert "(applied) has 1 operation: 1 done." in command("run_line", "hr")

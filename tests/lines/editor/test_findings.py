"""Every problem marks the parts that it concerns, leads to a field where it has one, and says what to do."""

import lxml.html
import pytest

from lines.editor.palette import palette
from tests.lines.editor.support import HR_LINE
from tests.lines.views.support import publish

pytestmark = pytest.mark.usefixtures("in_this_process")


def errors(desk, action="inspect", **fields):
    return [found for found in desk.post(action, **fields)["problems"] if not found["warning"]]


def with_ways(desk, *ways):
    document = desk.state["document"]
    more = [{"from": origin, "to": to} for origin, to in ways]
    desk.do("restore", document=document | {"transitions": document["transitions"] + more})


@pytest.mark.parametrize("action", ["inspect", "review", "debug"])
def test_each_loop_marks_all_of_itself_and_nothing_else(desk, action):
    with_ways(desk, ("done", "tidy"), ("leavers", "leavers"))
    long, short = errors(desk, action, limit=5)
    assert (long["subject"], long["path"]) == ("transition:4", ["to"])
    assert long["also"] == ["component:tidy", "component:diff", "component:done", "transition:1", "transition:2"]
    assert long["message"].endswith("tidy, diff, done. Remove one of the marked transitions, or lead it elsewhere.")
    assert (short["subject"], short["also"]) == ("transition:5", ["component:leavers"])


def test_an_end_that_nothing_reaches_is_marked(desk):
    desk.do("disconnect", index=2)
    [found] = errors(desk)
    assert (found["subject"], found["path"], found["also"]) == ("line", ["end"], ["component:done"])


def test_a_fault_of_a_called_line_leads_to_the_field_that_names_it(desk):
    publish(HR_LINE.replace("id: hr", "id: staff").replace("hr.csv", "absent.csv"))
    desk.do("add", entry="line_source")
    desk.save("component:line", line="staff")
    [found] = [found for found in desk.post("inspect")["problems"] if "absent.csv" in found["message"]]
    assert (found["subject"], found["path"]) == ("component:line", ["line"])


def test_two_variables_with_one_name_are_a_problem_of_their_field(desk):
    desk.line.published = None
    desk.line.save()
    desk.save("line", variables=["", "0", "n"], variables__n__name="site", variables__n__value="Lyon")
    assert desk.line.draft()["variables"] == [["site", "Paris"], ["site", "Lyon"]]
    [found] = errors(desk)
    assert (found["path"], found["message"]) == (
        ["variables"],
        'The name "site" is there more than once. Rename or delete one.',
    )
    assert [desk.client.get(f"/lines/hr/{page}").status_code for page in ("", "variables/", "edit/")] == [200] * 3


def test_the_errors_of_each_new_component_lead_to_fields_of_its_form(desk):
    for entry in palette(desk.line):
        desk.do("add", entry=entry.key)
    found = errors(desk)
    assert len(found) > 10
    for problem in found:
        assert problem["path"], problem
        steps = lxml.html.fromstring(desk.form(problem["subject"])).xpath("//@data-step")
        assert f'"{problem["path"][0]}"' in steps, problem

"""Problems, pickers, previews and debug runs."""

import json

import pytest

from lines.models import Commit, Run
from tests.lines.editor.support import HR_LINE, MONDAY, TUESDAY
from tests.lines.views.support import publish, run_on

pytestmark = pytest.mark.usefixtures("in_this_process")


def problems(desk):
    return [(found["subject"], found["path"], found["warning"]) for found in desk.post("inspect")["problems"]]


def offered(desk, subject):
    found = desk.post("inspect")
    return {tuple(path): [item["name"] for item in found["schemas"][at]] for path, at in found["scopes"][subject]}


def preview(desk, subject, path, kind, value, test=""):
    answer = desk.post("preview", subject=subject, path=json.dumps(path), kind=kind, value=value, test=test)
    return answer.get("text", answer.get("refused"))


def counts(run):
    return [way["crossed"]["count"] for way in run["transitions"]]


def test_a_sound_line_has_no_problems(desk):
    assert problems(desk) == []


def test_an_empty_line_is_told_to_add_a_source(desk):
    for name in ["people", "tidy", "diff", "done", "leavers"]:
        desk.do("remove", id=name)
    for answer in (desk.post("inspect"), desk.post("debug", limit=5), desk.post("publish")):
        assert [found["message"] for found in answer["problems"]] == [
            "A line starts at a source. Add one from the palette."
        ]


def test_each_problem_leads_to_its_field(desk):
    desk.save("component:people", limit="a few")
    desk.save("component:diff", unique__0="number")
    desk.save("transition:2", condition="dataset.id ==")
    assert sorted(problems(desk)) == [
        ("component:diff", ["unique", 0], True),
        ("component:people", ["limit"], False),
        ("transition:2", ["condition"], False),
    ]


def test_a_problem_names_its_field_as_the_form_does(desk):
    desk.save("component:tidy", actions__1__rename__new_name="")
    desk.save("component:diff", unique__0="")
    desk.save("transition:2", condition="dataset.id ==")
    named = {found["setting"] for found in desk.post("inspect")["problems"]}
    assert named >= {"Actions 2, New name", "Key 1", "Condition"}


def test_pickers_offer_the_schema_at_each_action(desk):
    assert offered(desk, "component:tidy") == {
        ("actions", 0): ["id", "name", "roles"],
        ("actions", 1): ["id", "name", "roles", "site"],
        ("actions",): ["id", "name", "roles", "place"],
        (): ["id", "name", "roles"],
    }


def test_pickers_know_lists_functions_variables_and_files(desk):
    found = desk.post("inspect")
    assert [item["name"] for item in found["schemas"][0] if item["list"]] == ["roles"]
    assert found["functions"] == ["shout"]
    assert {"site", "asOf"} <= set(found["variables"])
    assert found["offers"]["component:people"] == {"path": [{"name": "hr.csv"}]}


def test_a_call_offers_the_revisions_and_variables_of_its_line(desk):
    first = publish(HR_LINE.replace("id: hr", "id: staff")).published.hash
    publish(HR_LINE.replace("id: hr", "id: staff").replace("Paris", "Lyon"))
    desk.do("add", entry="line_call")
    desk.save("component:line_call", line="staff", revision=first)
    found = desk.post("inspect")["offers"]["component:line_call"]
    assert [(item["name"], item["text"] == first) for item in found["revision"]] == [
        ("Revision 2", False),
        ("Revision 1", True),
    ]
    assert found["variables"] == [{"name": "site", "note": "Paris"}]


def test_an_unfinished_setting_does_not_blind_the_pickers_after_it(desk):
    desk.save("component:tidy", actions__1__rename__new_name="")
    desk.save("line", script="function (")
    assert offered(desk, "component:diff") == {(): ["id", "name", "roles", "site"]}


def test_a_join_without_keys_offers_both_its_inputs(desk):
    desk.upload("sites.csv", "code,town\nP,Paris\n")
    desk.do("add", entry="join", after="people")
    desk.do("add", entry="csv_source")
    desk.save("component:csv", path="sites.csv")
    desk.connect("csv", "join")
    found = offered(desk, "component:join")
    assert (found["keys", "*", "secondary"], found[()]) == (["code", "town"], ["id", "name", "roles"])


@pytest.mark.parametrize(
    ("subject", "path", "kind", "value", "test", "shown"),
    [
        ("component:tidy", ["actions", 1], "macro", "{dataset.name} in {dataset.site}", "", "gives “Ada in Paris”"),
        ("component:tidy", ["actions", 0], "macro", "{dataset.site}", "", "hr.csv, line 2 gives an empty value"),
        ("component:tidy", ["actions", 0], "macro", "{dataset.site.get()}", "", "site"),
        ("component:tidy", ["function"], "function", "shout", "", "it sets name to “ADA”."),
        ("transition:0", ["condition"], "expression", "dataset.id != '1'", "", "false. It is true for 2 of 3"),
        ("component:people", ["path"], "line_macro", "{config.site}.csv", "", "Gives “Paris.csv”"),
        ("component:tidy", ["pattern"], "regex", "^a+$", "aa", "The test value matches"),
        ("component:tidy", ["pattern"], "regex", "^a+$", "ab", "does not match"),
        ("component:tidy", ["format"], "date_format", "dd/MM/yyyy", "03/04/2024", "is read as 2024-04-03"),
        ("component:tidy", ["format"], "date_format", "dd/MM/yyyy", "31/02/2024", "31/02/2024"),
        ("component:leavers", ["path"], "macro", "{dataset.id}", "", "No record gets here."),
    ],
)
def test_a_field_shows_its_result(desk, subject, path, kind, value, test, shown):
    assert shown in preview(desk, subject, path, kind, value, test)


def test_a_debug_run_counts_and_keeps_what_crossed(transactional_db, desk):
    run_on(desk.line, MONDAY)
    desk.upload("hr.csv", TUESDAY)
    run = desk.post("debug", limit=3)
    assert (run["read"], run["partial"], counts(run)) == (3, False, [3, 3, 1, 1])
    assert run["changes"] == [{"path": "diff", "new": 1, "changed": 1, "deleted": 1, "unchanged": 1}]
    assert run["transitions"][2]["tested"] == [["hr.csv, line 3", True], ["hr.csv, line 4", False]]
    [(_, leaver, _)] = run["transitions"][3]["crossed"]["passages"]
    assert run["records"][leaver]["name"] == "Cy"
    assert run["outputs"] == ["1 record would go to leavers.csv."]


@pytest.mark.parametrize("source", [{}, {"query": "SELECT * FROM dataset"}, {"limit": "3"}], ids=str)
def test_part_of_the_input_gives_no_deletions(transactional_db, desk, source):
    run_on(desk.line, MONDAY)
    desk.save("component:people", **source)
    run = desk.post("debug", limit=2)
    assert (run["read"], run["partial"], counts(run), run["holds"]) == (2, True, [2, 2, 0, 0], [])
    assert run["changes"] == [{"path": "diff", "new": 0, "changed": 0, "deleted": 0, "unchanged": 2}]


def test_a_debug_run_changes_nothing(transactional_db, desk, home):
    def everything():
        files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
        return files, list(desk.line.bases.values()), Run.objects.count(), Commit.objects.count(), desk.line.version

    run_on(desk.line, MONDAY)
    desk.upload("hr.csv", TUESDAY)
    before = everything()
    assert desk.post("debug", limit=100)["outputs"]
    assert everything() == before


def test_a_failed_debug_run_says_where_and_keeps_what_it_saw(desk):
    desk.save("transition:1", condition="dataset.roles.get() == 'a'")
    run = desk.post("debug", limit=10)
    assert "hr.csv, line 4" in run["problems"][0]["message"]
    assert counts(run)[0] == 3


def test_an_incomplete_draft_is_debugged_as_far_as_its_error(desk):
    desk.do("add", entry="data_filter", after="tidy")
    run = desk.post("debug", limit=10)
    assert [(found["subject"], found["path"]) for found in run["problems"]] == [("component:data_filter", ["unique"])]
    assert counts(run) == [3, 3, 3, 0, 3]
    assert [item["id"] for item in run["components"] if item["faulty"]] == ["data_filter"]

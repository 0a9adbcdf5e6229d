import pytest

from lines.models import Line, Run
from tests.lines.views.support import HR_LINE, MONDAY, TUESDAY, publish, run_on, text_of


def test_the_list_shows_each_lines_last_real_run(editor, line):
    run_on(line, MONDAY)
    run_on(line, TUESDAY)
    run_on(line, b"id,name\n9,Zed\n", dry_run=True)
    assert "Succeeded 1 new 1 changed 1 deleted" in text_of(editor.get("/lines/"))


def test_archived_lines_are_listed_apart(editor, line):
    Line.objects.create(id="old", archived=True)
    response = editor.get("/lines/")
    assert [found.id for found, *_ in response.context["active"]] == ["hr"]
    assert "1 archived line" in text_of(response)


def test_the_list_is_searched_by_name_and_id(editor, line):
    Line.objects.create(id="badges")
    assert [found.id for found, *_ in editor.get("/lines/?q=peop").context["active"]] == ["hr"]
    assert [found.id for found, *_ in editor.get("/lines/?q=BADG").context["active"]] == ["badges"]


def test_the_list_takes_no_more_queries_for_more_lines(editor, line, django_assert_max_num_queries):
    Run.objects.create(line=line, revision=line.published, status="succeeded")
    with django_assert_max_num_queries(20) as for_one_line:
        editor.get("/lines/")
    most = len(for_one_line)
    for number in range(12):
        other = publish(HR_LINE.replace("id: hr", f"id: hr{number}"))
        Run.objects.create(line=other, revision=other.published, status="succeeded")
    with django_assert_max_num_queries(most):
        editor.get("/lines/")


def test_a_lines_page_shows_its_files_runs_and_bases(editor, line):
    run = run_on(line, MONDAY)
    text = text_of(editor.get("/lines/hr/"))
    assert "hr.csv people 25 bytes" in text
    assert f"Run {run.pk} Succeeded 3 new" in text
    assert "diff 3 " in text


def test_an_empty_draft_has_a_page_and_problems(sandbox, editor):
    Line.objects.create(id="blank")
    assert "only a draft" in text_of(editor.get("/lines/blank/"))
    assert "This setting is required" in text_of(editor.get("/lines/blank/problems/"))


def test_a_missing_file_is_a_problem_until_it_is_there(sandbox, editor, line):
    assert 'There is no file "hr.csv"' in text_of(editor.get("/lines/hr/problems/"))
    run_on(line, MONDAY)
    assert text_of(editor.get("/lines/hr/problems/")) == "None found in revision 1."


def test_changes_to_the_draft_are_pointed_out(editor, line):
    assert "not published" not in text_of(editor.get("/lines/hr/"))
    line.replace_draft(line.draft() | {"name": "Staff"})
    assert "The draft has changes that are not published" in text_of(editor.get("/lines/hr/"))


def test_run_queues_the_published_revision_with_the_variables(editor, line):
    response = editor.post("/lines/hr/run/", {"variable:site": "Oslo", "dry_run": "on"})
    run = Run.objects.get()
    assert response.url == f"/runs/{run.pk}/"
    assert (run.status, run.variables, run.dry_run, run.started_by) == ("queued", {"site": "Oslo"}, True, editor.user)


def test_a_refused_run_keeps_what_was_typed(editor, line):
    response = editor.post("/lines/hr/run/", {"variable:site": "Oslo", "variable:sit": "x"})
    assert 'has no variable "sit". Did you mean "site"?' in text_of(response)
    assert b'value="Oslo"' in response.content
    assert not Run.objects.exists()


@pytest.mark.parametrize(("value", "control"), [("", "input"), ("a", "input"), (r"a\n", "textarea")])
def test_a_variable_keeps_its_line_breaks(editor, line, value, control):
    publish(HR_LINE.replace("Paris", f'"{value}"'))
    assert f'<{control} class="form-control" id="variable-1"' in editor.get("/lines/hr/").content.decode()


def test_clear_base_clears_only_the_scope_that_was_named(editor, db):
    line = publish(HR_LINE + 'scope: "{config.site}"\n')
    run_on(line, MONDAY)
    run_on(line, MONDAY, {"site": "Oslo"})
    response = editor.post("/lines/hr/clear-base/", {"path": "diff", "scope": "Oslo"}, follow=True)
    assert "Cleared 1 base." in text_of(response)
    assert [base.scope for base in line.bases.all()] == ["Paris"]
    assert line.commits.last().author == editor.user


def test_clearing_a_base_that_is_gone_says_so(editor, line):
    assert "There is no such base" in text_of(editor.post("/lines/hr/clear-base/", {"path": "diff"}, follow=True))


def test_a_name_stays_text(editor, db):
    publish(HR_LINE.replace("People", "<b>People</b>"))
    for address in ("/lines/", "/lines/hr/", "/runs/"):
        assert b"<b>People" not in editor.get(address).content


@pytest.mark.parametrize("address", ["/lines/nope/", "/lines/a%00b/", "/runs/7/", f"/runs/{10**30}/"])
def test_what_does_not_exist_is_not_found(editor, address):
    assert editor.get(address).status_code == 404


def test_clearing_all_bases_and_copying_them_leave_the_ledger_alone(editor, db):
    target = "  - {id: load, type: ledger_target, concept: group, fields: {id: id}}\ntransitions:"
    line = publish(HR_LINE.replace("transitions:", target) + "  - {from: people, to: load}\n")
    run_on(line, MONDAY)
    assert b"Its records will leave the ledger" in editor.get("/lines/hr/").content
    editor.post("/lines/hr/duplicate/", {"name": "Copy", "with_bases": "on"})
    assert [base.path for base in Line.objects.get(pk="copy").bases.all()] == ["diff"]
    editor.post("/lines/hr/clear-base/")
    assert [base.path for base in line.bases.all()] == ["ledger/group"]

import shutil

import pytest

from collectorweb.models.audit import AuditEntry
from connections.audit import history_of
from connections.models import Connection, Connector
from findings.models import Check, Mark, RuleTable
from ledger.models import OwnerEntry, SavedQuery
from lines.models import Line, Revision, Run
from notifications.models import Destination
from operations.models import Schedule
from tests.configuration.support import PLAIN, TIDY, apply, contents, edit, editor, export, publish, put, refused
from tests.operations.support import LEDGER_LINE, make_line, run_here


def test_a_plan_shows_the_difference_and_changes_nothing(in_step, folder, home):
    edit(folder / "connections/HR-DB.yaml", "timeout: 60", "timeout: 90")
    put(folder, "queries/new.yaml", "format: 1\nname: New\nsql: SELECT 1")
    (folder / "schedules/plain.yaml").unlink()
    plan = refused(folder, "--plan", "--remove", code=3)
    assert plan.splitlines() == [
        'Change connection "HR-DB"',
        "            query: |-",
        "              SELECT *",
        "              FROM people",
        "    -   timeout: 60",
        "    +   timeout: 90",
        "      transformations:",
        "        - type: WhereValue",
        "          column: state",
        'Add saved query "New"',
        'Delete the schedules of "plain"',
        "The plan has 3 changes. Nothing was changed yet.",
    ]
    assert apply(folder, "--remove").splitlines() == [*plan.splitlines()[:-1], "Applied 3 changes."]
    entry = AuditEntry.objects.first()
    assert (entry.action, entry.details) == ("applied the set-up in", "3 changes, with --remove")
    assert entry.changes[0] == ['connection "HR-DB"', "", "Change"]
    assert history_of(None).first().changes == [["Timeout", "60", "90"]]


def test_one_error_takes_back_all_the_rest(in_step, folder, home, django_capture_on_commit_callbacks):
    edit(folder / "connections/HR-DB.yaml", "timeout: 60", "timeout: 90")
    edit(folder / "lines/plain.yaml", "First", "Second")
    edit(next(folder.glob("matching-rules/*")), "account: mail", "account: upn")
    edit(folder / "built-in-checks/dormant.yaml", "'45'", "50")
    edit(folder / "checks/generic-logins.yaml", "owner_user: eve", "owner_user: adam")
    with django_capture_on_commit_callbacks() as after_the_commit:
        printed = refused(folder)
    assert 'Error: checks/generic-logins.yaml: Line 8, owner_user: There is no active user "adam".' in printed
    assert after_the_commit == []
    assert list(contents(home)) == ["locks/set-up"]


def test_the_checks_are_evaluated_once_after_the_commit(in_step, folder, django_capture_on_commit_callbacks):
    assert run_here(make_line(text=LEDGER_LINE)).status == "succeeded"
    edit(folder / "built-in-checks/dormant.yaml", "'45'", "50")
    edit(folder / "checks/generic-logins.yaml", "admin, root", "admin")
    with django_capture_on_commit_callbacks(execute=True) as after_the_commit:
        apply(folder)
    assert sum("evaluate_soon" in str(callback) for callback in after_the_commit) == 1
    dormant = Check.objects.get(pk="dormant")
    assert dormant.evaluation.revision == dormant.revision


def test_every_fault_in_the_files_is_named_with_its_place(in_step, folder):
    mistakes = [
        ("lines/staff.yaml", "table:", "tabel:", 'component "hr", tabel: There is no such setting. Did you mean'),
        ("connections/AD.yaml", "second_person: true", "second_person: maybe", "second_person: This must be true or"),
        ("connections/okta.yaml", "package: http", "package: htp", 'Line 10, package: There is no package "htp".'),
        ("destinations/iam.yaml", "port: 2465", "port: many", "settings, port: Enter a whole number."),
        ("destinations/hook.yaml", "held", "hold", 'topics #1: "hold" is not one of'),
        ("schedules/staff.yaml", "Europe/Oslo", "Europe/Olso", 'time_zone: There is no time zone "Europe/Olso".'),
        ("schedules/plain.yaml", "after: staff", "enabled: true", "Line 6, schedules #1: Give either"),
        ("built-in-checks/dormant.yaml", "'45'", "soon", "parameters, days: This must be a number."),
        ("built-in-checks/movers.yaml", "id: movers", "id: mover", 'Did you mean "movers"?'),
        ("checks/generic-logins.yaml", "FROM accounts", "FROM acounts", "sql: "),
        ("privileged.yaml", "format: 1", "format: 2", "Line 3, format: This version of Collectorweb reads format 1."),
        ("palette.yaml", "lines:", "<<<<<<< HEAD\nlines:", "This is not valid YAML"),
        ("users/eve.yaml", "name: eve", 'name: "e\\0"', "Line 4, name: It holds U+0000"),
        ("separation-of-duties.yaml", "rows:", "---\nrows:", "it holds several documents"),
    ]
    for place, right, wrong, _ in mistakes:
        edit(folder / place, right, wrong)
    shutil.copy(folder / "lines/plain.yaml", folder / "lines/plain2.yaml")
    put(folder, "lines/empty.yaml", "")
    put(folder, "line/misplaced.yaml", PLAIN)
    printed = refused(folder)
    for place, *_, words in mistakes:
        assert any(line.startswith(f"Error: {place}: ") and words in line for line in printed.splitlines()), place
    assert 'lines/plain2.yaml: lines/plain.yaml describes line "plain" too.' in printed
    assert "lines/empty.yaml: This is not a set-up file" in printed
    assert "Warning: line/misplaced.yaml is not read" in printed


def test_every_name_that_leads_nowhere_is_named_with_its_place(in_step, folder):
    edit(folder / "connections/HR-DB.yaml", "[eve]", "[eva]")
    edit(folder / "destinations/hook.yaml", "[staff]", "[stuff]")
    edit(folder / "lines/staff.yaml", "line: legacy", "line: nothing")
    edit(folder / "palette.yaml", "tidy: ", "tidy: x #")
    put(folder, "schedules/gone.yaml", "format: 1\nline: gone\nschedules: [{cron: 0 1 * * *}]")
    put(folder, "schedules/tidy.yaml", "format: 1\nline: tidy\nschedules: [{after: tidy}]")
    put(folder, "connectors/twin.yaml", "format: 1\nid: SYSTEMS")
    put(folder, "lines/twin.yaml", PLAIN.replace("plain", "Plain"))
    errors = [line.split(": ", 2)[1:] for line in refused(folder).splitlines() if line.startswith("Error")]
    expected = {
        "lines/twin.yaml": 'There is already a line "plain".',
        "connectors/twin.yaml": 'Line 2, id: There is already "Systems"',
        "connections/HR-DB.yaml": 'editors: There is no user "eva". Did you mean "eve"?',
        "destinations/hook.yaml": 'lines: There is no line "stuff". Did you mean "staff"?',
        "lines/staff.yaml": 'There is no line "nothing"',
        "palette.yaml": 'Line 5, lines, tidy: The line has no revision "x".',
        "schedules/gone.yaml": 'Line 2, line: There is no line "gone".',
        "schedules/tidy.yaml": "so they would start each other for ever.",
    }
    assert [place for place, _ in errors] == list(expected)
    assert all(expected[place] in message for place, message in errors), errors


def test_a_line_is_published_after_those_that_it_calls(folder):
    caller = "format: 1\nid: a\nstart: hr\ntransitions: [{from: hr, to: call}]\ncomponents:\n"
    caller += "- {id: hr, type: csv_source, path: hr.csv}\n- {id: call, type: line_call, line: tidy}"
    put(folder, "lines/a.yaml", caller)
    put(folder, "lines/tidy.yaml", TIDY)
    assert apply(folder).splitlines() == ['Add line "tidy"', 'Add line "a"', "Applied 2 changes."]


def test_schedules_keep_what_is_due_and_can_swap_their_order(in_step, folder):
    nightly, noon = Schedule.objects.filter(line="staff")
    edit(folder / "schedules/staff.yaml", "0 12 * * *", "0 13 * * *")
    apply(folder)
    assert [(each.pk, each.cron, each.edited_at == nightly.edited_at) for each in Schedule.objects.all()[:2]] == [
        (nightly.pk, "30 2 * * *", True),
        (noon.pk, "0 13 * * *", False),
    ]
    put(folder, "schedules/plain.yaml", "format: 1\nline: plain\nschedules: [{cron: 0 1 * * *}]")
    put(folder, "schedules/staff.yaml", "format: 1\nline: staff\nschedules: [{after: plain}]")
    apply(folder)
    assert [(each.line_id, each.after_id) for each in Schedule.objects.all()] == [("staff", "plain"), ("plain", None)]


def test_a_change_that_stops_a_line_needs_leave(in_step, folder):
    edit(folder / "connections/HR-DB.yaml", "editors: [eve]", "")
    printed = refused(folder, code=4)
    assert 'The line "Staff from HR" cannot run. The connection "HR-DB": It is not granted to eve' in printed
    assert printed.endswith("give --allow-stops.")
    assert refused(folder, "--plan", code=4) == printed
    assert 'Warning: This stops what runs now: The line "Staff from HR"' in apply(folder, "--allow-stops")


def test_a_new_line_that_cannot_run_is_named(folder):
    put(folder, "lines/plain.yaml", PLAIN.replace("path:", "connection: share, path:"))
    assert 'Warning: The line "First name" cannot run. Component "hr": There is no connection "share".' in apply(folder)
    put(folder, "lines/tidy.yaml", TIDY)
    assert "cannot run" not in apply(folder)


def test_the_publisher_is_the_command_line_unless_one_is_named(in_step, folder):
    edit(folder / "lines/staff.yaml", "Staff from HR", "Staff")
    assert "It ran with the grants of eve" in refused(folder, "--plan", code=3)
    assert 'no active user "adam"' in refused(folder, "--publisher", "adam")
    adam = editor("adam")
    edit(next(folder.glob("teams/*")), "members:", "members:\n  adam: [editor]")
    assert "lines/staff.yaml: adam may not use HR-DB." in refused(folder, "--publisher", "adam")
    edit(folder / "connections/HR-DB.yaml", "[eve]", "[eve, adam]")
    apply(folder, "--publisher", "adam")
    assert {line.pk: line.published.author for line in Line.objects.filter(pk__in=["staff", "plain"])} == {
        "staff": adam,
        "plain": in_step,
    }
    edit(folder / "lines/staff.yaml", "name: Staff", "name: People")
    apply(folder)
    assert Line.objects.get(pk="staff").published.author is None


def test_an_installations_own_files_take_the_place_of_the_shared_ones(in_step, folder, tmp_path):
    put(tmp_path / "test", "schedules/staff.yaml", "format: 1\nline: staff\nschedules: []")
    apply(folder, "--with", tmp_path / "test")
    assert not Schedule.objects.filter(line="staff").exists()
    assert apply(folder, "--with", tmp_path / "test", "--remove") == "Nothing to change.\n"


def keep_only(folder, *places):
    for path in folder.rglob("*.yaml"):
        if str(path.relative_to(folder)) not in places:
            path.unlink()


def test_nothing_is_removed_unless_asked_and_history_never(in_step, folder, tmp_path):
    run = Run.objects.create(line_id="plain", revision=Line.objects.get(pk="plain").published, status="succeeded")
    history = [model.objects.count() for model in (Revision, Check, Mark)]
    keep_only(folder, "collectorweb.yaml", "lines/tidy.yaml")
    assert "stay unless you give --remove: " in refused(folder, code=0)
    assert "This may be the wrong folder: It has a file for 1 thing here" in refused(folder, "--remove", code=4)

    printed = apply(folder, "--remove", "--remove-most")
    assert 'Connection "HR-DB" has no file, but stays. It is used by Staff from HR' in printed
    assert list(Line.objects.filter(archived=False).values_list("pk", "packaged")) == [("tidy", None)]
    assert [each.identifier for each in (*Connection.objects.all(), *Connector.objects.all())] == ["HR-DB", "Systems"]
    assert not any(model.objects.exists() for model in (Schedule, Destination, SavedQuery))
    assert list(Check.objects.filter(enabled=False).values_list("pk", flat=True)) == ["generic-logins"]
    assert Check.objects.get(pk="dormant").tuning == {}
    assert Mark.objects.get().removed_at
    assert [len(table.rows) for table in RuleTable.objects.all()] == [0, 2]
    assert [len(entry.rule_set.rules) for entry in OwnerEntry.objects.all()] == [2, 0]
    assert [model.objects.count() for model in (Revision, Check, Mark)] == history
    assert Run.objects.get() == run
    assert "Nothing to change." in refused(folder, "--remove", code=0)

    put(folder, "lines/plain.yaml", PLAIN)
    assert "It was archived, and comes back with its history." in apply(folder)
    assert Line.objects.get(pk="plain").published.hash == run.revision.hash


def test_a_line_is_not_archived_while_it_runs_or_another_file_names_it(in_step, folder):
    for place in ("lines/staff.yaml", "schedules/staff.yaml", "schedules/plain.yaml"):
        (folder / place).unlink()
    assert "destinations/hook.yaml: Line 10, lines: This cannot hold together" in refused(folder, "--remove")
    run = Run.objects.create(line_id="staff", revision=Line.objects.get(pk="staff").published)
    assert f'Error: Line "staff": Run {run.pk} has not ended' in refused(folder, "--remove")


@pytest.mark.parametrize("flags", [(), ("--remove",), ("--remove", "--remove-most", "--overwrite")])
def test_a_wrong_folder_is_refused(folder, flags):
    publish(PLAIN)
    assert "is not a folder" in refused(folder, *flags)
    put(folder, "plain.yaml", PLAIN)
    assert "holds no set-up" in refused(folder, *flags)


def test_removal_needs_a_whole_set_up(folder, tmp_path):
    export(tmp_path / "empty")
    publish(PLAIN)
    put(folder, "lines/tidy.yaml", TIDY)
    assert "has no collectorweb.yaml" in refused(folder, "--remove")
    assert refused(tmp_path / "empty", "--remove", code=4).endswith("give --remove-most.")

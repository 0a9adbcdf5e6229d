"""A file that differs from the installation does not say which of the two was edited."""

import pytest
from django.db.models import F

from findings.models import Check, Mark
from findings.saving import switch_check
from ledger.models import SavedQuery
from lines.models import Line
from notifications.models import Destination
from operations.models import Schedule
from operations.scheduling import set_paused
from tests.configuration.support import PLAIN, apply, connect, contents, edit, editor, export, publish, put, refused

RENAMED = PLAIN.replace("First", "Their")


def name_of_line():
    return Line.objects.get(pk="plain").published.document["name"]


def test_each_edit_is_named_and_is_overwritten_only_with_leave(in_step, folder, tmp_path, secrets_given):
    eve = in_step
    publish(RENAMED, eve)
    set_paused(Schedule.objects.get(line="plain"), True, eve)
    switch_check(eve, Check.objects.get(pk="movers"), True)
    connect("AD", "ldap", {"servers": [{"host": "dc1.example.org", "base_dn": "dc=example,dc=org"}]}, eve)
    Destination.objects.filter(name="hook").update(topics=[])
    SavedQuery.objects.all().delete()
    Mark.objects.update(removed_at=F("created_at"))
    printed = refused(folder, code=4)
    for start in [
        "lines/plain.yaml: It was edited in the browser by eve, and the files do not have that.",
        "schedules/plain.yaml: It was edited in the browser by eve",
        "built-in-checks/movers.yaml: It was removed in the browser by eve",
        "connections/AD.yaml: It was edited in the browser by eve",
        "destinations/hook.yaml: It was edited in the browser, and",
        "privileged.yaml: It was removed in the browser, and",
    ]:
        assert f"Warning: {start}" in printed
    assert printed.count("This needs --overwrite.") == 7
    assert apply(folder, "--overwrite").count("in the browser") == 7
    assert export(tmp_path / "again") == contents(folder)


def test_an_export_can_be_edited_and_applied_at_once(folder):
    publish(PLAIN, editor())
    export(folder)
    edit(folder / "lines/plain.yaml", "First", "Second")
    apply(folder)
    assert name_of_line() == "Second name"


def test_an_edit_is_safe_once_the_files_have_taken_it_up(in_step, folder):
    publish(RENAMED, in_step)
    export(folder)
    edit(folder / "lines/plain.yaml", "Their", "Our")
    apply(folder)
    assert name_of_line() == "Our name"
    publish(RENAMED, in_step)
    edit(folder / "lines/plain.yaml", "Our", "My")
    refused(folder, code=4)


def test_an_export_to_elsewhere_or_one_that_was_thrown_away_does_not_count(in_step, folder, tmp_path):
    committed = (folder / "lines/plain.yaml").read_text()
    publish(RENAMED, in_step)
    export(tmp_path / "nightly copy")
    put(folder, "lines/plain.yaml", committed.replace("First", "Second"))
    refused(folder, code=4)
    export(folder)
    put(folder, "lines/plain.yaml", committed)
    refused(folder, code=4)


def test_a_checkout_elsewhere_knows_what_was_applied(in_step, folder, tmp_path):
    edit(folder / "lines/plain.yaml", "First", "Second")
    apply(folder.rename(tmp_path / "checkout"))
    assert name_of_line() == "Second name"


def test_what_a_command_published_is_no_edit_in_the_browser(folder):
    put(folder, "lines/plain.yaml", PLAIN)
    apply(folder)
    publish(RENAMED)
    apply(folder)
    assert name_of_line() == "First name"


def test_a_draft_stays_while_its_line_does_and_is_lost_only_with_leave(in_step, folder):
    line = Line.objects.get(pk="plain")
    line.replace_draft(line.draft() | {"description": "Half done", "start": ""}, in_step)
    assert refused(folder, code=0) == "Nothing to change.\n"
    export(folder)
    edit(folder / "lines/plain.yaml", "First", "Second")
    assert "Its draft has changes by eve that are not published, and would be lost." in refused(folder, code=4)
    apply(folder, "--overwrite")
    assert "description" not in Line.objects.get(pk="plain").draft()


@pytest.mark.parametrize(("name", "code"), [("Their name", 4), ("First name", 0)])
def test_a_line_that_is_only_a_draft_counts_unless_the_file_says_the_same(folder, name, code):
    document = publish(PLAIN.replace("plain", "model")).document | {"name": name}
    Line.objects.create(id="plain").replace_draft(document, editor())
    put(folder, "lines/plain.yaml", PLAIN)
    apply(folder, code=code)


def test_a_line_that_was_archived_in_the_browser_does_not_come_back_unasked(in_step, folder):
    Line.objects.filter(pk="plain").update(archived=True)
    assert "lines/plain.yaml: It was removed in the browser" in refused(folder, code=4)


def test_what_was_made_in_the_browser_is_not_removed_unseen(in_step, folder):
    publish(PLAIN.replace("plain", "theirs"), in_step)
    assert 'Line "theirs": It was made or edited in the browser by eve' in refused(folder, "--remove", code=4)
    apply(folder, "--remove", "--overwrite")
    assert Line.objects.get(pk="theirs").archived

from django.core.files.uploadedfile import SimpleUploadedFile

from findings.saving import all_checks
from tests.findings.pages.visiting import alerts, load_accounts, page_of, send, texts
from tests.findings.support import check, evaluate, save, states
from tests.ledger.support import text_of

OWN = "/findings/checks/own/"
SQL = "SELECT silo, id\nFROM accounts\nWHERE silo = 'crm'\n"


def settings(**values):
    return {f"settings-{name}": value for name, value in values.items()}


def test_a_new_check_is_saved_and_its_id_cannot_be_taken_twice(leavers, editor):
    form = editor.get("/findings/new-check/")
    answer = send(editor, form, "Save", **settings(id="own", sql=SQL, sentence=""))
    assert "Saved as revision 1." in alerts(answer)
    evaluate()
    assert states("own") == {"a1": "open"}
    assert 'There is already a check "own"' in text_of(send(editor, form, "Save", **settings(id="own")))


def test_a_fault_is_shown_at_its_setting_and_nothing_typed_is_lost(clock, editor):
    answer = send(editor, editor.get("/findings/new-check/"), "Save", **settings(sql="FROM acounts", title="Mine"))
    assert "acounts" in texts(answer, "//*[@id='settings-sql:problems']")[0]
    assert page_of(answer).xpath("//input[@name='settings-title']/@value") == ["Mine"]
    assert not all_checks().filter(builtin=False).exists()


def test_saving_any_check_as_it_is_makes_no_revision(clock, editor):
    save(sql=SQL, why="Two\nlines", worse_when={"id": "never"}, parameters=[{"name": "a", "about": "Two\nlines"}])
    for each in all_checks():
        assert "Nothing has changed." in alerts(send(editor, editor.get(f"/findings/checks/{each.pk}/edit/"), "Save"))


def test_a_trial_shows_a_past_day_and_stores_nothing(leavers, editor):
    leavers.pass_days(1)
    load_accounts("ann", "bob")
    address = "/findings/checks/leavers/try/"
    assert "3 findings now" in text_of(editor.post(address))
    assert "5 findings at the end of 1 March 2024" in text_of(editor.post(address, {"day": "2024-03-01"}))
    assert "Nothing is known of 2024-01-01" in text_of(editor.post(address, {"day": "2024-01-01"}))
    assert "1 finding now" in text_of(editor.post(address, settings(parameter_ignored_silos="ad")))
    assert check("leavers").tuning == {}

    unloaded = text_of(editor.post("/findings/new-check/try/", settings(sql="FROM groups", sentence="")))
    assert "Not checked" in unloaded
    assert "0 findings" not in unloaded


def test_a_built_in_check_is_tuned_reset_copied_and_switched_off(clock, editor):
    page = "/findings/checks/dormant/"
    form = editor.get(f"{page}edit/")
    wrong = send(editor, form, "Save", **settings(parameter_days="many"))
    assert texts(wrong, "//*[@id='settings-parameter_days:problems']") == ["This must be a number."]
    tuned = send(editor, form, "Save", **settings(parameter_days="45", severity="high", sql="SELECT 1"))
    definition = check("dormant").definition
    assert (definition.parameters[0].value, definition.severity, "last_login" in definition.sql) == ("45", "high", True)

    copied = send(editor, editor.get(f"{page}copy/"), "Copy", id="own")
    assert copied.redirect_chain == [(f"{OWN}edit/", 302)]
    assert (check("own").enabled, check("own").definition.severity) == (False, "high")
    send(editor, tuned, "Undo the tuning")
    assert check("dormant").tuning == {}
    assert "Switched on." in alerts(send(editor, send(editor, editor.get(page), "Switch off"), "Switch on"))
    changes = texts(editor.get(f"{page}revisions/"), "//tbody//td[4]")
    assert changes == ["Switched on", "Switched off", *["Edited: severity, parameters"] * 2, "Created"]


def test_two_editors_keep_each_others_changes_and_are_told_of_a_clash(clock, editor, signed_in):
    save(sql=SQL)
    other = signed_in("editor", name="olga")
    mine, theirs = editor.get(f"{OWN}edit/"), other.get(f"{OWN}edit/")
    send(other, theirs, "Save", **settings(severity="high", title="Theirs"))
    again = send(editor, mine, "Save", **settings(days_to_fix="3", title="Mine"))
    assert "olga saved revision 2" in alerts(again)
    assert "You both changed Title" in alerts(again)
    assert check("own").title == "Theirs"
    send(editor, again, "Save")
    definition = check("own").definition
    assert (definition.name, definition.severity, definition.days_to_fix) == ("Mine", "high", 3)


def test_a_revision_shows_its_differences_and_is_restored_unless_another_came_since(clock, editor):
    save(sql=SQL)
    save(sql=SQL.replace("crm", "ad"))
    assert texts(editor.get(f"{OWN}revisions/2/"), "//del | //ins") == ["WHERE silo = 'crm'", "WHERE silo = 'ad'"]
    first = editor.get(f"{OWN}revisions/1/")
    assert "Restored revision 1 as revision 3." in alerts(send(editor, first, "Restore it"))
    assert "after you opened it" in alerts(send(editor, first, "Restore it"))


def test_an_export_is_imported_after_its_differences_were_shown(clock, editor):
    save(sql=SQL)
    text = editor.get(f"{OWN}revisions/1/export/").content

    def upload(content):
        return editor.post("/findings/new-check/import/", {"file": SimpleUploadedFile("own.yaml", content)})

    assert "is just like the file" in text_of(upload(text))
    assert "Line 1, severity:" in alerts(upload(b"severity: grave\n" + text))
    shown = upload(b"severity: high\n" + text)
    assert (texts(shown, "//ins"), check("own").definition.severity) == (["severity: high"], "medium")
    assert "Imported as revision 2." in alerts(send(editor, shown, "Import"))
    assert (check("own").definition.severity, check("own").definition.sql) == ("high", SQL)

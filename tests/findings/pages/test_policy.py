import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collectorweb.keys import seal
from findings import marks, rules
from notifications.models import Destination
from tests.findings.pages.visiting import alerts, send, texts
from tests.findings.support import load, only
from tests.ledger.support import text_of

RULES = "/findings/rules/"
PAIRS = b"rule,first,second\nPay,Enter,Approve\n"


@pytest.fixture
def groups(clock):
    only()
    load("group", "id,name g1,Enter g2,Approve g3,Admins")


def upload(client, content):
    return client.post(f"{RULES}upload/", {"file": SimpleUploadedFile("rules.csv", content)})


def test_a_group_is_marked_on_its_page_and_in_the_list(groups, editor, viewer):
    address = "/ledger/records/group/holders/?silo=main&id=g3"
    answer = send(editor, editor.get(address), "Mark as privileged", reason="Root.")
    assert answer.redirect_chain == [(address, 302)]
    assert "Privileged Root. Marked by ed" in text_of(viewer.get(address))
    send(editor, editor.get("/findings/privileged/", {"q": "appr"}), "Mark as privileged", next="//elsewhere.test/")
    assert [mark.name for mark in marks.current()] == ["Admins", "Approve"]

    send(editor, answer, "Take the mark off")
    load("group", "id,name g1,Enter")
    assert texts(viewer.get("/findings/privileged/"), "//tbody//td[1]") == ["Approve No longer in the ledgerGroup"]


def test_an_upload_is_shown_first_and_a_download_can_be_uploaded_again(groups, editor):
    shown = upload(editor, PAIRS + b"Root,Admins,Nothing\n")
    assert "1 row names access that the ledger does not have" in alerts(shown)
    assert rules.current() is None
    assert "The table now has 2 rules." in alerts(send(editor, shown, "Replace the table"))
    assert texts(upload(editor, editor.get(RULES, {"export": "csv"}).getvalue()), "//h3") == ["As before 2"]
    assert texts(upload(editor, b"rule,first,second\nPay,Enter,Admins\n"), "//h3") == ["Removed 1", "Changed 1"]
    assert 'It needs the columns "rule"' in text_of(upload(editor, b"a,b\n1,2\n"))


def test_an_upload_does_not_replace_rules_that_it_was_not_compared_with(groups, editor):
    shown = upload(editor, PAIRS)
    send(editor, editor.get(RULES), "Add the rule", rule="Root", first="Admins", second="Enter\r\ng2")
    assert "Someone has changed the rules" in alerts(send(editor, shown, "Replace the table"))
    assert "Root Admins together with Enter or g2" in text_of(editor.get(RULES))


def test_a_rule_with_a_misspelt_name_is_not_added_and_one_is_removed_once(groups, editor):
    page = editor.get(RULES)
    assert '"Aprove"' in alerts(send(editor, page, "Add the rule", rule="Pay", first="Enter", second="Aprove"))
    added = send(editor, page, "Add the rule", rule="Pay", first="Enter", second="Approve")
    assert "already" in alerts(send(editor, page, "Add the rule", rule="Pay", first="Enter", second="Admins"))
    assert "There is no rule" in text_of(send(editor, added, "Remove"))
    assert "removed already" in alerts(send(editor, added, "Remove"))


def test_the_digest_goes_to_the_ticked_destinations_and_leaves_the_others_alone(leavers, signed_in):
    one, two = (Destination.objects.create(name=name, address=seal(b""), topics=["held"]) for name in ("one", "two"))
    admin = signed_in("admin")
    page = admin.get("/findings/digest/")
    assert "Findings: 5 new, 0 overdue" in text_of(page)
    Destination.objects.filter(pk=two.pk).update(topics=["findings"])
    page = send(admin, page, "Save", destination=[one.pk])
    assert [each.topics for each in Destination.objects.all()] == [["held", "findings"], ["findings"]]
    send(admin, page, "Save", destination=[two.pk])
    assert Destination.objects.first().topics == ["held"]


def test_a_viewer_downloads_a_pack_and_verifies_it(leavers, viewer):
    page = viewer.get("/findings/evidence/")
    assert alerts(send(viewer, page, "Download the pack", first_day="2024-03-02"))
    pack = send(viewer, page, "Download the pack").getvalue()

    def verify(content):
        return viewer.post("/findings/evidence/verify/", {"file": SimpleUploadedFile("pack.zip", content)})

    assert "The pack is as it was made. vic made it here" in alerts(verify(pack))
    assert texts(verify(pack[:100]), "//*[@class='invalid-feedback']")

"""What is particular to one kind of file."""

from datetime import date

from django.contrib.auth.models import User

from cases.models import StoredCase
from collectorweb.sensitive.marks import marked_names
from reviews.models import Campaign, Round
from signin.models import ProvidedAccount
from tests.configuration.support import CASES, PLAIN, apply, edit, editor, put, refused


def test_a_line_and_its_cases_must_agree_whichever_changes(folder):
    put(folder, "lines/plain.yaml", PLAIN)
    put(folder, "lines/plain.cases.yaml", CASES)
    apply(folder)
    edit(folder / "lines/plain.yaml", "path:", "query: SELECT * FROM dataset WHERE false, path:")
    assert 'Error: lines/plain.yaml: The line "plain" is not published: it fails 1 case.' in refused(folder, "--check")
    edit(folder / "lines/plain.cases.yaml", 'hr: [{id: "007", site: "NO"}]', "hr: []")
    apply(folder)
    put(folder, "lines/plain.cases.yaml", CASES)
    assert "Error: lines/plain.cases.yaml: " in refused(folder)
    (folder / "lines/plain.cases.yaml").unlink()
    put(folder, "collectorweb.yaml", "format: 1")
    apply(folder, "--remove")
    assert not StoredCase.objects.exists()


def test_a_campaign_waits_for_its_owners_role_and_keeps_its_rounds(folder):
    put(folder, "collectorweb.yaml", "format: 1")
    for name in ("begun", "draft"):
        put(folder, f"campaigns/{name}.yaml", f"id: {name}\nname: Finance\nowner: rita\nrepeat: yearly")
    assert 'campaigns/begun.yaml: Line 3, owner: There is no active user "rita".' in refused(folder)
    put(folder, "users/rita.yaml", "format: 1\nname: rita")
    assert "needs the role reviewer. Until then no round can start." in apply(folder)
    assert not Round.objects.exists()
    begun = Campaign.objects.get(pk="begun")
    Round.objects.create(campaign=begun, number=1, state="closed", document=begun.document, due_on=date(2024, 3, 1))
    for path in folder.glob("campaigns/*"):
        path.unlink()
    apply(folder, "--remove", "--remove-most")
    assert [(each.pk, each.definition.repeat, each.rounds.count()) for each in Campaign.objects.all()] == [
        ("begun", "never", 1)
    ]
    assert refused(folder, "--remove", code=0) == "Nothing to change.\n"


def test_a_file_never_ties_an_existing_account_to_a_provider(folder):
    identity = "issuer: https://id.example.org\nsubject: '7'"
    editor("eve")
    put(folder, "users/eve.yaml", f"format: 1\nname: eve\n{identity}")
    assert "Here this name belongs to another account." in refused(folder, "--overwrite")
    put(folder, "users/eve.yaml", f"format: 1\nname: eva\n{identity}")
    apply(folder)
    assert ProvidedAccount.objects.get(subject="7").user == User.objects.get(username="eva")
    put(folder, "users/eve.yaml", f"format: 1\nname: evi\n{identity}")
    assert 'Here this person is the user "eva".' in refused(folder)
    put(folder, "users/eve.yaml", "format: 1\nname: eva")
    assert apply(folder) == "Nothing to change.\n"


def test_taking_a_sensitive_mark_away_is_pointed_out(folder):
    put(folder, "sensitive.yaml", "format: 1\nattributes: [{name: pay band}, {name: Pay_Band}]")
    assert 'attributes #2: This is the same as "pay band".' in refused(folder)
    edit(folder / "sensitive.yaml", "Pay_Band", "salary")
    apply(folder)
    edit(folder / "sensitive.yaml", ", {name: salary}", "")
    assert "Everyone with a role can now see the values of salary." in apply(folder)
    assert marked_names() == {"pay band"}

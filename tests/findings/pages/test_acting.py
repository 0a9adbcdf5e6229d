from datetime import date

from findings import acting
from findings.models import Finding, Progress
from lines.runs.bases import clear_bases
from tests.findings.pages.visiting import alerts, finding, load_accounts, send, sentences, texts, these
from tests.findings.support import evaluate, history, load, save, states, tune
from tests.ledger.support import publish, text_of

WHY = {"reason": "Known.", "until": "2024-03-05"}


def waived():
    return sorted(name for name, state in states().items() if state == "waived")


def test_a_fold_and_a_single_finding_are_waived_together_within_the_lists_filter(leavers, reviewer):
    load_accounts(c2="crm,C")
    chosen = {"fold": finding("ann").pk, "id": finding("a1").pk, "q": "max"}
    asking = reviewer.get("/findings/waive/", chosen)
    assert texts(asking, "//h1") == ["Waive: 4 findings"]
    answer = send(reviewer, asking, "Waive", **WHY)
    assert answer.redirect_chain == [("/findings/list/?q=max", 302)]
    assert "Waived 4 findings." in alerts(answer)
    assert waived() == ["a1", "ann", "bob", "cy"]


def test_nothing_is_done_if_the_list_has_changed_since_it_was_shown(leavers, reviewer):
    asking = reviewer.get("/findings/waive/", {"all": "on", "silo": "crm"})
    load_accounts(c2="crm,C")
    again = send(reviewer, asking, "Waive", **WHY)
    assert "These findings have changed" in alerts(again)
    assert (waived(), texts(again, "//h1"), texts(again, "//textarea")) == ([], ["Waive: 2 findings"], ["Known."])
    send(reviewer, again, "Waive")
    assert waived() == ["a1", "c2"]


def test_a_waiver_does_not_replace_one_that_was_made_meanwhile(leavers, reviewer):
    asking = reviewer.get("/findings/waive/", {"id": finding("ann").pk})
    acting.waive(reviewer.user, these("ann"), "First.", date(2024, 6, 1))
    assert "These findings have changed" in alerts(send(reviewer, asking, "Waive", **WHY))
    assert finding("ann").waiver.reason == "First."


def test_a_refused_waiver_keeps_what_was_typed(leavers, reviewer):
    asking = reviewer.get("/findings/waive/", {"id": finding("ann").pk})
    again = send(reviewer, asking, "Waive", reason="Known.", until="2099-01-01")
    assert "A waiver must end" in alerts(again)
    assert (waived(), texts(again, "//textarea")) == ([], ["Known."])


def test_a_faulty_form_does_not_hide_that_the_list_has_changed(leavers, reviewer):
    asking = reviewer.get("/findings/waive/", {"all": "on", "silo": "crm"})
    load_accounts(c2="crm,C")
    assert "These findings have changed" in alerts(send(reviewer, asking, "Waive", reason=""))


def test_findings_that_an_action_is_not_for_are_left_out_and_counted(leavers, reviewer):
    acting.waive(reviewer.user, these("bob"), "Known.", date(2024, 6, 1))
    asking = reviewer.get("/findings/end-waiver/", {"all": "on", "state": "unresolved"})
    assert "4 of the chosen findings are left out. This is only for those that are waived." in alerts(asking)
    assert "Ended the waiver of 1 finding." in alerts(send(reviewer, asking, "End the waiver"))
    assert "No finding is chosen" in text_of(reviewer.get("/findings/waive/"))


def test_many_get_an_owner_a_due_date_and_a_comment(leavers, reviewer, editor):
    in_ad = {"all": "on", "silo": "ad"}
    send(editor, editor.get("/findings/assign/", in_ad), "Assign", owner=reviewer.user.pk)
    send(reviewer, reviewer.get("/findings/due/", in_ad), "Set the due date", due_on="2024-04-01")
    send(editor, editor.get("/findings/comment/", in_ad), "Comment", text="Asked HR.")
    assert Finding.objects.filter(owner=reviewer.user, due_on="2024-04-01", events__text="Asked HR.").count() == 4
    assert history(finding("a1")) == ["opened"]


def test_a_findings_page_tells_its_story(leavers, reviewer):
    address = finding("ann").get_absolute_url()

    def standing():
        return alerts(reviewer.get(address))

    assert "Ann → ann" in text_of(reviewer.get(address))
    asking = reviewer.get("/findings/waive/", {"id": finding("ann").pk, "from": "finding"})
    assert "Waived until 5 March 2024 by rita: Known." in alerts(send(reviewer, asking, "Waive", **WHY))
    leavers.pass_days(5)
    evaluate()
    assert standing() == "Its waiver ended on 6 March 2024. Its last day was 2024-03-05."
    run = load_accounts("ann")
    assert standing().startswith(f"Fixed. The load of run {run.pk} of account showed that at 2024-03-06 02:00, 5 days")
    assert texts(reviewer.get(address), "//*[@class='page-actions']/a") == []
    load_accounts()
    assert standing() == "It was fixed, and came back on 6 March 2024."
    answer = send(reviewer, reviewer.get(address), "Add the comment", text="Again.")
    assert texts(answer, "//li[contains(@class, 'finding-event')]//strong") == [
        *("Comment", "Came back after its fix", "Fixed", "Waiver ended", "Waived", "Opened"),
    ]


def test_a_finding_whose_load_is_gone_says_so_and_an_editor_may_withdraw_it(leavers, editor):
    clear_bases(load_accounts().line, None, "ledger/account")
    load("account", "id,identity x,M", line="other")
    address = finding("ann").get_absolute_url()
    assert "It stays open until data shows it fixed." in alerts(editor.get(address))
    asking = editor.get("/findings/withdraw/", {"id": finding("ann").pk, "from": "finding"})
    assert "Withdrawn, and not fixed. Shut down." in alerts(send(editor, asking, "Withdraw", reason="Shut down."))


def test_fix_says_what_a_check_lacks_and_then_hands_its_findings_to_the_line(leavers, reviewer):
    asking = reviewer.get("/findings/fix/", {"all": "on", "silo": "ad"})
    assert "names no line that fixes its findings" in alerts(asking)
    assert texts(asking, "//main//button[@type='submit']") == []

    publish("tickets", [{"type": "finding_source"}, {"type": "file_target", "path": "tickets.csv"}])
    tune("leavers", fix_line="tickets")
    save(sql="SELECT silo, id FROM accounts WHERE id = 'max'")
    asking = reviewer.get("/findings/fix/", {"all": "on", "silo": "ad"})
    assert "Its findings are left out." in alerts(asking)
    answer = send(reviewer, asking, "Fix")
    assert "Handed 4 findings to be fixed." in alerts(answer)
    assert "4 being fixed" in text_of(answer)
    assert "Its line is running." in alerts(reviewer.get(finding("ann").get_absolute_url()))
    assert texts(reviewer.get("/findings/fix/", {"all": "on"}), "//h1") == ["Fix: 1 finding"]

    finding("ann").handovers.update(progress=Progress.STILL_THERE, applied_at=leavers())
    assert "1 applied, but still there" in text_of(reviewer.get("/findings/"))
    assert sentences(reviewer, state="still_there") == [finding("ann").sentence]
    assert alerts(reviewer.get(finding("ann").get_absolute_url())).startswith("Applied, but still there.")
    assert set(states().values()) == {"open"}

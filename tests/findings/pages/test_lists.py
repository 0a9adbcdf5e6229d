from datetime import date

import pytest

from findings import acting
from tests.findings.pages.visiting import alerts, finding, load_accounts, page_of, sentences, texts, these
from tests.findings.support import evaluate, save
from tests.ledger.support import evidence, exported, text_of

FOLDED = "4 accounts in ad are enabled, though their people have left."


def logins(client, **query):
    return sorted(sentence.split()[2] for sentence in sentences(client, view="each", **query))


def test_findings_that_are_alike_make_one_sentence_which_leads_to_them(leavers, viewer):
    assert sentences(viewer) == [FOLDED, finding("a1").sentence]
    (link,) = page_of(viewer.get("/findings/list/")).xpath("//td[@class='finding-sentence']/a[contains(., '4 ')]/@href")
    assert len(texts(viewer.get(f"/findings/list/{link}"), "//tbody/tr")) == 4

    load_accounts("ann", "bob")
    assert sorted(sentences(viewer)) == sorted(each.sentence for each in these("cy", "oz", "a1"))


def test_a_check_without_a_sentence_for_many_folds_under_its_title(leavers, viewer):
    save(sql="SELECT silo, id FROM accounts WHERE silo = 'ad'")
    assert sentences(viewer, check="own") == ["5 findings in ad: Own."]


def test_each_filter_narrows_the_list(leavers, reviewer):
    acting.waive(reviewer.user, these("bob"), "Known.", date(2024, 6, 1))
    acting.assign(reviewer.user, these("cy"), reviewer.user)
    leavers.pass_days(3)
    load_accounts("ann", "oz")
    load_accounts("ann")
    for query, expected in [
        ({}, "a1 cy oz"),
        ({"state": "overdue"}, "a1 cy"),
        ({"state": "reopened"}, "oz"),
        ({"state": "waived"}, "bob"),
        ({"state": "fixed"}, "ann"),
        ({"state": "unresolved", "silo": "ad"}, "bob cy oz"),
        ({"severity": "low"}, ""),
        ({"age": "day"}, "oz"),
        ({"age": "week"}, "a1 cy"),
        ({"owner": "me"}, "cy"),
        ({"owner": reviewer.user.pk}, "cy"),
        ({"owner": "nobody"}, "a1 oz"),
        ({"q": "özil AD"}, "oz"),
        ({"q": "max"}, "a1"),
        ({"q": "%"}, ""),
        ({"state": "all", "concept": "identity", "record_silo": "main", "record_id": "A"}, "a1 ann"),
    ]:
        assert logins(reviewer, **query) == expected.split(), query


@pytest.mark.parametrize("query", [{"check": "gone"}, {"like": "999"}, {"like": "9" * 30}, {"q": "\0"}])
def test_a_filter_that_names_nothing_gives_no_list(clock, viewer, query):
    assert "name something that there is not" in text_of(viewer.get("/findings/list/", query), 400)


def test_a_list_and_its_export_say_what_is_not_checked(leavers, viewer):
    save(sql="SELECT silo, id FROM groups")
    answer = viewer.get("/findings/list/", {"check": "own"})
    assert "Own is not checked, so this list may be short." in alerts(answer)
    assert "No finding matches these filters, among what was checked." in text_of(answer)
    assert "not checked" not in alerts(viewer.get("/findings/list/", {"check": "leavers"}))

    about = evidence(viewer.get("/findings/list/", {"export": "csv", "silo": "ad"}))
    assert about["Findings"] == 'Open, in the silo "ad"'
    assert about["Not checked"].startswith("own: ")


def test_an_export_has_every_finding_with_its_waiver_and_the_run_that_fixed_it(leavers, reviewer):
    acting.waive(reviewer.user, these("bob"), "=Known.", date(2024, 6, 1))
    run = load_accounts("ann")
    rows = {row["Id"]: row for row in exported(reviewer, "/findings/list/", state="all")}
    assert len(rows) == 5
    assert (rows["ann"]["State"], rows["ann"]["Fixed by run"]) == ("fixed", str(run.pk))
    assert (rows["bob"]["Waived until"], rows["bob"]["Waived by"]) == ("2024-06-01", "rita")
    assert not rows["bob"]["Reason for the waiver"].startswith("=")


def test_the_inbox_has_my_open_findings_and_counts_those_of_nobody(leavers, reviewer, viewer):
    acting.assign(reviewer.user, these("ann", "bob"), reviewer.user)
    acting.waive(reviewer.user, these("bob"), "Known.", date(2024, 6, 1))
    panel = "//section[@aria-labelledby='my-findings']"
    assert texts(reviewer.get("/"), f"{panel}//a") == [
        "3 open in nobody's inbox",
        "Show all yours",
        finding("ann").sentence,
    ]
    assert texts(viewer.get("/"), panel) == []


def test_a_record_of_the_ledger_shows_its_findings_as_they_stood_on_the_day(leavers, reviewer):
    leavers.pass_days(1)
    load_accounts("ann")
    acting.waive(reviewer.user, these("a1"), "Known.", date(2024, 6, 1))

    def states(concept, silo, key, **query):
        answer = reviewer.get(f"/ledger/records/{concept}/access/", {"silo": silo, "id": key, **query})
        return texts(answer, "//section[@aria-labelledby='its-findings']//li//*[contains(@class, 'badge')]")

    assert states("identity", "main", "A") == ["Waived"]
    assert states("identity", "main", "A", date="2024-03-01") == ["Open", "Open"]
    assert states("account", "ad", "ann") == []
    assert states("account", "ad", "ann", date="2024-03-01") == ["Open"]


def test_nothing_of_findings_is_shown_until_the_ledger_has_data(clock, reviewer):
    evaluate()
    assert "finding" not in text_of(reviewer.get("/")).lower()
    assert "Nothing has been checked yet" in text_of(reviewer.get("/findings/"))
    load_accounts()
    assert "Findings" in texts(reviewer.get("/"), "//nav[@aria-label='Main']//a")

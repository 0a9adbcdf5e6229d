from collections import Counter
from datetime import date, timedelta

from findings import acting
from findings.reports.trend import PERIODS, TimeToFix, trend_of
from findings.saving import switch_check
from tests.findings.pages.visiting import load_accounts, texts, these
from tests.findings.support import check, evaluate, load, save


def rows(answer, title):
    return texts(answer, f"//section[@aria-label='{title}']//div[contains(@class, 'ranking share')]")


def test_the_overview_counts_by_check_severity_silo_and_age(leavers, reviewer):
    acting.waive(reviewer.user, these("bob"), "Known.", date(2024, 6, 1))
    leavers.pass_days(8)
    load_accounts("ann", b2="crm,B")
    answer = reviewer.get("/findings/")
    assert texts(answer, "//a[contains(@class, 'tile')]") == ["Open 4", "Overdue 3", "Waived 1", "Fixed in 30 days 1"]
    assert texts(answer, "//tbody/tr") == ["Enabled accounts of people who have left High 4 3 1 8 days"]
    assert rows(answer, "Open by severity") == ["Critical 0", "High 4", "Medium 0", "Low 0"]
    assert rows(answer, "Open by silo") == ["ad 2", "crm 2"]
    assert rows(answer, "Open by age")[:3] == ["Up to 1 day 1", "2 to 7 days 0", "8 to 30 days 3"]
    assert texts(answer, "//svg//title") == ["1 Mar: 5 opened, 0 fixed", "9 Mar: 1 opened, 1 fixed"]


def test_what_is_not_checked_never_looks_like_none_found(leavers, viewer):
    load_accounts("ann", "bob", "cy", "oz", "a1")
    assert texts(viewer.get("/findings/"), "//a[contains(@class, 'tile')]")[0] == "Open 0"

    leavers.pass_days(2)
    for address in ("/findings/", "/findings/checks/", "/findings/checks/leavers/"):
        cells = texts(viewer.get(address), "//td[@data-label='Open'] | //dt[.='Open']/following-sibling::dd[1]")
        assert set(cells) - {"Switched off"} == {"Not checked"}, address
    answer = viewer.get("/findings/")
    assert texts(answer, "//a[contains(@class, 'tile')]")[0] == "Open Not all checked"
    assert rows(answer, "Open by severity")[0] == "Critical –"


def test_a_silo_in_which_no_account_is_linked_is_named_and_is_no_all_clear(leavers, viewer):
    load_accounts("ann", "bob", "cy", "oz", "a1")
    load("account", "silo,id,identity chat,ann,unknown", line="chat")
    said = "It can say nothing of chat, where no account is linked to a person."
    for address in ("/findings/", "/findings/checks/", "/findings/checks/leavers/"):
        assert said in viewer.get(address).content.decode(), address
    assert texts(viewer.get("/findings/"), "//a[contains(@class, 'tile')]")[0] == "Open Not all checked"
    by_check = viewer.get("/api/findings/overview/").json()["now"]["by_check"]
    assert {row["check"]: row["not_covered"] for row in by_check if row["not_covered"]} == {"leavers": said}


def test_a_withdrawn_finding_is_no_fix_and_a_return_counts_as_opened(leavers):
    save(sql="SELECT silo, id FROM accounts")
    switch_check(None, check("own"), on=False)
    for disabled in (["ann"], [], ["ann"]):
        leavers.pass_days(2)
        load_accounts(*disabled)
    evaluate()
    for days in PERIODS:
        trend = trend_of(days)
        assert (trend.opened, trend.fixed, trend.steps[-1].last_day) == (12, 2, date(2024, 3, 7))
        assert (list(trend.time_to_fix_by_check), trend.time_to_fix.longest.days) == (["leavers"], 2)


def test_the_time_to_fix_is_one_that_so_many_fixes_kept():
    days = TimeToFix.of(Counter({timedelta(1): 5, timedelta(2): 4, timedelta(30): 1}))
    assert days == TimeToFix(10, timedelta(1), timedelta(2), timedelta(30))

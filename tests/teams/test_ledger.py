"""Silos in teams: the ledger, findings, and lines that read the ledger."""

from datetime import timedelta

import pytest
from django.utils import timezone

from collectorweb.bounding.sights import NARROWED, seeing_from
from collectorweb.errors import Refused
from collectorweb.models import Silo, Team
from findings import digest
from findings.evaluation import evaluate
from findings.models import Evaluation, Finding
from findings.saving import switch_check
from ledger.owners import entries
from ledger.reading import Ledger
from lines.models import Line
from lines.runs.bases import adopt_bases, roll_back
from notifications.models import Destination
from teams.holding import REASON
from teams.keeping import save_team
from teams.moving import Move, move
from tests.findings.support import check, only, save, states
from tests.ledger.support import load, publish, run

JSON = "application/json"


def accounts(silo, line=None, disabled="false"):
    return load("account", f"silo,id,identity,disabled {silo},{silo}-ann,ann,{disabled}", line or f"{silo}-line")


def seen_from(team):
    with seeing_from(team and team.pk):
        return sorted(Ledger.at().select("SELECT id FROM accounts")["id"].to_pylist())


@pytest.fixture
def firm(red, blue):
    """Ann has left, and still has an account in each of three silos."""
    load("identity", "silo,id,end hr,ann,2020-01-01", "hr")
    for silo in ("wiki", "ruby", "navy"):
        accounts(silo)
    move(red, silos=["ruby"])
    move(blue, lines=["navy-line"])
    only("leavers")
    evaluate()


def test_the_ledger_has_the_silos_in_sight_and_says_so(firm, red, blue, member, signed_in):
    assert [seen_from(team) for team in (red, None, blue)] == [
        ["ruby-ann", "wiki-ann"],
        ["wiki-ann"],
        ["navy-ann", "wiki-ann"],
    ]
    ann = member("ann", (red, "viewer"))
    answer = ann.get("/api/ledger/silos/")
    assert (answer.json()["warnings"], answer["Collector-Narrowed"]) == ([NARROWED], "silos")
    for url in ("/ledger/", "/ledger/search/?q=ann", "/ledger/log/", "/findings/", "/findings/list/"):
        text = ann.get(url).text
        assert (NARROWED in text, "navy" in text) == (True, False), url
    assert NARROWED not in signed_in("admin").get("/ledger/").text


def test_a_silo_and_its_lines_move_together(red):
    load("account", "silo,id a,1 b,2", "first")
    load("group", "silo,id b,3", "second")
    load("group", "silo,id c,4", "apart")
    assert [thing.name for thing in move(red, silos=["a"])] == ["first", "second", "a", "b"]
    load("account", "silo,id b,2 d,5", "first", force=True)
    assert [silo.name for silo in red.silos.all()] == ["a", "b", "d"]
    move(None, lines=["second"])
    assert not Silo.objects.exists()
    assert not Line.objects.exclude(team=None).exists()


@pytest.mark.parametrize(("line", "silo"), [("wiki", "ruby"), ("ruby", "navy"), ("ruby", "wiki")])
def test_a_line_cannot_load_a_silo_that_is_not_its_teams(firm, line, silo):
    revision = Line.objects.get(pk=f"{line}-line").published
    done = run(revision, {"in.csv": f"silo,id,identity,disabled\n{silo},planted,ann,false\n"}, force=True)
    assert (done.status, f"may not load {silo}" in done.error.replace('"', "")) == ("failed", True)
    assert "planted" not in Ledger.at().select("SELECT id FROM accounts")["id"].to_pylist()


def test_a_line_that_sees_less_than_before_is_held_once(red):
    accounts("wiki"), accounts("ruby")
    sources = {
        "all": {"type": "ledger_source", "concept": "account"},
        "query": {"type": "ledger_query", "sql": "SELECT id FROM accounts"},
        "one": {"type": "ledger_source", "concept": "account", "silo": "wiki"},
    }
    readers = [publish(name, [source]) for name, source in sources.items()]
    assert [run(each, {}).records for each in readers] == [2, 2, 1]
    move(red, silos=["ruby"])
    runs = [run(each, {}) for each in readers]
    assert [(done.status, done.records) for done in runs] == [("held", 1), ("held", 1), ("succeeded", 1)]
    assert NARROWED in runs[0].notes
    assert [run(readers[0], {}, force=force).status for force in (False, True, False)] == [
        "held",
        "succeeded",
        "succeeded",
    ]


def test_a_line_is_held_when_its_team_no_longer_sees_every_team(red):
    accounts("ruby")
    wide, reader = (
        Team.objects.create(name="All", sees_every_team=True),
        publish("all", [{"type": "ledger_source", "concept": "account"}]),
    )
    move(red, silos=["ruby"])
    move(wide, lines=["all"])
    assert run(reader, {}).records == 1
    save_team(wide, sees_every_team=False)
    assert run(reader, {}).status == "held"


def test_checks_are_evaluated_on_everything_whoever_asks(firm, red):
    before = states()
    assert list(before.values()) == ["open"] * 3
    with seeing_from(red.pk):
        evaluate(again=True)
        assert list(states()) == ["ruby-ann", "wiki-ann"]
        assert check("leavers").evaluation.found is None
        with pytest.raises(Refused, match="reads every silo"):
            switch_check(None, check("leavers"), on=False)
    assert (states(), check("leavers").evaluation.found) == (before, 3)


def test_a_fix_that_another_teams_load_proves_is_shown_without_that_line(firm, red, member):
    load("identity", "silo,id,end hr,ann,", "hr", force=True)
    evaluate()
    fixed = Finding.objects.get(silo="wiki", state="fixed")
    proof = Line.objects.get(pk="navy-line").runs.get()
    Finding.objects.update(fixed_by=proof)
    earlier = {"facts": {"access": [{"silo": "navy", "id": "navy-admins"}]}, "sentence": "Ann is in navy-admins."}
    fixed.events.filter(kind="fixed").update(run=proof, text='Run 4 of "navy-line" no longer shows it.')
    fixed.events.create(kind="changed", values=earlier)
    ann = member("ann", (red, "viewer"))
    for url in ("/findings/", fixed.get_absolute_url(), f"/api/findings/{fixed.pk}/history/"):
        answer = ann.get(url)
        assert (answer.status_code, "navy" in answer.text) == (200, False), url
    with seeing_from(red.pk):
        assert "navy" not in repr(list(fixed.events.values()))


def test_a_doubt_stays_but_does_not_name_another_teams_line(firm, red, settings):
    settings.STALE_AFTER_DAYS = -1
    evaluate(again=True)
    assert "navy-line" in check("leavers").not_checked
    with seeing_from(red.pk):
        doubt = check("leavers").not_checked
        assert ("ruby-line" in doubt, "navy" in doubt, "[of another team]" in doubt) == (True, False, True)
        Evaluation.objects.update(not_checked="Its query failed. Could not convert 'a value'.")
        assert check("leavers").not_checked == "Its query failed."


def test_a_role_acts_only_on_its_own_teams_findings_and_silos(firm, red, blue, member):
    rita = member("rita", (red, "reviewer"), (blue, "viewer"))
    numbers = dict(Finding.objects.values_list("silo", "pk"))
    waiver = {"reason": "Known", "until": str(timezone.localdate() + timedelta(days=1))}

    def statuses(silo):
        decision = {"kind": "unknown", "accounts": [{"silo": silo, "id": f"{silo}-ann"}]}
        return [
            rita.get(f"/findings/waive/?id={numbers[silo]}").status_code,
            rita.post("/api/findings/waive/", {"ids": [numbers[silo]], **waiver}, JSON).status_code,
            rita.post("/api/ledger/owners/decisions/", decision, JSON).status_code,
        ]

    assert [statuses(silo) for silo in ("navy", "wiki", "ruby")] == [[403] * 3, [403] * 3, [200, 200, 201]]
    assert rita.post("/api/findings/waive/", {"filter": {}, **waiver}, JSON).status_code == 403
    assert states() == {"navy-ann": "open", "ruby-ann": "waived", "wiki-ann": "open"}
    answer = rita.post(
        "/api/findings/assign/", {"ids": [numbers["ruby"]], "owner": member("bo", (blue, "editor")).user.username}, JSON
    )
    assert "would never see them" in answer.json()["detail"]


def test_decisions_on_owners_are_numbered_across_teams_and_kept_apart(firm, red, blue, signed_in):
    admin = signed_in("admin").user
    for team, silo in ((red, "ruby"), (blue, "navy"), (None, "wiki")):
        with seeing_from(team and team.pk):
            entries.decide(admin, [entries.Decision("unknown", [entries.Named(silo, f"{silo}-ann")])])
    for team, own in ((red, "ruby"), (blue, "navy")):
        with seeing_from(team.pk):
            assert sorted(Ledger.at().table("owner_decisions")["silo"].to_pylist()) == [own, "wiki"]


def test_each_destination_gets_the_digest_of_its_team(firm, red, monkeypatch):
    posted = {}
    monkeypatch.setattr(
        digest, "post", lambda listeners, topics, subject, body: posted.update({listeners[0].name: subject})
    )
    for name, team in {"open": None, "red": red}.items():
        Destination.objects.create(name=name, team=team, topics=["findings"])
    digest.send_if_due(timezone.now())
    assert posted == {"open": "Findings: 1 new, 0 overdue", "red": "Findings: 2 new, 0 overdue"}


def test_an_editors_check_is_not_shown_to_teams_until_it_says_so(firm, red, blue, member):
    quoting = "SELECT silo, id, (SELECT id FROM accounts WHERE silo = 'navy') AS other FROM accounts"
    save("quoting", sql=quoting, sentence="Like {other}.")
    save("plain", sql="SELECT silo, id FROM accounts", shown_to_teams=True)
    ann, both = member("ann", (red, "viewer")), member("bo", (red, "viewer"), (blue, "viewer"))
    assert ["navy-ann" in each.get("/api/findings/?check=quoting").text for each in (ann, both)] == [False, True]
    with seeing_from(red.pk):
        assert (list(states("quoting")), list(states("plain"))) == ([], ["ruby-ann", "wiki-ann"])
        assert ("hidden from you" in check("quoting").not_checked, check("plain").not_checked) == (True, "")
    assert any('"plain"' in warning for warning in Move(red, [("silo", "wiki")]).warnings())


def test_a_line_is_held_again_at_a_base_from_when_it_saw_more(red):
    accounts("wiki"), accounts("ruby")
    reader = publish(
        "all", [{"type": "ledger_source", "concept": "account"}, {"type": "data_filter", "unique": ["id"]}]
    )
    first = run(reader, {})
    move(red, silos=["ruby"])
    assert run(reader, {}, force=True).status == "succeeded"
    roll_back(first, None)
    assert REASON in [hold["reason"] for hold in run(reader, {}).holds]
    adopt_bases(reader.line, None, {("c1", ("",)): first.change_sets.get().next_base})
    assert REASON in [hold["reason"] for hold in run(reader, {}).holds]

"""What a run puts into the ledger."""

import json

import pytest

from ledger.concepts import Concept
from lines.components.document import InvalidLine
from lines.models import Run
from lines.reports.review import review_of
from lines.runs.commit import approve, reject
from tests.ledger.support import SET_SILO, counts, load, publish, run, stored, target

pytestmark = pytest.mark.usefixtures("db", "home")

CSV = {"type": "csv_source", "path": "in.csv"}
LDIF = {"type": "ldif_source", "path": "in.ldif"}
MEMBERS = {"type": "ledger_target", "concept": "membership", "fields": {"group": "dn", "member": "member"}}


def reasons(done):
    return " ".join(hold["reason"] for hold in done.holds)


def read(folder, **settings):
    done = run(publish("reader", [{"type": "ledger_source", **settings}], end="c0"), {}, output=folder / "out.jsonl")
    assert done.status == "succeeded", done.error
    return [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("concept", Concept)
def test_every_field_of_a_concept_comes_back_through_the_source(concept, tmp_path):
    written = {"String": "0042", "Date": "2024-03-31", "Boolean": "true"}
    expected = {"String": "0042", "Date": "2024-03-31T00:00:00Z", "Boolean": True}
    fields = concept.fields
    load(concept.value, f"{','.join(fields)},note {','.join(written[item.type] for item in fields.values())},kept")
    record = {name: expected[item.type] for name, item in fields.items()}
    assert read(tmp_path, concept=concept.value) == [{"silo": "main", **record, "note": "kept"}]


def test_the_source_joins_the_loads_of_all_lines_in_order(tmp_path):
    load("group", "silo,id,owner us,1,ann eu,2,bob", line="one")
    load("group", "silo,id,name eu,1,Staff", line="two")
    first, second = {"silo": "eu", "id": "1", "name": "Staff"}, {"silo": "eu", "id": "2", "owner": "bob"}
    assert read(tmp_path, concept="group") == [first, second, {"silo": "us", "id": "1", "owner": "ann"}]
    assert read(tmp_path, concept="group", silo="eu") == [first, second]
    assert read(tmp_path, concept="account") == []


def test_the_silo_is_the_lines_id_unless_it_is_set():
    run(publish("crm", [CSV, target("account", "id")]), {"in.csv": "id\n1\n"})
    assert stored("account", "silo", "id") == [("crm", "1")]


def test_a_load_replaces_the_one_before_and_is_compared_by_silo_and_key():
    load("account", "silo,id,login eu,1,ann eu,2,bob us,1,cy us,2,di")
    done = load("account", "silo,id,login eu,1,anna us,1,cy us,2,di us,3,bob")
    assert counts(done, "account") == {"new": 1, "changed": 1, "deleted": 1, "unchanged": 2}
    assert stored("account", "silo", "login") == [("eu", "anna"), ("us", "cy"), ("us", "di"), ("us", "bob")]


def test_a_load_has_patterns_like_a_data_filter():
    for name in ("Sales", "Revenue"):
        done = load("group", "id,name " + " ".join(f"{number},{name}" for number in range(12)))
    [pattern] = review_of(done.change_sets.get()).folding.patterns
    assert "Sales → Revenue" in pattern.text


def test_a_held_load_waits_for_its_approval(reviewer):
    load("account", "id 1 2 3 4 5 6")
    held = load("account", "id 1")
    assert (held.status, reasons(held)) == ("held", "It would delete 5 of 6 records (83%).")
    reject(held, reviewer.user, "A short file")
    assert len(stored("account", "id")) == 6
    approve(load("account", "id 2"), reviewer.user, "They have left")
    assert stored("account", "id") == ["2"]


def test_a_silo_that_vanishes_is_held_unless_the_brake_is_off():
    load("account", "silo,id eu,1 eu,2 us,1")
    assert reasons(load("account", "silo,id eu,1 eu,2")) == "The silo us would have no accounts left."
    assert load("account", "silo,id eu,1 eu,2", settings={"hold": False}).status == "succeeded"


def test_a_dry_or_failed_run_loads_nothing():
    revision = publish("crm", [CSV, target("account", "id")])
    run(revision, {"in.csv": "id\n1\n"})
    assert counts(run(revision, {"in.csv": "id\n1\n2\n"}, dry_run=True), "account") == {"new": 1, "unchanged": 1}
    assert run(revision, {"in.csv": "id\n1\n2\n3,4\n"}).status == "failed"
    assert stored("account", "id") == ["1"]


def test_an_empty_export_keeps_the_load():
    load("account", "id 1")
    assert load("account", "id").events == {"empty input": 1}
    assert stored("account", "id") == ["1"]


def test_a_path_that_gets_no_record_keeps_the_load():
    transitions = [{"from": "c0", "to": "c1", "condition": "dataset.kind.get() == 'user'"}]
    revision = publish("crm", [CSV, target("account", "id")], transitions=transitions)
    run(revision, {"in.csv": "id,kind\n1,user\n"})
    assert run(revision, {"in.csv": "id,kind\n1,robot\n"}).events == {"empty input": 1}
    assert stored("account", "id") == ["1"]


def test_missing_and_repeated_keys_raise_the_data_filters_events():
    load("account", "id,login 1,ann 2,bob")
    done = load("account", "id,login 1,ann 1,ann 2,rob 2,robert ,nobody")
    assert done.events == {"duplicate key": 2, "missing key": 1}
    assert stored("account", "id", "login") == [("1", "ann"), ("2", "bob")]


def test_half_a_key_is_a_missing_key():
    assert load("membership", "group,member g,ann g, ,bob").events == {"missing key": 2}
    assert stored("membership", "group", "member") == [("g?", "ann?")]


def test_a_value_that_cannot_be_read_keeps_the_one_before():
    load("account", "id,disabled 1,true")
    done = load("account", "id,disabled 1,perhaps")
    assert (done.events, counts(done, "account")) == ({"conversion error": 1}, {"unchanged": 1})
    assert stored("account", "disabled") == [True]


def test_a_group_without_members_gives_no_membership_and_no_event():
    revision = publish("ad", [LDIF, MEMBERS])
    done = run(revision, {"in.ldif": "dn: cn=g\nmember: cn=a\nmember: cn=b\n\ndn: cn=empty\ncn: empty\n"})
    assert (done.events, counts(done, "membership")) == ({}, {"new": 2})
    done = run(revision, {"in.ldif": "dn: cn=g\nmember: cn=a\n\ndn: cn=empty\ncn: empty\n"})
    assert (done.events, counts(done, "membership")) == ({}, {"deleted": 1, "unchanged": 1})
    done = run(revision, {"in.ldif": "dn: cn=g\ncn: g\n"})
    assert (done.status, done.events, counts(done, "membership")) == ("held", {}, {"deleted": 1})


def test_two_lists_give_every_pair_unless_they_were_gathered_side_by_side():
    ldif = "dn: cn=role\npermission: read\npermission: write\nholder: ann\nholder: bob\n"
    assert counts(run(publish("ad", [LDIF, target("right", "permission", "holder")]), {"in.ldif": ldif}), "right") == {
        "new": 4
    }
    group = {"type": "group", "criterion": "{dataset.app.get()}", "aggregate": ["group", "member"]}
    run(
        publish("crm", [CSV, group, target("membership", "group", "member")]),
        {"in.csv": "app,group,member\nx,g,ann\nx,h,bob\n"},
    )
    assert stored("membership", "group", "member") == [("g?", "ann?"), ("h?", "bob?")]


@pytest.mark.parametrize("spelling", ["cn=jo doe,dc=x", "CN=Jo Doe, DC=x", r"CN=Jo\20Doe,DC=x"])
def test_another_spelling_of_a_distinguished_name_is_no_change(spelling):
    load("account", 'id\n"CN=Jo Doe,DC=x"\n')
    assert counts(load("account", f'id\n"{spelling}"\n'), "account") == {"unchanged": 1}


def test_other_keys_keep_their_letter_case():
    assert counts(load("account", "id ann Ann YWJj== ywjj=="), "account") == {"new": 4}


def test_all_targets_and_calls_of_a_run_make_one_load():
    publish("robots", [{"type": "csv_source", "path": "robots.csv"}, target("account", "id", "owner")])
    revision = publish("crm", [CSV, target("account", "id", "login"), {"type": "line_call", "line": "robots"}])
    done = run(revision, {"in.csv": "id,login\n1,ann\n", "robots.csv": "id,owner\n1,it\n"})
    assert counts(done, "account") == {"new": 2}
    assert stored("account", "silo", "login", "owner") == [("crm", "ann", None), ("robots", None, "it")]


def test_each_scope_has_its_own_load():
    revision = publish("ad", [CSV, SET_SILO, target("account", "id")], variables={"site": ""}, scope="{config.site}")
    for site, key in (("eu", 1), ("us", 2), ("eu", 3)):
        run(revision, {"in.csv": f"silo,id\n{site},{key}\n"}, variables={"site": site}, force=True)
    assert stored("account", "silo", "id") == [("eu", "3"), ("us", "2")]


def test_a_line_that_drops_its_target_is_held_and_then_takes_the_load_out(reviewer):
    load("account", "id 1", line="crm")
    held = load("group", "id 1", line="crm")
    assert "no longer has a ledger target for accounts" in reasons(held)
    approve(held, reviewer.user, "On purpose")
    assert (stored("account", "id"), stored("group", "id")) == ([], ["1"])
    assert load("group", "id 1", line="crm").status == "succeeded"


def test_an_encrypted_load_is_read_like_any_other(home, tmp_path):
    load("account", "id,login 1,quillfeather", settings={"encrypt": True})
    tables = list(home.rglob("*.parquet"))
    assert tables
    assert not any(b"quillfeather" in path.read_bytes() for path in tables)
    assert stored("account", "login") == ["quillfeather"]
    assert read(tmp_path, concept="account")[0]["login"] == "quillfeather"
    assert Run.objects.get(line="reader").key


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"fields": {"login": "id"}}, 'The key of accounts needs "id"'),
        ({"fields": {"id": "id", "logn": "id"}}, 'Accounts have no field "logn". Did you mean "login"?'),
        ({"reference_silos": {"login": "ad"}}, 'no field "login" that refers to a record. Those that do are identity'),
        ({"extra": ["login"]}, 'The ledger has its own "login"'),
    ],
)
def test_a_wrong_target_is_refused(wrong, message):
    with pytest.raises(InvalidLine, match=message):
        publish("crm", [CSV, target("account", "id") | wrong])


def test_a_field_whose_column_is_gone_fails_the_run():
    done = run(publish("crm", [CSV, target("account", "id", "disabled")]), {"in.csv": "id\n1\n"})
    assert done.status == "failed"
    assert "disabled" in done.error

import subprocess
from contextlib import closing

import pytest

from connections.drivers.ldap_writing.finding import Servers
from connections.drivers.ldap_writing.messages import Reply
from connections.drivers.ldap_writing.pipeline import Pipeline, together
from connections.errors import AccessError
from connections.fulfilment import NotSentError
from tests.connections.directories.site import Site, ldif, results, wish
from tests.programs import program
from tests.servers import PASSWORD, WritableSlapd, relay

POLICY = f"cn=policy,{WritableSlapd.BASE}"


@pytest.fixture(scope="module")
def second_slapd():
    """It has a password policy."""
    policy = ldif(POLICY, objectClass=["device", "pwdPolicy"], cn="policy", pwdAttribute="2.5.4.35", pwdLockout="TRUE")
    with WritableSlapd(policy, [f"ppolicy_default {POLICY}"]) as server:
        yield server


@pytest.fixture
def other(slapd, second_slapd):
    return Site(second_slapd)


def answer_writes(monkeypatch, *codes):
    """No server can be made to give these answers on demand, so the next writes of "Planned" get them from here."""
    waiting, exchange = list(codes), Pipeline._exchange

    def imitated(self, requests):
        return [Reply(waiting.pop(0))] if waiting and b"Planned" in requests[0] else exchange(self, requests)

    monkeypatch.setattr(Pipeline, "_exchange", imitated)


def many(site, count):
    dns = [f"cn=P{number},{site.people}" for number in range(count)]
    site.server.change("".join(ldif(dn, objectClass="inetOrgPerson", sn="P", uid=dn) for dn in dns))
    return dns


def test_a_conflict_and_a_refusal_stop_no_other_operation(site):
    jo, al, bo, cy, di = people = [site.person(name, title="A") for name in ("Jo", "Al", "Bo", "Cy", "Di")]
    wishes = [wish("set", dn, title="B") for dn in people[:4]] + [wish("set", di, employeeNumber=["1", "2"])]
    operations = site.plan(*wishes)
    site.modify(jo, "replace", "title", "C")
    site.modify(al, "replace", "title", "B")
    site.server.tool("ldapdelete", bo)
    site.person("Bo", title="A")
    outcomes = site.apply(operations)
    assert results(outcomes) == ["conflict", "already_so", "conflict", "done", "failed"]
    assert outcomes[0].words == 'title is now "C". It was "A" when this was planned.'
    assert "single" in outcomes[4].words.lower() or "multiple values" in outcomes[4].words
    assert [site.entry(dn)["title"] for dn in (jo, bo, cy)] == [["C"], ["A"], ["B"]]


def test_a_change_between_the_check_and_the_write_is_not_overwritten(openldap, monkeypatch):
    jo = openldap.person("Jo", title="A")
    operations, ask_all = openldap.plan(wish("set", jo, title="Planned")), Pipeline.ask_all

    def racing(self, requests):
        if any(b"Planned" in request for request in requests):
            openldap.modify(jo, "replace", "title", "C")
        return ask_all(self, requests)

    monkeypatch.setattr(Pipeline, "ask_all", racing)
    assert results(openldap.apply(operations)) == ["conflict"]
    assert openldap.entry(jo)["title"] == ["C"]


def test_what_was_perhaps_sent_is_done_once_and_can_be_undone(site):
    jo, al, team = site.person("Jo", title="A"), site.person("Al"), site.group("Team")
    first, new = site.state(), f"cn=New,{site.people}"
    operations = site.plan(
        wish("create", new, objectClass=site.person_class, sn="New"),
        wish("add_member", team, new),
        wish("set", jo, title="B"),
        wish("add", jo, **{site.multivalued: "1"}),
        wish("disable", al),
        wish("move", jo, rdn="cn=Joan"),
    )
    site.apply(operations)
    assert results(site.apply(operations)) == ["already_so"] * 6
    outcomes = site.apply(operations, perhaps_sent=True)
    assert results(outcomes) == ["done"] * 6
    site.undo(list(zip(operations, outcomes, strict=True)))
    assert site.state() == first


def test_a_server_that_stops_half_way(openldap):
    operations = openldap.plan(*(wish("disable", dn) for dn in many(openldap, 200)))
    with relay(openldap.server.tls_port, 2**62, lambda: None, most_sent=65_000) as port:
        servers = [openldap.settings()["servers"][0] | {"port": port}]
        with pytest.raises(AccessError, match="was lost") as failure:
            openldap.apply(operations, servers=servers)
    assert not isinstance(failure.value, NotSentError)
    assert 0 < sum("pwdaccountlockedtime" in entry for entry in openldap.state().values()) < 200
    assert results(openldap.apply(operations, perhaps_sent=True)) == ["done"] * 200
    assert sum("pwdaccountlockedtime" in entry for entry in openldap.state().values()) == 200


def test_a_connection_that_is_lost_before_any_write_says_so(openldap):
    operations = openldap.plan(*(wish("disable", dn) for dn in many(openldap, 200)))
    with relay(openldap.server.tls_port, 2**62, lambda: None, most_sent=10_000) as port, pytest.raises(NotSentError):
        openldap.apply(operations, servers=[openldap.settings()["servers"][0] | {"port": port}])


def test_a_busy_server_is_asked_again(openldap, monkeypatch):
    operations, pauses = openldap.plan(wish("set", openldap.person("Jo"), title="Planned")), []
    monkeypatch.setattr("connections.drivers.ldap_writing.pipeline.sleep", pauses.append)
    answer_writes(monkeypatch, 51, 52, 51, 51, 51)
    with pytest.raises(AccessError, match="is busy"):
        openldap.apply(operations)
    assert results(openldap.apply(operations, perhaps_sent=True)) == ["done"]
    assert pauses == [0.2, 1, 3, 0.2]


def test_a_write_that_is_accepted_and_not_kept_has_failed(openldap, monkeypatch):
    answer_writes(monkeypatch, 0)
    [outcome] = openldap.apply(openldap.plan(wish("set", openldap.person("Jo"), title="Planned")))
    assert (outcome.result, outcome.read_back) == ("failed", {"title": []})


def test_changes_go_over_starttls_too(openldap):
    servers = [openldap.settings()["servers"][0] | {"port": openldap.server.port}]
    openldap.there_and_back(wish("disable", openldap.person("Jo")), servers=servers, security="starttls")


def test_an_entry_whose_guid_the_login_cannot_read_is_not_taken_to_be_deleted(slapd):
    with WritableSlapd(rules=["access to attrs=entryUUID by * none"]) as server:
        site = Site(server)
        assert "cannot read entryUUID" in site.problems(wish("delete", site.guid(site.person("Jo"))))[0]


def test_a_disabled_account_cannot_sign_in(other):
    def signs_in():
        url = f"ldap://127.0.0.1:{other.server.port}"
        command = [program("ldapwhoami", package="ldap-utils"), "-xH", url, "-D", jo, "-w", PASSWORD]
        return not subprocess.run(command, capture_output=True).returncode

    jo = other.person("Jo", userPassword=PASSWORD)
    done = other.fulfil(wish("disable", jo))
    assert not signs_in()
    other.undo(done)
    assert signs_in()


def test_the_test_of_a_connection_warns_without_a_password_policy(openldap, other):
    assert "locks nobody out" in openldap.package().reach()
    assert "locks nobody out" not in other.package().reach()


def test_each_entry_is_changed_on_its_own_server_and_referrals_are_not_followed(openldap, other):
    jo, al, team = openldap.person("Jo"), other.person("Al"), openldap.group("Team")
    url = f"ldaps://127.0.0.1:{other.server.tls_port}/{other.top}"
    openldap.server.tool("ldapadd", "-M", given=ldif(other.top, objectClass=["referral", "extensibleObject"], ref=url))
    everywhere = {"allowed_subtrees": [openldap.server.BASE]}
    assert "referrals are not followed" in openldap.problems(wish("disable", al), **everywhere)[0]
    both = everywhere | {
        "servers": [*openldap.settings()["servers"], other.settings()["servers"][0] | {"base_dn": other.top}],
        "ca_certificate": openldap.server.certificate + other.server.certificate,
    }
    openldap.fulfil(wish("disable", jo), wish("disable", other.guid(al)), wish("add_member", team, al), **both)
    assert (openldap.is_disabled(jo), other.is_disabled(al), openldap.members(team)) == (True, True, [al.lower()])
    assert "cannot move between" in openldap.problems(wish("move", jo, parent=other.people), **both)[0]


def test_a_list_that_comes_in_ranges_is_read_whole(domain):
    team = domain.group("Team", *(domain.person(name) for name in "ABC"))
    with closing(Servers(domain.package())) as servers:
        [group] = together([servers.read(team, ("member;range=0-1",))])
    assert sorted(dn.lower() for dn in group.get("member")) == domain.members(team)


def test_planning_waits_for_the_server_no_more_often_for_more_wishes(openldap, monkeypatch):
    dns, team = many(openldap, 250), openldap.group("Team")
    guids = [entry["entryuuid"][0] for dn, entry in openldap.state().items() if dn.startswith("cn=p")]
    rounds, ask_all = [], Pipeline.ask_all
    monkeypatch.setattr(Pipeline, "ask_all", lambda self, requests: rounds.append(1) or ask_all(self, requests))

    def rounds_for(count):
        rounds.clear()
        wishes = [wish("disable", guid) for guid in guids[:count]]
        wishes += [wish("add_member", team, dn) for dn in dns[:count]]
        wishes += [wish("set", dn, details={"find_by": "uid"}, title="A") for dn in dns[:count]]
        assert openldap.problems(*wishes) == [""] * 3 * count
        return len(rounds)

    assert rounds_for(250) == rounds_for(2)

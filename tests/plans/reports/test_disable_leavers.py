from datetime import timedelta

import pytest
from django.utils import timezone

from lines.components.document import LineFile
from lines.runs.publishing import import_line
from lines.starters.catalogue import find_starter
from plans import review
from plans.applying.worker import apply_due
from tests.connections.directories.site import Site
from tests.connections.support import stored
from tests.ledger.support import load, run
from tests.lines.starters.support import STARTERS
from tests.pages import words
from tests.plans.core.support import fresh
from tests.servers import WritableSlapd

PEOPLE = "id,end\nE1,2020-01-31\nE2,\nE3,2999-01-01\n"


@pytest.fixture(scope="module")
def slapd():
    with WritableSlapd() as server:
        yield server


@pytest.fixture
def site(slapd, db, home):
    site = Site(slapd)
    stored("Directory", "ldap", **site.settings())
    return site


def disable_leavers(**variables):
    revision = import_line(LineFile.parse(find_starter("disable-leavers").text.encode()), None)
    return run(revision, {}, variables={"silo": "main"} | variables)


def days_ago(days):
    return timezone.now() - timedelta(days=days, hours=1)


def test_it_disables_the_leavers_of_its_silo_and_nobody_else(site, signed_in):
    people = {name: site.person(name) for name in ("Left", "Stays", "Leaves later", "Elsewhere")}
    left, stays, later, elsewhere = map(site.guid, people.values())
    load("identity", PEOPLE)
    load("account", f"silo,id,identity\nmain,{left},E1\nmain,{stays},E2\nmain,{later},E3\nother,{elsewhere},E1\n")
    plan = disable_leavers().plans.get()
    review.approve(plan, None, plan.version)
    apply_due("Directory")
    assert [name for name, dn in people.items() if site.is_disabled(dn)] == ["Left"]
    assert disable_leavers().plans.get().state == "empty"

    viewer = signed_in("viewer")
    account = "/ledger/records/account/access/?silo=main&id="
    assert "In plansDetails Disable Left Done" in words(viewer.get(account + left))
    assert "In plans" not in words(viewer.get(account + stays))


def test_each_silo_has_its_own_plans(site):
    load("identity", PEOPLE)
    load(
        "account", f"silo,id,identity\nmain,{site.guid(site.person('A'))},E1\nother,{site.guid(site.person('B'))},E1\n"
    )
    plans = [disable_leavers(silo=silo).plans.get() for silo in ("main", "other")]
    assert [(fresh(plan).state, plan.operations) for plan in plans] == [("waiting", 1), ("waiting", 1)]


def test_a_silo_without_leavers_gives_an_empty_plan(site):
    load("identity", PEOPLE)
    load("account", "id,identity a,E2")
    assert disable_leavers().plans.get().state == "empty"


@pytest.mark.parametrize(
    ("loads", "variables", "told"),
    [
        ([], {}, "ledger"),
        ([("identity", PEOPLE, 0)], {}, 'The ledger has no accounts in the silo "main".'),
        ([("account", "id,identity a,E1", 0)], {}, "The ledger has no identities"),
        ([("identity", PEOPLE, 0), ("account", "id,identity a,E1", 0)], {"silo": "mian"}, 'in the silo "mian"'),
        ([("identity", PEOPLE, 0), ("account", "id,identity a,X9", 0)], {}, "has an owner in the ledger"),
        ([("identity", PEOPLE, 4), ("account", "id,identity a,E1", 0)], {}, "line identity last loaded it 4 days ago"),
        ([("account", "id,identity a,E2", 5), ("identity", PEOPLE, 0)], {}, "line main last loaded it 5 days ago"),
        ([("identity", PEOPLE, 4), ("account", "id,identity a,E1", 0)], {"most_days_old": "x"}, "a whole number"),
    ],
)
def test_it_plans_nothing_on_a_ledger_that_is_missing_or_stale(site, loads, variables, told):
    for concept, text, age in loads:
        load(concept, text, "main" if concept == "account" else None, at=days_ago(age))
    failed = disable_leavers(**variables)
    assert (failed.status, told in failed.error) == ("failed", True), failed.error
    assert not failed.plans.exists()


def test_a_stale_load_that_the_line_allows_is_named_on_the_plans_page(site, signed_in):
    load("identity", PEOPLE, at=days_ago(9))
    load("account", f"id,identity {site.guid(site.person('Left'))},E1")
    plan = disable_leavers(most_days_old="9").plans.get()
    assert "The identities of identity are stale" in words(signed_in("viewer").get(plan.get_absolute_url()))


def test_new_line_offers_the_silos_that_have_accounts(site, signed_in):
    admin = signed_in("admin")
    assert "The ledger has no accounts yet." in words(admin.get(f"{STARTERS}disable-leavers/"))
    load("account", "silo,id corp,a")
    assert '<option value="corp"' in admin.get(f"{STARTERS}disable-leavers/").text

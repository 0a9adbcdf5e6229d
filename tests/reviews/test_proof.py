"""Revoked access that the ledger has only lost sight of is not gone."""

import pytest
from django.contrib.auth.models import User

from findings.acting import withdraw
from findings.models import Check
from reviews.revocations import outcomes_of
from tests.findings.support import findings, only
from tests.reviews.firm import answer, catch_up, start


def outcome(round):
    catch_up()
    [found] = outcomes_of(round)
    return found.gone_on and found.gone_on.day, found.words


def give_new_id(firm, concept, old, new, **values):
    firm.change(concept, old, id=new, **values)
    for links in (firm.membership, firm.right):
        links[:] = [[new if key == old else key for key in link] for link in links]


def revoked(access="Mail", login="bob"):
    only()
    round = start()
    answer(round, "mia", login, access, "revoke")
    return round


@pytest.mark.parametrize(
    ("concept", "old", "values", "is_a_finding"),
    [
        ("account", "bob", {"identity": ""}, True),
        ("account", "bob", {"login": "robert"}, False),
        ("group", "mail", {"name": "Post"}, True),
    ],
)
def test_a_new_id_proves_nothing_and_the_day_is_that_of_the_removal(firm, clock, concept, old, values, is_a_finding):
    round = revoked()
    if is_a_finding:
        catch_up()
    clock.pass_days(1)
    give_new_id(firm, concept, old, "moved", **values)
    firm.load(concept, "membership")
    day, words = outcome(round)
    assert (day, words.startswith("Not known to be gone."), '"moved"' in words) == (None, True, is_a_finding)

    clock.pass_days(1)
    firm.membership.remove(["mail", "moved"] if concept == "account" else ["moved", "bob"])
    firm.load("membership")
    assert outcome(round) == (3, "Gone on 3 March 2024.")


@pytest.mark.parametrize(("concept", "key"), [("account", "bob"), ("group", "ledger users")])
def test_a_record_that_drops_out_of_its_load_is_not_gone_while_a_membership_names_it(firm, clock, concept, key):
    round = revoked("Read reports")
    catch_up()
    setattr(firm, concept, [row for row in getattr(firm, concept) if row[0] != key])
    firm.load(concept)
    day, words = outcome(round)
    assert (day, "memberships and rights still lead to it" in words) == (None, True)

    clock.pass_days(1)
    firm.membership.remove(["finance", "bob"])
    firm.load("membership")
    assert outcome(round) == (2, "Gone on 2 March 2024.")


def test_an_account_that_has_moved_to_where_no_line_reads_is_not_gone(firm):
    give_new_id(firm, "account", "bob", '"CN=Bob,OU=Staff"')
    firm.load("account", "membership")
    round = revoked()
    catch_up()
    give_new_id(firm, "account", '"CN=Bob,OU=Staff"', '"CN=Bob,OU=Leavers"')
    firm.load("membership")
    day, words = outcome(round)
    assert (day, "CN=Bob,OU=Leavers" in words) == (None, True)


def test_access_that_came_back_loses_its_day_however_its_finding_ends(firm, clock):
    def load(is_held):
        clock.pass_days(1)
        firm.membership = [link for link in firm.membership if link != ["mail", "bob"]] + [["mail", "bob"]] * is_held
        firm.load("membership")
        return outcome(round)

    round = revoked()
    assert load(is_held=False)[0] == 2, "It never was a finding."
    assert load(is_held=True)[0] is None
    assert load(is_held=False)[0] == 4

    Check.objects.update(enabled=False)
    assert load(is_held=True)[1] == "Gone on 4 March 2024. It may have come back since. It is switched off."
    Check.objects.filter(pk="revoked-access").update(enabled=True)
    catch_up()
    firm.account = [row for row in firm.account if row[0] != "bob"]
    firm.load("account")
    catch_up()
    assert withdraw(User.objects.get(username="olga"), findings("revoked-access"), "We no longer read it.") == 1
    assert outcome(round) == (None, "Gone on 4 March 2024, but it came back. No load has proved it gone since.")

"""What happens by itself, with mail on loopback."""

import re
from datetime import date, timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import WouldStop, asking_first, uses_of
from collectorweb.errors import Refused
from notifications.models import Destination
from reviews import links, rounds
from reviews.models import Link, Mail, Round
from reviews.progress import progress_of
from reviews.upkeep import after_restore, tend
from tests.programs import free_port
from tests.reviews.firm import campaign, items, keep_all, reviewer, start, user


@pytest.fixture
def post(firm, clock, mailbox):
    """Lets days pass, and gives the subject of each new mail by the start of its address."""
    settings = {"recipients": ["iam@example.org"], "sender": "iam@example.org", "host": "127.0.0.1", "user": ""}
    destination = Destination(name="mail", kind="mail", settings=settings | {"port": mailbox.port, "security": "none"})
    destination.set_secrets({})
    destination.save()
    clock.moment += timedelta(hours=6)

    def after(days=0):
        clock.pass_days(days)
        seen = len(mailbox.messages)
        tend()
        tend()
        new = [(mail["To"].partition("@")[0], mail["Subject"].partition(":")[0]) for mail in mailbox.messages[seen:]]
        assert len(dict(new)) == len(new)
        return dict(new)

    return after


def token_of(mailbox, name):
    text = [mail for mail in mailbox.messages if mail["To"] == f"{name}@example.org"][-1].get_content()
    found = re.search(r"#(\S+)", text)
    return found and found[1]


def test_a_link_is_one_reviewer_s_is_stored_only_as_a_hash_and_ends(post, mailbox, clock):
    user("fred", "fred@example.org")
    round = start(destination="mail", fallback="fred", days_to_decide=60)
    assert post() == dict.fromkeys(["cora", "mia", "sam", "fred"], "Please review")
    first, mia = token_of(mailbox, "mia"), reviewer(round, "mia")
    assert (links.find(first).reviewer, links.find(first).works, links.find(first[1:])) == (mia, True, None)
    assert token_of(mailbox, "fred") is None
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            assert first not in repr(cursor.fetchall())

    links.withdraw(mia, None)
    assert "mia" in post(4)
    assert (links.find(first).works, token_of(mailbox, "mia")) == (False, None)
    links.send_again(mia, None)
    post()
    second = token_of(mailbox, "mia")
    assert (links.find(first).works, links.find(second).works) == (False, True)
    post(22)
    assert (links.find(second).works, links.find(token_of(mailbox, "mia")).works) == (False, True)
    rounds.close(round, None)
    assert not links.find(token_of(mailbox, "mia")).works


def test_silence_brings_reminders_then_escalation_and_never_approval(post):
    user("boss", "cora@example.org")
    round = start(destination="mail", fallback="boss", days_to_decide=6, days_of_grace=2)
    post()
    keep_all(round, "sam")
    assert post(3) == {}
    assert post(1) == {"cora": "Reminder", "mia": "Reminder"}
    assert post(1) == {}
    assert post(1) == {"cora": "Reminder", "mia": "Reminder"}
    keep_all(round, "cora")
    assert post(1) == {"cora": "Overdue, and now with you", "olga": "All access, round 1 is overdue"}
    assert (len(items(round, "cora")), len(items(round, "mia"))) == (34, 0)
    assert post(1) == {}
    assert post(1) == {"olga": "All access, round 1 has closed"}
    total = progress_of(Round.objects.get(state="closed")).total
    assert (total.kept, total.undecided) == (8, 33)


def test_escalation_gives_nobody_their_own_access(post, firm):
    firm.change("identity", "mia", manager="ann")
    firm.load("identity")
    user("fred")
    round = start(fallback="fred", days_to_decide=1, organisations=["Payroll"])
    post(2)
    assert [len(items(round, name)) for name in ("mia", "ann", "fred")] == [0, 25, 7]
    assert {login for login, _ in items(round, "fred")} == {"ann"}


def test_a_reviewer_who_leaves_or_gets_another_address_loses_their_links(post, firm, mailbox):
    fred = user("fred")
    round = start(destination="mail", fallback="fred")
    post()
    old = [token_of(mailbox, name) for name in ("mia", "sam")]
    firm.change("identity", "mia", end="2024-03-01")
    firm.change("identity", "sam", mail="samuel@example.org")
    firm.load("identity")
    User.objects.filter(pk=fred.pk).update(is_active=False)
    assert post(1) | post(0.01) == {"samuel": "Please review", "cora": "Passed to you"}
    assert [links.find(token).works for token in old] == [False, False]
    assert (len(items(round, "cora")), progress_of(round).nobody.items) == (34, 1)


def test_mail_that_fails_is_tried_again_and_a_reviewer_without_an_address_is_named(post, clock):
    user("fred")
    working = Destination.objects.get().settings
    Destination.objects.update(settings=working | {"port": free_port()})
    round = start(destination="mail", fallback="fred")
    assert post() == {}
    assert "could not be reached" in progress_of(round).reviewers[0].mail.error
    Destination.objects.update(settings=working)
    assert post() == {}
    assert len(post(0.001)) == 3
    assert [mail.reviewer.name for mail in Mail.objects.exclude(status="sent")] == ["fred"]


def test_a_repeat_starts_once_after_the_last_round_and_tries_again_if_it_cannot(post, firm):
    made = campaign(destination="mail", repeat="monthly", days_to_decide=40, organisations=["Sales"])
    assert post(3) == {}
    round = rounds.start(made, made.owner)
    with pytest.raises(Refused, match="under way"):
        rounds.start(made, made.owner)
    assert made.next_start_on == date(2024, 4, 4)
    post(31)
    assert made.rounds.count() == 1
    rounds.close(round, made.owner)
    firm.change("organisation", "sales", name="Trade")
    campaign(**made.document | {"organisations": ["Trade"]})
    assert post() == {"olga": "All access, round 2 could not start"}
    firm.load("organisation")
    assert post(1) == {"olga": "All access, round 2 has started", "sam": "Please review"}
    made.refresh_from_db()
    assert (made.next_start_on, made.rounds.count()) == (date(2024, 5, 5), 2)


def test_a_restored_copy_writes_to_nobody_until_it_is_resumed(post):
    round = start(destination="mail", repeat="monthly")
    links.issue(reviewer(round, "mia"))
    after_restore()
    assert post(60) == {}
    assert not Link.objects.get().works
    rounds.resume(round.campaign, None)
    assert len(post()) == 3
    assert Round.objects.get(state="open").due_on == timezone.localdate() + timedelta(days=7)


def test_a_change_that_would_stop_a_campaign_asks_first(post):
    start(destination="mail")
    assert [use.name for use in uses_of(Kind.DESTINATION)["mail"]] == ["All access"]
    for change in (Destination.objects.all().delete, lambda: User.objects.update(is_active=False)):
        with pytest.raises(WouldStop, match='campaign "All access"'), asking_first(""):
            change()


def test_nothing_goes_through_a_destination_that_an_admin_has_closed(post):
    start(destination="mail")
    with pytest.raises(WouldStop, match='campaign "All access"'), asking_first(""):
        Destination.objects.update(open_to_targets=False)
    Destination.objects.update(open_to_targets=False)
    assert post() == {}
    assert "is closed" in Mail.objects.first().error
    with pytest.raises(Refused, match="is closed"):
        campaign(id="other", destination="mail")


def test_deactivating_a_user_withdraws_the_links_of_the_person_that_they_are(post, mailbox):
    mia = user("m.lee", "Mia@example.org", role=None)
    round = start(destination="mail")
    post()
    tokens = [token_of(mailbox, name) for name in ("mia", "sam")]
    mia.is_active = False
    mia.save()
    assert [links.find(token).works for token in tokens] == [False, True]
    assert ("mia" in post(4), token_of(mailbox, "mia")) == (True, None)

    under_way = links.issue(reviewer(round, "mia"))
    links.send_again(reviewer(round, "mia"), None)
    assert not links.find(under_way).works, "Its mail was on its way when the links were withdrawn."

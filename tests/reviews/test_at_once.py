"""Several requests or workers at the same moment, each with a connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

from django.db import connection

from collectorweb.errors import Refused
from reviews import rounds
from reviews.deciding import decide
from reviews.desk import Desk
from reviews.handing import reassign
from reviews.models import Campaign, Round
from tests.reviews.firm import Firm, campaign, key_of, reviewer


def at_once(*deeds):
    """Gives the codes of those that were refused."""
    barrier = Barrier(len(deeds))

    def do(deed):
        barrier.wait()
        try:
            deed()
        except Refused as refusal:
            return refusal.code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(deeds)) as pool:
        return list(filter(None, pool.map(do, deeds)))


def test_two_starts_make_one_round_two_clicks_one_act_and_a_reassignment_loses_no_decision(transactional_db, home):
    Firm().load("identity", "account", "group", "membership")
    owner = campaign().owner
    assert at_once(*(partial(rounds.start, Campaign.objects.get(), owner) for _ in range(2))) == ["under_way"]
    round = Round.objects.get(state="open")
    single, group = (each.number for each in Desk(reviewer(round, "mia")).questions())

    assert at_once(*(partial(decide, reviewer(round, "mia"), single, "revoke") for _ in range(3))) == []
    assert round.acts.count() == 1

    refused = at_once(
        partial(decide, reviewer(round, "mia"), group, "keep"),
        partial(reassign, round, reviewer(round, "mia"), key_of(round, "sam"), owner),
    )
    outcome = refused, Desk(reviewer(round, "mia")).counts.kept, Desk(reviewer(round, "sam")).counts.items
    assert outcome in [(["changed"], 24, 6), (["not_yours"], 0, 30)]

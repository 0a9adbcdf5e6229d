"""A run that is made again after an admin has moved what it read."""

import pytest

from collectorweb.errors import Refused
from replays.explaining.asking import explain
from teams.moving import move
from tests.ledger.support import load, publish, run


def test_a_record_that_is_now_hidden_is_not_said_to_have_been_missing(red):
    load("account", "silo,id wiki,ann", "wiki")
    load("account", "silo,id ruby,bob", "ruby")
    reader = publish(
        "all", [{"type": "ledger_source", "concept": "account"}, {"type": "data_filter", "unique": ["id"]}]
    )
    done = run(reader, {})
    assert explain(done, ["bob"]).key == {"id": "bob"}
    move(red, silos=["ruby"])
    with pytest.raises(Refused, match="an admin has changed teams since"):
        explain(done, ["bob"])

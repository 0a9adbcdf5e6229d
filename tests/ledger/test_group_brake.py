"""A ledger target's `hold_by`."""

import pytest

from lines.components.document import InvalidLine
from tests.ledger.support import load

pytestmark = pytest.mark.usefixtures("db", "home")


def test_a_group_is_named_by_the_attribute_that_fills_a_field():
    settings = {"fields": {"id": "id", "name": "team"}, "extra": [], "hold_by": ["team"]}
    load("group", "id,team 1,Ops 2,Ops 3,Law", settings=settings)
    (hold,) = load("group", "id,team 1,Ops 2,Ops", settings=settings).holds
    assert hold["reason"] == 'Where name is "Law": It would delete the whole group of 1 record.'


def test_an_attribute_that_the_load_does_not_keep_is_refused():
    with pytest.raises(InvalidLine, match='The load does not keep "site"'):
        load("group", "id,site 1,Lyon", settings={"extra": [], "hold_by": ["site"]})

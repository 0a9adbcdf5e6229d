"""Which access is a reviewer's own. In doubt it is, since someone else can always decide.

People with one mail address share a `self`, and each account has that of its owner.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.contrib.auth.models import User

from reviews.matching import names_of
from reviews.models import Reviewer
from reviews.tables import Numbers, Records, Tables


class Selves(NamedTuple):
    people: Collection[int]
    """Values of `self`."""
    names: Collection[str]
    """Logins and addresses, in lower case, for accounts that are nobody's."""

    def own_accounts(self, tables: Tables, nodes: Numbers) -> Numbers:
        """For each of these accounts, whether it is theirs. One that is nobody's may have the login of several."""
        accounts, people = tables.accounts, tables.people
        own = np.isin(accounts.values("self", nodes), list(self.people))
        if (is_nobodys := accounts.values("person", nodes) == 0).any():
            known_as = pc.list_flatten(people.table["known_as"].filter(np.isin(people["self"], list(self.people))))
            places = _having(accounts.table["known_as"], known_as.to_pylist())
            own |= is_nobodys & np.isin(nodes, accounts["node"][places])
        if self.names:
            places = _having(accounts.table["known_as"], self.names)
            own |= np.isin(nodes, accounts["node"][places])
        return own


def selves_named(people: Records, names: Collection[str]) -> Selves:
    """Everybody who has one of these as their id, their mail address or a login."""
    places = _having(people.table["known_as"], names) if names else np.arange(0)
    return Selves(set(people["self"][places].tolist()), names)


def own_items(tables: Tables, items: Numbers, reviewer: Reviewer, acting: User | None = None) -> Numbers:
    """For each item, whether it is access of the reviewer, or of the user who acts as them."""
    person = tables.people.get(reviewer.person) if reviewer.person else None
    names = {name for user in (reviewer.user, acting) if user for name in names_of(user)}
    if person and reviewer.mail and reviewer.mail != person["mail"]:
        names.add(reviewer.mail)
    named = selves_named(tables.people, names)
    selves = Selves({*named.people, *([person["self"]] if person else [])}, names)
    return selves.own_accounts(tables, tables.items["account"][items])


def _having(lists: pa.ChunkedArray, names: Collection[str]) -> Numbers:
    fits = pc.is_in(pc.list_flatten(lists), pa.array(list(names), pa.string()))
    return np.asarray(pc.list_parent_indices(lists).filter(fits).to_numpy())

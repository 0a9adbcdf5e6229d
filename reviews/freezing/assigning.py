"""Says who decides on each item."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.contrib.auth.models import User

from reviews.declaration import CampaignDefinition
from reviews.matching import ids_that_sign_in, names_of
from reviews.models import Reviewer
from reviews.reasons import Detour
from reviews.selves import Selves, selves_named
from reviews.tables import Numbers, Row, Tables


def assign(definition: CampaignDefinition, tables: Tables) -> tuple[list[Reviewer], Numbers, Numbers]:
    """The reviewers, who are not saved, and for each item the number of its reviewer and its `Detour`."""
    if definition.decided_by == "user":
        named = User.objects.get(username=definition.reviewer)
        detours = np.where(_is_own(tables, named), Detour.OWN, Detour.NONE)
        reviewers, numbers = [as_reviewer(named)], (detours == Detour.NONE).astype(np.int32)
    else:
        deciders, detours = _people_who_decide(definition, tables)
        nodes = np.unique(deciders[detours == Detour.NONE])
        reviewers = [person_as_reviewer(person) for person in tables.people.by_node(nodes).values()]
        numbers = np.where(detours == Detour.NONE, np.searchsorted(nodes, deciders) + 1, 0)
    if definition.fallback and detours.any():
        fallback = User.objects.get(username=definition.fallback)
        detours = np.where((detours != Detour.NONE) & _is_own(tables, fallback), Detour.FALLBACKS_OWN, detours)
        if (taken := (detours != Detour.NONE) & (detours != Detour.FALLBACKS_OWN)).any():
            reviewers.append(as_reviewer(fallback))
            numbers = np.where(taken, len(reviewers), numbers)
    for number, reviewer in enumerate(reviewers, 1):
        reviewer.number = number
    return reviewers, numbers.astype(np.int32), detours.astype(np.int8)


def as_reviewer(user: User) -> Reviewer:
    return Reviewer(user=user, name=user.get_full_name() or user.username, mail=user.email.lower())


def person_as_reviewer(person: Row) -> Reviewer:
    identity = {"identity_silo": person["silo"], "identity": person["id"].replace("\0", "")}
    identity["has_unique_id"] = person["has_unique_id"]
    return Reviewer(person=person["node"], name=person["name"], mail=person["mail"] or "", **identity)


def _is_own(tables: Tables, user: User) -> Numbers:
    return selves_named(tables.people, names_of(user)).own_accounts(tables, tables.items["account"])


def _is_deciders_own(tables: Tables, selves: Numbers) -> Numbers:
    """`selves` has the `self` of each item's decider."""
    accounts = tables.items["account"]
    likely = tables.accounts.values("self", accounts)
    own = selves == likely
    in_doubt = np.flatnonzero((tables.accounts.values("person", accounts) == 0) & (likely != 0) & (selves != 0) & ~own)
    for decider in np.unique(selves[in_doubt]).tolist():
        items = in_doubt[selves[in_doubt] == decider]
        own[items] = Selves({decider}, ()).own_accounts(tables, accounts[items])
    return np.asarray(own)


def _people_who_decide(definition: CampaignDefinition, tables: Tables) -> tuple[Numbers, Numbers]:
    people, accounts = tables.people, tables.items["account"]

    def of_each(values: Numbers, nodes: Numbers) -> Numbers:
        """Zero, or false, for nobody."""
        found = np.zeros(len(nodes), values.dtype)
        found[nodes != 0] = values[np.searchsorted(people["node"], nodes[nodes != 0])]
        return found

    if definition.decided_by == "manager":
        holders = tables.accounts.values("person", accounts)
        deciders = of_each(people["manager"], holders)
        unknown = np.where(holders == 0, Detour.NO_PERSON, Detour.NO_MANAGER)
    else:
        deciders = tables.things.values("owner", tables.items["thing"])
        unknown = np.full(len(deciders), Detour.NO_OWNER)
    is_reachable = people.table["mail"].is_valid().to_numpy()
    if not of_each(is_reachable, deciders[deciders > 0]).all():
        signs_in = pc.is_in(people.table["id"], pa.array(ids_that_sign_in(), pa.string())).to_numpy()
        is_reachable = is_reachable | (signs_in & people["has_unique_id"])
    causes: list[tuple[Numbers, Numbers | Detour]] = [
        (deciders == 0, unknown),
        (of_each(people["has_left"], deciders), Detour.LEFT),
        (_is_deciders_own(tables, of_each(people["self"], deciders)), Detour.OWN),
        (~of_each(is_reachable, deciders), Detour.NO_MAIL),
    ]
    return deciders, np.select([fits for fits, _ in causes], [cause for _, cause in causes], Detour.NONE)

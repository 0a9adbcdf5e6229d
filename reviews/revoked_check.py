"""The view `revoked_access`, on which the check of that name stands. It follows the ledger, so only data empties it."""

import pyarrow as pa
from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from findings.sql_views.access import routes_to
from ledger.added_views import AddedView
from ledger.concepts import HELD, LINKS, Concept
from ledger.derived.tables import named
from ledger.keys import normal_key
from ledger.reading import Ledger
from ledger.sql_views import Column
from reviews.models import Revocation

_TEXTS = ("account_silo", "account", "kind", "silo", "record_id", "decided_by", "kept_too")
_SCHEMA = pa.schema(
    {**dict.fromkeys([*_TEXTS, "campaign", "account_key", "key"], pa.string()), "decided_on": pa.date32()}
)


def version() -> object:
    """A revocation that changes is stored anew."""
    return Revocation.objects.aggregate(Max("pk"), Count("pk"), overruled=Sum("pk", filter=~Q(overruled_in=None)))


def _revoked(ledger: Ledger) -> pa.Table:
    """Where several rounds have revoked the same, the first stands for all."""
    found = {}
    standing = Revocation.objects.filter(overruled_in=None, decided_at__lte=ledger.moment).order_by("-decided_at")
    for row in standing.values(*_TEXTS, "finding_key", "decided_at", "round__campaign__name"):
        found[row["finding_key"]] = row | {
            "campaign": row["round__campaign__name"],
            "account_key": normal_key(row["account"]),
            "key": normal_key(row["record_id"]),
            "decided_on": timezone.localdate(row["decided_at"]),
        }
    return ledger.select(
        f"""
        SELECT stored.*, account.node AS account_node, held.node, held.label
        FROM stored
        JOIN account_records AS account ON (account.silo, account.id_key) = (stored.account_silo, stored.account_key)
        JOIN ({named(*HELD)}) AS held ON (held.concept, held.silo, held.key) = (stored.kind, stored.silo, stored.key)
        """,
        stored=pa.Table.from_pylist(list(found.values()), _SCHEMA),
    )


_COLUMNS = [
    Column("account_silo", "revoked.account_silo"),
    Column("account", "revoked.account", "The account's id"),
    Column("login", "account.label", "Its login, or else its id"),
    Column("disabled", "account.disabled", type="BOOLEAN"),
    Column("identity_silo", "person.silo"),
    Column("identity", "person.id", "The person whose own account it is"),
    Column("kind", "revoked.kind", "group or permission"),
    Column("silo", "revoked.silo", "The silo of the group or permission"),
    Column("id", "revoked.record_id"),
    Column("name", "revoked.label", "Its name, or else its id"),
    Column("through_kind", "entry.concept"),
    Column("through_silo", "entry.silo"),
    Column("through", "entry.id", "The id of the account's own group or permission that has to go"),
    Column("path", "account.label || ' → ' || way.path", "A shortest path from there"),
    Column("campaign", "revoked.campaign"),
    Column("revoked_by", "revoked.decided_by"),
    Column("revoked_on", "revoked.decided_on", type="DATE"),
    Column("kept_too", "nullif(revoked.kept_too, '')", "What was kept in the review, and goes with it all the same"),
]

_SOURCE = f"""
    FROM revoked_records AS revoked
    JOIN revoked_routes AS way ON way.target = revoked.node
    SEMI JOIN links ON links.child = revoked.account_node AND links.parent = way.start
    JOIN account_records AS account ON account.node = revoked.account_node
    JOIN ({named(*HELD)}) AS entry ON entry.node = way.start
    LEFT JOIN owner_links AS link ON link.node = revoked.account_node AND link.type = 'personal'
    LEFT JOIN known_people AS person ON person.node = link.owner
"""

VIEWS = {
    "revoked_access": AddedView(
        "Each way in which an account still holds a group or permission that a review has revoked",
        lambda day: _COLUMNS,
        lambda day: _SOURCE,
        ((Concept.ACCOUNT,), HELD, LINKS),
        {"revoked_records": _revoked, "revoked_routes": routes_to(_revoked)},
        ("nesting",),
    )
}

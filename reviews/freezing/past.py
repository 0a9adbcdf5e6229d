"""What the last round decided, and what has changed since. A first round looks back a quarter of a year for moves."""

import pyarrow as pa
from django.db.models import Q

from findings.querying.readable import earlier_than
from ledger.concepts import HELD
from ledger.derived.tables import named
from ledger.reading import Ledger
from lines.engine.tables import UnreadableTable
from reviews.freezing.records import people_of
from reviews.models import Round
from reviews.sensitive import shown_tables
from reviews.standing import KEPT, UNDECIDED, standing_of
from reviews.tables import Tables, tables_of

DAYS_BACK = 90


def with_the_past(ledger: Ledger, previous: Round | None, now: Tables) -> tuple[pa.Table, list[str]]:
    """The items with `was_kept`, `is_new` and `came_from`, and any warning."""
    warnings = []
    try:
        items = _with_last_decisions(ledger, previous, now)
    except UnreadableTable as error:
        items, warnings = _with_last_decisions(ledger, None, now), [f"Nothing counts as approved last time. {error}"]
    earlier = Ledger(previous.started_at, Q(pk__lte=previous.through)) if previous else earlier_than(ledger, DAYS_BACK)
    try:
        return _with_changes(ledger, earlier, items, now, is_first=previous is None), warnings
    except UnreadableTable as error:
        sql = "SELECT *, false AS is_new, unanswered_move AS came_from FROM reviewed"
        return ledger.select(sql, reviewed=items), [
            *warnings,
            f"Nothing is shown as new or as kept after a move. {error}",
        ]


def _with_last_decisions(ledger: Ledger, previous: Round | None, now: Tables) -> pa.Table:
    """A decision counts only while the account is the same person's. So does a move that nobody answered for."""
    if previous is None:
        sql = "SELECT *, false AS was_asked, false AS was_kept, NULL::VARCHAR AS unanswered_move FROM reviewed"
        return ledger.select(sql, reviewed=now.items.table)
    then = tables_of(previous)
    choices = pa.array(standing_of(previous).choice)
    shown = shown_tables(previous).items.table  # The organisation may have been marked sensitive since.
    return ledger.select(
        f"""
        WITH same_accounts AS (
            SELECT old.node AS old, new.node AS account,
                   (old_owner.silo, old_owner.id) IS DISTINCT FROM (owner.silo, owner.id) AS changed_hands
            FROM old_holders AS old
            JOIN holders AS new USING (silo, id_key)
            LEFT JOIN old_folk AS old_owner ON old_owner.node = old.person
            LEFT JOIN folk AS owner ON owner.node = new.person
        ),
        decided AS (
            SELECT same_accounts.account, new.node AS thing, changed_hands, choice, old_items.came_from
            FROM old_items
            JOIN same_accounts ON same_accounts.old = old_items.account
            JOIN old_catalogue AS old ON old.node = old_items.thing
            JOIN catalogue AS new ON (new.kind, new.silo, new.id_key) = (old.kind, old.silo, old.id_key)
        )
        SELECT reviewed.*, choice IS NOT NULL AS was_asked,
               coalesce(choice = {KEPT} AND NOT changed_hands, false) AS was_kept,
               CASE WHEN choice = {UNDECIDED} AND NOT changed_hands THEN decided.came_from END AS unanswered_move
        FROM reviewed LEFT JOIN decided USING (account, thing)
        """,
        old_items=shown.select(["account", "thing", "came_from"]).append_column("choice", choices),
        old_holders=then.accounts.table,
        old_folk=then.people.table,
        old_catalogue=then.things.table,
        reviewed=now.items.table,
        holders=now.accounts.table,
        folk=now.people.table,
        catalogue=now.things.table,
    )


def _with_changes(ledger: Ledger, earlier: Ledger, items: pa.Table, now: Tables, is_first: bool) -> pa.Table:
    """What the last round did not ask about is new only if the ledger of that day shows that it was not held."""
    movers = _movers(ledger, people_of(earlier), now.people.table)
    doubtful = ledger.select(
        """
        SELECT reviewed.account, reviewed.thing, holders.silo AS account_silo, holders.id_key AS account_key,
               catalogue.kind, catalogue.silo, catalogue.id_key AS key, movers.came_from
        FROM reviewed
        JOIN holders ON holders.node = reviewed.account
        JOIN catalogue ON catalogue.node = reviewed.thing
        LEFT JOIN movers ON movers.node = holders.person AND holders.is_personal
        WHERE movers.node IS NOT NULL OR NOT ($is_first OR was_asked)
        """,
        reviewed=items,
        holders=now.accounts.table,
        catalogue=now.things.table,
        movers=movers,
        is_first=is_first,
    )
    changes = earlier.select(
        f"""
        WITH held AS (
            SELECT DISTINCT doubtful.account, doubtful.thing
            FROM doubtful
            JOIN account_records AS holder ON (holder.silo, holder.id_key) = (account_silo, account_key)
            JOIN ({named(*HELD)}) AS thing
              ON (thing.concept, thing.silo, thing.key) = (kind, doubtful.silo, doubtful.key)
            JOIN links ON links.child = holder.node
            JOIN reach ON reach.start = links.parent AND reach.node = thing.node
        )
        SELECT account, thing, CASE WHEN held.account IS NOT NULL THEN came_from END AS came_from,
               held.account IS NULL AND NOT $is_first
               AND account_silo IN (SELECT DISTINCT silo FROM account_records)
               AND silo IN (SELECT DISTINCT silo FROM ({named(*HELD)})) AS is_new
        FROM doubtful LEFT JOIN held USING (account, thing)
        """,
        doubtful=doubtful,
        is_first=is_first,
    )
    sql = """
        SELECT * REPLACE (is_new IS TRUE AS is_new, coalesce(came_from, unanswered_move) AS came_from)
        FROM reviewed LEFT JOIN changes USING (account, thing)
    """
    return ledger.select(sql, reviewed=items, changes=changes)


def _movers(ledger: Ledger, before: pa.Table, people: pa.Table) -> pa.Table:
    """An organisation that went to a new id with all its people has not moved."""
    return ledger.select(
        """
        SELECT folk.node, old_folk.organisation AS came_from
        FROM folk JOIN old_folk USING (silo, id)
        WHERE folk.organisation_id <> old_folk.organisation_id
          AND (old_folk.organisation_id IN (SELECT organisation_id FROM folk)
               OR folk.organisation_id IN (SELECT organisation_id FROM old_folk))
        """,
        folk=people,
        old_folk=before,
    )

"""Gives each item the reasons for which it needs thought."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

import pyarrow as pa

from findings.models import Finding, State, Subject
from ledger.keys import normal_key
from ledger.reading import Ledger
from reviews.models import Revocation
from reviews.reasons import Why
from reviews.tables import Tables

RARE_PERCENT = 20
"""Access is rare if no more than this share of the holder's colleagues have it too."""
FEWEST_COLLEAGUES = 2
UNUSED_DAYS = 90

_ACCESS = ("account_silo", "account_key", "kind", "silo", "id_key")


def with_reasons(ledger: Ledger, tables: Tables) -> pa.Table:
    """Being rare is no reason for what was kept last time, unless its holder has moved since."""
    return ledger.select(
        f"""
        WITH known AS (
            SELECT reviewed.*, holders.silo AS account_silo, holders.id_key AS account_key, catalogue.kind,
                   catalogue.silo, catalogue.id_key, catalogue.is_privileged, folk.has_left IS TRUE AS has_left,
                   (holders.last_login < $unused_since) IS TRUE AS is_unused,
                   CASE WHEN holders.peer_group > 0 THEN folk.colleagues - 1 ELSE 0 END AS peers
            FROM reviewed
            JOIN holders ON holders.node = reviewed.account
            JOIN catalogue ON catalogue.node = reviewed.thing
            LEFT JOIN folk ON folk.node = holders.person
        ),
        flagged AS (
            SELECT known.account, known.thing, bool_or(found.kind IS NOT NULL) AS is_of_item,
                   bool_or(found.kind IS NULL) AS is_of_account,
                   string_agg(DISTINCT title, '; ' ORDER BY title) AS findings
            FROM known JOIN found USING (account_silo, account_key)
            WHERE (found.kind IS NULL
                   OR (found.kind, found.silo, found.id_key) = (known.kind, known.silo, known.id_key))
              -- These checks would only repeat a reason.
              AND NOT (check_id = 'dormant' AND is_unused OR check_id = 'leavers' AND has_left)
            GROUP BY ALL
        ),
        weighed AS (
            SELECT known.*, findings, is_of_item, is_of_account, revoked.kind IS NOT NULL AS is_revoked,
                   (NOT was_kept OR came_from IS NOT NULL) AS is_compared
            FROM known
            LEFT JOIN flagged USING (account, thing)
            LEFT JOIN (SELECT DISTINCT * FROM gone) AS revoked USING ({", ".join(_ACCESS)})
        )
        SELECT account, thing, entry, was_kept, came_from, findings, peers::INTEGER AS peers, peers_with_it,
               (
                   {Why.REVOKED:d} * is_revoked::INTEGER
                   + {Why.LEFT:d} * has_left::INTEGER
                   + {Why.FINDING:d} * (is_of_item IS TRUE)::INTEGER
                   + {Why.ACCOUNT_FINDING:d} * (is_of_account IS TRUE)::INTEGER
                   + {Why.PRIVILEGED:d} * is_privileged::INTEGER
                   + {Why.MOVED:d} * (came_from IS NOT NULL)::INTEGER
                   + {Why.NEW:d} * is_new::INTEGER
                   + {Why.RARE:d} * (
                       is_compared AND peers >= {FEWEST_COLLEAGUES} AND 100 * peers_with_it <= {RARE_PERCENT} * peers
                   )::INTEGER
                   + {Why.UNUSED:d} * is_unused::INTEGER
                   + {Why.ALONE:d} * (is_compared AND peers < {FEWEST_COLLEAGUES} AND NOT has_left)::INTEGER
               )::SMALLINT AS reasons
        FROM weighed
        """,
        reviewed=tables.items.table,
        holders=tables.accounts.table,
        catalogue=tables.things.table,
        folk=tables.people.table,
        found=_texts([*_ACCESS, "check_id", "title"], list(_open_findings())),
        gone=_texts(list(_ACCESS), list(_revocations())),
        unused_since=ledger.moment - timedelta(days=UNUSED_DAYS),
    )


def _open_findings() -> Iterator[tuple[str | None, ...]]:
    """One that names no group or permission is about the whole account.

    A reviewer gets the check's title. The finding's own sentence may quote what is none of their business.
    """
    findings = Finding.objects.filter(state=State.OPEN).exclude(of_check=Revocation.CHECK)
    subjects = defaultdict(list)
    for number, *subject in Subject.objects.filter(finding__in=findings).values_list(
        "finding", "concept", "silo", "record_id"
    ):
        subjects[number].append(subject)
    for number, check, title, *own in findings.values_list(
        "pk", "of_check", "of_check__title", "concept", "silo", "record_id"
    ):
        named = [(concept, silo, normal_key(key)) for concept, silo, key in [own, *subjects.get(number, ())]]
        things: list[tuple[str | None, ...]] = [each for each in named if each[0] in ("group", "permission")]
        for _, *account in (each for each in named if each[0] == "account"):
            yield from ((*account, *thing, check, title) for thing in things or [(None, None, None)])


def _revocations() -> Iterator[tuple[str | None, ...]]:
    standing = Revocation.objects.filter(overruled_in=None)
    for account_silo, account, kind, silo, key in standing.values_list(
        "account_silo", "account", "kind", "silo", "record_id"
    ):
        yield account_silo, normal_key(account), kind, silo, normal_key(key)


def _texts(names: list[str], rows: list[tuple[str | None, ...]]) -> pa.Table:
    return pa.table({name: pa.array([row[place] for row in rows], pa.string()) for place, name in enumerate(names)})

"""The log of rules and decisions: listed, and pruned."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, Q

from ledger.concepts import SILO, Concept
from ledger.derived.store import table_of
from ledger.listing import Listing, Row
from ledger.models import OwnerEntry
from ledger.queries.links import records_named
from ledger.reading import Ledger

NAMES = ["number", "at", "author", SILO, "kind", "rules", "count", "accounts", "owner", "reason"]
_MARGIN = timedelta(days=1)
"""A decision on a deleted account goes just before the run that deleted it is forgotten, or it might count again."""


def entries(ledger: Ledger, silo: str = "", search: str = "") -> Listing:
    """The newest first."""
    found = ledger.owner_log.filter(Q(silo=silo) if silo else Q()).order_by("-number")
    if search:
        words = Q(author__username__icontains=search) | Q(reason__icontains=search) | Q(kind__iexact=search)
        found = found.filter(words | Q(owner_id__iexact=search) | Q(silo__icontains=search))

    def fetch(start: int, stop: int) -> list[Row]:
        chosen = list(found.select_related("author")[start:stop])
        people = records_named(ledger, Concept.IDENTITY, [(item.owner_silo, item.owner_id) for item in chosen])
        accounts = records_named(ledger, Concept.ACCOUNT, [(e.silo, key) for e in chosen for key in e.accounts])
        return [
            {"number": entry.number, "at": entry.at, "author": entry.author_name, SILO: entry.silo, "kind": entry.kind}
            | {"rules": str(entry.rule_set) if entry.rules else None, "count": len(entry.accounts) or None}
            | {"accounts": " | ".join(entry.accounts) or None, "reason": entry.reason or None}
            | {"owner": people[entry.owner_silo, entry.owner_id] if entry.owner_id else None}
            | {"records": [accounts[entry.silo, key] for key in entry.accounts]}
            for entry in chosen
        ]

    return Listing(NAMES, found.count(), fetch, ["owner"])


def remove_old(now: datetime) -> None:
    """Removes what counted on no day for which evidence is kept. The last entry stays, for its number."""
    start = now - settings.KEEP_EVIDENCE_FOR
    old = OwnerEntry.objects.filter(at__lt=start)
    last = OwnerEntry.objects.aggregate(last=Max("number"))["last"]
    if not old.exists():
        return
    rules = old.filter(kind=OwnerEntry.Kind.RULES)
    current = rules.order_by().values("silo").annotate(last=Max("number")).values_list("last", flat=True)
    decisions = old.exclude(kind=OwnerEntry.Kind.RULES)
    needed = _decisions_that_count(start) if decisions.exists() else []
    old.exclude(number__in=[*current, *needed, last]).delete()


def _decisions_that_count(start: datetime) -> list[int]:
    """Among those from before `start`."""
    ledger = Ledger.at()
    sql = """
        WITH at_the_start AS (
            FROM decisions WHERE "at" < $start QUALIFY entry = max(entry) OVER (PARTITION BY silo, id_key)
        ),
        ended AS (
            SELECT silo, id_key FROM at_the_start AS decision JOIN past USING (silo, id_key)
            WHERE event = 'deleted' AND past."at" BETWEEN decision."at" AND $margin
              AND entry NOT IN (SELECT entry FROM owner_links WHERE linked_by = 'decision')
        ),
        kept AS (SELECT DISTINCT entry FROM at_the_start ANTI JOIN ended USING (silo, id_key) WHERE kind <> 'undo')
        -- Whatever replaced a kept decision for some of its accounts must stay too.
        FROM kept
        UNION
        SELECT later.entry
        FROM decisions AS earlier SEMI JOIN kept USING (entry) JOIN at_the_start AS later USING (silo, id_key)
    """
    decisions, past = table_of(ledger.recipes.owners.decision_rows()), ledger.table("account_past")
    found = ledger.select(sql, decisions=decisions, past=past, start=start, margin=start + _MARGIN)
    return list(found["entry"].to_pylist())

"""The pages that say whose the accounts are: by silo, as lists, and as a log."""

from typing import Any

from django.http import Http404, HttpResponseBase

from collectorweb.roles import Role, roles_of
from ledger.concepts import Concept
from ledger.listing import Listing, Row, warnings_of
from ledger.owners import log, queue
from ledger.owners.entries import MOST_ACCOUNTS, rule_set_of
from ledger.owners.offers import with_offers
from ledger.owners.previews import preview
from ledger.queries.overview import silo_names
from ledger.reading import Ledger
from ledger.views.owner_forms import rules_as_text
from ledger.views.page import Page, ledger_page

_TITLES = {
    "queue": "To decide",
    "left": "Owner has left",
    "rule": "By a rule",
    "decision": "By a decision",
    "load": "By the load",
    "exempt": "Need no owner",
    "all": "All",
}


def shared_context(page: Page, part: str) -> dict[str, Any]:
    """Nothing is changed from the page of another day."""
    roles = roles_of(page.request.user)
    return {
        "section": "owners",
        "part": part,
        "seen": page.ledger.last_owner_number,
        "may_edit": Role.EDITOR in roles and not page.day,
        "may_decide": Role.REVIEWER in roles and not page.day,
    }


@ledger_page
def silos(page: Page) -> HttpResponseBase:
    ledger = page.ledger
    rows, has_people = queue.counts_by_silo(ledger), bool(ledger.loads_of(Concept.IDENTITY))
    for row in rows:
        row["rules"] = rule_set_of(ledger, row["silo"]).rules
    without_rules = [row["silo"] for row in rows if row["unowned"] and not row["rules"]]
    offers = [_offer(ledger, silo) for silo in without_rules if has_people and not page.day]
    context: dict[str, Any] = {
        "rows": rows,
        "has_people": has_people,
        "offers": [offer for offer in offers if offer["preview"].rules],
    }
    warnings = warnings_of(Listing.of([], []), ledger)
    return page.render(
        "owners/silos", warnings=warnings, lists=_TITLES.items(), **context, **shared_context(page, "silos")
    )


def _offer(ledger: Ledger, silo: str) -> Row:
    offered = with_offers(ledger, silo, rule_set_of(ledger, silo))
    return {"silo": silo, "preview": preview(ledger, silo, offered), "rules": rules_as_text(silo, offered)}


@ledger_page
def accounts(page: Page) -> HttpResponseBase:
    silo, name = page.request.GET.get("silo", ""), page.request.GET.get("list", "queue")
    if name not in queue.LISTS:
        raise Http404
    listing = queue.accounts_in(page.ledger, name, silo, page.search, suggest=name == "queue" and not page.export)
    counts = [row for row in queue.counts_by_silo(page.ledger) if silo in ("", row["silo"])]
    context = shared_context(page, "accounts") | {
        "silo": silo,
        "silos": sorted({*silo_names(page.ledger, Concept.ACCOUNT), silo} - {""}),
        "list": name,
        "lists": [(slug, title, sum(row[slug] for row in counts)) for slug, title in _TITLES.items()],
        "most": MOST_ACCOUNTS,
    }
    question = f"Accounts and their owners: {_TITLES[name].lower()}" + f', in the silo "{silo}"' * bool(silo)
    return page.show("owners/accounts", f"owners-{name}", question, listing, **context)


@ledger_page
def entries(page: Page) -> HttpResponseBase:
    silo = page.request.GET.get("silo", "").replace("\0", "")
    listing = log.entries(page.ledger, silo, page.search)
    context = {"silo": silo, "silos": sorted({*silo_names(page.ledger, Concept.ACCOUNT), silo} - {""})}
    question = "The matching rules and the decisions on owners" + f', in the silo "{silo}"' * bool(silo)
    return page.show("owners/log", "owners-log", question, listing, **context, **shared_context(page, "log"))

"""One record's page. Its silo and id are in the query, since a key may hold any character."""

from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404

from collectorweb.sensitive.names import HIDDEN
from ledger import queries
from ledger.concepts import Concept
from ledger.derived.loads import hidden_names
from ledger.history import history
from ledger.listing import Listing, warnings_of
from ledger.queries.describing import accounts_with_owners
from ledger.queries.effective import holding_nodes
from ledger.queries.links import answered_for_by, links_of
from ledger.queries.scopes import SCOPES
from ledger.reading import Ledger
from ledger.sql_views import has_left
from ledger.views.page import Page, concept_named, ledger_page
from ledger.views.tabs import TABS
from lines.models import Commit

_ACCOUNTS_SHOWN = 12
_ONLY = {
    "left": " Only the accounts whose owner has left",
    "left_enabled": " Only the enabled accounts whose owner has left",
    "unowned": " Only the accounts without an owner",
}


@ledger_page
def record(page: Page, name: str, tab: str) -> HttpResponseBase:
    concept, silo, key = concept_named(name), page.request.GET.get("silo", ""), page.request.GET.get("id", "")
    tabs = TABS.get(concept, {})
    if tab not in tabs and not (tab == "ways" and concept in queries.HELD):
        raise Http404
    subject = {"concept": concept.value, "silo": silo, "id": key, "name": key}
    context: dict[str, Any] = {"subject": subject, "kind": concept, "tabs": tabs, "tab": tab, "shown": tabs.get(tab)}
    context |= {"section": "who-has" if tab in ("holders", "ways") else "records", "has_changes": concept in SCOPES}
    try:
        found = queries.find(page.ledger, concept, silo, key)
        context |= _facts(page.ledger, found)
        if tab != "history":
            return _listing(page, found, tab, context)
    except queries.NotInLedger as error:
        if tab != "history":
            warnings = warnings_of(Listing.of([], []), page.ledger)
            return page.render("absent", 404, message=str(error), warnings=warnings, **context)
    return _history(page, concept, silo, key, context)


def _facts(ledger: Ledger, found: queries.Record) -> dict[str, Any]:
    load = ledger.loads_of(found.concept)[found.load]
    fields = found.fields | dict.fromkeys(hidden_names(ledger, found.concept), HIDDEN)
    facts = {"subject": found.reference, "fields": fields.items(), "load": load}
    if found.concept is Concept.ACCOUNT:
        account = accounts_with_owners(ledger, [found.node])[found.node]
        fields |= {"identity": account["identity"]}
        link = links_of(ledger, [found.node])[found.node]
        return facts | {
            "fields": fields.items(),
            "disabled": account["disabled"],
            "owner_left": link["owner_has_left"],
            "link": link,
        }
    if found.concept is not Concept.IDENTITY:
        return facts
    nodes = holding_nodes(ledger, found) + answered_for_by(ledger, found.node)
    accounts, links = accounts_with_owners(ledger, nodes[:_ACCOUNTS_SHOWN]), links_of(ledger, nodes[:_ACCOUNTS_SHOWN])
    left = ledger.select(f"FROM person WHERE {has_left(ledger)}", person=ledger.rows(found.concept, [found.node]))
    return facts | {
        "accounts": [{**accounts[node], **links[node]} for node in nodes[:_ACCOUNTS_SHOWN]],
        "account_count": len(nodes),
        "left": len(left),
    }


def _listing(page: Page, found: queries.Record, tab: str, context: dict[str, Any]) -> HttpResponseBase:
    ledger, name, subject = page.ledger, f"{found.concept}-{tab}", _in_words(context["subject"])
    if tab == "ways":
        asked = page.request.GET
        account = queries.find(ledger, Concept.ACCOUNT, asked.get("account_silo", ""), asked.get("account", ""))
        context |= {"account": account.reference, "tab": "holders"}
        question = f"How {_in_words(account.reference)} has {subject}"
        return page.show("ways", name, question, queries.ways(ledger, found, account), **context)
    shown = TABS[found.concept][tab]
    question = f"For {subject}: {shown.title}"
    if shown.referring:
        listing = queries.referring(ledger, found, *shown.referring, page.search)
        return page.show("record", name, question, listing, concept=shown.referring[0], **context)
    if tab == "access":
        return page.show(tab, name, question, queries.access(ledger, found, page.search), **context)
    if (only := page.request.GET.get("only", "")) not in ("", *_ONLY):
        raise Http404
    listing = queries.holders(ledger, found, page.search, only)
    return page.show(tab, name, question + _ONLY.get(only, ""), listing, only=only, **context)


def _history(page: Page, concept: Concept, silo: str, key: str, context: dict[str, Any]) -> HttpResponseBase:
    ledger, number = page.ledger, page.request.GET.get("commit", "")
    if number.isdecimal() and len(number) < 19:
        ledger = Ledger.after(get_object_or_404(Commit, pk=number))
        context["until"] = ledger.moment
    listing, question = (
        history(ledger, concept, silo, key, page.search),
        f"The history of {_in_words(context['subject'])}",
    )
    return page.show("history", f"{concept}-history", question, listing, [ledger], **context)


def _in_words(record: Any) -> str:
    return f'the {record["concept"]} "{record["name"]}" ({record["id"]} in the silo {record["silo"]})'

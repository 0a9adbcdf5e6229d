"""One record's page. Its silo and id are in the query, since a key may hold any character."""

from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from ledger.concepts import Concept
from ledger.views.page import Page, concept_named, ledger_page
from ledger.views.tabs import TABS
from lines.models import Commit

if TYPE_CHECKING:
    from ledger.queries import Record

_ACCOUNTS_SHOWN = 12


@ledger_page
def record(page: Page, name: str, tab: str) -> HttpResponseBase:
    from ledger import queries

    concept, silo, key = concept_named(name), page.request.GET.get("silo", ""), page.request.GET.get("id", "")
    tabs = TABS.get(concept, {})
    if tab not in tabs and not (tab == "ways" and concept in queries.HELD):
        raise Http404
    subject = {"concept": concept.value, "silo": silo, "id": key, "name": key}
    context: dict[str, Any] = {"subject": subject, "kind": concept, "tabs": tabs, "tab": tab, "shown": tabs.get(tab)}
    context["section"] = "who-has" if tab in ("holders", "ways") else "records"
    page.ledger.read_ahead()
    try:
        found = queries.find(page.ledger, concept, silo, key)
        context |= _facts(page, found)
        if tab != "history":
            return _listing(page, found, tab, context)
    except queries.NotInLedger as error:
        if tab != "history":
            context |= {"message": str(error), "day": page.day}
            return render(page.request, "ledger/absent.html", context, status=404)
    return _history(page, concept, silo, key, context)


def _facts(page: Page, found: "Record") -> dict[str, Any]:
    from ledger import queries

    ledger = page.ledger
    load = ledger.loads_of(found.concept)[ledger.records(found.concept).parts[found.row]]
    facts = {"subject": found.reference, "fields": found.fields.items(), "load": load}
    if found.concept is not Concept.IDENTITY:
        return facts | {"disabled": found.concept is Concept.ACCOUNT and found.fields["disabled"]}
    accounts = queries.holding_nodes(ledger, found)
    first = Concept.ACCOUNT, accounts[:_ACCOUNTS_SHOWN]
    shown = list(zip(ledger.references(*first), ledger.whole_rows(*first), strict=True))
    return facts | {"accounts": shown, "account_count": len(accounts), "left": ledger.have_left[found.row]}


def _listing(page: Page, found: "Record", tab: str, context: dict[str, Any]) -> HttpResponseBase:
    from ledger import queries

    ledger, name = page.ledger, f"{found.concept}-{tab}"
    if tab == "ways":
        asked = page.request.GET
        account = queries.find(ledger, Concept.ACCOUNT, asked.get("account_silo", ""), asked.get("account", ""))
        context |= {"account": account.reference, "tab": "holders"}
        return page.show("ways", name, queries.ways(ledger, found, account), **context)
    if referring := TABS[found.concept][tab].referring:
        listing = queries.referring(ledger, found, *referring, page.search)
        return page.show("record", name, listing, concept=referring[0], **context)
    ask = queries.holders if tab == "holders" else queries.access
    return page.show(tab, name, ask(ledger, found, page.search), **context)


def _history(page: Page, concept: Concept, silo: str, key: str, context: dict[str, Any]) -> HttpResponseBase:
    from ledger.history import history
    from ledger.reading import Ledger

    ledger, number = page.ledger, page.request.GET.get("commit", "")
    if number.isdecimal() and len(number) < 19:
        ledger = Ledger.after(get_object_or_404(Commit, pk=number))
        context["until"] = ledger.moment
    return page.show("history", f"{concept}-history", history(ledger, concept, silo, key, page.search), **context)

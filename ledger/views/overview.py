"""The pages about the ledger as a whole."""

from django.http import Http404, HttpResponseBase

from ledger import queries
from ledger.checks import CHECKS, NotChecked
from ledger.concepts import Concept
from ledger.listing import Listing
from ledger.queries.overview import silo_names
from ledger.queries.search import search as search_names
from ledger.views.page import Page, concept_named, ledger_page


@ledger_page
def silos(page: Page) -> HttpResponseBase:
    listing = queries.silos(page.ledger, page.search)
    context = {"concepts": list(Concept), "loaded": bool(page.ledger.loads), "moment": page.ledger.moment}
    return page.show("silos", "silos", "The silos and the lines that load them", listing, section="silos", **context)


@ledger_page
def browse(page: Page, name: str) -> HttpResponseBase:
    concept, asked = concept_named(name), page.request.GET
    silo, sort, descending = asked.get("silo", ""), asked.get("sort", ""), asked.get("order") == "desc"
    listing = queries.browse(page.ledger, concept, silo, page.search, sort, descending)
    silos = sorted({*silo_names(page.ledger, concept), silo} - {""})
    question = f'The {concept.plural} of the silo "{silo}"' if silo else f"The {concept.plural} of all silos"
    context = {"concept": concept, "concepts": list(Concept), "silo": silo, "silos": silos, "sortable": True}
    return page.show("browse", concept.plural, question, listing, (), section="records", **context)


@ledger_page
def who_has(page: Page) -> HttpResponseBase:
    listing = queries.holdable(page.ledger, page.search)
    return page.show("who_has", "permissions-and-groups", "The permissions and groups", listing, section="who-has")


@ledger_page
def search(page: Page) -> HttpResponseBase:
    return page.show("search", "search", "Records by any of their names", search_names(page.ledger, page.search))


@ledger_page
def checks(page: Page, name: str = "leavers") -> HttpResponseBase:
    if name not in CHECKS:
        raise Http404
    check, checked = CHECKS[name], True
    try:
        listing = check.find(page.ledger, page.search)
    except NotChecked as error:
        listing, checked = Listing.of([], []), False
        listing.warnings = [str(error)]
    counted = [] if page.export else [(slug, item, item.count(page.ledger)) for slug, item in CHECKS.items()]
    concept = Concept.ACCOUNT if name == "no-identity" else None
    context = {"section": "checks", "checks": counted, "check": check, "checked": checked, "concept": concept}
    return page.show("checks", name, f"{check.title}: {check.summary.rstrip('.')}", listing, (), **context)


@ledger_page
def log(page: Page) -> HttpResponseBase:
    listing = queries.log(page.ledger, page.search)
    return page.show("log", "ledger-log", "Every commit and rollback of a load", listing, section="log")

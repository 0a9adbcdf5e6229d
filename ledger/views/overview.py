"""The pages about the ledger as a whole."""

from django.db.models import Max
from django.http import Http404, HttpResponseBase

from ledger.concepts import SILO, Concept
from ledger.views.page import Page, concept_named, ledger_page
from lines.models import Run
from lines.reports.inbox import Reason, runs_for


@ledger_page
def silos(page: Page) -> HttpResponseBase:
    from ledger import queries

    listing = queries.silos(page.ledger, page.search)
    lines = {load.commit.line_id for load in page.ledger.loads}
    waiting = (runs_for(Reason.HELD) | runs_for(Reason.FAILED)).filter(line__in=lines)
    last = waiting.order_by().values("line", "scope").annotate(last=Max("pk")).values("last")
    stuck = [] if page.day else Run.objects.filter(pk__in=last).select_related("line")
    context = {"concepts": list(Concept), "stuck": stuck, "loaded": bool(lines), "moment": page.ledger.moment}
    page.ledger.read_ahead()  # For the page that the reader opens next.
    return page.show("silos", "silos", listing, section="silos", **context)


@ledger_page
def browse(page: Page, name: str) -> HttpResponseBase:
    from ledger import queries

    concept, asked = concept_named(name), page.request.GET
    silo, sort, descending = asked.get("silo", ""), asked.get("sort", ""), asked.get("order") == "desc"
    if concept.is_link:
        page.ledger.read_ahead()
    listing = queries.browse(page.ledger, concept, silo, page.search, sort, descending)
    silos = sorted({*page.ledger.records(concept).coded[SILO].values.to_pylist(), silo} - {""})
    context = {"concept": concept, "concepts": list(Concept), "silo": silo, "silos": silos, "sortable": True}
    return page.show("browse", concept.plural, listing, section="records", **context)


@ledger_page
def who_has(page: Page) -> HttpResponseBase:
    from ledger import queries

    listing = queries.holdable(page.ledger, page.search)
    return page.show("who_has", "permissions-and-groups", listing, section="who-has")


@ledger_page
def checks(page: Page, name: str = "leavers") -> HttpResponseBase:
    from ledger.checks import CHECKS

    if name not in CHECKS:
        raise Http404
    page.ledger.read_ahead()
    counted = [(slug, check, check.count(page.ledger)) for slug, check in CHECKS.items()]
    listing = CHECKS[name].find(page.ledger, page.search)
    concept = Concept.ACCOUNT if name == "no-identity" else None
    return page.show("checks", name, listing, section="checks", checks=counted, check=CHECKS[name], concept=concept)


@ledger_page
def log(page: Page) -> HttpResponseBase:
    from ledger import queries

    return page.show("log", "ledger-log", queries.log(page.ledger, page.search), section="log")

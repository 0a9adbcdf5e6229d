"""What changed between two days."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from collectorweb.errors import Explained, Refused
from ledger.concepts import Concept
from ledger.days import first_day
from ledger.listing import Reference
from ledger.queries import changes as query
from ledger.queries.overview import silo_names
from ledger.queries.scopes import SCOPES, Scope
from ledger.queries.search import search
from ledger.reading import Ledger
from ledger.views.page import Page, concept_named, day_in, ledger_page, trouble

_USUAL_PERIOD = timedelta(days=7)
_MOST_CHOICES = 30


@ledger_page
def changes(page: Page) -> HttpResponseBase:
    asked, last = page.request.GET, page.day or timezone.localdate()
    concept = concept_named(asked["concept"]) if asked.get("concept") else None
    if concept not in (None, *SCOPES) or asked.get("change", "") not in ("", *query.CHANGES):
        raise Http404
    scope = Scope(asked.get("silo", ""), concept, asked.get("id", ""))
    since = day_in(asked.get("since", "")) or min(last, max(last - _USUAL_PERIOD, first_day() or last))
    context: dict[str, Any] = {
        "section": "changes",
        "since": since,
        "scope": scope,
        "about": asked.get("about", "").strip(),
    }
    try:
        return _answer(page, since, scope, context)
    except Explained as error:
        return page.render("changes", **context, **trouble(error))


def _answer(page: Page, since: date, scope: Scope, context: dict[str, Any]) -> HttpResponseBase:
    if since > timezone.localdate(page.ledger.moment):
        raise Refused("The first day is after the second. Swap them.", "invalid")
    days = before, after = Ledger.at(since), page.ledger
    silos = {silo for day in days for silo in silo_names(day, Concept.ACCOUNT, Concept.GROUP, Concept.PERMISSION)}
    context["all_silos"] = sorted(silos | ({scope.silo} if scope.silo and not scope.concept else set()))
    if context["about"]:
        choices = _called(context["about"], days)
        if len(choices) != 1:
            return page.render("changes", choices=choices, **context)
        chosen = {"concept": choices[0]["concept"], "silo": choices[0]["silo"], "id": choices[0]["id"]}
        return redirect(f"{page.request.path}?{urlencode({'since': since, 'date': page.day or '', **chosen})}")
    only, within = page.request.GET.get("change", ""), f'the silo "{scope.silo}"' if scope.silo else "everything"
    if scope.concept:
        context["scope_name"] = query.name_of(scope, after, before)
        within = f'the {scope.concept} "{context["scope_name"]}" ({scope.key} in the silo {scope.silo})'
    listing = query.changes(before, after, scope, page.search, only)
    question = f"What changed between two days, for {within}" + f", only what was {only}" * bool(only)
    return page.show("changes", "changes", question, listing, days, only=only, **context)


def _called(text: str, days: tuple[Ledger, Ledger]) -> list[Reference]:
    """The records of either day that could be meant. One whose whole name it is leaves no doubt."""
    rows = (row["name"] for day in reversed(days) for row in search(day, text, SCOPES)[:_MOST_CHOICES])
    found = list({(item["concept"], item["silo"], item["id"]): item for item in rows}.values())
    return [item for item in found if text.lower() in (item["name"].lower(), item["id"].lower())] or found

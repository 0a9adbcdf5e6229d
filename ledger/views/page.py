"""What the ledger's pages share: the chosen date, and a listing that can be searched, paged and exported."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property, wraps
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpResponseBase
from django.shortcuts import render

from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, requires
from ledger.concepts import Concept
from ledger.days import NothingKnown
from ledger.export import exported
from ledger.listing import Listing, warnings_of
from ledger.reading import Ledger
from lines.views.common import PAGE_SIZE


class Page:
    def __init__(self, request: Request, day: date | None) -> None:
        self.request = request
        self.day = day
        self.search = request.GET.get("q", "").replace("\0", "").strip()
        self.export = request.GET.get("export", "")

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.at(self.day)

    def show(
        self, template: str, name: str, question: str, listing: Listing, days: Sequence[Ledger] = (), /, **context: Any
    ) -> HttpResponseBase:
        """`name` begins the name of an exported file. `days` are those that answered, if not the page's own."""
        page = Paginator(listing, PAGE_SIZE).get_page(self.request.GET.get("page"))
        # An export has every column. A page leaves out those that are empty, to make room.
        names = [name for name in listing.names if any(row[name] is not None for row in page)]
        days = days or [self.ledger]
        warnings = warnings_of(listing, *days)
        if self.export:
            question += f', with the search "{self.search}"' * bool(self.search)
            return exported(name, self.export, listing, question, days, self.request.user, warnings)
        context |= {"listing": listing, "page": page, "names": names, "warnings": warnings}
        return self.render(template, **context)

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponseBase:
        context = {"search": self.search, "day": self.day} | context
        return render(self.request, f"ledger/{template}.html", context, status=status)


def ledger_page(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @requires(in_any_team=True)
    @wraps(view)
    def dated(request: Request, /, **arguments: str) -> HttpResponseBase:
        page = Page(request, None)
        try:
            page.day = day_in(request.GET.get("date", ""))
            return view(page, **arguments)
        except Explained as error:
            return page.render("trouble", **trouble(error))

    return dated


def trouble(error: Explained) -> dict[str, Any]:
    """The status of a page that has no answer, and what `warnings.html` says on it."""
    status = {"invalid": 400, "not_found": 404, "permission_denied": 403, "busy": 429}.get(error.code, 409)
    return {"status": status, "trouble": str(error), "unknown_day": isinstance(error, NothingKnown)}


def day_in(text: str) -> date | None:
    try:
        day: date | None = forms.DateField(required=False, input_formats=["%Y-%m-%d"]).clean(text)
    except forms.ValidationError:
        day = date.min
    if day and not 1900 < day.year < 3000:
        raise Refused("That is not a date. Write it like 2024-03-31.", "invalid")
    return day


def concept_named(name: str) -> Concept:
    try:
        return Concept(name)
    except ValueError:
        raise Http404 from None

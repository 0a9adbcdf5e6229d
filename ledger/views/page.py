"""What the ledger's pages share: the chosen date, and a listing that can be searched, paged and exported."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.roles import Request, requires
from ledger.concepts import Concept
from lines.engine.errors import LineError
from lines.views.common import PAGE_SIZE

if TYPE_CHECKING:
    from ledger.listing import Listing


class _Asked(forms.Form):
    date = forms.DateField(required=False, input_formats=["%Y-%m-%d"])


class Page:
    def __init__(self, request: Request, day: date | None) -> None:
        from ledger.reading import Ledger  # Arrow takes long to import.

        self.request = request
        self.day = day
        self.ledger = Ledger.at(day)
        self.search = request.GET.get("q", "").strip()

    def show(self, template: str, name: str, listing: "Listing", **context: Any) -> HttpResponseBase:
        """`name` begins the name of an exported file."""
        if form := self.request.GET.get("export"):
            from ledger.views.export import exported

            return exported(f"{name}-{timezone.localdate(self.ledger.moment)}", form, listing)
        page = Paginator(listing, PAGE_SIZE).get_page(self.request.GET.get("page"))
        # An export has every column. A page leaves out those that are empty, to make room.
        names = [name for name in listing.names if any(row[name] is not None for row in page)]
        context |= {"listing": listing, "page": page, "names": names, "search": self.search, "day": self.day}
        return render(self.request, f"ledger/{template}.html", context)


def ledger_page(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @requires()
    @wraps(view)
    def dated(request: Request, /, **arguments: str) -> HttpResponseBase:
        asked = _Asked(request.GET)
        day = asked.cleaned_data["date"] if asked.is_valid() else date.min
        if day and not 1900 < day.year < 3000:
            return _trouble(request, None, "That is not a date. Write it like 2024-03-31.", 400)
        try:
            return view(Page(request, day), **arguments)
        except (LineError, Refused) as error:
            return _trouble(request, day, str(error), 409)

    return dated


def concept_named(name: str) -> Concept:
    try:
        return Concept(name)
    except ValueError:
        raise Http404 from None


def _trouble(request: Request, day: date | None, message: str, status: int) -> HttpResponseBase:
    return render(request, "ledger/trouble.html", {"message": message, "day": day}, status=status)

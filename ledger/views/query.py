"""The Query page, and the queries that are saved on it."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, requires
from ledger.added_views import all_views
from ledger.asking.examples import EXAMPLES
from ledger.asking.sandbox import ask
from ledger.asking.saving import delete_query, save_query
from ledger.forms import SavedQueryForm
from ledger.models import SavedQuery
from ledger.reading import Ledger
from ledger.sql_views import describe_views
from ledger.views.page import Page, ledger_page, trouble
from lines.views.common import PAGE_SIZE


@ledger_page
def query(page: Page) -> HttpResponseBase:
    asked = page.request.GET
    context = _context(page, asked, _saved(asked.get("saved", "")))
    if asked.get("saved") and not context["opened"]:
        messages.warning(page.request, "That saved query has been deleted.")
    if not (sql := context["sql"].strip()):
        return page.render("query", **context)
    number = int(asked["page"]) if asked.get("page", "").isdecimal() and len(asked["page"]) < 9 else 1
    start = (max(number, 1) - 1) * PAGE_SIZE
    try:
        answer = ask(page.ledger, sql) if page.export else ask(page.ledger, sql, start, PAGE_SIZE)
        if start >= len(answer) > 0 and not page.export:  # The paginator shows the last page then.
            answer = ask(page.ledger, sql, (len(answer) - 1) // PAGE_SIZE * PAGE_SIZE, PAGE_SIZE)
        return page.show(
            "query",
            "query",
            sql,
            answer.as_cells(),
            columns=answer.columns.items(),
            complete=answer.complete,
            **context,
        )
    except Explained as error:
        return page.render("query", **context, **trouble(error))


@requires()
@require_POST
def save(request: Request) -> HttpResponseBase:
    form, opened = SavedQueryForm(request.POST), _saved(request.POST.get("saved", ""))
    try:
        if not form.is_valid():
            raise Refused(
                " ".join(f"{form[name].label}: {faults[0]}" for name, faults in form.errors.items()), "invalid"
            )
        given = form.cleaned_data
        over = opened if "replace" in request.POST else None
        saved = save_query(request.user, given["name"], given["description"], given["sql"], over, given["version"])
    except Explained as error:
        page = Page(request, None)
        return page.render("query", **_context(page, request.POST, opened), **trouble(error), saving=True)
    messages.success(request, f'Saved "{saved}".')
    return redirect(saved)


@requires()
@require_POST
def delete(request: Request, pk: int) -> HttpResponseBase:
    if saved := _saved(str(pk)):
        try:
            delete_query(request.user, saved)
            messages.success(request, f'Deleted "{saved}".')
        except Refused as error:
            messages.error(request, str(error))
    return redirect("ledger_query")


def _saved(number: str) -> SavedQuery | None:
    return SavedQuery.objects.filter(pk=number).first() if number.isdecimal() and len(number) < 10 else None


def _context(page: Page, given: QueryDict, opened: SavedQuery | None) -> dict[str, Any]:
    """What was typed stands before what was saved."""
    views = []
    with suppress(Explained):  # The query itself will say what is wrong with its day.
        views = describe_views(Ledger.at(), all_views())
        views = describe_views(page.ledger, all_views())
    return {name: given.get(name, getattr(opened, name, "")) for name in ("sql", "name", "description", "version")} | {
        "section": "query",
        "opened": opened,
        "may_change": opened and opened.may_be_changed_by(page.request.user),
        "views": views,
        "examples": EXAMPLES.items(),
        "saved_queries": SavedQuery.objects.defer("sql"),
    }

"""Deciding whose some accounts are. If the owner's name fits several people, a page asks which is meant."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires
from ledger import queries
from ledger.concepts import Concept
from ledger.listing import Listing, Reference, warnings_of
from ledger.models import OwnerEntry
from ledger.owners import entries, queue
from ledger.owners.entries import Decision, Kind, Named
from ledger.owners.suggestions import people_called
from ledger.queries.links import records_named
from ledger.reading import Ledger
from ledger.views.owner_forms import names_in, seen_in
from ledger.views.owners import shared_context
from ledger.views.page import Page, ledger_page

_OUTCOMES = {
    Kind.PERSONAL: "Linked {} to a person.",
    Kind.SERVICE: "Marked {} as used by a service.",
    Kind.SHARED: "Marked {} as shared.",
    Kind.UNKNOWN: "Put {} in the queue.",
    Kind.UNDO: "Undid the decision on {}.",
}


@ledger_page
def account(page: Page) -> HttpResponseBase:
    asked, ledger = page.request.GET, page.ledger
    found = queries.find(ledger, Concept.ACCOUNT, asked.get("silo", ""), asked.get("id", ""))
    [row] = queue.described(ledger, [found.node], suggest=True)
    context = {"row": row, "accounts": [found.reference], "choices": row["suggestions"], "kind": Kind.PERSONAL}
    warnings = warnings_of(Listing.of([], []), ledger)
    return page.render("owners/decide", warnings=warnings, **context, **shared_context(page, "accounts"))


@requires(Role.REVIEWER, in_any_team=True)
@require_POST
def decide(request: Request) -> HttpResponseBase:
    form, page = request.POST, Page(request, None)
    try:
        seen, decisions = seen_in(form), _suggested(form)
        accounts = [] if decisions else _chosen_accounts(page.ledger, form)
    except Explained as error:
        messages.error(request, str(error))
        return redirect(_next(request))
    try:
        decisions = decisions or [_typed(page.ledger, form, accounts)]
        made = entries.decide(request.user, decisions, seen)
    except Explained as error:
        if not accounts or isinstance(error, entries.Overtaken):
            messages.error(request, str(error))
            return redirect(_next(request))
        return _ask_again(page, accounts, error)
    messages.success(request, _outcome(made))
    return redirect(_next(request))


def _suggested(form: QueryDict) -> list[Decision]:
    """The suggestion whose button was pressed, or the first suggestion of each ticked account."""
    if "pick" in form:
        pairs = [names_in(form.get("pick", ""), 2)]
    elif "take_first" in form:
        ticked = set(_ticked(form))
        pairs = [pair for text in form.getlist("first") if (pair := names_in(text, 2))[0] in ticked]
        if not pairs:
            raise Refused("Tick some accounts whose first suggestion stands out, or choose for each.")
    else:
        return []
    return [Decision(Kind.PERSONAL, [account], person, form.get("reason", "").strip()) for account, person in pairs]


def _ticked(form: QueryDict) -> list[Named]:
    return [names_in(text)[0] for text in form.getlist("account")]


def _chosen_accounts(ledger: Ledger, form: QueryDict) -> list[Named]:
    if "everything" not in form:
        if not (accounts := _ticked(form)):
            raise Refused("Tick some accounts first.")
        return accounts
    name = form.get("list", "")
    accounts = queue.names_in(ledger, name, form.get("silo", ""), form.get("q", "")) if name in queue.LISTS else []
    if form["everything"] != str(len(accounts)):
        raise Refused(f"The list now has {counted(len(accounts), 'account')}. Nothing was changed: look at it again.")
    return accounts


def _typed(ledger: Ledger, form: QueryDict, accounts: list[Named]) -> Decision:
    """A name that was typed stands before a choice, and must leave no doubt."""
    kind, name, owner = form.get("kind", ""), form.get("person", "").strip(), None
    if kind in entries.WITH_AN_OWNER and name:
        people, is_exact = people_called(ledger, name)
        if len(people) != 1 or not is_exact:
            question = f'Choose whom you mean by "{name}".' if people else f'Nobody is called "{name}". Try a surname.'
            raise Refused(question, "invalid")
        owner = Named(people[0]["person"]["silo"], people[0]["person"]["id"])
    elif kind in entries.WITH_AN_OWNER and "owner" in form:
        [owner] = names_in(form.get("owner", ""))
    return Decision(kind, accounts, owner, form.get("reason", "").strip())


def _ask_again(page: Page, accounts: list[Named], error: Explained) -> HttpResponseBase:
    form = page.request.POST
    choices, _ = people_called(page.ledger, form.get("person", ""))
    context: dict[str, Any] = shared_context(page, "accounts") | {
        name: form.get(name, "") for name in ("kind", "reason", "seen")
    }
    context |= {"accounts": _with_names(page.ledger, accounts), "choices": choices, "next": _next(page.request)}
    return page.render("owners/decide", trouble=str(error), **context)


def _with_names(ledger: Ledger, accounts: list[Named]) -> list[Reference]:
    known = records_named(ledger, Concept.ACCOUNT, accounts)
    return [known[account] | {"silo": account.silo} for account in accounts]


def _outcome(made: list[OwnerEntry]) -> str:
    return _OUTCOMES[Kind(made[0].kind)].format(counted(sum(len(entry.accounts) for entry in made), "account"))


def _next(request: Request) -> str:
    address = request.POST.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else reverse("ledger_owner_queue")

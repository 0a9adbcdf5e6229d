"""The editor of a silo's matching rules. It counts what they would match, and stores nothing until they are saved."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Explained, Refused
from collectorweb.roles import Request, Role, requires
from ledger.concepts import Concept
from ledger.listing import Listing, Row, warnings_of
from ledger.owners.attributes import attributes_of
from ledger.owners.entries import Overtaken, check_rules, rule_set_of, save_rules
from ledger.owners.offers import LOGIN_PATTERNS, with_offers
from ledger.owners.previews import preview
from ledger.owners.queue import counts_by_silo
from ledger.queries.overview import silo_names
from ledger.reading import Ledger
from ledger.rules import MOST_RULES, Comparison, Rule, RuleSet
from ledger.views.owner_forms import rules_as_text, rules_in_text, seen_in, typed_rules
from ledger.views.owners import shared_context
from ledger.views.page import Page, ledger_page, trouble


@ledger_page
def rules(page: Page) -> HttpResponseBase:
    silo = page.request.GET.get("silo", "")
    if page.request.method == "POST":
        return requires(Role.EDITOR, in_any_team=True)(_edit)(page.request, silo)
    return _editor(page, silo, rule_set_of(page.ledger, silo))


def _edit(request: Request, silo: str) -> HttpResponseBase:
    form, seen = request.POST, seen_in(request.POST)
    values = tuple(filter(None, map(str.strip, form.get("exempt_values", "").split(","))))
    rule_set = RuleSet(_rearranged(typed_rules(form), form), form.get("exempt_by", ""), values)
    if "save" not in form:
        return _editor(Page(request, None), silo, rule_set, seen=seen)
    try:
        return _saved(request, {silo: rule_set}, seen)
    except Explained as error:
        # Whoever was overtaken has now been told, and may save over the other's rules.
        kept = {} if isinstance(error, Overtaken) else {"seen": seen}
        return _editor(Page(request, None), silo, rule_set, **kept, **trouble(error))


def _rearranged(typed: list[Rule], form: QueryDict) -> tuple[Rule, ...]:
    """After the button that was pressed, and without the empty rows."""
    for place in range(len(typed)):
        if form.get("up") == str(place) and place:
            typed[place - 1 : place + 1] = typed[place], typed[place - 1]
    kept = [rule for place, rule in enumerate(typed) if form.get("remove") != str(place)]
    added = rules_in_text(form.get("add", ""))[1].rules if "add" in form else ()
    return (*(rule for rule in kept if rule.account or rule.identity), *added)


def _editor(page: Page, silo: str, rule_set: RuleSet, **more: Any) -> HttpResponseBase:
    ledger, context = page.ledger, shared_context(page, "silos")
    check_rules(ledger, silo, rule_set_of(ledger, silo))
    rows: list[Row] = [{"rule": rule, "counts": None} for rule in rule_set.rules[: MOST_RULES + 1]]
    try:
        check_rules(ledger, silo, rule_set)
        tried = preview(ledger, silo, rule_set)
        rows = [{"rule": item.rule, "counts": item} for item in tried.rules]
        context |= {"preview": tried, "offers": _offers(ledger, silo, rule_set) if context["may_edit"] else []}
    except Refused as error:
        context["trouble"] = str(error)
    if context["may_edit"] and len(rows) < MOST_RULES:
        rows.append({"rule": Rule(Comparison.MAIL, "", ""), "counts": None})
    named = [rule_set.exempt_by, *(rule.account for rule in rule_set.rules)]
    people_silos = [*silo_names(ledger, Concept.IDENTITY), *(rule.identity_silo for rule in rule_set.rules)]
    context |= {
        "silo": silo,
        "rule_set": rule_set,
        "rows": rows,
        "saved": ledger.rule_entries.get(silo),
        "is_changed": rule_set != rule_set_of(ledger, silo),
        "comparisons": list(Comparison),
        "of_accounts": list(dict.fromkeys([*attributes_of(ledger, Concept.ACCOUNT, silo), *filter(None, named)])),
        "of_people": attributes_of(ledger, Concept.IDENTITY),
        "patterns": LOGIN_PATTERNS,
        "people_silos": sorted(set(filter(None, people_silos))),
        "warnings": warnings_of(Listing.of([], []), ledger),
    }
    return page.render("owners/rules", **context | more)


def _offers(ledger: Ledger, silo: str, rule_set: RuleSet) -> list[dict[str, object]]:
    offered = with_offers(ledger, silo, rule_set)
    counts = preview(ledger, silo, offered).rules[len(rule_set.rules) :] if offered != rule_set else []
    return [{"counts": item, "text": rules_as_text(silo, RuleSet((item.rule,)))} for item in counts]


@requires(Role.EDITOR, in_any_team=True)
@require_POST
def take_offers(request: Request) -> HttpResponseBase:
    try:
        if not (offered := dict(map(rules_in_text, request.POST.getlist("rules")))):
            raise Refused("No rules were chosen.")
        return _saved(request, offered, seen_in(request.POST))
    except Explained as error:
        messages.error(request, str(error))
        return redirect("ledger_owners")


def _saved(request: Request, rule_sets: dict[str, RuleSet], seen: int) -> HttpResponseBase:
    if save_rules(request.user, rule_sets, seen):
        outcome = ""
        with suppress(Explained):  # The next page will say why the ledger cannot be read.
            counts = [row for row in counts_by_silo(Ledger.at()) if row["silo"] in rule_sets]
            matched, waiting = (sum(row[name] for row in counts) for name in ("rule", "queue"))
            outcome = f" They match {counted(matched, 'account')}, and leave {waiting:,} to decide."
        messages.success(request, f"Saved the rules of {listed(rule_sets)}.{outcome}")
    else:
        messages.info(request, "The rules are as they were.")
    return redirect("ledger_owners")

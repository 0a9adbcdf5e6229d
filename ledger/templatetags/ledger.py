"""The ledger's links, which keep the chosen date, and its cells."""

import json
from collections.abc import Mapping
from datetime import datetime, time
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from collectorweb.declarations.wording import counted
from ledger.concepts import Concept
from ledger.rules import Comparison, Rule
from ledger.views.tabs import TABS
from lines.templatetags.pages import moment

register = template.Library()

_ICONS = {
    Concept.IDENTITY: "person",
    Concept.ORGANISATION: "building",
    Concept.ACCOUNT: "person-badge",
    Concept.GROUP: "people",
    Concept.APPLICATION: "window",
    Concept.PERMISSION: "key",
}
_MOST_CHARACTERS = 300
_MOST_STEPS = 12


@register.simple_tag(takes_context=True)
def ledger_url(context: template.Context, name: str, /, *arguments: str, **query: object) -> str:
    asked = {key: value for key, value in {**query, "date": context.get("day")}.items() if value}
    return reverse(name, args=arguments) + (f"?{urlencode(asked)}" if asked else "")


@register.simple_tag(takes_context=True)
def record_url(context: template.Context, record: Mapping[str, Any], tab: str = "", **query: object) -> str:
    tab = tab or next(iter(TABS[record["concept"]]))
    return ledger_url(context, "ledger_record", record["concept"], tab, silo=record["silo"], id=record["id"], **query)


@register.simple_tag(takes_context=True)
def ledger_value(context: template.Context, value: Any) -> str:
    """Any value of a listing's row."""
    match value:
        case {"found": True}:
            about = f"{value['concept'].capitalize()} {value['id']}, in {value['silo']}"
            link = '<a class="ledger-record" href="{}" title="{}"><i class="bi bi-{}" aria-hidden="true"></i>{}</a>'
            return format_html(link, record_url(context, value), about, _ICONS[value["concept"]], _short(value["name"]))
        case {"found": False, "concept": "identity"}:
            mark = '<a href="{}">{}</a> <span class="badge status border text-body-secondary">no longer loaded</span>'
            return format_html(mark, record_url(context, value, "history"), _short(value["name"]))
        case {"found": False}:
            mark = '{} <span class="badge status bg-warning-subtle text-warning-emphasis">not found</span>'
            return format_html(mark, _short(value["id"]))
        case {"run": _}:
            return _origin(value)
        case list():
            steps = value if len(value) <= _MOST_STEPS else [*value[:5], f"{len(value) - 10:,} more", *value[-5:]]
            items = format_html_join("", "<li>{}</li>", ((ledger_value(context, step),) for step in steps))
            return format_html('<ol class="ledger-path">{}</ol>', items)
        case datetime():
            return f"{value.date()}" if value.time() == time.min else f"{value.date()} {value:%H:%M}"
        case bool():
            return "yes" if value else "no"
    return "" if value is None else _short(str(value))


@register.simple_tag(takes_context=True)
def ledger_cell(context: template.Context, row: Mapping[str, Any], name: str) -> str:
    """In a list of the context's `concept`, the id is a link to the record."""
    concept = context.get("concept")
    if name == "id" and concept and not concept.is_link:
        return ledger_value(context, {**row, "concept": concept.value, "name": row["id"], "found": True})
    return ledger_value(context, row[name])


@register.simple_tag
def packed(*records: Mapping[str, Any]) -> str:
    """The silos and ids of some records, as the value of one field."""
    return json.dumps([record[part] for record in records for part in ("silo", "id")])


@register.simple_tag
def rule_in_words(rule: Rule) -> str:
    whose = "" if rule.compare is Comparison.PATTERN else " the person’s"
    within = f", in {rule.identity_silo}" if rule.identity_silo else ""
    words = "The account’s <code>{}</code> {}{} <code>{}</code>{}"
    return format_html(words, rule.account, rule.compare.words, whose, rule.identity, within)


@register.filter
def heading(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


@register.filter
def change_in_words(change: str) -> str:
    if change == "reassigned":
        return "Owners changed"
    return f"Access {change}" if change in ("gained", "lost") else f"Accounts {change}"


@register.filter
def under(row: Mapping[str, Any], name: str) -> Any:
    return row[name]


@register.filter
def sign_off(origin: Mapping[str, Any]) -> str:
    more = format_html(", approved by {}", origin["approved_by"]) if origin["approved_by"] else ""
    if count := origin["flags"]:
        more = format_html(
            '{}, <span class="text-danger-emphasis">{} in its report</span>', more, counted(count, "flag")
        )
    if not origin["signed_off_by"]:
        return format_html('<span class="text-warning-emphasis">not signed off</span>{}', more)
    signed = '<span title="{}">signed off by {}</span>{}'
    return format_html(signed, f"{origin['signed_off_at']:%Y-%m-%d %H:%M %Z}", origin["signed_off_by"], more)


def _origin(origin: Mapping[str, Any]) -> str:
    return format_html(
        '{}<div class="ledger-note">{}<a class="ledger-whole" href="{}">Run {}</a>, {}</div>',
        moment(origin["at"]),
        "or before. " if origin["first_load"] else "",
        reverse("run_changes", args=[origin["run"], origin["change_set"]]),
        origin["run"],
        sign_off(origin),
    )


def _short(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else Truncator(text).chars(_MOST_CHARACTERS)

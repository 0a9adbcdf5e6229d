from collections.abc import Mapping
from typing import Any

from django import template

register = template.Library()


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `mapping.items` would find a user's attribute of that name first."""
    return list(mapping.items())


@register.filter
def is_list(value: object) -> bool:
    return isinstance(value, list)


@register.simple_tag(takes_context=True)
def sort_state(context: template.Context, name: str) -> dict[str, str]:
    """For a column's heading: its `aria-sort`, and the `order` that a click asks for."""
    asked = context["request"].GET
    if asked.get("sort") != name:
        return {"now": "", "next": "asc"}
    return (
        {"now": "descending", "next": "asc"} if asked.get("order") == "desc" else {"now": "ascending", "next": "desc"}
    )

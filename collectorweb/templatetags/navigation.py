"""What the apps have registered for the menus and for pages that they share."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.module_loading import import_string

from collectorweb import registry

register = template.Library()


@register.simple_tag(takes_context=True)
def menu(context: template.Context, name: str) -> list[dict[str, Any]]:
    """The items that this person may see. One is `current` on the pages under its address.

    An item with nothing behind it yet is left out, unless it is the current one.
    """
    roles, path, items = context["roles"], context["request"].path, []
    if not context["is_admin"]:
        roles = roles - {"admin"}
    for item in registry.menu_items:
        if item.menu == name and (item.role in roles if item.role else roles):
            address = reverse(item.url_name)
            current = path == address or (address != "/" and path.startswith(address))
            if current or not item.shown_if or import_string(item.shown_if)():
                items.append({"label": item.label, "address": address, "current": current})
    return items


@register.simple_tag
def registered(name: str) -> Any:
    return getattr(registry, name)


@register.filter
def shown_for(tab: registry.LineTab, line: Any) -> bool:
    return not tab.shown_if or bool(import_string(tab.shown_if)(line))

"""What the apps have registered for the menus and for pages that they share."""

from typing import Any

from django import template
from django.urls import reverse

from collectorweb import registry

register = template.Library()


@register.simple_tag(takes_context=True)
def menu(context: template.Context, name: str) -> list[dict[str, Any]]:
    """The items that this person may see. One is `current` on the pages under its address."""
    roles, path, items = context["roles"], context["request"].path, []
    for item in registry.menu_items:
        if item.menu == name and (item.role in roles if item.role else roles):
            address = reverse(item.url_name)
            current = path == address or (address != "/" and path.startswith(address))
            items.append({"label": item.label, "address": address, "current": current})
    return items


@register.simple_tag
def registered(name: str) -> Any:
    return getattr(registry, name)

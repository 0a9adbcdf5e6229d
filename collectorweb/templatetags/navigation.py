from django import template
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, address: str, label: str) -> str:
    """A link in the main menu, marked on the pages under its address."""
    path = context["request"].path
    if path == address or (address != "/" and path.startswith(address)):
        link = '<a class="nav-link active" aria-current="page" href="{}">{}</a>'
    else:
        link = '<a class="nav-link" href="{}">{}</a>'
    return format_html(f'<li class="nav-item">{link}</li>', address, label)

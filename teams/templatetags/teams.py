"""What other apps' pages say of teams."""

from django import template

from collectorweb.bounding.sights import NARROWED, ledger_is_narrowed

register = template.Library()


@register.simple_tag
def narrowed_notice() -> str:
    return NARROWED if ledger_is_narrowed() else ""

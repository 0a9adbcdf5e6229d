from collections.abc import Mapping

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from lines.models import ChangeSet, Run

register = template.Library()


@register.filter
def may_be_explained(run: Run) -> bool:
    """Also if its inputs are gone, since the page then says so."""
    from lines.sensitive.hiding import hiding_of

    return not run.is_active and not hiding_of(run.line_id)


@register.filter
def has_a_key(run: Run) -> bool:
    """A failed run has stored no comparison, but has one if records were on their way to it."""
    from lines.components import component_type

    kinds = {item["type"] for item in run.components} if run.records else set()
    return run.change_sets.exists() or any(component_type(kind).keeps_base for kind in kinds)


@register.simple_tag
def why_address(run: Run, change_set: ChangeSet, key: Mapping[str, str] | str) -> str:
    query = {"key": [key] if isinstance(key, str) else list(key.values()), "comparison": change_set.path}
    return f"{reverse('why', args=[run.pk])}?{urlencode(query, doseq=True)}"

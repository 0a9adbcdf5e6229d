"""Takes the place of Django's `{% csrf_token %}` in every template, so that no form can be without its id."""

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from collectorweb.submissions.form_ids import FIELD, new_form_id

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    token = CsrfTokenNode().render(context)
    request = getattr(context, "request", None) or context.get("request")
    if request is None or not request.user.is_authenticated:
        return token
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, FIELD, new_form_id(request.user.pk))

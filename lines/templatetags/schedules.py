from django import template
from django.db.models import QuerySet

from lines.models.schedules import Schedule
from lines.runs import scheduling

register = template.Library()


@register.simple_tag
def missed_schedules() -> QuerySet[Schedule]:
    return scheduling.missed_schedules()

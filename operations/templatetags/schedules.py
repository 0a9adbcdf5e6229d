from django import template
from django.db.models import QuerySet

from operations import scheduling
from operations.models import Schedule

register = template.Library()


@register.simple_tag
def missed_schedules() -> QuerySet[Schedule]:
    return scheduling.missed_schedules()

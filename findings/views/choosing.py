"""The findings that someone has ticked in a list. The choice travels in the address, beside the list's filters."""

import hashlib
import operator
from functools import reduce

from django.db.models import Q
from django.urls import reverse

from collectorweb.errors import Refused
from collectorweb.roles import Request
from findings.forms import FilterForm
from findings.models import Finding
from findings.models.findings import FindingQuerySet
from findings.reports.filters import alike
from findings.views.common import number_in

_MOST_TICKS = 200
_OF_THE_CHOICE = ("id", "fold", "all", "from")


class Choice:
    """`id` is one finding, `fold` all in the list that are like one, and `all` the whole list."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._ids = self._numbers("id")
        self._folds = self._numbers("fold")

    def findings(self) -> FindingQuerySet:
        if len(self._ids) + len(self._folds) > _MOST_TICKS:
            raise Refused(f"At most {_MOST_TICKS} rows can be ticked. Narrow the list, and choose all of it.")
        if "all" in self._request.GET:
            return self._listed()
        if not self._folds:
            return Finding.objects.filter(pk__in=self._ids)
        ticked = reduce(operator.or_, map(alike, Finding.objects.filter(pk__in=self._folds)), Q(pk__in=self._ids))
        return self._listed().filter(ticked)

    @property
    def came_from(self) -> str:
        """The address of the list, or of the one finding."""
        if self._request.GET.get("from") == "finding" and self._ids:
            return reverse("finding", args=self._ids[:1])
        asked = self._request.GET.copy()
        for name in _OF_THE_CHOICE:
            asked.pop(name, None)
        return f"{reverse('finding_list')}?{asked.urlencode()}".removesuffix("?")

    def _listed(self) -> FindingQuerySet:
        form = FilterForm(self._request.GET)
        if not form.is_valid():
            raise Refused("The list's filters are no longer valid. Choose the findings again.")
        return form.filter_for(self._request.user).findings()

    def _numbers(self, name: str) -> list[int]:
        return [number for text in self._request.GET.getlist(name) if (number := number_in(text))]


def fingerprint(findings: FindingQuerySet) -> str:
    """It differs as soon as one finding joins them, leaves them, or has another state or other facts."""
    return hashlib.sha256(repr(sorted(findings.values_list("pk", "state", "digest"))).encode()).hexdigest()

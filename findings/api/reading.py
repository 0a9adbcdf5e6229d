"""Lists of findings, one finding, and its history."""

from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from findings.api.choosing import FindingFilterSerializer, filter_of
from findings.api.serializers import (
    FindingEventSerializer,
    FindingSerializer,
    FoldSerializer,
    NotCheckedSerializer,
    page_with_not_checked,
)
from findings.models import Finding
from findings.reports.counts import not_checked_for
from findings.reports.export import exported
from findings.reports.filters import ORDERS, Filter
from findings.reports.folding import Folds
from findings.reports.rows import as_rows
from lines.views.reports.downloads import FORMATS

SHEETS = {
    (200, kind): OpenApiTypes.BINARY
    for kind in ("text/csv", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
}


class _Ordered(FindingFilterSerializer):
    order = serializers.ChoiceField(list(ORDERS), default="urgent")


class _Listing(_Ordered, Paging):
    pass


class _Export(_Ordered):
    format = serializers.ChoiceField(FORMATS, default="csv")


def _not_checked(wanted: Filter) -> Any:
    return [NotCheckedSerializer(check).data for check in not_checked_for(wanted)]


def _find(pk: int) -> Finding:
    if found := as_rows(Finding.objects.filter(pk=pk)).first():
        return found
    raise Http404(f"There is no finding {pk}.")


class Findings(Endpoint):
    @operation("search_findings", query=_Listing, returns=page_with_not_checked("FindingPage", FindingSerializer))
    def get(self) -> Response:
        """List findings, by default the open ones"""
        wanted = filter_of(self.query)
        found = as_rows(wanted.findings()).order_by(*ORDERS[self.query["order"]])
        return self.page(found, FindingSerializer, not_checked=_not_checked(wanted))


class Folded(Endpoint):
    @operation("fold_findings", query=_Listing, returns=page_with_not_checked("FoldPage", FoldSerializer))
    def get(self) -> Response:
        """List findings, with one sentence for those that are alike"""
        wanted = filter_of(self.query)
        return self.page(
            Folds(wanted.findings(), self.query["order"]), FoldSerializer, not_checked=_not_checked(wanted)
        )


class Export(Endpoint):
    @operation("export_findings", query=_Export, returns=SHEETS)
    def get(self) -> HttpResponseBase:
        """Export a list of findings, with the checks that are not checked"""
        return exported(filter_of(self.query), self.query["order"], self.query["format"], self.user)


class OneFinding(Endpoint):
    @operation("get_finding", returns=FindingSerializer)
    def get(self, pk: int) -> Response:
        """Get a finding"""
        return Response(FindingSerializer(_find(pk)).data)


class History(Endpoint):
    @operation("list_finding_events", query=Paging, returns=FindingEventSerializer(many=True))
    def get(self, pk: int) -> Response:
        """List all that has happened to a finding, oldest first"""
        return self.page(_find(pk).events.select_related("author", "waiver__author"), FindingEventSerializer)

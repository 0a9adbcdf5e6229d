"""People's own SQL: the views, a query's answer, and saved queries."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers, status
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.errors import ErrorSerializer
from collectorweb.roles import Role
from ledger.added_views import all_views
from ledger.api.endpoint import LedgerEndpoint, OnADay
from ledger.api.serializers import WARNINGS
from ledger.asking.sandbox import MAX_ROWS, ask
from ledger.asking.saving import delete_query, save_query
from ledger.asking.statements import MAX_CHARACTERS
from ledger.export import exported
from ledger.listing import warnings_of
from ledger.models import SavedQuery
from ledger.reading import Ledger
from ledger.sql_views import describe_views
from lines.views.reports.downloads import FORMATS

_FILES = ("text/csv", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")


def _sql() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_CHARACTERS, help_text="One SELECT on the ledger's views.")


class LedgerQuerySerializer(Paging, OnADay):
    sql = _sql()


class LedgerExportSerializer(OnADay):
    sql = _sql()
    format = serializers.ChoiceField(FORMATS, default="csv")


class QueryToSaveSerializer(Input):
    name = serializers.CharField(max_length=100)
    description = serializers.CharField(max_length=500, allow_blank=True, default="")
    sql = _sql()
    version = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="Replace it only if it still has this version."
    )


class SavedQuerySerializer(serializers.ModelSerializer[SavedQuery]):
    author = serializers.CharField(source="author.username", allow_null=True, read_only=True)

    class Meta:
        model = SavedQuery
        fields = ["id", "name", "description", "sql", "author", "version", "saved_at"]


class ViewColumnSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    type = serializers.CharField()
    about = serializers.CharField(allow_blank=True, required=False)


class LedgerViewSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    about = serializers.CharField()
    columns = ViewColumnSerializer(many=True)


class QueryAnswerSerializer(serializers.Serializer[Any]):
    columns = ViewColumnSerializer(many=True)
    count = serializers.IntegerField(help_text=f"Of the whole result, up to {MAX_ROWS:,}.")
    complete = serializers.BooleanField(help_text="False if the result has more rows than were counted.")
    results = serializers.ListField(child=serializers.DictField(), help_text="The rows from `offset`, up to `limit`.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text=WARNINGS)


class _Views(Paging, OnADay):
    pass


class Views(LedgerEndpoint):
    @operation("list_ledger_views", query=_Views, returns=LedgerViewSerializer(many=True))
    def get(self) -> Response:
        """List the views that a query can read, with their columns"""
        return self.page(describe_views(self.ledger, all_views()), LedgerViewSerializer)


class Query(Endpoint):
    @operation(
        "query_ledger", *Role, body=LedgerQuerySerializer, returns={200: QueryAnswerSerializer, 429: ErrorSerializer}
    )
    def post(self) -> Response:
        """Run a query on the ledger's views

        It stores nothing, so a token that can only read may call it.
        """
        ledger, start, count = Ledger.at(self.body.get("as_of")), self.body["offset"], self.body["limit"]
        answer = ask(ledger, self.body["sql"], start, count)
        return Response(
            {
                "columns": [{"name": name, "type": kind} for name, kind in answer.columns.items()],
                "count": len(answer),
                "complete": answer.complete,
                "results": answer[start : start + count],
                "warnings": [warning.message for warning in warnings_of(answer, ledger)],
            }
        )


class Export(Endpoint):
    @operation(
        "export_ledger_query",
        *Role,
        body=LedgerExportSerializer,
        returns={**{(200, kind): OpenApiTypes.BINARY for kind in _FILES}, 429: ErrorSerializer},
    )
    def post(self) -> HttpResponseBase:
        """Export all the rows of a query, with the day, the loads and the warnings"""
        ledger, sql = Ledger.at(self.body.get("as_of")), self.body["sql"]
        rows = ask(ledger, sql).as_cells()
        return exported("query", self.body["format"], rows, sql, [ledger], self.user, warnings_of(rows, ledger))


class SavedQueries(Endpoint):
    @operation("list_saved_queries", query=Paging, returns=SavedQuerySerializer(many=True))
    def get(self) -> Response:
        """List the saved queries"""
        return self.page(SavedQuery.objects.select_related("author"), SavedQuerySerializer)

    @operation("save_query", body=QueryToSaveSerializer, returns={201: SavedQuerySerializer})
    def post(self) -> Response:
        """Save a query"""
        return Response(SavedQuerySerializer(save_query(self.user, **self.body)).data, status.HTTP_201_CREATED)


class OneSavedQuery(Endpoint):
    @operation("get_saved_query", returns=SavedQuerySerializer)
    def get(self, pk: int) -> Response:
        """Get a saved query"""
        return Response(SavedQuerySerializer(get_object_or_404(SavedQuery, pk=pk)).data)

    @operation("replace_saved_query", body=QueryToSaveSerializer, returns=SavedQuerySerializer)
    def put(self, pk: int) -> Response:
        """Replace a saved query

        Only its author or an admin can.
        """
        saved = save_query(self.user, over=get_object_or_404(SavedQuery, pk=pk), **self.body)
        return Response(SavedQuerySerializer(saved).data)

    @operation("delete_saved_query", returns={204: None})
    def delete(self, pk: int) -> Response:
        """Delete a saved query

        Only its author or an admin can.
        """
        delete_query(self.user, get_object_or_404(SavedQuery, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)

"""The ledger. A record is named in the query, because its key may be any text."""

from collections.abc import Iterable
from datetime import date
from functools import cached_property

from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation, text_filter
from collectorweb.declarations.wording import listed
from ledger import queries
from ledger.api import serializers as shapes
from ledger.checks import CHECKS
from ledger.concepts import Concept
from ledger.history import WITH_HISTORY, history
from ledger.reading import Ledger
from lines.models import Commit


def _one_of(concepts: Iterable[Concept]) -> serializers.ChoiceField:
    return serializers.ChoiceField([concept.value for concept in concepts])


class _Day(Input):
    as_of = serializers.DateField(required=False, help_text="The ledger at the end of this day. The default is now.")

    def validate_as_of(self, day: date) -> date:
        if not 1970 <= day.year < 9999:
            raise serializers.ValidationError("Give a day from the years 1970 to 9998.")
        return day


class _Listed(Paging, _Day):
    pass


class _Search(_Listed):
    search = text_filter("Text to look for, in any letter case.")


class _Browse(_Search):
    concept = _one_of(Concept)
    silo = text_filter("The default is every silo.")
    sort = text_filter("A field. The default is the silo and the key.")
    descending = serializers.BooleanField(default=False)


class _Record(_Day):
    concept = _one_of(concept for concept in Concept if not concept.is_link)
    silo = serializers.CharField(max_length=1000, trim_whitespace=False)
    id = serializers.CharField(max_length=4000, trim_whitespace=False)


class _Held(_Record, _Search):
    concept = _one_of(queries.HELD)


class _Holding(_Record, _Search):
    concept = _one_of(queries.HOLDING)


class _Past(_Record, _Search):
    concept = _one_of(WITH_HISTORY)
    up_to = serializers.IntegerField(required=False, min_value=1, help_text="The `earlier` of another answer.")


class _Finding(_Search):
    check = serializers.ChoiceField(list(CHECKS))


class _OfLedger(Endpoint):
    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.at(self.query.get("as_of"))

    def record(self) -> queries.Record:
        try:
            return queries.find(self.ledger, Concept(self.query["concept"]), self.query["silo"], self.query["id"])
        except queries.NotInLedger as error:
            raise Http404(str(error)) from None


class Silos(_OfLedger):
    @operation("list_silos", query=_Search, returns=shapes.SiloSerializer(many=True))
    def get(self) -> Response:
        """List the silos, and the lines that load them"""
        return self.page(queries.silos(self.ledger, self.query["search"]), shapes.SiloSerializer)


class Records(_OfLedger):
    @operation("list_records", query=_Browse, returns=shapes.RowSerializer(many=True))
    def get(self) -> Response:
        """List the records of a concept"""
        query, concept = self.query, Concept(self.query["concept"])
        rows = queries.browse(self.ledger, concept, query["silo"], query["search"], query["sort"], query["descending"])
        if query["sort"] and query["sort"] not in rows.names:
            raise serializers.ValidationError({"sort": f"There is no such field. The fields are {listed(rows.names)}."})
        return self.page(rows, shapes.RowSerializer)


class OneRecord(_OfLedger):
    @operation("get_record", query=_Record, returns=shapes.RowSerializer)
    def get(self) -> Response:
        """Get one record"""
        return Response(self.record().fields)


class Holders(_OfLedger):
    @operation("list_holders", query=_Held, returns=shapes.HoldersSerializer)
    def get(self) -> Response:
        """List the accounts that hold a group or a permission"""
        rows = queries.holders(self.ledger, self.record(), self.query["search"])
        return self.page(rows, shapes.HolderSerializer, unknown=rows.unknown)


class Access(_OfLedger):
    @operation("list_access", query=_Holding, returns=shapes.AccessSerializer(many=True))
    def get(self) -> Response:
        """List the permissions and groups of an identity, an account or a group"""
        return self.page(queries.access(self.ledger, self.record(), self.query["search"]), shapes.AccessSerializer)


class History(_OfLedger):
    @operation("list_history", query=_Past, returns=shapes.HistorySerializer)
    def get(self) -> Response:
        """List how an identity or an account changed, newest first"""
        query = self.query
        ledger = Ledger.after(get_object_or_404(Commit, pk=query["up_to"])) if "up_to" in query else self.ledger
        rows = history(ledger, Concept(query["concept"]), query["silo"], query["id"], query["search"])
        return self.page(rows, shapes.HistoryEntrySerializer, earlier=rows.earlier and rows.earlier.pk)


class Checks(_OfLedger):
    @operation("list_checks", query=_Listed, returns=shapes.CheckSerializer(many=True))
    def get(self) -> Response:
        """List the checks, and how many findings each has"""
        rows = [
            {"name": name, "title": check.title, "summary": check.summary, "count": check.count(self.ledger)}
            for name, check in CHECKS.items()
        ]
        return self.page(rows, shapes.CheckSerializer)


class Findings(_OfLedger):
    @operation("list_findings", query=_Finding, returns=shapes.RowSerializer(many=True))
    def get(self) -> Response:
        """List what one check finds"""
        return self.page(CHECKS[self.query["check"]].find(self.ledger, self.query["search"]), shapes.RowSerializer)

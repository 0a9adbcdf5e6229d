"""The ledger. A record is named in the query, because its key may be any text."""

from collections.abc import Iterable
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Paging, operation, text_filter
from collectorweb.declarations.wording import listed
from ledger import queries
from ledger.api import serializers as shapes
from ledger.api.endpoint import LedgerEndpoint, OnADay, day_field
from ledger.checks import CHECKS
from ledger.concepts import Concept
from ledger.history import WITH_HISTORY, history
from ledger.listing import Listing, warnings_of
from ledger.queries.changes import CHANGES, changes
from ledger.queries.effective import KINDS_OF_HOLDER
from ledger.queries.scopes import SCOPES, Scope
from ledger.queries.search import search
from ledger.reading import Ledger
from lines.models import Commit


def _one_of(concepts: Iterable[Concept]) -> serializers.ChoiceField:
    return serializers.ChoiceField([concept.value for concept in concepts])


class _Listed(Paging, OnADay):
    pass


class _Search(_Listed):
    search = text_filter("Text to look for, in any letter case.")


class _Browse(_Search):
    concept = _one_of(Concept)
    silo = text_filter("The default is every silo.")
    sort = text_filter("A field. The default is the silo and the key.")
    descending = serializers.BooleanField(default=False)


class _Record(OnADay):
    concept = _one_of(concept for concept in Concept if not concept.is_link)
    silo = serializers.CharField(max_length=1000, trim_whitespace=False)
    id = serializers.CharField(max_length=4000, trim_whitespace=False)


class _Held(_Record, _Search):
    concept = _one_of(queries.HELD)
    only = serializers.ChoiceField(
        list(KINDS_OF_HOLDER), required=False, help_text="Those whose owner has left, if enabled, or who have none."
    )


class _Holding(_Record, _Search):
    concept = _one_of(queries.HOLDING)


class _Past(_Record, _Search):
    concept = _one_of(WITH_HISTORY)
    up_to = serializers.IntegerField(required=False, min_value=1, help_text="The `earlier` of another answer.")


class _Finding(_Search):
    check = serializers.ChoiceField(list(CHECKS))


class _Name(_Listed):
    search = serializers.CharField(max_length=1000, help_text="Words that must all occur in its names.")


class _Period(_Search):
    since = day_field("The earlier day, as it was at its end. `as_of` is the later one.")
    silo = text_filter("Only this silo; or with `concept` and `id`, the silo of that record.")
    concept = serializers.ChoiceField([concept.value for concept in SCOPES], required=False)
    id = serializers.CharField(max_length=4000, trim_whitespace=False, required=False)
    change = serializers.ChoiceField(CHANGES, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("concept" in given or "id" in given) and not all(given.get(name) for name in ("concept", "silo", "id")):
            raise serializers.ValidationError("A record is named by `concept`, `silo` and `id` together.")
        if given["since"] > given.get("as_of", timezone.localdate()):
            raise serializers.ValidationError({"since": "It is after the later day."})
        return given


class _OfLedger(LedgerEndpoint):
    def record(self) -> queries.Record:
        return queries.find(self.ledger, Concept(self.query["concept"]), self.query["silo"], self.query["id"])


class Silos(_OfLedger):
    @operation("list_silos", query=_Search, returns=shapes.page_of(shapes.SiloSerializer))
    def get(self) -> Response:
        """List the silos, and the lines that load them"""
        return self.answer(queries.silos(self.ledger, self.query["search"]), shapes.SiloSerializer)


class Records(_OfLedger):
    @operation("list_records", query=_Browse, returns=shapes.page_of(shapes.RowSerializer))
    def get(self) -> Response:
        """List the records of a concept"""
        query, concept = self.query, Concept(self.query["concept"])
        rows = queries.browse(self.ledger, concept, query["silo"], query["search"], query["sort"], query["descending"])
        if query["sort"] and query["sort"] not in rows.names:
            raise serializers.ValidationError({"sort": f"There is no such field. The fields are {listed(rows.names)}."})
        return self.answer(rows, shapes.RowSerializer)


class OneRecord(_OfLedger):
    @operation("get_record", query=_Record, returns=shapes.RowSerializer)
    def get(self) -> Response:
        """Get one record"""
        fields = self.record().fields
        return self.with_warnings(Response(fields), warnings_of(Listing.of([], []), self.ledger))


class Holders(_OfLedger):
    @operation("list_holders", query=_Held, returns=shapes.HoldersSerializer)
    def get(self) -> Response:
        """List the accounts that hold a group or a permission"""
        rows = queries.holders(self.ledger, self.record(), self.query["search"], self.query.get("only", ""))
        return self.answer(rows, shapes.HolderSerializer, unknown=rows.unknown, counts=rows.counts)


class Access(_OfLedger):
    @operation("list_access", query=_Holding, returns=shapes.page_of(shapes.AccessSerializer))
    def get(self) -> Response:
        """List the permissions and groups of an identity, an account or a group"""
        return self.answer(queries.access(self.ledger, self.record(), self.query["search"]), shapes.AccessSerializer)


class History(_OfLedger):
    @operation("list_history", query=_Past, returns=shapes.HistorySerializer)
    def get(self) -> Response:
        """List how an identity or an account changed, newest first"""
        query = self.query
        ledger = Ledger.after(get_object_or_404(Commit, pk=query["up_to"])) if "up_to" in query else self.ledger
        rows = history(ledger, Concept(query["concept"]), query["silo"], query["id"], query["search"])
        return self.answer(rows, shapes.HistoryEntrySerializer, [ledger], earlier=rows.earlier and rows.earlier.pk)


class Checks(_OfLedger):
    @operation("list_checks", query=_Listed, returns=shapes.page_of(shapes.CheckSerializer))
    def get(self) -> Response:
        """List the checks, and how many findings each has"""
        rows = [
            {"name": name, "title": check.title, "summary": check.summary, "count": check.count(self.ledger)}
            | {"not_checked": check.why_not_checked(self.ledger) or None}
            for name, check in CHECKS.items()
        ]
        return self.answer(Listing.of([], rows), shapes.CheckSerializer)


class Findings(_OfLedger):
    @operation("list_findings", query=_Finding, returns=shapes.page_of(shapes.RowSerializer))
    def get(self) -> Response:
        """List what one check finds"""
        return self.answer(CHECKS[self.query["check"]].find(self.ledger, self.query["search"]), shapes.RowSerializer)


class Search(_OfLedger):
    @operation("search_ledger", query=_Name, returns=shapes.page_of(shapes.MatchSerializer))
    def get(self) -> Response:
        """Find a person, an account, a group or a permission by any of its names"""
        return self.answer(search(self.ledger, self.query["search"]), shapes.MatchSerializer)


class Changes(_OfLedger):
    @operation("list_access_changes", query=_Period, returns=shapes.AccessChangesSerializer)
    def get(self) -> Response:
        """List the access gained and lost between two days, and the accounts made, disabled and removed"""
        query = self.query
        scope = Scope(query["silo"], Concept(query["concept"]) if "concept" in query else None, query.get("id", ""))
        days = Ledger.at(query["since"]), self.ledger
        rows = changes(*days, scope, query["search"], query.get("change", ""))
        return self.answer(rows, shapes.AccessChangeSerializer, days, counts=rows.counts)

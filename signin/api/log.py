"""The audit log, which the API can only read."""

from dataclasses import fields
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation, text_filter
from collectorweb.audit.chain import Verdict, verify
from collectorweb.models import AuditEntry
from collectorweb.models.audit import AuditKind
from collectorweb.roles import Role
from lines.views.reports.downloads import FORMATS
from signin.log.searching import Search

_TAG = "audit log"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class _Filter(Input):
    search = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Each word must be somewhere in an entry."
    )
    kind = serializers.ChoiceField(AuditKind.values, required=False)
    actor = text_filter("Whose entries, by the username that they had.")
    first_day = serializers.DateField(required=False)
    last_day = serializers.DateField(required=False)


class _PagedFilter(_Filter, Paging):
    after = serializers.IntegerField(
        min_value=0, max_value=2**62, required=False, help_text="Only those with a higher id, and the oldest first."
    )


class _ExportFilter(_Filter):
    type = serializers.ChoiceField(FORMATS, default="csv")


class _Noted(Input):
    digest = text_filter("That of an entry which must still be there.")


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    kind = serializers.CharField(help_text=", ".join(AuditKind.values))
    way = serializers.CharField(help_text="page, api, command or system")
    changes = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)),
        help_text="Each as what changed, its text before, and its text after.",
    )

    class Meta:
        model = AuditEntry
        fields = "id at kind actor actor_number way source action subject url details changes digest".split()


class AuditVerdictSerializer(serializers.Serializer[Verdict]):
    entries = serializers.IntegerField()
    newest_digest = serializers.CharField(allow_blank=True)
    faults = serializers.ListField(child=serializers.CharField(), help_text="Empty if the log is whole.")


def _search(query: dict[str, Any]) -> Search:
    return Search(**{field.name: query[field.name] for field in fields(Search) if field.name in query})


class Entries(Endpoint):
    @operation("list_audit_entries", Role.ADMIN, query=_PagedFilter, returns=AuditEntrySerializer(many=True), tag=_TAG)
    def get(self) -> Response:
        """List the entries of the audit log, newest first"""
        found = _search(self.query).entries()
        if "after" in self.query:
            found = found.filter(pk__gt=self.query["after"]).order_by("pk")
        return self.page(found, AuditEntrySerializer)


class Export(Endpoint):
    @operation(
        "export_audit_log",
        Role.ADMIN,
        query=_ExportFilter,
        returns={(200, "text/csv"): OpenApiTypes.BINARY, (200, _WORKBOOK): OpenApiTypes.BINARY},
        tag=_TAG,
    )
    def get(self) -> HttpResponseBase:
        """Export entries of the audit log as CSV or Excel, oldest first"""
        return _search(self.query).exported(self.query["type"])


class Check(Endpoint):
    @operation("verify_audit_log", Role.ADMIN, query=_Noted, returns=AuditVerdictSerializer, tag=_TAG)
    def get(self) -> Response:
        """Check that no entry of the audit log was changed or removed"""
        return Response(AuditVerdictSerializer(verify(self.query["digest"].lower())).data)

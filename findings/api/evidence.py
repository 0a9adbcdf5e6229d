"""Evidence packs."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.uploads import Upload
from collectorweb.roles import Role
from findings.evidence.manifest import verify_pack
from findings.models import Pack
from findings.views.evidence import pack_download
from ledger.api.endpoint import day_field


class EvidencePeriodSerializer(Input):
    first_day = day_field("The period starts with this day.")
    last_day = day_field("It ends with this one.")


class EvidencePackSerializer(serializers.Serializer[Pack]):
    first_day = serializers.DateField()
    last_day = serializers.DateField()
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    manifest_sha256 = serializers.CharField()


class PackToVerifySerializer(Input):
    file = Upload(help_text="The ZIP file.")


class VerifiedPackSerializer(serializers.Serializer[Any]):
    made_here = EvidencePackSerializer(allow_null=True, help_text="Null if it is whole, but was made somewhere else.")


class Packs(Endpoint):
    @operation("list_evidence_packs", query=Paging, returns=EvidencePackSerializer(many=True), tag="findings")
    def get(self) -> Response:
        """List the evidence packs that were made, newest first"""
        return self.page(Pack.objects.select_related("author"), EvidencePackSerializer)

    @operation(
        "make_evidence_pack",
        *Role,
        body=EvidencePeriodSerializer,
        returns={(200, "application/zip"): OpenApiTypes.BINARY},
        tag="findings",
    )
    def post(self) -> HttpResponseBase:
        """Make the evidence pack of a period

        It stores only the hash of the pack's manifest, so a token that can only read may call it.
        """
        return pack_download(self.body["first_day"], self.body["last_day"], self.user)


class Verify(Endpoint):
    parser_classes = [MultiPartParser]

    @operation(
        "verify_evidence_pack", *Role, body=PackToVerifySerializer, returns=VerifiedPackSerializer, tag="findings"
    )
    def post(self) -> Response:
        """Verify an evidence pack

        One whose files differ from its manifest is refused, with the name of the file.
        """
        return Response(VerifiedPackSerializer({"made_here": verify_pack(self.body["file"])}).data)

"""A line with its base snapshots, as one file."""

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, operation
from collectorweb.api.uploads import Upload
from collectorweb.passphrases import MIN_CHARACTERS
from collectorweb.roles import Role
from lines.api.documents import RevisionSerializer, find_line
from lines.api.placing import InATeam, in_the_named_team
from lines.editor.importing import import_as
from lines.runs.bundles import bundle_file, bundle_name, exposure

_BYTES = "application/octet-stream"


class ExportRequest(Input):
    passphrase = serializers.CharField(
        required=False,
        min_length=MIN_CHARACTERS,
        trim_whitespace=False,
        help_text="Without one, the file is a plain ZIP file, even if the line encrypts its bases.",
    )


class ImportRequest(Input):
    file = Upload(help_text="An exported line, or a YAML file.")
    passphrase = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    replace = serializers.BooleanField(default=False, help_text="Whether a line that has this id is replaced.")
    with_bases = serializers.BooleanField(default=False, help_text="The file's bases replace all of the line's.")


class _Confirming(InATeam):
    confirm = serializers.CharField(default="", allow_blank=True, help_text="The `confirmation` of `would_stop`.")


class Export(Endpoint):
    @operation("export_line", Role.EDITOR, body=ExportRequest, returns={(200, _BYTES): OpenApiTypes.BINARY})
    def post(self, line_id: str) -> FileResponse:
        """Export a line with its base snapshots

        Without a passphrase, the header `Collector-Warning` says what anyone can read in the file.
        """
        line, passphrase = find_line(line_id), self.body.get("passphrase", "")
        return FileResponse(
            bundle_file(line, passphrase),
            as_attachment=True,
            filename=bundle_name(line, passphrase),
            content_type=_BYTES,
            headers={} if passphrase else {"Collector-Warning": exposure(line)},
        )


class Import(Endpoint):
    parser_classes = [MultiPartParser]

    @operation(
        "import_line", Role.EDITOR, query=_Confirming, in_any_team=True, body=ImportRequest, returns=RevisionSerializer
    )
    def post(self, line_id: str) -> Response:
        """Import an exported line under this id, and publish it"""
        with in_the_named_team(self, line_id):
            revision = import_as(self.user, line_id=line_id, confirmed=self.query["confirm"], **self.body)
        return Response(RevisionSerializer(revision).data)

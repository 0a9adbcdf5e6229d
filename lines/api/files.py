"""A line's own files."""

from functools import partial

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.exceptions import UnsupportedMediaType, ValidationError
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from collectorweb.errors import Refused
from collectorweb.roles import Role
from lines.api.documents import find_line
from lines.runs.uploads import Upload, delete_upload, list_uploads, require_safe_name, store_upload, upload_path
from lines.sensitive.guards import require_readable_files

_BYTES = "application/octet-stream"
_FORMS = ("multipart/", "application/x-www-form-urlencoded")


class FileSerializer(serializers.Serializer[Upload]):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")
    modified = serializers.DateTimeField()


class Files(Endpoint):
    @operation("list_files", query=Paging, returns=FileSerializer(many=True), tag="files")
    def get(self, line_id: str) -> Response:
        """List a line's files"""
        return self.page(list_uploads(find_line(line_id)), FileSerializer)


class OneFile(Endpoint):
    @operation("download_file", Role.EDITOR, returns={(200, _BYTES): OpenApiTypes.BINARY}, tag="files")
    def get(self, line_id: str, name: str) -> FileResponse:
        """Download a file"""
        line = find_line(line_id)
        require_readable_files(line.id)
        file = upload_path(line, _safe(name)).open("rb")
        return FileResponse(file, as_attachment=True, content_type=_BYTES)

    @operation("upload_file", Role.EDITOR, body={_BYTES: OpenApiTypes.BINARY}, returns=FileSerializer, tag="files")
    def put(self, line_id: str, name: str) -> Response:
        """Add or replace a file

        The body is the file itself. A run sees the old file or the whole new one.
        """
        line, request = find_line(line_id), self.request
        # Stored as it is, a form would give the file its wrapping, or have lost its line breaks.
        if request.content_type.lower().startswith(_FORMS):
            raise UnsupportedMediaType("", "Send the file itself as the body, not a form. With curl, use -T FILE.")
        chunks = iter(partial(request.stream.read, 1 << 20), b"") if request.stream else ()
        return Response(FileSerializer(store_upload(line, _safe(name), chunks)).data)

    @operation("delete_file", Role.EDITOR, returns={204: None}, tag="files")
    def delete(self, line_id: str, name: str) -> Response:
        """Delete a file"""
        delete_upload(find_line(line_id), _safe(name))
        return Response(status=204)


def _safe(name: str) -> str:
    try:
        require_safe_name(name)
    except Refused as error:
        raise ValidationError(str(error)) from None
    return name

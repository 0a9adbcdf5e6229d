from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes

from collectorweb.api.endpoint import Endpoint, operation
from collectorweb.roles import Role
from configuration.folder.archive import download


class SetUp(Endpoint):
    @operation("export_set_up", Role.ADMIN, returns={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self) -> FileResponse:
        """Export the whole set-up

        The ZIP file holds what the command `export_all` writes, and so no secret.
        """
        return download()

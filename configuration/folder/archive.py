"""The export as one ZIP file, for those who have no shell on the server."""

import io
import zipfile

from django.http import FileResponse

from configuration.folder.exporting import exported_things, files_of


def download() -> FileResponse:
    """Its entries have no time of their own, so the same set-up gives the same bytes here too."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for place, content in files_of(exported_things()).items():
            entry = zipfile.ZipInfo(place)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="set-up.zip")

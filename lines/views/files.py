"""Upload, download and deletion of a line's files."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components import component_type
from lines.editor.structure import path_of
from lines.models import Line
from lines.runs.samples import Samples
from lines.runs.uploads import MAX_UPLOAD_BYTES, delete_upload, list_uploads, store_upload, upload_path
from lines.sensitive.guards import require_readable_files
from lines.views.common import find_line, refusals_shown


@dataclass(frozen=True)
class _Wanted:
    """The line's own files that its sources ask for."""

    paths: dict[str, str]
    """Each source's path, by the source's id."""
    complete: bool
    """False if a called line or a macro may ask for others."""

    @classmethod
    def of(cls, line: Line, document: dict[str, Any]) -> "_Wanted":
        paths = {
            item["id"]: path_of(item, document, line.server_variables)
            for item in document["components"]
            if component_type(item["type"]).reads_files and item.get("path") and not item.get("connection")
        }
        calls = any(component_type(item["type"]).calls_lines for item in document["components"])
        return cls(paths, not calls and not any("{" in path for path in paths.values()))

    @property
    def names(self) -> list[str]:
        return sorted({path for path in self.paths.values() if not set(path) & set("*?{")})

    def readers(self, name: str) -> list[str]:
        patterns = {source: path.replace("[", "[[]") for source, path in self.paths.items()}
        return [source for source, pattern in patterns.items() if fnmatchcase(name, pattern)]


def files_context(line: Line, document: dict[str, Any]) -> dict[str, Any]:
    wanted, uploads = _Wanted.of(line, document), list_uploads(line)
    present = {upload.name for upload in uploads}
    return {
        "files": [(upload, wanted.readers(upload.name)) for upload in uploads],
        "missing_files": [(name, wanted.readers(name)) for name in wanted.names if name not in present],
        "samples": [sample.name for sample in list_uploads(Samples(line.id))],
        "wanted_names": wanted.names,
        "reads_one_file": wanted.complete and len(set(wanted.paths.values())) == len(wanted.names) == 1,
        "upload_limit": MAX_UPLOAD_BYTES,
    }


@requires(Role.EDITOR)
@require_POST
def upload(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    files, save_as = request.FILES.getlist("files"), request.POST.get("name", "")
    wanted = _Wanted.of(line, line.published.document if line.published else line.draft())
    if not files:
        messages.error(request, "Choose a file to upload.")
    elif save_as and len(files) > 1:
        messages.error(request, f'Only one file can be saved as {save_as}. Choose one, or "Its own name".')
    else:
        for file in files:
            with refusals_shown(request):
                name = store_upload(line, save_as or file.name or "", file.chunks()).name
                done = f"Uploaded {file.name}" + (f" as {name}." if save_as and name != file.name else ".")
                if wanted.complete and wanted.paths and not wanted.readers(name):
                    reads = listed(sorted(set(wanted.paths.values())))
                    advice = 'Upload it again with "Save as", or change the path in the editor.'
                    messages.warning(request, f"{done} No source reads it: the line reads {reads}. {advice}")
                else:
                    messages.success(request, done)
    return redirect(line)


@requires(Role.EDITOR)
@require_safe
def download(request: Request, line_id: str, name: str) -> FileResponse:
    line = find_line(line_id)
    require_readable_files(line.id)
    try:
        file = upload_path(line, name).open("rb")
    except (Refused, FileNotFoundError):
        raise Http404 from None
    return FileResponse(file, as_attachment=True, content_type="application/octet-stream")


@requires(Role.EDITOR)
@require_POST
def delete(request: Request, line_id: str) -> HttpResponse:
    line, name = find_line(line_id), request.POST.get("name", "")
    with refusals_shown(request):
        delete_upload(line, name)
        messages.success(request, f"Deleted {name}.")
    return redirect(line)

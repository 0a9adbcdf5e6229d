"""The draft's sample files: uploading one, listing them, and making one the live file."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from django.template.loader import render_to_string

from collectorweb.errors import Refused
from collectorweb.roles import Request
from lines.components.document import Data
from lines.editor.answers import action
from lines.editor.structure import path_of
from lines.models import Line
from lines.runs.publishing import require_in_use
from lines.runs.samples import Samples, make_live, stamp_of
from lines.runs.uploads import delete_upload, list_uploads, store_upload


@action
def upload(request: Request, line: Line) -> Data:
    """`id` names the source that it is for, under whose path it is stored."""
    require_in_use(line)
    if not (file := request.FILES.get("file")):
        raise Refused("Choose a file to upload.")
    document = line.draft()
    source: Data = next((item for item in document["components"] if item["id"] == request.POST.get("id")), {})
    if connection := source.get("connection"):
        raise Refused(f'This source reads the connection "{connection}". Clear Connection to try it on a sample.')
    path = path_of(source, document, line.server_variables)
    name = store_upload(Samples(line.id), _name_for(file.name or "", path), file.chunks()).name
    unread = bool(path) and not _matches(name, path)
    return {"name": name, "unread": unread, "samples": len(list_uploads(Samples(line.id)))}


@action
def samples(request: Request, line: Line) -> Data:
    return _listing(request, line)


@action
def discard_sample(request: Request, line: Line) -> Data:
    delete_upload(Samples(line.id), request.POST.get("name", ""))
    return _listing(request, line)


@action
def use_sample(request: Request, line: Line) -> Data:
    require_in_use(line)
    make_live(line, request.POST.get("name", ""), request.POST.get("stamp", ""))
    return _listing(request, line)


def _listing(request: Request, line: Line) -> Data:
    live = {file.name: file for file in list_uploads(line)}
    rows = [(sample, stamp_of(sample), live.get(sample.name)) for sample in list_uploads(Samples(line.id))]
    return {"html": render_to_string("editor/samples.html", {"rows": rows}, request), "samples": len(rows)}


def _matches(name: str, path: str) -> bool:
    return fnmatchcase(name, path.replace("[", "[[]"))


def _name_for(given: str, path: str) -> str:
    """The ending says how a file is packed, so one of another kind keeps its own name."""
    if (
        "{" in path
        or _matches(given, path)
        or PurePosixPath(given).suffix.lower() != PurePosixPath(path).suffix.lower()
    ):
        return given
    return re.sub(r"\*+", "sample", path).replace("?", "0") or given

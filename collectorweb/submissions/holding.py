"""A posted form that waits, sealed, inside another page, and is sent again from there. The server keeps nothing."""

from base64 import b64decode, b64encode
from typing import IO, Self

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, QueryDict
from django.utils.http import url_has_allowed_host_and_scheme
from pydantic import BaseModel

from collectorweb.sealing import seal_for, unseal_for
from collectorweb.submissions import form_ids

FIELD = "held_form"
MAX_FILE_BYTES = 4 * 2**20
"""Of all its files together. Sealed, they must still fit in a form."""
_CSRF = "csrfmiddlewaretoken"


class _File(BaseModel):
    field: str
    name: str
    base64: str | None
    """None if it was too large to hold, and must be chosen again."""


class HeldForm(BaseModel):
    address: str
    """Where it is posted to."""
    page: str
    """Where it was filled in."""
    owner: int | None
    fields: dict[str, list[str]]
    files: list[_File]

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        uploads = [(field, file) for field in request.FILES for file in request.FILES.getlist(field)]
        fits = sum(file.size or 0 for _, file in uploads) <= MAX_FILE_BYTES
        files = [_File(field=field, name=str(file), base64=_encoded(file) if fits else None) for field, file in uploads]
        return cls(
            address=request.get_full_path(),
            page=page_of(request),
            owner=form_ids.sender_of(request),
            fields={name: request.POST.getlist(name) for name in request.POST if name != _CSRF},
            files=files,
        )

    @classmethod
    def posted_in(cls, request: HttpRequest) -> Self | None:
        return cls.opened(request.POST.get(FIELD, ""))

    @classmethod
    def opened(cls, sealed: str) -> Self | None:
        """None also if it has been held too long."""
        opened = unseal_for(__name__, sealed)
        return cls.model_validate_json(opened) if opened else None

    def sealed(self) -> str:
        return seal_for(__name__, self.model_dump_json().encode())

    def files_to_choose(self) -> dict[str, list[str]]:
        """The names of those that were too large, by their field."""
        missing = [file for file in self.files if file.base64 is None]
        return {file.field: [other.name for other in missing if other.field == file.field] for file in missing}

    def put_into(self, request: HttpRequest) -> None:
        """The view sees the form as it was first sent, and the fields of the page that held it."""
        fields = QueryDict(mutable=True)
        for name, values in (self.fields | dict(request.POST.lists())).items():
            if name != FIELD:
                fields.setlist(name, values)
        request.POST = fields  # type: ignore[assignment]
        request.META["HTTP_REFERER"] = self.page
        for file in self.files:
            if file.base64 is not None:
                request.FILES.appendlist(file.field, SimpleUploadedFile(file.name, b64decode(file.base64)))


def page_of(request: HttpRequest) -> str:
    """The page of this site from which a form was sent, or else the first page."""
    referrer = request.META.get("HTTP_REFERER", "")
    return str(referrer) if url_has_allowed_host_and_scheme(referrer, request.get_host()) else "/"


def _encoded(file: IO[bytes]) -> str:
    file.seek(0)
    return b64encode(file.read()).decode()

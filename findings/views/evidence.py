"""Making an evidence pack, and verifying one."""

import tempfile
from datetime import date
from typing import Any

from django.contrib.auth.models import User
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb.errors import Explained
from collectorweb.roles import Request, Role, requires
from findings.evidence import pack
from findings.evidence.manifest import verify_pack
from findings.forms import PackFileForm, PeriodForm
from findings.models import Pack
from findings.views.common import show

_PACKS_SHOWN = 20


def pack_download(first_day: date, last_day: date, user: User) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        made = pack.write_pack(file, first_day, last_day, user)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=pack.file_name(made))


@requires(*Role)
@require_http_methods(["GET", "POST"])
def evidence(request: Request) -> HttpResponseBase:
    """An auditor is a viewer, and may make one."""
    form = PeriodForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return pack_download(form.cleaned_data["first_day"], form.cleaned_data["last_day"], request.user)
        except Explained as error:
            form.add_error(None, str(error))
    return _page(request, period_form=form)


@requires(*Role)
@require_POST
def verify(request: Request) -> HttpResponse:
    form = PackFileForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            return _page(request, verified=True, known=verify_pack(form.cleaned_data["file"]))
        except Explained as error:
            form.add_error("file", str(error))
    return _page(request, file_form=form)


def _page(request: Request, **more: Any) -> HttpResponse:
    context = {"period_form": PeriodForm(), "file_form": PackFileForm()} | more
    return show(request, "evidence", "evidence", packs=Pack.objects.select_related("author")[:_PACKS_SHOWN], **context)

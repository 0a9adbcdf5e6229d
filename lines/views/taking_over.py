from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from collectorweb.roles import Request, Role, requires
from lines.runs.publishing import take_over
from lines.runs.queue import runnable_revision
from lines.runs.readiness import Readiness
from lines.views.common import find_line, refusals_shown


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def take_over_page(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    with refusals_shown(request):
        revision = runnable_revision(line)
        if request.method == "GET":
            denied = Readiness().connections_denied(revision, request.user)
            return render(request, "lines/take_over.html", {"line": line, "denied": denied})
        seen = request.POST.get("revision", "")
        taken = take_over(line, request.user, int(seen[:12]) if seen.isdecimal() else 0)
        messages.success(request, f"You have taken {line} over. It runs as {taken}, with your connections.")
    return redirect(line)

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collectorweb.roles import Request, Role, requires
from lines.forms import VariablesForm, document_variables
from lines.models import Line
from lines.sensitive.guards import require_may_set_variables
from lines.views.common import find_line


@requires()
@require_safe
def server_variables(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    return _page(request, line, VariablesForm(None, document_variables(line), line.server_variables))


@requires(Role.EDITOR)
@require_POST
def save_server_variables(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    form = VariablesForm(request.POST, document_variables(line), line.server_variables)
    if not form.is_valid():
        return _page(request, line, form)
    require_may_set_variables(line.id, form.values, line.server_variables)
    line.server_variables = form.values
    line.save(update_fields=["server_variables"])
    messages.success(request, "This server's values are saved. They hold for every run that is started from now on.")
    return redirect("line_variables", line.pk)


def _page(request: Request, line: Line, form: VariablesForm) -> HttpResponse:
    return render(request, "lines/variables.html", {"line": line, "variables": form})

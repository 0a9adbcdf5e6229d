from typing import Any

from django import template

from cases.hiding import why_withheld
from cases.saving import rows_of
from cases.testing import run_for
from collectorweb.roles import Request
from lines.models import Line
from lines.views.common import REFUSALS

register = template.Library()


@register.simple_tag
def tested_draft(request: Request, line: Line) -> dict[str, Any]:
    rows = rows_of(line.id)
    if not rows:
        return {}
    if reason := why_withheld(line, rows):
        return {"error": reason}
    try:
        results = run_for(request.user, line, line.draft(), [row.case for row in rows])
    except REFUSALS as error:
        return {"error": f"The cases could not be run. {error}"}
    return {
        "failed": [(row, result) for row, result in zip(rows, results, strict=True) if result.state == "failed"],
        "passed": sum(result.state == "passed" for result in results),
        "off": sum(result.state == "off" for result in results),
    }

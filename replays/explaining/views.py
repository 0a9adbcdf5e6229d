"""The page Why?"""

from itertools import zip_longest
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render

from collectorweb.errors import Explained
from collectorweb.roles import Request, requires
from collectorweb.sensitive.refusal import Withheld
from lines.engine.compare.layout import Layout
from lines.engine.errors import LineError
from lines.models import ChangeSet
from lines.views.reports.common import find_run
from replays.explaining.asking import MAX_KEY_CHARACTERS, explain, require_explainable
from replays.explaining.panels import why_panels


@requires()
def why(request: Request, pk: int) -> HttpResponseBase:
    run, key = find_run(pk), request.GET.getlist("key")
    paths = list(dict.fromkeys(run.change_sets.values_list("path", flat=True)))
    comparison = request.GET.get("comparison", "")
    context: dict[str, Any] = {"run": run, "key": key, "panels": why_panels, "longest": MAX_KEY_CHARACTERS}
    try:
        require_explainable(run)
        context["may_ask"] = True
        if any(key):
            context["explanation"] = explanation = explain(run, key, comparison)
            comparison, context["fields"] = explanation.comparison, list(explanation.key.items())
    except Withheld:
        raise
    except Explained as error:
        context["error"] = error
    comparison = comparison or next(iter(paths), "")
    change_set = run.change_sets.filter(path=comparison).first()
    context |= {"comparison": comparison, "change_set": change_set, "others": [p for p in paths if p != comparison]}
    context.setdefault("fields", _fields(change_set, key))
    return render(request, "explaining/why.html", context, status=409 if "error" in context else 200)


def _fields(change_set: ChangeSet | None, key: list[str]) -> list[tuple[str, str]]:
    """A failed run has no comparison that would name its key's parts."""
    snapshot = change_set and (change_set.next_base or change_set.base)
    try:
        names = Layout.of(snapshot.table()).key if snapshot else ()
    except LineError:
        names = ()
    return list(zip_longest(names or ["Key"] * max(len(key), 1), key[: len(names) or None], fillvalue=""))

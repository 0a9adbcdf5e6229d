"""The admin's page: what the set-up holds, what has changed since it was last applied, and its download."""

from collections import Counter

from django.http import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collectorweb.errors import Explained
from collectorweb.roles import Request, Role, requires
from configuration.baselines import changed_since, last_applied
from configuration.folder.archive import download
from configuration.folder.exporting import digests_of, exported_things
from configuration.kinds import KINDS


@requires(Role.ADMIN)
@require_safe
def overview(request: Request) -> HttpResponseBase:
    try:
        things = exported_things()
    except Explained as error:
        return render(request, "configuration/overview.html", {"refusal": error}, status=409)
    counts, applied = Counter(thing.kind for thing in things), last_applied()
    kinds, in_order = {kind.key: kind for kind in KINDS}, sorted(KINDS, key=lambda kind: kind.label)
    changed = changed_since(applied, digests_of(things)) if applied else {}
    context = {
        "places": [(f"{kind.folder}/" if kind.folder else f"{kind.key}.yaml", kind, counts[kind]) for kind in in_order],
        "applied": applied,
        "changed": [
            (kind.title(key.partition("/")[2]), how)
            for key, how in changed.items()
            if (kind := kinds.get(key.partition("/")[0])) and kind.can_be_edited
        ],
    }
    return render(request, "configuration/overview.html", context)


@requires(Role.ADMIN)
@require_safe
def download_export(request: Request) -> HttpResponseBase:
    try:
        return download()
    except Explained as error:
        return render(request, "configuration/overview.html", {"refusal": error}, status=409)

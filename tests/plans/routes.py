from urllib.parse import urlencode

from tests.security.people import ANY_ROLE, LINE, REVIEWERS, under
from tests.security.world import key

_DECIDING = "leave-out/ take-in/ dismiss/ give-up/ approve/ reject/ stop/ resume/ try-again/ undo/"
ROUTES = {
    **under("", f"plans/ plans/history/ {LINE}plans/ api/plans/ api/plans/history/", ANY_ROLE),
    **under("plans/<pk>/", ". progress/ operations/ operations/<number>/ decisions/ not-undone/", ANY_ROLE),
    **under("plans/<pk>/", _DECIDING, REVIEWERS),
    **under("api/plans/<pk>/", ". sentences/ operations/ export/ attempts/ decisions/ not-undone/", ANY_ROLE),
    **under("api/plans/<pk>/", _DECIDING, REVIEWERS),
}


def address(route, world):
    ending = route.removesuffix("/").rpartition("/")[2]
    plans = {"not-undone": world.undo_plan, "progress": world.approved_plan}
    plan = world.troubled_plan if ending in ("<number>", "undo") else plans.get(ending, world.plan)
    path = route.replace("<pk>", str(plan.pk)).replace("<number>", "1").replace("<line_id>", plan.line_id)
    return f"/{path}?{urlencode({'record': key(13)} if ending == 'history' else {})}"

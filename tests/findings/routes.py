from urllib.parse import urlencode

from tests.security.people import ADMINS, ANY_ROLE, EDITORS, REVIEWERS, VIEWERS_POST_TOO, under
from tests.security.world import MARK

CHECK = "checks/<check_id>/"
REVISION = "revisions/<number>/"
ACTING = ANY_ROLE - {"viewer"}
_ACTIONS = {
    **under("findings/", "waive/ end-waiver/ due/", REVIEWERS),
    **under("findings/", "assign/ comment/ fix/", ACTING),
    "findings/withdraw/": EDITORS,
}

ROUTES = {
    **_ACTIONS,
    **under("findings/", ". list/ <pk>/ checks/ privileged/ rules/", ANY_ROLE),
    **under("findings/", "evidence/ evidence/verify/", VIEWERS_POST_TOO),
    **under("findings/", "check-now/ new-check/ new-check/try/ new-check/import/", EDITORS),
    **under("findings/privileged/", "mark/ <pk>/unmark/", EDITORS),
    **under("findings/rules/", "add/ remove/ upload/ replace/", EDITORS),
    **under(f"findings/{CHECK}", f". revisions/ {REVISION} {REVISION}export/", ANY_ROLE),
    **under(f"findings/{CHECK}", f"edit/ try/ copy/ switch/ reset/ {REVISION}restore/", EDITORS),
    **under("findings/", f"digest/ {CHECK}encrypted/", ADMINS),
    **{f"api/{route}": who for route, who in _ACTIONS.items()},
    **under("api/findings/", ". folded/ export/ overview/ <pk>/ <pk>/history/", ANY_ROLE),
    **under("api/", "checks/ privileged/ separation-rules/ separation-rules/file/ evidence-packs/", ANY_ROLE),
    **under(f"api/{CHECK}", ". document/ revisions/ evaluations/", ANY_ROLE),
    **under("api/", f"{CHECK}tuning/ {CHECK}copy/ try-check/ check-now/ privileged/<pk>/", EDITORS),
    **under("api/", f"findings/digest/ {CHECK}encrypted/", ADMINS),
    "api/evidence-packs/verify/": VIEWERS_POST_TOO,
}
BY_METHOD = {
    ("PUT", f"api/{CHECK}document/"): EDITORS,
    ("POST", "api/privileged/"): EDITORS,
    ("PUT", "api/separation-rules/"): EDITORS,
    ("POST", "api/separation-rules/file/"): EDITORS,
    ("POST", "api/evidence-packs/"): VIEWERS_POST_TOO,
}


def address(route, world):
    row = world.mark if "privileged" in route else world.finding
    path = route.replace("<pk>", str(row.pk)).replace("<check_id>", "marked").replace("<number>", "1")
    query = (
        {"all": "on", "state": "all"} if route in _ACTIONS else {"q": MARK} if route == "findings/privileged/" else {}
    )
    return f"/{path}?{urlencode(query)}"

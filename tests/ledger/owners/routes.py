from urllib.parse import urlencode

from tests.security.people import ANY_ROLE, EDITORS, REVIEWERS, under
from tests.security.world import MARK, key

ROUTES = {
    **under("ledger/owners/", ". rules/ queue/ account/ log/", ANY_ROLE),
    **under("api/ledger/owners/", ". rules/ log/", ANY_ROLE),
    **under("", "ledger/owners/offers/ api/ledger/owners/rules/preview/", EDITORS),
    **under("", "ledger/owners/decide/ api/ledger/owners/decisions/", REVIEWERS),
}
BY_METHOD = {("POST", "ledger/owners/rules/"): EDITORS, ("PUT", "api/ledger/owners/rules/"): EDITORS}


def address(route, world):
    query = {"silo": MARK} if "rules/" in route else {"silo": MARK, "id": key(12)} if "account/" in route else {}
    return f"/{route}?{urlencode(query)}"

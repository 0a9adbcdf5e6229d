from urllib.parse import urlencode

from tests.security.people import ANY_ROLE, EVERYONE, REVIEWERS, SIGNED_IN, VIEWERS_POST_TOO, under
from tests.security.world import MARK

LINK_HOLDER = {"link holder"}
OWN, CAMPAIGN = "review/<pk>/", "reviews/campaigns/<pk>/"
QUESTION, ROUND = f"{OWN}questions/<number>/", f"{CAMPAIGN}rounds/<number>/"
REVIEWER = f"{ROUND}reviewers/<reviewer_number>/"

ROUTES = {
    "review/": SIGNED_IN,
    **dict.fromkeys(["review/open/", f"{OWN}leave/"], EVERYONE),
    **dict.fromkeys([OWN, QUESTION, f"{QUESTION}pass/"], ANY_ROLE | LINK_HOLDER),
    f"{QUESTION}take-back/": LINK_HOLDER,
    **dict.fromkeys(["reviews/", CAMPAIGN, f"{CAMPAIGN}next/", ROUND, f"{ROUND}revocations/", REVIEWER], ANY_ROLE),
    "reviews/new/": REVIEWERS,
    **under(CAMPAIGN, "edit/ preview/ start/ delete/ pause/ resume/", REVIEWERS),
    **under(ROUND, "due/ close/", REVIEWERS),
    **under(REVIEWER, "reassign/ send/ withdraw/", REVIEWERS),
    **dict.fromkeys([f"{ROUND}evidence/", f"api/{ROUND}evidence/"], VIEWERS_POST_TOO),
    "api/reviews/campaigns/": ANY_ROLE,
    **under(f"api/{CAMPAIGN}", ". document/ rounds/", ANY_ROLE),
    **under(f"api/{ROUND}", ". revocations/ reviewers/", ANY_ROLE),
    **under(f"api/{REVIEWER}", "questions/ questions/<question>/items/", ANY_ROLE),
    **under("api/", f"{CAMPAIGN}preview/ {ROUND}close/ {ROUND}candidates/", REVIEWERS),
    **under(f"api/{REVIEWER}", "reassign/ links/", REVIEWERS),
}
BY_METHOD = {
    ("POST", QUESTION): LINK_HOLDER,
    ("POST", f"{QUESTION}pass/"): LINK_HOLDER,
    ("POST", "api/reviews/campaigns/"): REVIEWERS,
    ("DELETE", f"api/{CAMPAIGN}"): REVIEWERS,
    ("PUT", f"api/{CAMPAIGN}document/"): REVIEWERS,
    ("POST", f"api/{CAMPAIGN}rounds/"): REVIEWERS,
}


def address(route, world):
    own = route.startswith("review/")
    parts = {
        "pk": world.reviewer.pk if own else world.round.campaign_id,
        "number": world.question if own else world.round.number,
        "reviewer_number": world.reviewer.number,
        "question": world.question,
    }
    path = route.replace("<", "{").replace(">", "}").format(**parts)
    query = {"name": MARK} if route.endswith(("pass/", "candidates/", REVIEWER)) else {}
    return f"/{path}?{urlencode(query)}"

from tests.security.people import ADMINS, EVERYONE, SIGNED_IN, under

ROUTES = {
    **under("sign-in/", "sso/ callback/", EVERYONE),
    "second-factor/": SIGNED_IN,
    "users/<pk>/second-factor/remove/": ADMINS,
    **under("signing-in/", ". provider/ switch/ test/ rules/<pk>/remove/ second-factor/", ADMINS),
    **under("audit/", ". check/", ADMINS),
    **under("api/audit/", ". export/ check/", ADMINS),
}
BY_METHOD = {("GET", ""): SIGNED_IN}
"""The first page leads someone without a role to their reviews."""
_SIGNING_IN = "It is about signing in, which only the installation's admins set up."
OPEN_MODELS = {
    f"signin.{name}": _SIGNING_IN for name in "Provider ClaimRule ProvidedAccount SecondFactor Policy".split()
}


def address(route, world):
    return "/" + route.replace("<pk>", str(world.owner.pk if route.startswith("users/") else world.claim_rule.pk))

from tests.security.people import ANY_ROLE, EVERYONE, SIGNED_IN

ROUTES = {
    "review/": SIGNED_IN,
    "review/open/": EVERYONE,
    "review/<pk>/": SIGNED_IN,
    "reviews/campaigns/<pk>/": ANY_ROLE,
}


def address(route, world):
    return f"/{route.replace('<pk>', '1')}?"

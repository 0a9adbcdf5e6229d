from tests.security.people import ADMINS, ANY_ROLE, under

ROUTES = {
    **under("sensitive/", ". <pk>/remove/ right/", ADMINS),
    "api/sensitive/attributes/": ANY_ROLE,
    **under("api/sensitive/", "attributes/<pk>/ holders/ holders/<username>/", ADMINS),
}
BY_METHOD = {("POST", "api/sensitive/attributes/"): ADMINS}


def address(route, world):
    return "/" + route.replace("<pk>", str(world.sensitive.pk)).replace("<username>", world.owner.username)

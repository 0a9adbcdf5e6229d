from urllib.parse import urlencode

from tests.security.people import ADMINS, ANY_ROLE, under

ROUTES = {
    **under("teams/", ". <pk>/", ANY_ROLE),
    **under("teams/", "new/ holdings/ move/", ADMINS),
    **under("teams/<pk>/", "edit/ remove/ member/ take-out/ grants/<connection_pk>/", ADMINS),
    **under("api/teams/", ". <pk>/", ANY_ROLE),
    **under("api/teams/", "move/ <pk>/members/<username>/", ADMINS),
}
BY_METHOD = {
    ("POST", "api/teams/"): ADMINS,
    ("PATCH", "api/teams/<pk>/"): ADMINS,
    ("DELETE", "api/teams/<pk>/"): ADMINS,
}


def address(route, world):
    parts = {"<pk>": world.team.pk, "<connection_pk>": world.teams_connection.pk, "<username>": world.owner.username}
    for name, value in parts.items():
        route = route.replace(name, str(value))
    return f"/{route}?{urlencode({'team': world.team.pk, 'line': 'hr'}) if route == 'teams/move/' else ''}"

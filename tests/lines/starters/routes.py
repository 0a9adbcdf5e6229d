from tests.security.people import ADMINS, ANY_ROLE, EDITORS, under

ROUTES = {
    **under("new-line/starters/", ". <starter>/ <starter>/columns/<token>/ <starter>/runs/<pk>/", EDITORS),
    **under("new-line/starters/<starter>/", "new-connection/ add-tables/", ADMINS),
    **under("api/starters/", ". <starter>/", ANY_ROLE),
}


def address(route, world):
    starter = "hr-file" if "columns" in route else "postgresql-roles"
    return "/" + route.replace("<starter>", starter).replace("<token>", str(world.staged)).replace(
        "<pk>", str(world.queued.pk)
    )

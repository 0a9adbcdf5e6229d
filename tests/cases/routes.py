from tests.security.people import ANY_ROLE, EDITORS, LINE, RUN, under

ROUTES = {
    **under(f"{LINE}cases/", ". export/ <pk>/", ANY_ROLE),
    **under(f"{LINE}cases/", "run/ import/ from-starter/ new/ from-debug/ <pk>/switch/ <pk>/delete/", EDITORS),
    **under(RUN, "as-a-case/", EDITORS),
    **under(f"api/{LINE}cases/", ".", ANY_ROLE),
    **under(f"api/{LINE}cases/", "test/", EDITORS),
}
BY_METHOD = {("POST", f"{LINE}cases/<pk>/"): EDITORS, ("PUT", f"api/{LINE}cases/"): EDITORS}


def address(route, world):
    number = world.run.pk if route.startswith(RUN) else world.case.pk
    return "/" + route.replace("<line_id>", world.line.id).replace("<pk>", str(number))

from tests.security.people import ADMINS, ANY_ROLE, EDITORS, EVERYONE, LINE, under

ROUTES = {
    **under("", "health/", EVERYONE),
    **under("", "status/", ADMINS),
    **under(f"{LINE}schedules/", ". <pk>/dismiss/", ANY_ROLE),
    **under(f"{LINE}schedules/", "new/ next-times/ <pk>/ <pk>/delete/ <pk>/pause/ <pk>/resume/", EDITORS),
    **under("api/schedules/", ". <pk>/", ANY_ROLE),
}

from tests.security.people import ADMINS, under

ROUTES = {
    **under("audit/", ". check/", ADMINS),
    **under("api/audit/", ". export/ check/", ADMINS),
}

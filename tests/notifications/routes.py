from tests.security.people import ADMINS, under

ROUTES = {
    **under("destinations/", ". new/ <pk>/ <pk>/test/ <pk>/delete/", ADMINS),
    **under("api/destinations/", ". <pk>/ <pk>/test/", ADMINS),
}

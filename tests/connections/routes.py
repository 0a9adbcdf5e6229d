from tests.security.people import ADMINS, EDITORS, under

ROUTES = {
    **under("connections/", ". history/ import/ export/xml/ export/settings/ new/<package>/", ADMINS),
    **under("connections/connectors/", "new/ <pk>/ <pk>/delete/", ADMINS),
    **under("connections/<pk>/", ". edit/ test/ editors/ delete/ history/ tables/ tables/rows/", ADMINS),
    **under("connections/<pk>/", "transformations/ transformations/preview/ export/xml/ export/settings/", ADMINS),
    **under("api/", "connections/", EDITORS),
    **under("api/", "connections/<identifier>/", ADMINS),
}

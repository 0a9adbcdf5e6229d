from django.urls import include, path

urlpatterns = [
    path("", include("lines.views.urls")),
    path("", include("lines.views.reports.urls")),
    path("", include("lines.views.operations.urls")),
    path("", include("lines.editor.urls")),
    path("", include("lines.api.urls")),
    path("ledger/", include("lines.views.ledger.urls")),
    path("destinations/", include("lines.views.destinations.urls")),
]

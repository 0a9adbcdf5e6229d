from django.urls import include, path

urlpatterns = [
    path("", include("lines.views.urls")),
    path("", include("lines.views.reports.urls")),
    path("", include("lines.editor.urls")),
]

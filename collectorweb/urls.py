"""Each app has its pages' addresses in `urls`, and those of its API in `api.urls`."""

from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import include, path, re_path

from collectorweb.api.views import unknown

_api = [path("", include(f"{app}.api.urls")) for app in [*settings.PRODUCT_APPS, "collectorweb"]]

urlpatterns = [
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("", include("collectorweb.accounts.urls")),
    *(path("", include(f"{app}.urls")) for app in settings.PRODUCT_APPS),
    path("api/", include(([*_api, re_path(r".*", unknown, name="unknown")], "api"))),
]

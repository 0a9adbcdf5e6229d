from django.contrib.auth import views as auth
from django.urls import include, path

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("", include("collectorweb.accounts.urls")),
    path("connections/", include("connections.urls")),
    path("", include("lines.urls")),
]

from django.urls import path

from cases.api import views

urlpatterns = [
    path("lines/<line_id:line_id>/cases/", views.Cases.as_view(), name="cases"),
    path("lines/<line_id:line_id>/cases/test/", views.Test.as_view(), name="cases_test"),
]
